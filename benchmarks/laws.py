"""The size, the error and the time of `auto`'s law for each expert of numbers, beside PyOperon's.

python benchmarks/laws.py laws formulas --data DIR [--operon] [--programs]

A law is good if it has at most 400 characters, reads no column that its expert ignores and, acting alone, is
within 1% of the range at 99% of the test steps. PyOperon sees the present, with a column for each label.
"""

import argparse
import logging
import re
import warnings
from time import process_time
from typing import NamedTuple

import numpy as np
import pandas as pd
import tasks
from experts.laws import IGNORED
from measuring import one_thread

import watchlearn as wl
from watchlearn.probing.guiding import acted
from watchlearn.probing.oracle import Stimulus
from watchlearn.programs.program import size_of


class Result(NamedTuple):
    text: str
    errors: np.ndarray  # at each test step, as a share of the range
    seconds: float

    @property
    def is_good(self) -> bool:
        reads_ignored = any(re.search(rf"\b{name}\b", self.text) for name in IGNORED)
        return 0 < size_of(self.text) <= 400 and not reads_ignored and np.mean(self.errors <= 0.01) >= 0.99

    def __str__(self) -> str:
        errors = f"{np.mean(self.errors <= 0.01):6.1%} {np.nanmean(self.errors):8.3%}"
        return f"{'yes' if self.is_good else 'no':<4}{size_of(self.text):>4} {errors} {self.seconds:5.1f} s"


def errors_of(answers, test: list[wl.Run]) -> np.ndarray:
    wanted = np.concatenate([run.actions for run in test])
    return np.abs(np.asarray(answers, float) - wanted) / np.ptp(wanted)


def ours(train: list[wl.Run], test: list[wl.Run]) -> Result:
    start = process_time()
    clone = wl.learner("auto").fit(train)
    seconds = process_time() - start
    answers = [action for run in test for action in acted(clone, Stimulus.of(run)).actions]
    return Result(clone.program or "", errors_of(answers, test), seconds)


def operon(train: list[wl.Run], test: list[wl.Run]) -> Result:
    from pyoperon.sklearn import SymbolicRegressor

    table = pd.get_dummies(
        pd.DataFrame([row for run in (*train, *test) for row in run.observations]), dtype=float
    )
    wanted = np.concatenate([run.actions for run in train])
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sqrt,square,log,fmin,fmax,constant,variable",
        objectives=["mae", "length"],
        optimizer_iterations=5,
        max_length=30,
        max_evaluations=300_000,
        n_threads=1,
        random_state=0,
    )
    start = process_time()
    model.fit(np.asfortranarray(table.to_numpy(float)[: len(wanted)]), wanted)
    seconds = process_time() - start
    answers = model.predict(np.asfortranarray(table.to_numpy(float)[len(wanted) :]))
    return Result(model.get_model_string(model.model_, 3, list(table)), errors_of(answers, test), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    tasks.add_arguments(parser)
    parser.add_argument("--operon", action="store_true", help="also run PyOperon")
    parser.add_argument("--programs", action="store_true", help="print each law")
    options = parser.parse_args()
    methods = {"auto": ours} | ({"PyOperon": operon} if options.operon else {})
    print("Each cell: good, characters, steps within 1%, mean error over the range, CPU time")
    results = {name: [] for name in methods}
    for task in tasks.chosen(parser, options):
        for name, method in methods.items():
            results[name].append(method(*task.load()))
        print(f"{task.name:<20}" + "   ".join(str(each[-1]) for each in results.values()), flush=True)
        if options.programs:
            print(*(each[-1].text for each in results.values()), sep="\n")
    for name, own in results.items():
        size, seconds = np.median([(size_of(each.text), each.seconds) for each in own], axis=0)
        good = sum(each.is_good for each in own)
        print(f"{name}: {good} of {len(own)} good; medians of {size:.0f} characters and {seconds:.1f} s")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with one_thread(), warnings.catch_warnings(action="ignore"):
        main()
