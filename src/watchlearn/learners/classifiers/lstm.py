"""A recurrent network, to compare with. It decides in NumPy, so only training needs PyTorch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_whole
from watchlearn.learners.baselines import typical_parameters
from watchlearn.learners.classifiers.vectors import (
    Layout,
    OnVectors,
    order_by_values,
    saved_order,
    without_a_choice,
)
from watchlearn.learners.decisions import Decision, Joint, Predictions
from watchlearn.learners.model import Answer, Learned, Memory, Model, Runner, State, by_run, in_blocks
from watchlearn.runs.arrays import Arrays, Moment

_STEPS_READ = 3_000_000  # in all the epochs, by default


@dataclass(frozen=True)
class Lstm(OnVectors):
    """One layer of `units` cells that reads each observation with the action before it.

    By default it trains for 600 epochs, and on more than 5,000 steps for fewer, down to 20.
    """

    units: int = 64
    epochs: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("units", self.units, 1, 4096)
        if self.epochs is not None:
            check_whole("epochs", self.epochs, 1, 1_000_000)

    def learn(self, cases: Arrays) -> Model:
        try:
            from watchlearn.learners.classifiers.lstm_training import train
        except ImportError as error:
            raise InputError(
                f"Training an lstm needs PyTorch ({error}). Install it with: pip install torch"
            ) from error
        order = order_by_values(cases)
        rows = self._layout(cases, order).of_runs(cases)
        if not rows.shape[1] or len(cases.schema.actions.keys) == 1:
            return without_a_choice(cases)
        epochs = self.epochs or min(max(_STEPS_READ // len(cases), 20), 600)
        return self.restore(cases, train(rows, cases, self.units, epochs, self.seed) | {"order": order})

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        if not learned:
            return without_a_choice(cases)
        layout = self._layout(cases, saved_order(cases, learned))
        names = len(cases.schema.actions.keys)
        shapes = {
            "gates": (4 * self.units, len(layout.columns) + self.units + 1),
            "head": (names, self.units + 1),
        }
        if {key: learned[key].shape for key in shapes} != shapes:
            raise ValueError("the network does not fit the runs")
        return _Network(cases, layout, learned)

    def _layout(self, cases: Arrays, order: list[str]) -> Layout:
        return Layout(cases, self.weights, self.labels, actions=True, order=order)


class _Network(Model):
    """`gates` maps (input, last output, 1) to the four gates, and `head` maps (output, 1) to the names."""

    def __init__(self, cases: Arrays, layout: Layout, learned: Learned) -> None:
        self.layout = layout
        self.actions = cases.schema.actions
        self.typical = typical_parameters(cases)
        self.gates = learned["gates"].astype(np.float64)
        self.head = learned["head"].astype(np.float64)
        # A name that was only ever in the past is no answer.
        self.head[np.bincount(cases.labels, cases.weights, len(self.head)) == 0, -1] = -np.inf
        self._learned = learned

    def start(self, state: State | None = None) -> Runner:
        return _NetworkRunner(self, state)

    def learned(self) -> Learned:
        return self._learned

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        return in_blocks(self._answers_by_row(query, steps), query)

    def _answers_by_row(self, query: Arrays, steps: np.ndarray) -> Iterator[Answer]:
        rows = self.layout.of_runs(query)
        for run, wanted in by_run(query, steps):
            runner = _NetworkRunner(self, None)
            for is_wanted, row in zip(wanted, rows[query.starts[run] :], strict=False):
                runner.read(row)
                if is_wanted:
                    decision = runner.decide()
                    yield decision, runner.parameters(decision)


class _NetworkRunner(Runner):
    def __init__(self, model: _Network, state: State | None) -> None:
        self._model = model
        zeros = np.zeros(len(model.gates) // 4)
        self._output = state.array("output", zeros) if state else zeros
        self._cell = state.array("cell", zeros) if state else zeros

    def observe(self, moment: Moment) -> None:
        self.read(self._model.layout.of_moment(moment))

    def read(self, row: np.ndarray) -> None:
        """Take in a step that is already a vector."""
        gates = self._model.gates @ np.concatenate([row, self._output, [1]])
        write, keep, candidate, show = gates.reshape(4, -1)  # PyTorch's order
        self._cell = expit(keep) * self._cell + expit(write) * np.tanh(candidate)
        self._output = expit(show) * np.tanh(self._cell)

    def decide(self) -> Decision:
        probabilities = softmax(self._model.head @ np.append(self._output, 1))
        return Joint(self._model.actions, int(probabilities.argmax()), probabilities)

    def parameters(self, decision: Decision) -> np.ndarray:
        return self._model.typical[decision.code]

    def state(self) -> Memory:
        return {"output": self._output.copy(), "cell": self._cell.copy()}
