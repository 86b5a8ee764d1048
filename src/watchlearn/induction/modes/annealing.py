"""Simulated annealing of a chart."""

from __future__ import annotations

import math
from functools import cache
from random import Random

from watchlearn.induction.modes.chart import Chart, members
from watchlearn.induction.modes.edits import Edits
from watchlearn.induction.modes.followed import Followed
from watchlearn.induction.modes.replay import BEFORE, Replay

_HEAT = 3.0  # the first temperature, in nats
_RUINED = 0.6  # the chance that a mode loses each of its transitions
_PROGRESS = 2.0  # nats


def annealed(replay: Replay, chart: Chart, patience: int, random: Random) -> Followed:
    """The shortest chart that edits reach from one, until so many in a row have gained nothing."""
    length = cache(replay.length)
    best = chart
    edits = Edits(Followed(replay, chart), random)
    failures = 0
    while failures < patience:
        failures += 1
        if failures == patience // 2 and chart is not best:
            chart = best
            edits = Edits(Followed(replay, chart), random)
        edited = edits.drawn()
        temperature = _HEAT * max(1 - 2 * failures / patience, 0)
        if edited != chart and length(edited) < length(chart) - temperature * math.log(1 - random.random()):
            chart = edited
            edits = Edits(Followed(replay, chart), random)
            if length(chart) < length(best) - _PROGRESS:
                failures = 0
            best = min(best, chart, key=length)
    return Followed(replay, best)


def rebuilt(replay: Replay, chart: Chart, patience: int, random: Random) -> Followed:
    """The same from a chart without most transitions of a mode in which it errs: ruin and recreate."""
    followed = Followed(replay, chart)
    errors = followed.first_errors
    mode = followed.path[BEFORE, random.choice(errors)] if len(errors) else random.randrange(chart.n_modes)
    others = [arc for arc in chart.arcs if arc.target != mode and mode not in members(arc.sources)]
    kept = (arc for arc in chart.arcs if arc in others or random.random() > _RUINED)
    return annealed(replay, chart.with_arcs(kept), patience, random)
