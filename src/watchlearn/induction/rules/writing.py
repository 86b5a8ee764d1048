"""A decision list as the rules of a program, laid out as a person would."""

from collections.abc import Callable, Sequence

import numpy as np

from watchlearn.induction.result import FoundRules
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.table import Clause, Result, Table
from watchlearn.induction.sample import Sample
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import modes_of
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.history import START
from watchlearn.programs.program import Rule, RuleList, tested_in

_MOST_JOINED = 5  # tests in a rule that joins several clauses


def written(rules: DecisionList) -> RuleList:
    """Neighbouring clauses with one result become one rule, while that stays short."""
    table = rules.table
    if by_mode := _by_mode(rules):
        return RuleList(table.sample.target.name, tuple(by_mode))
    groups: list[list[Clause]] = []
    for clause in _grouped(_present_first(_with_labels(rules))).clauses:
        if groups and groups[-1][0].result == clause.result and _is_short([*groups[-1], clause]):
            groups[-1].append(clause)
        else:
            groups.append([clause])
    joined = [Rule(_value(table, group[0].result), _condition(table, group)) for group in groups]
    return RuleList(table.sample.target.name, tuple(joined)).ending(Rule(_value(table, rules.default)))


def as_found(rules: DecisionList) -> FoundRules:
    """A list as plain data."""
    values = (
        each
        for clause in rules.clauses
        for value in sorted(clause.values, key=repr)
        for each in tested_in(value)
    )
    return FoundRules(
        written(rules),
        tuple((clause.result, clause.tests) for clause in rules.clauses),
        rules.default,
        tuple(dict.fromkeys(values)),
        rules.own_length,
        rules.unexplained,
        rules.cells(),
        rules.table.flags(rules.wrong),
        rules.is_solved,
        rules.has_bursts,
        rules.n_weak_parts,
    )


def answers(rules: DecisionList) -> Callable[[Sample], np.ndarray]:
    """A function that gives a list's answer at each step of a sample, as one of the target's labels."""
    sample = rules.table.sample
    _, answer = written(rules).as_cues(sample.target.meaning, sample.meanings)
    return lambda other: other.signals[answer].astype(np.int64)


def _with_labels(rules: DecisionList) -> DecisionList:
    """The list with a label in place of each cue that gives only that, as in `action if action == 'flee'`."""
    table = rules.table
    for place, clause in enumerate(rules.clauses):
        for label in table.commonest(rules.covered(place))[:1] if isinstance(clause.result, Cue) else ():
            if (changed := rules.replacing(place, table.clause(label, clause.tests))).wrong == rules.wrong:
                rules = changed
    return rules


def _present_first(rules: DecisionList) -> DecisionList:
    """The list with each clause on the present alone above those that remember, where that changes no answer.

    The log cannot tell which would win where both apply. In most controllers, a plain limit overrides a mode.
    """
    for place in range(1, len(rules.clauses)):
        clause = rules.clauses[place]
        if clause.tests and not any(value.remembers for value in clause.values):
            free = [
                other
                for other in range(place)
                if not rules.reaching[other] & ~rules.reaching[place] & clause.applies
            ]
            passed = [
                other for other in free if any(value.remembers for value in rules.clauses[other].values)
            ]
            if passed:
                rules = rules.replacing(place, None).inserting(passed[0], clause)
    return rules


def _grouped(rules: DecisionList) -> DecisionList:
    """The list with each clause moved up to another with its result, where that changes no answer."""
    for place in range(2, len(rules.clauses)):
        clause = rules.clauses[place]
        alike = [other for other in range(place) if rules.clauses[other].result == clause.result]
        if alike:
            passed = rules.reaching[alike[-1] + 1] ^ rules.reaching[place]
            if not rules.table.where(clause.tests, passed):
                rules = rules.replacing(place, None).inserting(alike[-1] + 1, clause)
    return rules


def _is_short(clauses: Sequence[Clause]) -> bool:
    return len({test for clause in clauses for test in clause.tests}) <= _MOST_JOINED


def _condition(table: Table, clauses: Sequence[Clause]) -> Cue:
    """That any of some clauses applies, with the tests that they share in front."""
    ordered = [sorted(clause.tests, key=_reading_order) for clause in clauses]
    shared = [test for test in ordered[0] if all(test in tests for tests in ordered)]
    rests = [[test for test in tests if test not in shared] for tests in ordered]
    if all(rests):
        either = (part for rest in rests for part in logic.chained(logic.all_of(rest), logic.or_))
        shared.append(logic.any_of(either))
    result = clauses[0].result
    if isinstance(result, Cue) and (others := _modes_without_label(table, result)):
        shared.append(logic.not_(_is_among(result, others)))
    if not shared and result is table.sample.target.previous:
        return logic.not_(START)
    condition = logic.all_of(shared).rewritten(_as_equality)
    return condition.replaced(logic.missing(table.sample.target.previous or START), START)


def _as_equality(test: Cue) -> Cue:
    """`modulo(x, 10) == 0` for `modulo(x, 10) <= 0`, and `a == b` for `abs(a - b) == 0`."""
    match test:
        case Cue(logic.at_most | logic.is_, (Cue(arithmetic.abs_, (Cue(arithmetic.minus, pair),)),), (0,)):
            return logic.same(*pair)
        case Cue(logic.at_most, (Cue(arithmetic.modulo) as remainder,), (0,)):
            return logic.is_(remainder, 0)
    return test


def _reading_order(test: Cue) -> tuple[bool, bool, float]:
    """The mode first, then the present, then what is remembered."""
    is_mode = test.uses_actions and test.reach == 1
    return not is_mode, test.remembers, cost(test)


def _value(table: Table, result: Result) -> object:
    if isinstance(result, Cue):
        return result
    return table.sample.target.values[table.rows.classes[result]]


def _modes_without_label(table: Table, cue: Cue) -> list[str]:
    """The modes that a list passes over as results. A program would take their names for actions."""
    modes = modes_of(cue)
    return [name for name in modes.values if name not in table.sample.target.values] if modes else []


def _is_among(mode: Cue, names: Sequence[str]) -> Cue:
    return logic.any_of(logic.is_(mode, name) for name in names)


def _by_mode(rules: DecisionList) -> list[Rule] | None:
    """A rule for each label that lists its modes, if the list's answer depends on its mode alone."""
    table = rules.table
    mode = next(filter(modes_of, rules.cues), None)
    if not (mode and (modes := modes_of(mode))):
        return None
    answers = rules.cells() % len(table.sample.target.values)
    names: dict[object, list[str]] = {}
    for code, name in enumerate(modes.values):
        own = np.unique(answers[table.rows.signal(mode) == code])
        if len(own) != 1:
            return None
        names.setdefault(table.sample.target.values[own[0]], []).append(name)
    listed = [Rule(label, _is_among(mode, own)) for label, own in names.items() if own != [label]]
    return [*listed, Rule(mode)] if len(listed) < len(names) else [*listed[:-1], Rule(listed[-1].result)]
