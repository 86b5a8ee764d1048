"""The search for one number's law, in stages: from the present, then with memory, then from its last value.

A later stage runs only if the earlier ones leave more than slips. None runs if the first fit of an integrator
is exact, since that fit is quick and the present could only come near it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache, cached_property

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.laws import seeds
from watchlearn.induction.laws.calls import calls
from watchlearn.induction.laws.climbing import Climb
from watchlearn.induction.laws.loops import loops
from watchlearn.induction.laws.modes import modes, stages
from watchlearn.induction.laws.noise import Noise
from watchlearn.induction.laws.problem import Law, LawProblem
from watchlearn.induction.laws.regulation import regulating
from watchlearn.induction.laws.terms import MOST_LABELS, Vocabulary
from watchlearn.induction.laws.writing import finished
from watchlearn.induction.sample import Sample
from watchlearn.induction.signatures.calls import gives_a_number, remembers
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import walk
from watchlearn.programs.operators import log
from watchlearn.programs.operators.arithmetic import default

_ROWS = 1_000  # that candidates are fitted on
_RESTING = 0.3  # the largest share of those at which the number rests
_FIRST_ROWS = 50  # at the runs' starts, that are among those
_SHARES = (0.35, 0.45, 0.25)  # of the budget, for each stage
_BLOCKS_SHARE = 0.15  # for the blocks that remember nothing
_SLICE_SHARE = 0.25
_LEAST_ROWS = 30  # of a slice
_NEARLY_EXACT = 0.05  # of a typical change, that the first fit of an exact integrator may miss
_SHORT = 55  # nats, up to which no shorter law is sought through a slice


class Stage(IntEnum):
    """What a law may read: the present, also earlier observations, or also the number's own last value."""

    PRESENT = 0
    MEMORY = 1
    LAST_VALUE = 2


