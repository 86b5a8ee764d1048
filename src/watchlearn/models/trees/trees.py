"""Decision trees as plain arrays, and the routing of cases to their leaves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place, inner

LEAF = -1  # in place of a node's column
ABSENT = -np.inf  # a missing value, below every other
INFINITE = 1e300  # in place of an infinite reading, so that thresholds lie on both sides of it

Path = tuple[tuple[int, bool], ...]  # the nodes above a node, each with its answer


class Trees(NamedTuple):
    """One tree or many. Every array but `roots` has one entry for each node.

    A node sends a case to `yes` if its column is above its threshold or, where `equals` is set, equal to it.
    """

    roots: np.ndarray
    columns: np.ndarray
    thresholds: np.ndarray
    equals: np.ndarray
    no: np.ndarray
    yes: np.ndarray

    @classmethod
    def join(cls, many: Sequence[Trees]) -> Trees:
        firsts = np.cumsum([0, *(len(each.columns) for each in many[:-1])], dtype=np.int32)
        shifted = [
            each._replace(roots=each.roots + first, no=each.no + first, yes=each.yes + first)
            for each, first in zip(many, firsts, strict=True)
        ]
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))

    def leaves(self, values: np.ndarray, tree: int = 0) -> np.ndarray:
        """The node that each case reaches in one tree, from filled values of (columns, cases)."""
        leaves = np.empty(values.shape[1], np.int32)
        _route_all(self, self.roots[tree], values, leaves)
        return leaves

    def paths(self) -> Iterator[tuple[int, Path]]:
        """Each node of the first tree, with its path."""
        stack: list[tuple[int, Path]] = [(int(self.roots[0]), ())]
        while stack:
            node, path = stack.pop()
            yield node, path
            if self.columns[node] != LEAF:
                stack.append((self.no[node], (*path, (node, False))))
                stack.append((self.yes[node], (*path, (node, True))))

    def used(self) -> list[int]:
        """The columns that some node tests, in the order in which they first appear."""
        return list(dict.fromkeys(self.columns[self.columns != LEAF].tolist()))

    def check(self, n_columns: int) -> None:
        """Raise ValueError unless routing stays within the arrays, and ends."""
        size = len(self.columns)
        inner = np.flatnonzero(self.columns != LEAF)
        is_sound = (
            all(each.shape == (size,) for each in self[1:])
            and len(self.roots) > 0
            and ((self.roots >= 0) & (self.roots < size)).all()
            and ((self.columns >= LEAF) & (self.columns < n_columns)).all()
            and all(((each[inner] > inner) & (each[inner] < size)).all() for each in (self.no, self.yes))
        )
        if not is_sound:
            raise ValueError("its trees are not trees")


def filled(values: np.ndarray) -> np.ndarray:
    """Values as trees take them: in their order, with `ABSENT` for NaN."""
    return np.fmax(np.minimum(np.maximum(values, -INFINITE), INFINITE), ABSENT)


@inner
def route(trees: Trees, node: int, values: np.ndarray, case: int) -> int:
    """The leaf that one case reaches from a node."""
    while trees.columns[node] != LEAF:
        value = values[trees.columns[node], case]
        threshold = trees.thresholds[node]
        passes = value == threshold if trees.equals[node] else value > threshold
        node = trees.yes[node] if passes else trees.no[node]
    return node


@in_place
def _route_all(trees: Trees, root: int, values: np.ndarray, leaves: np.ndarray) -> None:
    for case in range(len(leaves)):
        leaves[case] = route(trees, root, values, case)
