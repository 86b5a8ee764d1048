"""The search from end to end: from some rows to the shortest rules that explain their labels."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from watchlearn.induction.automata.whole import WholeMachine, are_one_symbol, whole_machine
from watchlearn.induction.budget import Budget
from watchlearn.induction.compiling import with_second_core
from watchlearn.induction.loop import Search
from watchlearn.induction.objective import errors_length
from watchlearn.induction.proposer import Proposer
from watchlearn.induction.proposers import all_proposers
from watchlearn.induction.proposers.trees import Trees
from watchlearn.induction.result import Count, Induced, Stop, TreeCues
from watchlearn.induction.round import Round
from watchlearn.induction.rows import Rows
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.finishing import LONGER, finished, on_other_cues
from watchlearn.induction.rules.starting import empty_rules, first_columns, first_rules
from watchlearn.induction.rules.table import Table
from watchlearn.induction.rules.writing import as_found
from watchlearn.induction.second_opinion import second_opinion
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.selection.forward import ForwardSelection
from watchlearn.programs.cue import Cue


def induce(rows: Rows, effort: float, seed: int, given: Sequence[Cue] = ()) -> Induced:
    """Search for rules, and try one machine for the whole log. The shorter of the two is the result.

    Where the observation is one symbol, the machine comes first. If it explains the log, the rules get only
    a little work, and none for a protocol. Elsewhere a machine is tried only if the rules are in doubt.

    Args:
        effort: multiplies the budget.
        given: cues that may help, such as a person's or those of another output.
    """
    settings = rows.settings
    random = np.random.default_rng(seed)
    tries_machine = effort and settings.tries_machines
    is_machine_first = are_one_symbol(rows.observed, rows.sample.signals)
    machine = whole_machine(rows.sample, random) if tries_machine and is_machine_first else None
    if machine and machine.is_conclusive:
        effort *= 0 if machine.is_protocol else settings.machine_effort
    table = Table(rows, Budget(effort, len(rows.sample), settings))
    counts = [Count("machine", calls=1)] if machine else []
    if machine and not effort and _needs_states(table, machine):
        rules = empty_rules(table)
        return _of_machine(
            rules, machine, first_columns(table, given), TreeCues((), (), (machine.cue,)), counts
        )

    with with_second_core() if effort else nullcontext():
        rules, columns = first_rules(table, given)
    proposers = [each for each in all_proposers() if settings.remembers or not each.needs_memory]
    search = Search(first := Round(rules, columns, random), proposers)
    stop = search.run()
    counts += search.counts.values()
    rules = finished(search.columns, search.rules)
    columns = search.columns
    if tries_machine and not (is_machine_first or (rules.is_settled and rules.is_short)):
        machine = whole_machine(rows.sample, random, _length_to_beat(rules))
        counts.insert(0, Count("machine", calls=1))
    second_cues: Sequence[Cue] = ()
    is_beaten = machine and machine.is_conclusive and _as_rules(rules, machine).length < rules.length
    if not is_beaten and _may_imitate(rules, search.latest.earlier):
        second_cues, second = second_opinion(rules, first)
        leeway = LONGER if second.is_solved and not rules.is_solved else 1
        wins = second.expected_length < leeway * rules.expected_length
        counts.append(Count("second opinion", calls=1, wins=int(wins)))
        rules = second if wins else rules
        columns = columns.on_table(rules.table).with_cues(rules.cues)
    if machine and shortest([rules, _as_rules(rules, machine)]) is not rules:
        cues = _tree_cues(rules, [machine.cue], machine.is_conclusive, proposers, first)
        return _of_machine(rules, machine, columns, cues, counts, stop)
    is_solved = rules.is_solved and (stop is Stop.SOLVED or not rules.wrong)
    is_in_doubt = not rules.is_short and rules.n_weak_parts > settings.most_weak_parts
    cues = _tree_cues(rules, rules.cues, is_solved and not is_in_doubt, proposers, first, second_cues)
    if rules.is_solved and is_in_doubt:
        rules = on_other_cues(rules, cues.best) or rules
    return _result(rules, columns, cues, is_solved, _optimism(rules), stop, counts)


def _length_to_beat(rules: DecisionList) -> float:
    """The length for each step, that a machine's first draft must come near.

    There is none if the rules read only symbols. A machine is then likely, and even a poor draft is repaired.
    """
    table = rules.table
    has_clock = any(value.needs_time for value in rules.values)
    reads_symbols = are_one_symbol(rules.features, table.sample.signals) and not has_clock
    return np.inf if reads_symbols else rules.length / table.size


def _may_imitate(rules: DecisionList, rounds: Sequence[Round]) -> bool:
    """Whether a list comes close to an expert who has no known slips, by many cues and weak parts."""
    table = rules.table
    settings = table.settings
    is_close = rules.errors < settings.slip_share * table.size and not table.slip_rate
    # Shortening an imitation merges its weak parts, so those of the earlier solved lists count too.
    solved = [rules, *(each.rules for each in rounds if each.rules.is_solved and rules.n_weak_parts)]
    is_weak = any(each.n_weak_parts > settings.most_weak_parts for each in solved)
    is_doubtful = not rules.is_solved or (is_weak and not rules.is_short)
    may_search = settings.trees_share and settings.reads_actions and not table.budget.is_empty
    return bool(may_search and is_close and is_doubtful and any(cue.remembers for cue in rules.cues))


def _tree_cues(
    rules: DecisionList,
    cues: Sequence[Cue],
    is_solved: bool,
    proposers: Sequence[Proposer],
    first: Round,
    others: Sequence[Cue] = (),
) -> TreeCues:
    """The cues for a tree. They are selected only where the rules leave more than slips to explain."""
    if is_solved or not rules.table.settings.remembers:
        memoryless = tuple(cue for cue in cues if not cue.remembers)
        return TreeCues(memoryless, tuple(cue for cue in cues if not cue.uses_actions), tuple(cues))
    table = rules.table
    selection = next(each.selection for each in proposers if isinstance(each, Trees))
    if selection is None:
        validator = CrossValidator(table.rows, table.budget.part(table.settings.trees_share))
        selection = ForwardSelection(validator, first.random, first.features, cues)
    selection.add_result(cues)
    if others:
        selection.add_result(others)
    return selection.finished()


def _optimism(rules: DecisionList) -> float:
    """The errors that a list hides by fitting its own rows. Where errors are common, each nat hides more."""
    table = rules.table
    more, fewer = (errors_length(rules.errors + each, table.size, len(table.labelled)) for each in (2, 1))
    return table.settings.lucky_share * rules.own_length / max(more - fewer, 1)


def _needs_states(table: Table, machine: WholeMachine) -> bool:
    """Whether a machine errs clearly less than a lookup on the message and the last reply."""
    rows = table.rows
    keys = [
        np.unique(rows.signal(cue), return_inverse=True)[1]
        for cue in (*rows.present, *rows.earlier_actions[:1])
    ]
    cells = np.unique(np.ravel_multi_index(keys, [each.max() + 1 for each in keys]), return_inverse=True)[1]
    counts = np.zeros((cells.max() + 1, len(rows.classes)))
    np.add.at(counts, (cells, rows.labels), 1)
    error_rate = 1 - counts.max(axis=1).sum() / len(rows)
    return bool(error_rate > machine.held_out_error + rows.settings.slip_share / 2)


def _as_rules(rules: DecisionList, machine: WholeMachine) -> DecisionList:
    return rules.with_clauses([rules.table.clause(machine.cue, ())]).on_scale(np.inf)


def _of_machine(
    rules: DecisionList,
    machine: WholeMachine,
    columns: Columns,
    cues: TreeCues,
    counts: list[Count],
    stop: Stop = Stop.SOLVED,
) -> Induced:
    rules = _as_rules(rules, machine)
    counts[0].wins = 1
    optimism = max(machine.held_out_error * rules.table.size - rules.errors, 0)
    stop = Stop.SOLVED if machine.is_conclusive else stop
    return _result(rules, columns, cues, machine.is_conclusive, optimism, stop, counts)


def _result(
    rules: DecisionList,
    columns: Columns,
    cues: TreeCues,
    is_solved: bool,
    optimism: float,
    stop: Stop,
    counts: list[Count],
) -> Induced:
    table = rules.table
    tested = tuple(dict.fromkeys([*columns.cues, *rules.cues]))
    return Induced(
        as_found(rules),
        cues,
        tested,
        table.sample.done,
        table.slip_rate,
        is_solved,
        optimism,
        stop,
        tuple(counts),
    )
