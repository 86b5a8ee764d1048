"""From cases to what explains a target: the cues that help a tree, and the shortest program."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction import slips
from watchlearn.induction.budget import Budget
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.local_search import cues_of
from watchlearn.induction.rules.search import RuleSearch
from watchlearn.induction.rules.table import Table
from watchlearn.induction.rules.tests import Columns
from watchlearn.induction.sample import Sample
from watchlearn.induction.selection.additions import earlier_actions
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.selection.forward import RESTARTS, ForwardSelection, SearchResult
from watchlearn.induction.selection.machines import WholeMachine, whole_machine
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import machines
from watchlearn.runs.arrays import Arrays


@dataclass(frozen=True)
class Induced:
    """What a search found.

    Attributes:
        cues: the sets of cues that did best in trees.
        rules: the list with the least description length.
        columns: all that lists could test at the end.
        is_solved: whether the rules leave nothing to explain but slips.
        optimism: the errors that the rules would make on new runs, beyond those on the validator's rows.
    """

    validator: CrossValidator
    cues: SearchResult
    rules: DecisionList
    columns: Columns
    is_solved: bool
    optimism: float

    @property
    def is_conclusive(self) -> bool:
        """Whether no other model need be tried: the rules are exact, or are a machine that solves the log."""
        is_machine = any(value.operator is machines.machine for value in self.rules.values)
        return self.is_solved and (is_machine or not self.rules.wrong)


def induce(
    cases: Arrays, target: Target, settings: Settings, effort: float, seed: int, given: Sequence[Cue] = ()
) -> Induced:
    """Try one machine for it all. Then select cues for a tree, and make rules from each restart's.

    Args:
        effort: multiplies the budgets.
        given: cues that may help, such as a person's or those of another output.
    """
    random = np.random.default_rng(seed)
    tries_machines = effort and settings.tries_machines
    machine = whole_machine(cases, target, settings.reads_actions, random) if tries_machines else None
    is_protocol = bool(machine and machine.is_conclusive and _is_protocol(cases, settings))
    if machine and machine.is_conclusive:
        effort *= 0 if is_protocol else settings.machine_effort
    validator, slip_rate = _validator(Sample(cases, target, settings, random), effort, seed)
    budget = Budget(effort * settings.rules_budget, len(validator.sample), settings)
    selection = ForwardSelection(validator, random, given)
    search = RuleSearch(
        Table(validator, validator.sample, budget, slip_rate), selection.ranked_features, random
    )
    rules = search.best.on_scale(math.inf)
    if not (machine and is_protocol and _needs_states(validator, machine)):
        _take_turns(selection, search, settings)
        search.start_over(selection.best_results(settings.fresh_starts))
        rules = search.most_exact()
    is_solved = rules.is_solved
    optimism = settings.nat_optimism * rules.own_length
    if machine:
        of_machine = rules.with_clauses([rules.table.clause(machine.cue, ())])
        if shortest([rules, of_machine]) is of_machine:
            rules = of_machine
            is_solved = machine.is_conclusive
            optimism = max(machine.held_out_error * rules.table.size - rules.errors, 0)
            selection.add_result([machine.cue])
    return Induced(validator, selection.result(), rules, search.columns(rules), is_solved, optimism)


def _take_turns(selection: ForwardSelection, search: RuleSearch, settings: Settings) -> None:
    """After each restart of the selection, make rules from its cues, and look for what those rules lack."""
    restarts = track(selection.restarts(), "Searching for the expert's rules", RESTARTS)
    for restart, result in enumerate(restarts):
        search.start_from(result)
        if result.error_rate < settings.rules_share:
            search.extend(settings.until_plain_rules if restart == 0 else 1, is_plain=restart == 0)
        selection.add_result(cues_of(search.best))
        if search.is_done:
            return
    if restart == 0 and result.error_rate < settings.rules_share:  # only plain cues were tried so far
        search.extend(1, is_plain=False)
        selection.add_result(cues_of(search.best))


def _is_protocol(cases: Arrays, settings: Settings) -> bool:
    """Whether the expert sees only one of many messages. Cues would then be no shorter than a machine."""
    features = cases.schema.features
    return len(features) == 1 and len(features[0].values) >= settings.protocol_symbols


def _needs_states(validator: CrossValidator, machine: WholeMachine) -> bool:
    """Whether the message and the last reply leave clearly more errors than a machine. So would rules."""
    error_rate = validator.validate(earlier_actions(validator)[:1]).error_rate
    return error_rate > machine.held_out_error + validator.settings.slip_share / 2


def _validator(sample: Sample, effort: float, seed: int) -> tuple[CrossValidator, float]:
    """A validator whose past lacks the plain slips, and the rate of slips."""
    budget = Budget(effort, len(sample), sample.settings)
    validator = CrossValidator(sample, budget, np.random.default_rng(seed))
    if not (effort and sample.target.previous and sample.settings.mends_slips):
        return validator, 0.0
    leaves = validator.fit((*validator.present, *earlier_actions(validator)[:1])).leaves
    rate = slips.slip_rate(leaves, validator.labels, sample.settings)
    if not rate:
        return validator, 0.0
    done = sample.done.copy()
    done[validator.rows] = validator.classes[slips.without_plain_slips(leaves, validator.labels, rate)]
    return CrossValidator(sample.with_past(done), budget, np.random.default_rng(seed)), rate
