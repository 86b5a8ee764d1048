"""Finding the rows that are equal, so that each is stored and compared once."""

import numpy as np

from watchlearn._base.compiled import kernel


@kernel
def mix(digest: np.uint64, value: int) -> np.uint64:
    """A digest with one more whole number folded in."""
    mixed = (digest ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def digest_column(values: np.ndarray, digests: np.ndarray) -> None:
    """Fold one more column of whole numbers into each row's 64-bit digest."""
    for i in range(len(digests)):
        digests[i] = mix(digests[i], values[i])


@kernel
def digest_objects(points: np.ndarray, bounds: np.ndarray, digests: np.ndarray) -> None:
    """Fold each observation's objects, laid out as in `matching`, into its digest."""
    types = (len(bounds) - 1) // len(digests)
    for at in range(len(bounds) - 1):
        digest = mix(digests[at // types], bounds[at + 1] - bounds[at])
        for row in range(bounds[at], bounds[at + 1]):
            for j in range(points.shape[1]):
                digest = mix(digest, points[row, j])
        digests[at // types] = digest


@kernel
def group(digests: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group, in order of appearance, and each group's first row; nothing past `most` groups."""
    size = 16
    while size < 2 * most:
        size *= 2
    slots = np.zeros(size, np.int32)
    groups = np.empty(len(digests), np.int32)
    firsts = np.empty(most, np.int32)
    count = 0
    for i in range(len(digests)):
        slot = np.int64(digests[i] & np.uint64(size - 1))
        while slots[slot] and digests[firsts[slots[slot] - 1]] != digests[i]:
            slot = (slot + 1) & (size - 1)
        if not slots[slot]:
            if count == most:
                return np.empty(0, np.int32), np.empty(0, np.int32)
            firsts[count] = i
            count += 1
            slots[slot] = count
        groups[i] = slots[slot] - 1
    return groups, firsts[:count].copy()
