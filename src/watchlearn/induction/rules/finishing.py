"""The last changes to the list that a search found, which take out what would not carry over to new runs."""

import math
from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.rules.bounds import with_round_bounds
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.constants import with_round_constants
from watchlearn.induction.rules.covering import covered_from
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import improved, pruned
from watchlearn.induction.rules.mending import with_mended_past
from watchlearn.induction.rules.starting import first_columns
from watchlearn.induction.rules.table import Table
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic, timers
from watchlearn.programs.operators.history import START, delayed, latch, undelayed
from watchlearn.programs.operators.logic import NEVER, OPPOSITES, at_most, below, chained, negation, or_
from watchlearn.programs.operators.timers import held, seconds_since, since

_SUSPECTS = 3  # parts of a list that are suspected of making up for slips
_QUANTITY = 0.1  # distinct values for each row, from which a value is no count or flag
_BLOCKS = 10  # that stand for runs, where those are few
LONGER = 1.3  # times the shortest list's length


def finished(columns: Columns, rules: DecisionList) -> DecisionList:
    """The best list near one when every error counts in full, with round bounds."""
    rules = rules.on_scale(math.inf)
    if rules.wrong:
        rules = improved(columns, rules)
    if rules.is_solved:
        rules = with_round_constants(columns, rules)
    if rules.table.slip_rate and rules.is_solved and any(value.uses_actions for value in rules.values):
        rules = _without_tests_of_slips(rules)
    columns = columns.on_table(rules.table)
    rules = with_round_bounds(_without_patches(columns, _with_one_memory(columns, rules)))
    rules = _with_used_default(_with_careful_timers(rules) if rules.is_solved else supported(rules))
    return _with_starts(_with_companions(rules))


def supported(rules: DecisionList) -> DecisionList:
    """A list without the clauses and tests that pay only with the help of one run.

    That run is then the one that they were found on, and the others show them to be patches.
    """
    table = rules.table
    runs = table.sample.stretches[table.rows.steps]
    if runs[-1] < table.settings.folds:
        runs = np.arange(table.size) * _BLOCKS // table.size

    def worth(shorter: DecisionList) -> float:
        saved = np.bincount(runs, table.flags(shorter.wrong) * 1.0 - table.flags(rules.wrong))
        return float(saved.sum() - saved.max())

    while rules.clauses:
        weakest = min(rules.without_one_part(), key=worth)
        if worth(weakest) > 0:
            break
        rules = weakest
    return rules


def on_other_cues(rules: DecisionList, cues: Sequence[Cue]) -> DecisionList | None:
    """A solved list on the cues that do best on held-out runs, if it is not much longer than a given one.

    Among long lists with weak parts, the shortest is often just the luckiest. Held-out runs tell more.
    """
    if {cue for cue in cues if cue.is_derived} == {cue for cue in rules.cues if cue.is_derived}:
        return None
    columns = first_columns(rules.table, cues)
    first = rules.emptied()
    starts = [first, covered_from(columns, first)]
    rival = finished(columns, shortest(improved(columns, each) for each in starts))
    is_as_exact = rival.errors <= rules.errors or (rival.is_solved and rules.wrong)
    return rival if is_as_exact and rival.length < LONGER * rules.length else None


def _with_one_memory(columns: Columns, rules: DecisionList) -> DecisionList:
    """A list that remembers one thing and no action, if it is as exact as one that remembers several things.

    It may be somewhat longer, since it is easier to follow, and no slip or override can lead it astray.
    """
    if sum(cue.remembers for cue in rules.cues) < 3 or not rules.is_solved:
        return rules
    longest = LONGER * rules.length
    present = [cue for cue in columns.cues if not cue.remembers]
    observed = columns.only([cue for cue in columns.cues if not cue.uses_actions])
    first = covered_from(observed, rules.emptied(), to_beat=longest)
    for cue in [each for one in first.cues for each in (undelayed(one), one) if each.remembers][:_SUSPECTS]:
        own = columns.only(present).with_cues([cue])
        rival = improved(own, covered_from(own, rules.emptied(), to_beat=longest), longest)
        if rival.errors <= rules.errors and rival.length < longest:
            return rival
    return rules


def _with_careful_timers(rules: DecisionList) -> DecisionList:
    """A list in which each bound on the time since an event gives way to a test that assumes less."""
    for test in rules.tests:
        if test.operator in OPPOSITES and test in rules.tests:
            rivals = (rules.with_test(test, each) for each in _in_place_of_timer(test, rules.table))
            as_exact = (each for each in rivals if each.errors <= rules.errors)
            rules = min(as_exact, key=attrgetter("length"), default=rules)
    for bound in dict.fromkeys(part for test in rules.tests for part in test.parts()):
        if careful := _as_held(bound, rules.table):
            rival = rules.with_part(bound, careful)
            rules = rival if rival.errors <= rules.errors else rules
    return rules


def _as_held(bound: Cue, table: Table) -> Cue | None:
    """`held(not e) > 2` for `since(e) > 2`, which is also true before the first such event of a run."""
    match bound:
        case Cue(logic.above | logic.at_least, (Cue(timers.since, (event,)),)) if not event.remembers:
            return bound.with_operands([held(Conditions(table.sample).opposite(event))])
    return None


