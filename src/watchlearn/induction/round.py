"""What a proposer is told: the rules so far, and the steps that they fail to tell apart."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.rules.columns import Columns
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.table import Result, RowSet
from watchlearn.induction.screening.pool import CandidatePool
from watchlearn.induction.screening.ranking import ranked_features
from watchlearn.induction.screening.screen import Residual, Screen
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic

_MOST_CELLS = 24  # of the screen
_ALIKE = 0.9  # the share of rows that two contrasts have in common, for the second to be passed over

Sides = tuple[RowSet, RowSet]  # where a test ought to hold, and where not


class Round:
    """One list of rules, and the views of its errors that proposers share. Each view is made when needed.

    Attributes:
        rules, columns: the list, and all that it may test.
        cues: the list's values that are no plain features, the longest first.
        earlier: the rounds before it in the same search.
        asked: the names of the proposers that were asked about it.
    """

    def __init__(
        self,
        rules: DecisionList,
        columns: Columns,
        random: np.random.Generator,
        earlier: Sequence[Round] = (),
    ) -> None:
        self.rules = rules
        self.random = random
        self.cues = rules.cues
        self.table = rules.table
        self.rows = self.table.rows
        self.budget = self.table.budget
        self.settings = self.table.settings
        self.earlier = earlier
        self.asked: set[str] = set()
        self._features: Sequence[Cue] | None = earlier[-1]._features if earlier else None
        self.offer(columns)

    def offer(self, columns: Columns) -> None:
        """Let its rules test some columns, which may be those of other rules with another past."""
        self.columns = columns.on_table(self.table).with_cues(self.cues)

    def next(self, rules: DecisionList, columns: Columns) -> Round:
        """The round for other rules of the same search."""
        return Round(rules, columns, self.random, [*self.earlier, self])

    @property
    def first(self) -> Round:
        """The round that the search began with. It has the errors that later cues may have hidden."""
        return self.earlier[0] if self.earlier else self

    @property
    def features(self) -> Sequence[Cue]:
        """The observation's values, the likeliest to be remembered first."""
        if self._features is None:
            self._features = ranked_features(self.rows, self.screen([]) if self.rules.wrong else None)
        return self._features

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The values and events that new cues are made from. Those that the rules use come first."""
        rules = self.rules
        used = sorted(rules.values, key=lambda cue: (cost(cue), repr(cue)))
        read = [
            part for cue in self.cues for part in cue.parts() if not part.inputs and part in self.features
        ]
        paths = [
            *([test] for test in rules.tests),
            *(each.tests for each in rules.clauses if len(each.tests) > 1),
        ]
        salient = [each for cue in self.cues for each in cue.operands if each.is_event and each.inputs]
        in_use = [*self.rows.earlier_actions, *used, *read]
        return Vocabulary(
            self.table.sample, in_use, self.features, paths, [*salient, *self._either()], self.budget
        )

    @cached_property
    def pool(self) -> CandidatePool | None:
        """The cues that best tell the errors from the right rows; None if no cue could."""
        if not self.rules.wrong:
            return None
        keys = [key for key in self.vocabulary.keys if not key.inputs]
        screen = self.screen([keys[:1], [keys[place] for place in self.random.permutation(len(keys))]])
        return CandidatePool(screen, self.vocabulary, self.cues) if screen else None

    @cached_property
    def is_confirmed(self) -> bool:
        """Whether the rules are solved, and the screen finds no plain cue that predicts their errors."""
        if self.rules.is_solved and not self.budget.is_empty and self.pool:
            self.pool.deepen(0)
            return all(each.net_gain < self.settings.decisive_nats for each in self.pool.best(1))
        return self.rules.is_solved

    @property
    def needs_no_memory(self) -> bool:
        """Whether the rules are solved, and remember at most the previous action."""
        return self.rules.is_solved and not any(cue.remembers and cue.is_derived for cue in self.cues)

    @cached_property
    def known_slips(self) -> RowSet:
        """The errors that the most exact of the earlier lists made too, if that one erred clearly less.

        The other errors are then few among many slips, and a screen finds their cause only without those.
        """
        solved = (each.rules for each in self.earlier if each.rules.is_solved)
        best = min(solved, key=lambda each: each.errors, default=self.rules)
        is_clearly_better = best.errors + self.settings.least_support <= self.rules.errors
        return best.wrong & self.rules.wrong if is_clearly_better else 0

    def screen(self, dividers: Sequence[Sequence[Cue]]) -> Screen:
        """A screen whose cells each hold errors, and the right rows that are most like them."""
        return Screen(self.table.sample, self._residual, dividers, self.budget, self.random)

    def screen_of(self, sides: Sides) -> Screen:
        """A screen for telling one set of rows from another."""
        contrast = self.table.contrast(*sides)
        residual = Residual(contrast.steps, np.zeros(len(contrast.steps), int), contrast.wanted.astype(int))
        return Screen(self.table.sample, residual, [], self.budget, self.random)

    def sides_of_result(self, place: int, ignored: Collection[Cue]) -> Sides:
        """The rows of a clause's result and the others, among those that pass its tests of other values."""
        table = self.table
        clause = self.rules.clauses[place]
        others = [test for test in clause.tests if table.test(test).value not in ignored]
        rows = table.where(others, self.rules.reaching[place])
        return rows & table.right(clause.result), rows & ~table.right(clause.result)

    def sides_of(self, value: Cue) -> list[Sides]:
        """What each test of a value must tell apart, those with the most errors first."""
        rules = self.rules
        sides = [
            rules.contested(place, [test])
            for place, test in rules.slots()
            if value is self.table.test(test).value
        ]
        sides.sort(key=lambda pair: -((pair[0] | pair[1]) & rules.wrong).bit_count())
        return [pair for pair in sides if all(pair)]

    def confusions(self) -> Iterator[Sides]:
        """For each clause that errs, the rows of its result and those of the label that it misses most."""
        table = self.table
        for given, missed in self._confused_labels:
            rows = self._open_to(missed) & self._open_to(given)
            yield rows & table.labelled[missed], rows & table.labelled[given]

    def errors_among(self, sides: Sides) -> float:
        """By how many the errors among some rows clearly exceed what slips would give."""
        rows = sides[0] | sides[1]
        return self.table.beyond_slips(rows & self.rules.wrong, rows)

    @cached_property
    def _confused_labels(self) -> list[tuple[int, int]]:
        """Each clause's commonest right label and its commonest wrong one. The worst clause comes first."""
        rules = self.rules
        covered = map(rules.covered, range(len(rules.reaching)))
        pairs = [
            (given, missed)
            for rows in sorted(covered, key=lambda rows: -(rows & rules.wrong).bit_count())
            for given in self.table.commonest(rows & ~rules.wrong)[:1]
            for missed in self.table.commonest(rows & rules.wrong)[:1]
        ]
        return list(dict.fromkeys(pairs))

    def _either(self) -> Iterator[Cue]:
        """That the previous action is one of the two most confused. That choice may reset a memory."""
        previous = self.table.sample.target.previous
        if previous in self.rows.earlier_actions and len(self.rows.classes) > 2:
            equal = Conditions(self.table.sample).equal
            for pair in self._confused_labels[:1]:
                yield logic.any_of(equal(previous, self.rows.classes[label]) for label in sorted(pair))

    def _open_to(self, label: int) -> RowSet:
        """The rows that the tests of the present leave open to a label: those like most of its own."""
        table = self.table
        own = table.labelled[label]
        rows = table.everywhere
        for test in self.rules.tests:
            if not test.remembers:
                for side in (table.test(test).holds, table.everywhere ^ table.test(test).holds):
                    if table.beyond_slips(own & ~side, table.everywhere ^ side) == 0:
                        rows &= side
        return rows

    @cached_property
    def _residual(self) -> Residual:
        table = self.table
        places, numbers = [], []
        for number, (rows, result) in enumerate(self._cells()):
            places.append(own := table.places(rows))
            # Where a cue gives the result, the rules already tell its values apart.
            numbers.append(number * (len(table.sample.target.values) + 1) + table.codes(result)[own])
        chosen = np.concatenate(places)
        return Residual(self.rows.steps[chosen], np.concatenate(numbers), self.rows.labels[chosen])

    def _cells(self) -> list[tuple[RowSet, Result]]:
        """Disjoint sets of rows with errors, each with its clause's result.

        Those that fail just one test of a clause come first.
        """
        rules = self.rules
        table = self.table
        near_misses = []
        for place, test in rules.slots():
            wanted, unwanted = rules.contested(place, [test])
            rows = (wanted | unwanted) & ~table.test(test).holds
            if errors := (rows & wanted).bit_count():
                surprise = errors * np.log(errors * table.size / rules.errors / rows.bit_count())
                near_misses.append((surprise, rows, rules.clauses[place].result))
        near_misses.sort(key=lambda each: -each[0])
        offered = [
            (rows, result) for surprise, rows, result in near_misses if surprise > table.settings.error_nats
        ]
        results = [*(clause.result for clause in rules.clauses), rules.default]
        decided = ((rules.covered(place), result) for place, result in enumerate(results))
        cells = []
        left = table.everywhere ^ self.known_slips
        for rows, result in (*offered[:_MOST_CELLS], *decided):
            if rows & left & rules.wrong:
                cells.append((rows & left, result))
                left &= ~rows
        return cells


class Posed:
    """The contrasts that a proposer has solved, so that it solves none twice."""

    def __init__(self) -> None:
        self._earlier: dict[object, list[Sides]] = {}

    def is_new(self, key: object, sides: Sides) -> bool:
        """Whether a contrast has both sides, and is unlike the earlier ones of a key. It is then noted."""
        earlier = self._earlier.setdefault(key, [])
        if not all(sides) or any(_are_alike(own, each) for each in earlier for own in (sides, sides[::-1])):
            return False
        earlier.append(sides)
        return True


def _are_alike(first: Sides, second: Sides) -> bool:
    return all((a & b).bit_count() > _ALIKE * (a | b).bit_count() for a, b in zip(first, second, strict=True))
