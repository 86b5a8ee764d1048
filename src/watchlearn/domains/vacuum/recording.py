"""Runs of a built-in expert."""

import os
from collections.abc import Iterable
from itertools import cycle, islice

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.domains.vacuum.experts import rule
from watchlearn.domains.vacuum.maps import Map, MapOrFile, as_map, random_map
from watchlearn.domains.vacuum.room import ACTIONS, FEATURES, Room
from watchlearn.runs.action import NAME, VALUE, Actions
from watchlearn.runs.columns import Categories
from watchlearn.runs.run import Run

EPISODE_STEPS = 200
_RUNS = 10


def record(
    name: str,
    *,
    runs: int | None = None,
    steps: int = EPISODE_STEPS,
    seed: int = 0,
    maps: Iterable[MapOrFile] | MapOrFile | None = None,
) -> list[Run]:
    """Let an expert clean, and give its runs.

    Args:
        name: one of `EXPERTS`.
        runs: how many; by default one for each of `maps`, or 10.
        steps: the length of each run.
        seed: draws the maps. Two seeds give unrelated maps, and more runs only add to a seed's first ones.
        maps: maps or map files to use in turn, in place of random ones.
    """
    if isinstance(maps, Map | str | os.PathLike):
        maps = [maps]
    given = None if maps is None else [as_map(each) for each in maps]
    if runs is None:
        runs = _RUNS if given is None else len(given)
    if given == [] or runs < 1 or steps < 1 or seed < 0:
        raise InputError("Give at least one map, one run and one step, and a seed of 0 or more.")
    random = np.random.default_rng([seed, 1])  # apart from the map that `reset(seed=seed)` draws
    layouts = islice(cycle(given), runs) if given else (random_map(random) for _ in range(runs))
    return [
        _run(name, layout, steps, f"{name}-{place:0{len(str(runs))}}")
        for place, layout in enumerate(track(layouts, "Recording", runs), 1)
    ]


def _run(expert: str, layout: Map, steps: int, name: str) -> Run:
    room = Room(layout)
    decide = rule(expert)
    bits = bytearray()
    codes = bytearray()
    for _ in range(steps):
        perception = room.perceive()
        action = decide(perception)
        room.move(action)
        bits.extend(perception)
        codes.append(ACTIONS.index(action))
    columns = np.frombuffer(bits, np.uint8).reshape(steps, len(FEATURES)).T
    actions = Actions(VALUE, {NAME: Categories(np.array(codes, np.int32), ACTIONS)})
    return Run(dict(zip(FEATURES, columns, strict=True)), actions, name=name)
