"""Training the `lstm` learner: the only use of PyTorch."""

from itertools import pairwise

import numpy as np
import torch

from watchlearn._base.progress import track
from watchlearn.learners.model import Learned
from watchlearn.runs.arrays import Arrays

PIECE = 200  # steps that a gradient flows back through
BATCH = 32  # pieces
RATE = 0.01


@torch.enable_grad()
def train(rows: np.ndarray, cases: Arrays, units: int, epochs: int, seed: int) -> Learned:
    """The weights of a network trained on the cases, given as `rows`.

    Runs are cut into pieces that train side by side. Each starts where the one before it last ended.
    """
    places, inside, continued = map(torch.from_numpy, _pieces(cases.starts))
    inputs = torch.from_numpy(rows)
    labels = torch.tensor(cases.labels, dtype=torch.int64)
    weights = torch.tensor(cases.weights / cases.weights.max())
    random = torch.Generator().manual_seed(seed)
    lstm, head = _network(rows.shape[1], units, len(cases.schema.actions.keys), random)
    parameters = [*lstm.parameters(), *head.parameters()]
    optimiser = torch.optim.Adam(parameters, RATE)
    states = torch.zeros(2, 1, len(places), units)
    for _ in track(range(epochs), "Training"):
        for batch in torch.randperm(len(places), generator=random).split(BATCH):
            length = int(inside[batch].sum(dim=1).max())
            at = places[batch, :length]
            outputs, ends = lstm(inputs[at], tuple(states[:, :, batch]))
            carried = continued[batch]
            states[:, :, batch[carried] + 1] = torch.stack(ends).detach()[:, :, carried]
            counts = weights[at] * inside[batch, :length]
            if not counts.any():
                continue
            losses = torch.nn.functional.cross_entropy(head(outputs).mT, labels[at], reduction="none")
            optimiser.zero_grad()
            ((losses * counts).sum() / counts.sum()).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
    return plain(lstm, head)


def plain(lstm: torch.nn.LSTM, head: torch.nn.Linear) -> Learned:
    """A network's weights as the two matrices that decide in NumPy."""
    of_input, of_output, *biases = (each.detach().numpy() for each in lstm.parameters())
    return {
        "gates": np.column_stack([of_input, of_output, sum(biases)]),
        "head": np.column_stack([each.detach().numpy() for each in head.parameters()]),
    }


def _network(
    width: int, units: int, names: int, random: torch.Generator
) -> tuple[torch.nn.LSTM, torch.nn.Linear]:
    """A network with PyTorch's usual first weights, drawn without touching the caller's random state."""
    lstm = torch.nn.LSTM(width, units, batch_first=True, device="meta").to_empty(device="cpu")
    head = torch.nn.Linear(units, names, device="meta").to_empty(device="cpu")
    for each in (*lstm.parameters(), *head.parameters()):
        torch.nn.init.uniform_(each, -(units**-0.5), units**-0.5, random)
    return lstm, head


def _pieces(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's cases, which of them lie inside its run, and whether the run goes on after it."""
    firsts, stops = np.array(
        [(first, stop) for start, stop in pairwise(starts.tolist()) for first in range(start, stop, PIECE)]
    ).T
    places = firsts[:, None] + np.arange(min(PIECE, (stops - firsts).max()))
    return np.minimum(places, stops[:, None] - 1), places < stops[:, None], firsts + PIECE < stops
