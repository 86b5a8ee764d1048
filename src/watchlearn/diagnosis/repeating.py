"""Warnings of a score that comes from repeating the last action. Such a clone does well on logs, and stalls
when it acts, since the last action is then its own.
"""

import numpy as np

from watchlearn.induction.trees.growing import Grower
from watchlearn.learners.auto.contest import Contest
from watchlearn.programs.words import words
from watchlearn.validation.metrics import accuracy

_COPY = 0.97  # the share of steps at which a column gives the previous action
_LEAST_CHANGES = 5


def repeat_warnings(contest: Contest) -> list[str]:
    judge, sample = contest.judge, contest.judge.sample
    previous = np.roll(sample.labels, 1)[judge.rows]
    later = ~np.isin(judge.rows, sample.starts)
    rows = contest.unthinned[(later & ~np.isnan(contest.winner.losses))[contest.unthinned]]
    changed = (sample.labels[judge.rows] != previous)[rows]
    if judge.names == 1 or changed.sum() < _LEAST_CHANGES:
        return []
    truth, answers = judge.labels[rows], contest.winner.shares[rows].argmax(axis=1)
    blind, repeat = np.bincount(truth).max() / len(rows), 1 - changed.mean()
    score, at_changes = accuracy(truth, answers), accuracy(truth[changed], answers[changed])
    if not (repeat - blind > (score - blind) / 2 > 0 and at_changes < 0.75 * score):
        return []
    copies = _copies(contest, previous, later)
    return [
        f"The score comes mostly from repeating the last action, which alone is right at {repeat:.0%} of the "
        f"steps. Where the action changes, accuracy is {at_changes:.3f}. Judge the clone by how it acts.",
        *(
            f"{name!r} copies the previous action. To see what is left without it, ignore it."
            for name in copies
        ),
    ]


def _copies(contest: Contest, previous: np.ndarray, later: np.ndarray) -> list[str]:
    """The features that the previous action can be read from."""
    distinct, labels = np.unique(previous, return_inverse=True)
    found = []
    for cue in contest.judge.present:
        grower = Grower([contest.judge.column(cue)], labels, len(distinct))
        tree, chances = grower.grow(later)
        if accuracy(labels[later], chances.argmax(axis=1)[tree.leaves(grower.values)[later]]) >= _COPY:
            found.append(words(cue))
    return found
