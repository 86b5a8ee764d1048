"""Random edits to a chart. Most are made where it errs, with a test that holds at that step."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random

from watchlearn.induction.modes.chart import MOST_MODES, MOST_TESTS, Arc, Chart, Test, members
from watchlearn.induction.modes.followed import Followed
from watchlearn.induction.modes.replay import AFTER, ARC, BEFORE, CAUGHT_UP, ENTERED, NO_ARC


class Edits:
    """The edits of one chart. Each returns the edited chart, or the same one if it does not apply."""

    def __init__(self, followed: Followed, random: Random) -> None:
        self._followed = followed
        self._chart = followed.chart
        self._path = followed.path
        self._guards = followed.replay.guards
        self._random = random

    def drawn(self) -> Chart:
        """The chart after one edit."""
        chart = self._chart
        kinds = [_OF_CHART, _AT_ERROR * bool(len(self._followed.first_errors)), _OF_ARC * bool(chart.arcs)]
        return self._random.choice([edit for each in kinds for edit in each])(self)

    def new_arc(self) -> Chart:
        """A transition at an error, or shortly before it."""
        error, step = self._error_and_cause()
        chart = self._chart
        target = self._wanted_at(error)
        if self._happens(0.2) and chart.n_modes < MOST_MODES:
            chart, target = chart.with_copy(target), chart.n_modes
        sources = chart.all_modes if self._happens(0.15) else 1 << self._path.item(BEFORE, step)
        return self._with_arc(chart, Arc(sources, target, self._guard(step)))

    def split(self) -> Chart:
        """A copy of the mode before an error, which a new transition leads to, and perhaps another back."""
        error, step = self._error_and_cause(is_earlier=True)
        mode, copy = self._path.item(BEFORE, step), self._chart.n_modes
        if copy == MOST_MODES:
            return self._chart
        guard = self._guard(step)
        chart = self._with_arc(self._chart.with_copy(mode), Arc(1 << mode, copy, guard))
        if self._happens(0.4):
            return chart
        if self._happens(0.5):
            onward = (self._guards.drawn(error, step, self._random),)
            return self._with_arc(chart, Arc(1 << copy, self._wanted_at(error), onward))
        back = self._random.choice([guard, (), self._guard(self._step_in(mode)), self._guard(error)])
        return self._with_arc(chart, Arc(1 << copy, mode, back))

    def other_context(self) -> Chart:
        keys = range(len(self._followed.replay.keys))
        changed = self._random.sample(keys, min(len(keys), 1 + self._happens(0.3)))
        return self._chart._replace(context=self._chart.context.symmetric_difference(changed))

    def other_start(self) -> Chart:
        return self._chart._replace(start=self._mode())

    def fewer_modes(self) -> Chart:
        dropped, heir = self._mode(), self._mode()
        if not self._chart.can_merge(dropped, heir):
            return self._chart
        return self._chart.without(dropped, heir, self._happens(0.5))

    def fewer_arcs(self) -> Chart:
        """A transition dropped. Another with the same target may take over its sources."""
        place, arc = self._arc()
        chart = self._chart.replacing(place)
        heirs = [each for each, other in enumerate(chart.arcs) if other.target == arc.target]
        if not heirs or self._happens(0.5):
            return chart
        heir = chart.arcs[place := self._random.choice(heirs)]
        return chart.replacing(place, heir._replace(sources=heir.sources | arc.sources))

    def contracted(self) -> Chart:
        """Two modes in a row as one, which a count or a timer leaves in place of the second's guard."""
        place, arc = self._arc()
        if not len(steps := self._followed.firings(place)):
            return self._chart
        step = int(self._random.choice(steps))
        between = self._path.item(ENTERED, step)
        first, second = self._path.item(BEFORE, between), self._path.item(BEFORE, step)
        if not self._chart.can_merge(second, first):
            return self._chart
        test = self._guards.drawn(step, self._path.item(ENTERED, between), self._random, is_since_entry=True)
        counted = Arc(1 << second, arc.target, (test,))
        others = arc._replace(sources=arc.sources ^ counted.sources)
        return self._chart.replacing(place, counted, others).without(second, first, keeps_exits=True)

    def other_sources(self) -> Chart:
        place, arc = self._arc()
        flipped, one = arc.sources ^ 1 << self._mode(), 1 << self._random.choice(members(arc.sources))
        sources = self._random.choice([flipped, flipped, flipped, one, self._chart.all_modes])
        return self._chart.replacing(place, arc._replace(sources=sources))

    def other_target(self) -> Chart:
        """A transition that leads to another mode, or to a copy of its own: from all its sources, or one."""
        place, arc = self._arc()
        chart, target = self._chart, self._mode()
        if self._happens(0.4) and chart.n_modes < MOST_MODES:
            chart, target = chart.with_copy(arc.target), chart.n_modes
            arc = chart.arcs[place]
        moved = arc.sources if self._happens(0.6) else 1 << self._random.choice(members(arc.sources))
        return chart.replacing(
            place, Arc(moved, target, arc.tests), arc._replace(sources=arc.sources ^ moved)
        )

    def detour(self) -> Chart:
        """Copies of the last two modes before an error, so that the chart remembers how it came to them."""
        error = int(self._random.choice(self._followed.first_errors))
        second = self._path.item(ENTERED, error)
        first = self._path.item(ENTERED, second)
        places = self._path[ARC, [first, second]].tolist()
        chart = self._chart
        if NO_ARC in places or chart.n_modes + 2 > MOST_MODES:
            return chart
        source = self._path.item(BEFORE, first)
        for arc in [chart.arcs[place] for place in places]:
            copy = chart.n_modes
            chart = chart.with_copy(arc.target).inserting(0, Arc(1 << source, copy, arc.tests))
            source = copy
        return chart

    def other_place(self) -> Chart:
        place, arc = self._arc()
        return self._chart.replacing(place).inserting(self._random.randrange(len(self._chart.arcs)), arc)

    def other_guard(self) -> Chart:
        """A guard with a test less, a test more, or both. A new one holds at some step that takes the arc."""
        place, arc = self._arc()
        tests = list(arc.tests)
        if tests and (len(tests) == MOST_TESTS or self._happens(0.6)):
            tests.pop(self._random.randrange(len(tests)))
        if len(steps := self._followed.firings(place)) and self._happens(0.85):
            tests.append(self._test(int(self._random.choice(steps))))
        return self._chart.replacing(place, arc._replace(tests=tuple(dict.fromkeys(tests))))

    def other_bound(self) -> Chart:
        """A bound moved among the values that it decides on, most often by a few."""
        place, arc = self._arc()
        bounds = [test for test in arc.tests if self._guards.columns[test.column].is_ordered]
        if not bounds:
            return self._chart
        old = self._random.choice(bounds)
        if not len(values := self._followed.deciding_values(place, old)):
            return self._chart
        move = self._random.choice([-1, 1]) * int((1 + len(values) / 3) ** self._random.random() ** 2)
        value = values.take(
            values.searchsorted(old.low if old.high == math.inf else old.high) + move, mode="clip"
        ).item()
        new = old._replace(low=value) if old.high == math.inf else old._replace(high=value)
        tests = tuple(new if test is old else test for test in arc.tests)
        return self._chart.replacing(place, arc._replace(tests=tests))

    def _error_and_cause(self, is_earlier: bool = False) -> tuple[int, int]:
        """An error, and a step at which the chart may have gone astray: the same, or one before it."""
        error = int(self._random.choice(self._followed.first_errors))
        if not is_earlier and self._happens(0.55):
            return error, error
        reach = self._random.choice([1, 3, 10, error - self._path.item(ENTERED, error) + 1])
        return error, max(error - self._random.randint(1, reach), 0)

    def _wanted_at(self, error: int) -> int:
        """A mode that may be the right one at an error: most often one that has the logged label."""
        if self._happens(0.25):
            return self._mode()
        if (caught_up := self._path.item(CAUGHT_UP, error)) != self._path[AFTER, error]:
            return caught_up
        return self._path.item(AFTER, self._random.choice(self._followed.right_like(error)))

    def _step_in(self, mode: int) -> int:
        steps = (self._random.randrange(self._path.shape[1]) for _ in range(20))
        return next((step for step in steps if self._path[BEFORE, step] == mode), 0)

    def _test(self, step: int) -> Test:
        return self._guards.drawn(step, self._path.item(ENTERED, step), self._random)

    def _guard(self, step: int) -> tuple[Test, ...]:
        return tuple(dict.fromkeys(self._test(step) for _ in range(1 + self._happens(0.2))))

    def _with_arc(self, chart: Chart, arc: Arc) -> Chart:
        return chart.inserting(0 if arc.tests and self._happens(0.5) else len(chart.arcs), arc)

    def _arc(self) -> tuple[int, Arc]:
        place = self._random.randrange(len(self._chart.arcs))
        return place, self._chart.arcs[place]

    def _mode(self) -> int:
        return self._random.randrange(self._chart.n_modes)

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance


Edit = Callable[[Edits], Chart]
# An edit that is listed more often is drawn more often.
_OF_CHART: list[Edit] = [Edits.other_context, Edits.other_start, Edits.fewer_modes]
_AT_ERROR: list[Edit] = [*[Edits.new_arc] * 8, *[Edits.split] * 4, Edits.detour]
_OF_ARC: list[Edit] = [
    *[Edits.other_guard, Edits.other_bound, Edits.other_sources] * 3,
    *[Edits.fewer_arcs, Edits.other_target, Edits.contracted] * 2,
    Edits.other_place,
]
