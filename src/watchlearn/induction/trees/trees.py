"""Decision trees as plain arrays. Cases in one leaf are alike in all that matters to the action."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import kernel

LEAF = -1
ABSENT = np.float32(-3e38)  # a missing value, below every other


@dataclass(frozen=True, eq=False)
class Trees:
    """One tree or many. A node sends a case to `yes` if its column is above, or equal to, its threshold."""

    roots: np.ndarray
    columns: np.ndarray  # LEAF at a leaf
    thresholds: np.ndarray
    equals: np.ndarray
    no: np.ndarray
    yes: np.ndarray

    def leaves(self, values: np.ndarray, tree: int = 0) -> np.ndarray:
        """The node that each case reaches, from (columns, cases)."""
        return _route_all(self.roots[tree], *self.nodes, values)

    @property
    def nodes(self) -> tuple[np.ndarray, ...]:
        return self.columns, self.thresholds, self.equals, self.no, self.yes

    def paths(self) -> Iterator[tuple[int, tuple[tuple[int, bool], ...]]]:
        """Each node of the first tree, with the nodes above it and the answer at each."""
        stack: list[tuple[int, tuple[tuple[int, bool], ...]]] = [(int(self.roots[0]), ())]
        while stack:
            node, path = stack.pop()
            yield node, path
            if self.columns[node] != LEAF:
                stack += [(self.no[node], (*path, (node, False))), (self.yes[node], (*path, (node, True)))]

    def used(self) -> list[int]:
        """The columns that some node tests, in the order in which they first appear."""
        return list(dict.fromkeys(self.columns[self.columns != LEAF].tolist()))

    def check(self, columns: int) -> None:
        """Routing does not check its bounds. Children come after their parent, so it always ends."""
        size, inner = len(self.columns), np.flatnonzero(self.columns != LEAF)
        sound = all(each.shape == (size,) for each in self.nodes) and len(self.roots) > 0
        sound = sound and bool(((self.roots >= 0) & (self.roots < size)).all())
        sound = sound and bool(((self.columns >= LEAF) & (self.columns < columns)).all())
        if not (sound and all(((c[inner] > inner) & (c[inner] < size)).all() for c in (self.no, self.yes))):
            raise ValueError("its trees are not trees")

    @classmethod
    def join(cls, many: Sequence[Trees]) -> Trees:
        firsts = np.cumsum([0, *(len(each.columns) for each in many)], dtype=np.int32)

        def joined(field: str, shifted: bool = False) -> np.ndarray:
            parts = [getattr(each, field) for each in many]
            return np.concatenate([p + f for p, f in zip(parts, firsts, strict=False)] if shifted else parts)

        plain = joined("columns"), joined("thresholds"), joined("equals")
        return cls(joined("roots", True), *plain, joined("no", True), joined("yes", True))


def filled(values: np.ndarray) -> np.ndarray:
    """Values as trees take them, with no NaN."""
    return np.fmax(values, ABSENT)


@kernel
def route(
    node: int,
    columns: np.ndarray,
    thresholds: np.ndarray,
    equals: np.ndarray,
    no: np.ndarray,
    yes: np.ndarray,
    values: np.ndarray,
    case: int,
) -> int:
    while columns[node] != LEAF:
        value = values[columns[node], case]
        node = (
            yes[node]
            if (value == thresholds[node] if equals[node] else value > thresholds[node])
            else no[node]
        )
    return node


@kernel
def _route_all(
    root: int,
    columns: np.ndarray,
    thresholds: np.ndarray,
    equals: np.ndarray,
    no: np.ndarray,
    yes: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    out = np.empty(values.shape[1], np.int32)
    for case in range(len(out)):
        out[case] = route(root, columns, thresholds, equals, no, yes, values, case)
    return out