def _in_place_of_timer(test: Cue, table: Table) -> Iterator[Cue]:
    """Tests that the log may not tell from a bound on the time since an event.

    If no call is ever forgotten, the bound is only the longest wait in the log, and a latch says so. If no
    run begins without the event, nothing shows that the steps before the run count, and `held` omits them.
    """
    (timer,) = test.inputs
    if timer.operator not in (since, seconds_since):
        return
    conditions = Conditions(table.sample)
    is_lately = test.operator in (below, at_most)
    has_happened = latch(timer.operands[0], NEVER)
    yield has_happened if is_lately else negation(has_happened)
    answers = [event for cue in table.rows.earlier_actions[:1] for event in conditions.tests(cue)]
    for call in (each for each in chained(timer.operands[0], or_) if not each.remembers):
        for answer in (*answers, *map(delayed, answers)):
            yield latch(call, answer) if is_lately else negation(latch(call, answer))
        if timer.operator is since and not is_lately:
            yield test.with_operands([held(conditions.opposite(call))])


def _with_used_default(rules: DecisionList) -> DecisionList:
    """A list whose default applies somewhere, if its last two clauses can change places for that."""
    if len(rules.clauses) < 2 or rules.reaching[-1]:
        return rules
    *others, labelled, last = rules.clauses
    if last.tests or len(labelled.tests) != 1 or isinstance(labelled.result, Cue):
        return rules
    (test,) = labelled.tests
    value = rules.table.test(test).value
    sides = (
        each for each in Conditions(rules.table.sample).tests(value) if len(rules.table.levels(value)) == 2
    )
    opposite = next((each for each in sides if each is not test), negation(test))
    turned = rules.with_clauses([*others, rules.table.clause(last.result, (opposite,))], labelled.result)
    return with_round_bounds(turned) if turned.wrong == rules.wrong else rules


def _with_companions(rules: DecisionList) -> DecisionList:
    """A list in which a test has the companion that it has in all other clauses, if that changes no answer.

    Two such tests are likely one idea, as "blocked" is "not far and no dirt". The runs may never have needed
    both in one clause, and the shortest list would then be wrong when they do.
    """
    for place, test in list(rules.slots()):
        clause = rules.clauses[place]
        others = [each.tests for each in rules.clauses if each is not clause and test in each.tests]
        for companion in others[0] if others and not test.remembers else ():
            if (
                companion in clause.tests
                or companion.remembers
                or any(companion not in each for each in others)
                or rules.table.test(companion).value in clause.values
            ):
                continue
            longer = rules.replacing(place, rules.table.clause(clause.result, (*clause.tests, companion)))
            is_needless = rules.table.where([companion], rules.covered(place)) == rules.covered(place)
            if is_needless and rules.reaching[place] & ~rules.table.test(companion).holds:
                rules = longer
                break
    return rules


def _with_starts(rules: DecisionList) -> DecisionList:
    """A list in which a clause on quantities tests `start` too, if it only ever decides the first step.

    Its bounds then only tell that a cue has no past yet. A clone that strays could meet them in mid-run.
    """
    table = rules.table

    def bounds_a_quantity(test: Cue) -> bool:
        is_bound = test.operator in OPPOSITES
        return is_bound and len(table.levels(table.test(test).value)) > _QUANTITY * table.size

    for place, clause in enumerate(rules.clauses if table.settings.remembers else ()):
        covered = rules.covered(place)
        is_first = covered and table.where([START], covered) == covered
        if is_first and clause.tests and all(map(bounds_a_quantity, clause.tests)):
            rules = rules.replacing(place, table.clause(clause.result, (START, *clause.tests)))
    return rules


def _without_tests_of_slips(rules: DecisionList) -> DecisionList:
    """A list without the tests that only make up for slips in the past. Those slips are mended instead."""
    for rival in sorted(rules.without_one_part(), key=lambda each: each.errors)[:_SUSPECTS]:
        mended = with_mended_past(rival)
        if mended.length < rules.length:
            return _without_tests_of_slips(pruned(mended))
    return rules


def _without_patches(columns: Columns, rules: DecisionList) -> DecisionList:
    """A list without the rules that only pick out one or two bursts of errors.

    Where the errors that are left come in bursts, as an operator's overrides do, a burst is one event.
    Some cue always happens to single it out, and such a rule goes wrong on every new log.
    """
    table = rules.table
    settings = table.settings
    if (rules.is_settled or rules.own_length < settings.tiny_length) and not rules.has_bursts:
        return rules
    # A cue that mends bursts also in runs that a tree was not grown on is no patch.
    held_out = CrossValidator(table.rows, table.budget).validate(rules.cues).error_rate * table.size
    if not rules.has_bursts and held_out < rules.errors + settings.usual_burst:
        return rules
    patched = rules.on_table(table.with_bursts(settings.usual_burst))
    columns = columns.on_table(patched.table)
    # Repeating the last action hides any burst, so one start goes without earlier actions.
    observed = columns.without({cue for cue in columns.cues if cue.uses_actions})
    starts = [patched, *(patched.without_value(cue) for cue in patched.cues)]
    found = [improved(columns, each, patched.length) for each in starts]
    found.append(improved(observed, patched.with_clauses([]), patched.length))
    most_errors = settings.burst_share * table.size
    plain = shortest([patched, *(each for each in found if each.has_bursts and each.errors <= most_errors)])
    is_patched = plain.own_length < patched.own_length and held_out >= settings.patched_share * plain.errors
    return plain.on_table(table) if is_patched else rules
