"""Two recorded steps that look the same and got different actions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn.diagnosis.result import LookAlikes, Sighting
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.trees.trees import ABSENT
from watchlearn.programs.cue import NEVER, Cue
from watchlearn.programs.words import phrase, words
from watchlearn.runs.archive import Archive

_TRIED = 150
_SHOWN = 8  # features
_TELLING = 20  # how much more a feature counts if the action depends on it


def look_alikes(verdict: Verdict, archive: Archive, names: Sequence[str]) -> LookAlikes | None:
    """Where there are cues, both steps follow the rule found, and a cue is the first to part them."""
    judge, sample, (tree, leaves) = verdict.judge, verdict.judge.sample, verdict.fitted
    used = [verdict.columns[f] for f in tree.used()]
    cued = any(cue.remembers for cue in used)
    rows = np.flatnonzero((verdict.answers[leaves] == judge.labels) | (not cued))
    scaled = np.array([_scaled(verdict, cue)[rows] for cue in judge.present])
    nominal = np.array([judge.column(cue).nominal for cue in judge.present])
    weights = np.array([_TELLING if cue in used else 1 for cue in judge.present])
    pairs = []
    for place in np.argsort(-judge(()).losses[rows], kind="stable")[:_TRIED]:
        gaps = np.abs(scaled - scaled[:, place, None])
        gaps[nominal] = gaps[nominal] > 0
        distances = np.where(judge.labels[rows] == judge.labels[rows[place]], np.inf, weights @ gaps)
        pairs.append((distances.min(), *sorted((rows[place], rows[distances.argmin()]))))
    paths = dict(tree.paths())
    for distance, *pair in sorted(pairs):
        forks = (a[0] for a, b in zip(*(paths[leaves[row]] for row in pair), strict=False) if a != b)
        cue = next((verdict.columns[tree.columns[fork]] for fork in forks), NEVER)
        if distance < np.inf and cue.remembers == cued:
            steps = judge.rows[pair]
            first, second = (_sighting(verdict, archive, names, cue, step) for step in steps)
            shown = sorted((c for c in judge.present if c != NEVER), key=lambda c: c not in used)[:_SHOWN]
            seen = {words(c): sample.circuit.decode(c, float(sample.signal(c)[steps[0]])) for c in shown}
            return LookAlikes(first, second, seen, bool(distance == 0), phrase(cue) if cued else None)
    return None


def _scaled(verdict: Verdict, cue: Cue) -> np.ndarray:
    """From 0 to 1, with a missing value at -1."""
    values = verdict.judge.column(cue).values.astype(np.float64)
    known = values[values != ABSENT]
    if not len(known):
        return np.zeros(len(values))
    return np.where(values == ABSENT, -1, (values - known.min()) / (np.ptp(known) or 1))


def _sighting(verdict: Verdict, archive: Archive, names: Sequence[str], cue: Cue, step: int) -> Sighting:
    sample = verdict.judge.sample
    run, place = archive.locate(sample.steps[step])
    value = sample.circuit.decode(cue, float(sample.signal(cue)[step])) if cue.remembers else None
    return Sighting(archive.names[run], place, names[sample.labels[step]], value)