class LawSearch:
    """Finds laws for the values that a number has at some rows of a sample.

    Args:
        whole: the problem on all the rows. The search itself fits only some.
        variables: the features and cues that a law may read.
    """

    def __init__(
        self,
        sample: Sample,
        name: str,
        whole: LawProblem,
        variables: Sequence[Cue],
        random: np.random.Generator,
    ) -> None:
        self.whole = whole
        self._name = name
        self._sample = sample
        self._conditions = Conditions(sample)
        self._blocks = list(filter(gives_a_number, sample.settings.blocks.values()))
        self._variables = list(variables)
        self._random = random
        firsts = np.intersect1d(whole.rows, sample.starts)[:_FIRST_ROWS]
        self._rows = np.union1d(firsts, _telling_rows(whole, random))
        self._finished = cache(lambda cue: finished(cue, whole))
        self._noise = Noise(self.whole, random)

    def written(self, stage: Stage) -> Cue:
        """The best formula up to a stage, with round constants."""
        return (self.is_loop(stage) and self._loop) or self._finished(self._law(stage).cue)

    def is_loop(self, stage: Stage) -> bool:
        """Whether no law explains the number, but its changes show a feedback loop. That is then its law."""
        return stage is Stage.LAST_VALUE and not self._is_done(self._law(stage)) and self._loop is not None

    def explains(self, stage: Stage) -> bool:
        return self._explains(self._law(stage))

    def _law(self, stage: Stage) -> Law:
        if self._exact_integrator:
            return self._exact_integrator
        if stage is Stage.PRESENT:
            return self._of_the_present
        return self._with_memory if stage is Stage.MEMORY else self._from_last_value

    @cached_property
    def _of_the_present(self) -> Law:
        """The best law that remembers nothing, unless one of the variables does."""
        vocabulary = self._vocabulary(Stage.PRESENT, [])
        climb = Climb(vocabulary, self._explains)
        starts = climb.seeded(*seeds.of_the_present(vocabulary))
        if not self._is_done(climb.best):
            # Blocks come before the climb, which could only come near one, but take none of its work.
            with vocabulary.problem.spending(self.whole.budget.part(_BLOCKS_SHARE)):
                starts += climb.seeded(self._calls(vocabulary, []))
        climb.climb_from(starts)
        best = climb.finished()
        if not self._explains(best):
            self._start_from_a_slice(climb, vocabulary.keys)
        elif best.length > _SHORT:
            labels = [each for each in self._variables if each not in vocabulary.numbers]
            self._start_from_a_slice(climb, labels)
        return climb.chosen()

    @cached_property
    def _with_memory(self) -> Law:
        """The best law that reads no earlier action."""
        present = self._of_the_present
        if self._is_done(present):
            return present
        vocabulary = self._vocabulary(Stage.MEMORY, [])
        seed = int(self._random.integers(1 << 30))
        for cue in stages(self._sample, self.whole, seed):
            if self._explains(law := vocabulary.problem.scored(cue)):
                return law
        events = list(modes(self._sample, present.cue, vocabulary, seed))
        vocabulary = Vocabulary(
            vocabulary.problem, self._conditions, [*events, *self._variables], remembers=True
        )
        climb = Climb(vocabulary, self._explains)
        blocks = self._calls(vocabulary, [present.cue])
        climb.climb_from(climb.seeded([present.cue, *seeds.sums(vocabulary)], loops(vocabulary), blocks))
        return self._preferred(present, climb.chosen(), self._sample.settings.cues_error_share)

    @cached_property
    def _from_last_value(self) -> Law:
        """The best law of all. It may read the number's own value at the step before."""
        others = self._with_memory
        if self._is_done(others):
            return others
        vocabulary = self._vocabulary(Stage.LAST_VALUE, [self._last_value])
        # A filter that only comes near the number merely continues its course, and would hide the real law.
        if law := self._exact_among(seeds.filters(log.parameter(self._name), vocabulary), vocabulary):
            return law
        climb = Climb(vocabulary, self._explains)
        steps = [*seeds.steps_from(self._last_value, vocabulary), *filter(None, [self._loop])]
        climb.climb_from(climb.seeded(steps, seeds.sums(vocabulary)))
        return self._preferred(others, climb.chosen(), self._sample.settings.action_cues_error_share)

    @cached_property
    def _exact_integrator(self) -> Law | None:
        """A law with an integrator, such as a PID controller, if a first fit of one explains the number."""
        if self.whole.budget.is_empty or not self._sample.settings.remembers:
            return None
        vocabulary = self._vocabulary(Stage.MEMORY, [])
        law = self._exact_among(loops(vocabulary, most_error=_NEARLY_EXACT), vocabulary)
        return law if law and law.cue.remembers else None

    def _exact_among(self, cues: Iterable[Cue], vocabulary: Vocabulary) -> Law | None:
        """The best of some seeds, if it explains the number without a climb."""
        law = Climb(vocabulary, self._explains).added(cues)
        return law if law and self._explains(law) else None

    @cached_property
    def _loop(self) -> Cue | None:
        return regulating(self._last_value, self._vocabulary(Stage.LAST_VALUE, []))

    @cached_property
    def _last_value(self) -> Cue:
        return default(log.parameter(self._name), self.whole.first)

    def _start_from_a_slice(self, climb: Climb, keys: Sequence[Cue]) -> None:
        """Find the law for the commonest label of a key that the best law reads, and adapt it to the rest."""
        vocabulary = climb.vocabulary
        read = [part for _, part in walk(climb.best.cue) if part in keys]
        if not read or self.whole.budget.is_spent():
            return
        key = max(read, key=read.count)
        signal = self.whole.values(key)
        labels, counts = np.unique(signal, return_counts=True)
        rows = self.whole.rows[signal == labels[counts.argmax()]]
        if len(rows) < _LEAST_ROWS or len(labels) > MOST_LABELS:
            return
        budget = self.whole.budget.part(_SLICE_SHARE)
        problem = self.whole.on(np.sort(self._random.permutation(rows)[:_ROWS]), budget)
        others = [each for each in self._variables if each is not key]
        inner = Climb(Vocabulary(problem, self._conditions, others, remembers=False), self._explains)
        inner.climb_from(inner.seeded(*seeds.of_the_present(inner.vocabulary)))
        own = inner.finished(1).cue
        with vocabulary.problem.spending(budget):
            starts = [climb.added([each]) for each in (own, seeds.with_tables(own, key, vocabulary))]
            climb.climb_from(starts, is_forced=True)
            climb.finished()

    def _explains(self, law: Law) -> bool:
        return self._noise.explains(law.cue, self.whole.values(law.cue))

    def _is_done(self, law: Law) -> bool:
        return self.whole.budget.is_empty or self._explains(law)

    def _preferred(self, plainer: Law, other: Law, share: float) -> Law:
        """A law of a later stage must be exact, or leave at most a share of the error."""
        return other if self._explains(other) or other.price < plainer.price + np.log(share) else plainer

    def _vocabulary(self, stage: Stage, further: list[Cue]) -> Vocabulary:
        whole = self.whole
        problem = whole.on(self._rows, whole.budget.part(_SHARES[stage]))
        return Vocabulary(
            problem, self._conditions, [*further, *self._variables], remembers=stage > Stage.PRESENT
        )

    def _calls(self, vocabulary: Vocabulary, laws: list[Cue]) -> Iterable[Cue]:
        blocks = [each for each in self._blocks if remembers(each) == vocabulary.remembers]
        numbers = vocabulary.numbers
        short = (
            [vocabulary.plain.fit(vocabulary.problem.wanted, vocabulary.is_free, 2), *laws] if laws else []
        )
        inputs = list(dict.fromkeys([*numbers[:1], *vocabulary.differences[:1], *short, *numbers[1:]]))
        return calls(blocks, inputs, vocabulary, self._random)


def _telling_rows(whole: LawProblem, random: np.random.Generator) -> np.ndarray:
    """Random rows, with fewer of those at which the number has long rested, as a plant does at night."""
    numbers = whole.numbers
    rows = whole.rows
    rests = np.all([numbers[np.maximum(rows - back, 0)] == whole.wanted for back in (1, 3, 10, 20)], axis=0)
    moving = random.permutation(rows[~rests])
    resting = random.permutation(rows[rests])[: round(_ROWS * min(rests.mean(), _RESTING))]
    return np.append(moving[: _ROWS - len(resting)], resting)
