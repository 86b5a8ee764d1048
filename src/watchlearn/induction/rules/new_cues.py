"""Cues that may mend a list's errors or shorten it, sought at the steps that each of its tests decides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import cues_of
from watchlearn.induction.rules.refining import refinements
from watchlearn.induction.rules.solving import Solvers
from watchlearn.induction.rules.table import Rows
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.pool import GAIN_PER_NAT, CandidatePool
from watchlearn.induction.screening.screen import Residual, Screen
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.selection.additions import earlier_actions
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic, timers

_BY_GAIN = 10  # candidates of each tier
_BY_RATIO = 6
_PLAIN = 30
_BEFORE_SOLVING = 3  # batches of screened cues
_PER_OPERATOR = 4
_MOST_CONTRASTS = 4  # of one value
_MOST_CELLS = 24  # of the screen


class NewCues:
    """One round of proposals for a list.

    Args:
        features: the observation's values, the likeliest to be remembered first.
    """

    def __init__(
        self,
        rules: DecisionList,
        features: Sequence[Cue],
        solvers: Solvers,
        random: np.random.Generator,
    ) -> None:
        self._solvers = solvers
        self._rules = rules
        self._table = rules.table
        self._features = features
        self._random = random

    def batches(self, is_plain: bool) -> Iterator[list[Cue]]:
        """Candidates from ever dearer sources. Plain ones are often pieces of the truth, and come first."""
        rules = self._rules
        settings = self._table.settings
        yield [*self._variants(), *self._relatives()]
        screen = self._screen() if rules.wrong else None
        pool = CandidatePool(screen, self._vocabulary, cues_of(rules), is_plain) if screen else None
        screened = self._screened(pool) if pool else iter(())
        yield from islice(screened, _BEFORE_SOLVING)
        yield list(self._solvers.formulas(rules, self._vocabulary))
        if rules.wrong and settings.tries_registers:
            yield list(self._solvers.registers(rules, self._vocabulary))
        yield from screened

    def _screened(self, pool: CandidatePool) -> Iterator[list[Cue]]:
        """The plainest candidates of the first tier, and then the best of each."""
        for tier, _ in enumerate(pool.deepened()):
            if tier == 0:
                plainest = pool.best(_PLAIN, GAIN_PER_NAT, _PER_OPERATOR, self._table.settings.plainest_cost)
                yield [each.cue for each in plainest]
            found = (*pool.best(_BY_GAIN, per_operator=3), *pool.best(_BY_RATIO, GAIN_PER_NAT))
            yield [each.cue for each in found]

    def _relatives(self) -> Iterator[Cue]:
        """The parts of the list's cues, timers of their events, and one cue in place of two of a kind."""
        cues = [cue for cue in cues_of(self._rules) if cue.operands]
        yield from (part for cue in cues for part in cue.parts() if part.operator.memory and part.operands)
        for cue in (cue for cue in cues if cue.operator.memory):
            events = [each for each in cue.operands if each.is_event and each.inputs]
            yield from (timer(event) for event in events for timer in (timers.since, timers.held))
        for first, second in combinations(cues, 2):
            for place, (one, other) in enumerate(zip(first.operands, second.operands, strict=False)):
                if one is not other and one.is_event and other.is_event and first.operator is second.operator:
                    operands = list(first.operands)
                    operands[place] = logic.or_(one, other)
                    yield first.with_operands(operands)

    def _variants(self) -> list[Cue]:
        """For each cue, the best that local search and the timers of modes offer in its place."""
        rules = self._rules
        vocabulary = self._vocabulary
        events = [*vocabulary.salient, *vocabulary.events]
        events = list(dict.fromkeys(events))[: 2 * self._table.settings.climbing_events]
        found = []
        for value in cues_of(rules):
            contrasts = self._contrasts(value)
            if contrasts and value.inputs and not self._table.sample.meanings.is_nominal(value):
                known = parts_of(rules.values - {value})
                of_modes = tiers.mode_timers(vocabulary) if value.remembers else []
                found += refinements(self._table, value, contrasts, vocabulary, events, known, of_modes)
        return found

    def _contrasts(self, value: Cue) -> list[Contrast]:
        """What each test of a value must tell apart, those with the most errors first."""
        rules = self._rules
        sides = [
            rules.contested(place, [test])
            for place, test in rules.slots()
            if value in self._table.test(test).values
        ]
        sides.sort(key=lambda pair: -((pair[0] | pair[1]) & rules.wrong).bit_count())
        return [self._table.contrast(*pair, value) for pair in sides if all(pair)][:_MOST_CONTRASTS]

    def _screen(self) -> Screen:
        """A screen whose cells each hold errors, and the right rows that are most like them."""
        table = self._table
        validator = table.validator
        cells = [table.places(each) for each in self._cells()]
        places = np.concatenate(cells)
        numbers = np.repeat(np.arange(len(cells)), [len(each) for each in cells])
        residual = Residual(validator.rows[places], numbers, validator.labels[places])
        keys = [key for key in self._vocabulary.keys if not key.inputs]
        dividers = [keys[:1], [keys[place] for place in self._random.permutation(len(keys))]]
        return Screen(table.sample, residual, dividers, table.budget, self._random)

    def _cells(self) -> list[Rows]:
        """Disjoint sets of rows with errors. Those that fail just one test of a clause come first."""
        rules = self._rules
        table = self._table
        near_misses = []
        for place, test in rules.slots():
            wanted, unwanted = rules.contested(place, [test])
            rows = (wanted | unwanted) & ~table.test(test).holds
            if errors := (rows & wanted).bit_count():
                near_misses.append(
                    (errors * np.log(errors * table.size / rules.errors / rows.bit_count()), rows)
                )
        near_misses.sort(key=lambda pair: -pair[0])
        offered = [rows for surprise, rows in near_misses if surprise > table.settings.error_nats]
        cells = []
        left = table.everywhere
        for rows in (*offered[:_MOST_CELLS], *map(rules.covered, range(len(rules.reaching)))):
            if rows & left & rules.wrong:
                cells.append(rows & left)
                left &= ~rows
        return cells

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        rules = self._rules
        table = self._table
        settings = table.settings
        table.budget.spend(settings.vocabulary_work)
        cues = cues_of(rules)
        used = sorted(rules.values, key=lambda cue: (cost(cue), repr(cue)))
        read = [part for cue in cues for part in cue.parts() if not part.inputs and part in self._features]
        first = list(dict.fromkeys([*earlier_actions(table.validator), *used, *read]))
        room = settings.most_values - settings.tier_values[-1]
        values = [*first[:room], *self._features, *first[room:]]
        paths = [
            *([test] for test in rules.tests),
            *(each.tests for each in rules.clauses if len(each.tests) > 1),
        ]
        salient = [each for cue in cues for each in cue.operands if each.is_event and each.inputs]
        return Vocabulary(table.sample, values, paths, salient)
