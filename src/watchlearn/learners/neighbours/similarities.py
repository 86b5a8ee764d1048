"""Every similarity of pasts by name, with the index that retrieves by it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from watchlearn.retrieval import backtracking, counts, own, reactive, sums, texts, window
from watchlearn.retrieval.retriever import Index
from watchlearn.similarity import pasts


@dataclass(frozen=True)
class Method:
    """A similarity, and the function that builds its index from the cases and the similarity's value."""

    similarity: type[pasts.Similarity]
    index: Callable[[Any, Any], Index]


SIMILARITIES = {
    "reactive": Method(pasts.Reactive, reactive.index),
    "tb": Method(pasts.Backtracking, backtracking.index),
    "k-ordered": Method(pasts.KOrdered, window.index),
    "ordered": Method(pasts.Ordered, sums.index),
    "weighted": Method(pasts.Weighted, sums.index),
    "k-unordered": Method(pasts.KUnordered, counts.index),
    "unordered": Method(pasts.Unordered, counts.index),
    "edit": Method(pasts.Edit, texts.index),
    "compression": Method(pasts.Compression, texts.index),
    "own": Method(pasts.Own, own.index),
}
