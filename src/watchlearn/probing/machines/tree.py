"""The expert's answers as a tree, in which runs that begin alike share their first nodes."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence

Word = tuple[int, ...]  # the symbols of some steps, each as its place in the alphabet

_DISCOUNT = 0.9  # of the use of a symbol, for each step that it lies further ahead
_DEEPEST = 30  # steps that the choice of a symbol looks ahead


class Node:
    """Where the expert is after one word.

    Attributes:
        output: its answer to the word's last symbol.
    """

    __slots__ = ("children", "output", "parent", "symbol")

    def __init__(self, parent: Node | None = None, symbol: int = 0, output: Hashable = None) -> None:
        self.parent = parent
        self.symbol = symbol
        self.output = output
        self.children: dict[int, Node] = {}

    @property
    def word(self) -> Word:
        symbols = []
        node = self
        while node.parent:
            symbols.append(node.symbol)
            node = node.parent
        return tuple(symbols[::-1])

    def after(self, word: Iterable[int]) -> Node | None:
        """The node that a word leads to, if the word has been asked."""
        node = self
        for symbol in word:
            if symbol not in node.children:
                return None
            node = node.children[symbol]
        return node

    def child(self, symbol: int, output: Hashable) -> Node:
        """The node after a symbol. If it is new, it gets the output."""
        if symbol not in self.children:
            self.children[symbol] = Node(self, symbol, output)
        return self.children[symbol]


def witness(first: Node, second: Node) -> Word | None:
    """The shortest word that the expert has answered differently after two nodes, if there is one."""
    pairs = deque([(first, second)])
    while pairs:
        one, other = pairs.popleft()
        for symbol, child in one.children.items():
            if twin := other.children.get(symbol):
                if child.output != twin.output:
                    return child.word[len(first.word) :]
                pairs.append((child, twin))
    return None


def most_telling(nodes: Sequence[Node], depth: int = _DEEPEST) -> tuple[float, int]:
    """The most pairs of some nodes that the next answers can tell apart, and the symbol to begin with."""
    groups: dict[int, dict[Hashable, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for node in nodes:
        for symbol, child in node.children.items():
            groups[symbol][child.output].append(child)
    best = 0.0, 0
    for symbol, by_output in groups.items():
        sizes = [len(each) for each in by_output.values()]
        pairs = (sum(sizes) ** 2 - sum(each**2 for each in sizes)) / 2
        later = sum(most_telling(each, depth - 1)[0] for each in by_output.values() if depth and each[1:])
        best = max(best, (pairs + _DISCOUNT * later, symbol))
    return best
