"""Cues that are made from the parts of those that the rules test."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations

from watchlearn._base.messages import InputError
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Round
from watchlearn.induction.signatures.calls import opened
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Call
from watchlearn.programs.operators import arithmetic, counters, history, keyed, logic, timers
from watchlearn.programs.operators.history import undelayed

# Each of these counts the same steps as the other does of the opposite event, except at a run's start.
_DUALS = {timers.held: timers.since, timers.since: timers.held}
_ESTIMATES = (counters.share, history.learned)  # of a value, at the steps of some event
_COUNTS = range(2, 11)


class Relatives(Proposer):
    """The parts of the cues, timers of their events, and one cue in place of two tests or two cues."""

    name = "relatives"
    work = 20_000

    def propose(self, now: Round) -> Iterator[Proposal]:
        bounded = Counter(test.inputs[0] for test in now.rules.tests if test.operator in logic.OPPOSITES)
        sizes = [
            arithmetic.abs_(each) for each, n in bounded.items() if n > 1 and now.table.levels(each)[0] < 0
        ]
        yield Proposal(
            [
                *sizes,
                *_timers(now),
                *_counts(now),
                *_matches(now),
                *_relatives([cue for cue in now.cues if cue.operands]),
            ]
        )
        yield Proposal(list(_other_calls(now)))
        if differences := [*_differences(now), *_advantages(now)]:
            yield Proposal(differences, now.rules.emptied())
            yield Proposal(differences)


def _timers(now: Round) -> Iterator[Cue]:
    """How long each bound on a feature has held or failed, where the rules read that feature's past too."""
    remembered = {part for value in now.cues if value.remembers for part in value.parts()}
    for test in now.rules.tests:
        if (
            test.operator in logic.OPPOSITES
            and (value := undelayed(test.inputs[0])) in remembered
            and not value.remembers
        ):
            event = test.with_operands([value])
            yield from (timers.held(event), timers.held(logic.negation(event)))


def _counts(now: Round) -> Iterator[Cue]:
    """A memory of each other label, where a sum has one of a label. It may only spell out their count."""
    sums = [terms for cue in now.cues if len(terms := arithmetic.terms_of(cue)) > 1]
    for memory in (term for terms in sums for _, term in terms if term.operator.memory and term.operands):
        added, *rest = memory.operands
        for _, event in arithmetic.terms_of(added):
            if event.operator is logic.is_:
                yield from (
                    memory.with_operands([each, *rest]) for each in now.vocabulary.tests(event.inputs[0])
                )


def _matches(now: Round) -> Iterator[Cue]:
    """That two categories are equal, where one clause tests both. It may only spell that out."""
    meanings = now.table.sample.meanings
    for clause in now.rules.clauses:
        for first, second in combinations(
            sorted(clause.values, key=lambda cue: (cue.remembers, repr(cue))), 2
        ):
            if meanings.is_nominal(first) and meanings.feature(first) == meanings.feature(second):
                yield logic.same(first, second)


def _other_calls(now: Round) -> Iterator[Cue]:
    """Each block again with another count. A check often has one setting to warn, and one to act."""
    for call in (cue.form for cue in now.cues if isinstance(cue.form, Call)):
        sketch, setting = opened(call, now.settings.blocks)
        for place, value in enumerate(setting):
            for other in range(max(round(value / 2), 2), round(2 * value) + 1) if value in _COUNTS else ():
                with suppress(InputError):  # the block does not take that count
                    yield sketch.filled([*setting[:place], other, *setting[place + 1 :]])


def _differences(now: Round) -> Iterator[Cue]:
    """Those of two numbers on one scale that a clause reads, such as a value and its set point."""
    table = now.table
    known = {part for value in now.rules.values for part in value.parts()}
    for clause in now.rules.clauses:
        read = {part for value in clause.values for part in value.parts()}
        numbers = [
            cue for cue in now.rows.observed if cue in read and not now.table.sample.meanings.is_nominal(cue)
        ]
        for first, second in combinations(sorted(numbers, key=lambda cue: -len(table.levels(cue))), 2):
            own, other = table.levels(first), table.levels(second)
            # A flag or a count is no set point.
            is_on_scale = (
                len(own) > now.settings.few_values
                and own[0] < other.mean() < own[-1]
                and other[0] not in (0, 1)
            )
            if is_on_scale and known.isdisjoint(
                {arithmetic.minus(first, second), arithmetic.minus(second, first)}
            ):
                known.add(difference := arithmetic.minus(first, second))
                yield difference


def _advantages(now: Round) -> Iterator[Cue]:
    """What the rules remember of one of two options, less the same of the other. Experts weigh the two.

    A share is missing until its option has come up. The expert then assumes the best of one option, and
    the worst of the other.
    """
    vocabulary = now.vocabulary
    for cue in (each for each in now.cues if each.operator in _ESTIMATES):
        seen, option = cue.operands
        if option.operator is logic.is_ and len(vocabulary.levels(option.inputs[0])) == 2:
            other = cue.with_operands([seen, vocabulary.opposite(option)])
            yield arithmetic.minus(cue, other)
            ends = vocabulary.levels(cue)[[0, -1]].tolist() if cue.operator is counters.share else []
            for first, second in permutations(ends, 2):
                yield arithmetic.minus(arithmetic.default(cue, first), arithmetic.default(other, second))


def _relatives(cues: Sequence[Cue]) -> Iterator[Cue]:
    yield from (
        part
        for cue in cues
        for part in cue.parts()
        if part.operands and (part.operator.memory or not (part.is_event or arithmetic.is_score(cue)))
    )
    # The bounds on a ratio may be round only when it is turned over.
    yield from (cue.with_operands(cue.operands[::-1]) for cue in cues if cue.operator is arithmetic.ratio)
    for cue in (cue for cue in cues if cue.operator.memory):
        events = [each for each in cue.operands if each.is_event and each.inputs]
        yield from (timer(event) for event in events for timer in (timers.since, timers.held))
        if cue.operator in (timers.since, timers.seconds_since):  # a bound may only ask whether it happened
            yield history.latch(cue.operands[0], logic.NEVER)
        if cue.operator is keyed.ago:  # or only whether the key has come before
            yield keyed.times(cue.operands[0], logic.NEVER, 0)
        if cue.operator in _DUALS:
            yield _DUALS[cue.operator](logic.negation(cue.operands[0]))
    for first, second in combinations(cues, 2):
        for place, (one, other) in enumerate(zip(first.operands, second.operands, strict=False)):
            if one is not other and one.is_event and other.is_event and first.operator is second.operator:
                operands = list(first.operands)
                operands[place] = logic.or_(one, other)
                yield first.with_operands(operands)
