"""The kernels that score a chart, against a plain loop and against the language's own modes."""

from collections import Counter, defaultdict
from math import lgamma
from random import Random

import numpy as np
import pytest
from searching import table_of

import watchlearn as wl
from watchlearn.induction.conditions import Conditions
from watchlearn.induction.modes.chart import NO_LABEL, Arc, Chart, members
from watchlearn.induction.modes.followed import Followed
from watchlearn.induction.modes.guards import Guards, columns_of
from watchlearn.induction.modes.replay import AFTER, BEFORE, CAUGHT_UP, Replay
from watchlearn.induction.modes.writing import modes_cue
from watchlearn.models.likelihood import CONCENTRATION
from watchlearn.programs.parser import parse

N_LABELS = 3


def run(seed):
    random = np.random.default_rng(seed)
    observations = {"key": random.choice(list("abc"), 60), "level": random.integers(100, size=60)}
    actions = random.choice(list("xyz"), 20).repeat(3)
    return wl.Run(observations, actions.tolist(), times=random.integers(1, 9, 60).cumsum())


@pytest.fixture(scope="module")
def table():
    return table_of([run(seed) for seed in range(5)])


@pytest.fixture(scope="module")
def replay(table):
    conditions = Conditions(table.sample)
    guards = Guards(conditions, columns_of(conditions, table.rows.present, [parse("key == 'a'")]))
    return Replay(table, guards, [table.sample.signals[parse("key")]], table.rows.labels, len(table.sample))


def chart_of(seed, replay, shown):
    """A ring of modes, with some more transitions at random."""
    random = Random(seed)

    def guard():
        steps = random.sample(range(10, 50), random.randint(1, 2))
        return tuple(replay.guards.drawn(step, step - random.randint(1, 6), random) for step in steps)

    n = len(shown)
    arcs = [Arc(1 << mode, (mode + 1) % n, guard()[:1]) for mode in range(n)]
    arcs += [Arc(random.randrange(1, 1 << n), random.randrange(n), guard()) for _ in range(3)]
    return Chart(shown, tuple(arcs), random.randrange(n), frozenset([0] * (seed % 2)))


def plain_path(chart, replay):
    """The mode before each step, after its transition, and after catching up."""
    path = []
    for step, label in enumerate(replay.labels):
        if step in replay.starts:
            mode, entered = chart.start, step

        def holds(test, step=step, entered=entered):
            return (
                test.low <= replay.guards.value(test.column, step, entered) <= test.high
            ) == test.is_wanted

        exits = [arc for arc in chart.arcs if mode in members(arc.sources)]
        taken = next((arc for arc in exits if all(map(holds, arc.tests))), None)
        after = last = taken.target if taken else mode
        if chart.shown[after] not in (NO_LABEL, label):
            rivals = [mode, *(arc.target for arc in exits), *range(chart.n_modes)]
            last = next(each for each in rivals if chart.shown[each] == label)
        path.append((mode, after, last))
        if last != mode or (taken and last == after):
            entered = step
        mode = last
    return path


def code_length(labels):
    each = CONCENTRATION / N_LABELS
    saved = sum(lgamma(count + each) - lgamma(each) for count in Counter(labels).values())
    return lgamma(len(labels) + CONCENTRATION) - lgamma(CONCENTRATION) - saved


def plain_length(steps, rule_nats=8):
    """The nats of some labels, given as rows of keys that end with the label. A key counts if it pays."""
    together = code_length([step[-1] for step in steps])
    if len(steps[0]) == 1:
        return together
    groups = defaultdict(list)
    for key, *rest in steps:
        groups[key].append(rest)
    return min(together, rule_nats + sum(map(plain_length, groups.values())))


@pytest.mark.parametrize("shown", [(0, 1, 2, 1), (NO_LABEL,) * 3])
@pytest.mark.parametrize("seed", range(10))
def test_the_path_and_the_length_are_those_of_a_plain_loop(replay, seed, shown):
    chart = chart_of(seed, replay, shown)
    path = plain_path(chart, replay)
    assert replay.path(chart)[[BEFORE, AFTER, CAUGHT_UP]].T.tolist() == list(map(list, path))
    by_mode = defaultdict(list)
    for (before, after, _), key, label in zip(path, replay.keys[0], replay.labels, strict=True):
        by_mode[after].append((before, key if chart.context else 0, label))
    catching_up = 4 * sum(after != last for _, after, last in path)
    assert replay.labels_length(chart) == pytest.approx(
        sum(map(plain_length, by_mode.values())) + catching_up
    )


@pytest.mark.parametrize("seed", range(25))
def test_the_written_modes_take_the_same_path(table, replay, seed):
    followed = Followed(replay, chart_of(seed, replay, (NO_LABEL,) * 4))
    written = table.sample.signals[modes_cue(followed, table.rows)]
    pairs = set(zip(written.tolist(), followed.path[AFTER].tolist(), strict=True))
    assert len(pairs) == len(set(written)) == len(set(followed.path[AFTER]))
