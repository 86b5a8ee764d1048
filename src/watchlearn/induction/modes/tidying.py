"""The last changes to a chart, which make it say no more than the log shows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.modes.chart import Chart, members
from watchlearn.induction.modes.followed import Followed
from watchlearn.induction.modes.replay import AFTER, BEFORE

_SOURCES_OF_ANY = 3  # a transition that is taken from so many modes is believed to leave all
_SLACK = 1e-6


def tidied(followed: Followed, least_support: int) -> Followed:
    """A chart without the parts that do not pay, whose transitions leave only the modes they were seen to.

    The shortest chart has many transitions from any mode, since that is the cheapest to say. Where the log
    never tried one, it would be a guess, and a reader would take it for a fact.
    """
    replay = followed.replay
    for place in reversed(range(len(followed.chart.arcs))):
        # Some pair of tests happens to fit any few steps.
        if len(followed.chart.arcs[place].tests) > 1:
            without = Followed(replay, followed.chart.replacing(place))
            if len(np.setdiff1d(without.first_errors, followed.first_errors)) < least_support:
                followed = without
    while (best := min(_with_one_part_less(followed.chart), key=replay.length)) is not followed.chart:
        followed = Followed(replay, best)
    for place in reversed(range(len(followed.chart.arcs))):
        for chart in _narrower(followed, place):
            if replay.labels_length(chart) <= replay.labels_length(followed.chart) + _SLACK:
                followed = Followed(replay, chart)
    return Followed(replay, _in_reading_order(followed))


def _with_one_part_less(chart: Chart) -> Iterator[Chart]:
    yield chart
    for dropped in range(chart.n_modes):
        heirs = (heir for heir in range(chart.n_modes) if heir != dropped)
        yield from (chart.without(dropped, heir, keeps) for heir in heirs for keeps in (False, True))
    for place, arc in enumerate(chart.arcs):
        yield chart.replacing(place)
        for test in arc.tests:
            yield chart.replacing(place, arc._replace(tests=tuple(t for t in arc.tests if t is not test)))
        for mode in members(arc.sources):
            yield chart.replacing(place, arc._replace(sources=arc.sources ^ 1 << mode))


def _narrower(followed: Followed, place: int) -> Iterator[Chart]:
    """The chart with one transition only from the modes that took it; and then not from its own target."""
    chart = followed.chart
    arc = chart.arcs[place]
    seen = sum(1 << mode for mode in np.unique(followed.path[BEFORE, followed.firings(place)]).tolist())
    others = seen & ~(1 << arc.target)
    if arc.sources != chart.all_modes or others.bit_count() < _SOURCES_OF_ANY:
        yield from (chart.replacing(place, arc._replace(sources=each)) for each in (seen, others) if each)


def _in_reading_order(followed: Followed) -> Chart:
    """Transitions from any mode first, and the others in the order in which a run meets their sources.

    Two that leave the same mode change places only if that changes no step.
    """
    chart = followed.chart
    met = followed.modes_in_order

    def rank(place: int) -> tuple[bool, int]:
        sources = chart.arcs[place].sources
        return sources != chart.all_modes, min(map(met.index, members(sources)))

    for first in range(1, len(chart.arcs)):
        for place in range(first, 0, -1):
            swapped = chart.replacing(place).inserting(place - 1, chart.arcs[place])
            if rank(place - 1) <= rank(place):
                break
            if not np.array_equal(followed.replay.path(swapped)[AFTER], followed.path[AFTER]):
                break
            chart = swapped
    return chart
