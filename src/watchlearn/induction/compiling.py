"""Compiling on a second core, which takes the search's later kernels while this one takes the first."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np

from watchlearn._base.helper import Helper, HelperLostError
from watchlearn._base.progress import Compiling
from watchlearn.induction.automata.whole import whole_machine
from watchlearn.induction.budget import Budget
from watchlearn.induction.rows import Rows
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.screen import Residual, Screen
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run
from watchlearn.runs.schema import Schema


@contextmanager
def with_second_core() -> Iterator[None]:
    """Start a helper if a kernel must be compiled meanwhile. It leaves its kernels in the cache on disk."""
    token = Compiling.listener.set(_start_helper)
    try:
        yield
    finally:
        Compiling.listener.reset(token)


@cache
def _start_helper() -> None:
    threading.Thread(target=_run_helper, daemon=True).start()


def _run_helper() -> None:
    from joblib import cpu_count

    # Without a helper, each kernel is compiled when it is first needed.
    with suppress(HelperLostError):
        if cpu_count() > 1:
            helper = Helper(threads=1)
            try:
                helper.call(_use_later_kernels)
            finally:
                helper.end()


def _use_later_kernels() -> None:
    """Run a tree, the learner of machines and the screen on a small log, the slowest to compile first."""
    random = np.random.default_rng(0)
    keys, numbers = random.integers(3, size=200), random.random(200)
    archive = Archive.of([Run({"key": keys, "number": numbers}, (keys.cumsum() % 2).tolist())])
    cases = Arrays.of_archive(archive, Schema.infer(archive.steps))
    rows = Rows.of(cases, Target.of_joint_name(cases), Settings(), 0)
    budget = Budget(1, len(rows), rows.settings)
    CrossValidator(rows, budget).validate(())
    whole_machine(rows.sample, random)
    vocabulary = Vocabulary(rows.sample, rows.present, [], [], [], budget)
    screen = Screen(rows.sample, Residual(rows.steps, 0 * rows.steps, rows.labels), [], budget, random)
    events = vocabulary.events[:1]
    later = [*tiers.of_operators(vocabulary, 2, events), *tiers.second_tier(vocabulary, events)]
    # The search begins each tier at its other end, so that the two cores meet in the middle.
    for family in [*list(tiers.first_tier(vocabulary))[::-1], *later]:
        screen.gains(family)
