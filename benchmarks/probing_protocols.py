"""The steps in which `probe` finds a protocol's true machine, beside those of AALpy's active learners.

python benchmarks/probing_protocols.py DATA [NAME...] [--seeds N]

The expert plays a protocol's `truth.dot`. Each of AALpy's learners gets a random-walk oracle. It is stopped
once its machine is true, so its steps include no final test. `probe` is then given the best learner's
median steps as its limit, once with the training log and once with only the list of messages.
It is also run with its usual limit, to see whether it calls a wrong machine equivalent.
"""

import argparse
import logging
import random
import warnings
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from aalpy.base import SUL
from aalpy.learning_algs import run_KV, run_Lsharp, run_Lstar
from aalpy.oracles import RandomWalkEqOracle
from aalpy.utils import bisimilar, load_automaton_from_file
from measuring import one_thread

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.programs.operators import machines

LEARNERS = {"L*": run_Lstar, "KV": run_KV, "L#": run_Lsharp}
MOST_STEPS = 100_000


class OutOfStepsError(Exception):
    """A learner has asked about more than the most steps."""


class Server(SUL):
    """A true machine, as an expert for both libraries. It counts every step that it is asked."""

    def __init__(self, truth: Any) -> None:
        super().__init__()
        self.start = self.state = truth.initial_state
        self.asked = 0

    def reset(self) -> None:
        self.state = self.start

    pre = post = reset

    def step(self, letter: str) -> str:
        self.asked += 1
        if self.asked > MOST_STEPS:
            raise OutOfStepsError
        reply = self.state.output_fun[letter]
        self.state = self.state.transitions[letter]
        return reply

    def __call__(self, observation: dict[str, str]) -> str:
        return self.step(observation["message"])


class WalkUntilTrue(RandomWalkEqOracle):
    """Walks for as long as the machine is wrong, and not at all once it is true."""

    def __init__(self, truth: Any, server: Server) -> None:
        super().__init__(truth.get_input_alphabet(), server, num_steps=MOST_STEPS)
        self.truth = truth

    def find_cex(self, hypothesis: Any) -> Any:
        return None if bisimilar(self.truth, hypothesis) else super().find_cex(hypothesis)


def truth_of(path: Path) -> Any:
    """The machine in a file, without the spaces that some files have around their labels."""
    truth = load_automaton_from_file(path, "mealy")
    for state in truth.states:
        state.transitions = {message.strip(): after for message, after in state.transitions.items()}
        state.output_fun = {message.strip(): reply.strip() for message, reply in state.output_fun.items()}
    return truth


def steps_of(learn: Any, truth: Any, seed: int) -> float:
    random.seed(seed)
    server = Server(truth)
    try:
        learn(truth.get_input_alphabet(), server, WalkUntilTrue(truth, server), "mealy", print_level=0)
    except OutOfStepsError:
        return float("inf")
    return server.asked


def is_true(clone: wl.Clone, truth: Any) -> bool:
    """Whether a clone is one machine, which answers as the true one does in every pair of their states."""
    cue = fitted_of(clone).model.program().outputs[0].rules[0].result
    if getattr(cue, "operator", None) is not machines.machine:
        return False
    own = cue.constants[0]
    pairs = [(truth.initial_state, 0)]
    for state, place in pairs:
        for message, after in state.transitions.items():
            output, target = own.transitions[place][
                own.symbols.index(message) if message in own.symbols else -1
            ]
            if own.outputs[output] != state.output_fun[message]:
                return False
            pairs += [(after, target)] * ((after, target) not in pairs)
    return True


def verdicts(truth: Any, steps: int, seeds: range, **given: Any) -> str:
    found = [wl.probe(Server(truth), steps=steps, seed=seed, **given) for seed in seeds]
    are_true = [is_true(each.clone, truth) for each in found]
    false = sum(each.equivalent and not own for each, own in zip(found, are_true, strict=True))
    equivalent = sum(each.equivalent for each in found)
    return f"true in {sum(are_true)} of {len(seeds)}, called equivalent in {equivalent}, falsely in {false}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds protocols/")
    parser.add_argument("names", nargs="*", metavar="NAME", help="protocols (default: all)")
    parser.add_argument("--seeds", type=int, default=3, metavar="N")
    options = parser.parse_args()
    seeds = range(options.seeds)
    for path in sorted(options.data.glob("protocols/*/truth.dot")):
        if options.names and path.parent.name not in options.names:
            continue
        truth = truth_of(path)
        theirs = {name: median(map(partial(steps_of, each, truth), seeds)) for name, each in LEARNERS.items()}
        print(path.parent.name, *(f"{name} {steps:,.0f}" for name, steps in theirs.items()), sep="; ")
        limit = round(min(*theirs.values(), MOST_STEPS))
        logs = wl.read(next(path.parent.glob("train*")))
        messages = {"message": truth.get_input_alphabet()}
        for steps in sorted({limit, MOST_STEPS}):
            print(f"  in {steps:,} steps, with the log: {verdicts(truth, steps, seeds, runs=logs)}")
            print(f"    without it: {verdicts(truth, steps, seeds, inputs=messages)}", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with one_thread(), warnings.catch_warnings(action="ignore"):
        main()
