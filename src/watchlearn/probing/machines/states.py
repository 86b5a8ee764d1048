"""The states of an expert, found by the algorithm L# (Vaandrager, Garhewal, Rot and Wissmann, 2022).

Two nodes of the tree are apart if the expert has answered some word differently after them. The states are
nodes that are all apart from one another. Each node one step after a state is asked about until it is apart
from all states but one, which is then that transition's target. If it is apart from all, it is a new state.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from watchlearn.probing.machines.tree import Node, Word, most_telling, witness

Choose = Callable[[Sequence[Hashable]], int | None]  # the next symbol given the answers so far; None to end
Ask = Callable[[Choose], None]  # runs the expert from its start, and adds its answers to the tree


class Table(NamedTuple):
    """A machine, by state and symbol. It starts in state 0."""

    outputs: list[list[Hashable]]
    targets: list[list[int]]

    def after(self, word: Word, state: int = 0) -> int:
        for symbol in word:
            state = self.targets[state][symbol]
        return state

    def answers(self, word: Word) -> list[Hashable]:
        answers, state = [], 0
        for symbol in word:
            answers.append(self.outputs[state][symbol])
            state = self.targets[state][symbol]
        return answers

    def first_error(self, word: Word, answers: Sequence[Hashable]) -> int | None:
        """The first step of a word at which the machine does not give some answers."""
        pairs = enumerate(zip(self.answers(word), answers, strict=False))
        return next((step for step, (own, given) in pairs if own != given), None)


class TooManyStatesError(Exception):
    """The expert has more states than a machine is to have."""


class States:
    """Finds the machine with the fewest states that the answers in a tree allow, and asks where they lack.

    Attributes:
        nodes: one for each state.
    """

    def __init__(self, root: Node, n_symbols: int, ask: Ask, most: int) -> None:
        self.nodes = [root]
        self._symbols = range(n_symbols)
        self._ask = ask
        self._most = most
        self._candidates: dict[Node, list[Node]] = {}  # the states that a transition may still lead to

    def machine(self) -> Table:
        """A machine that gives every answer in the tree."""
        while True:
            self._identify_all()
            table = self._table()
            wrong = self._first_error(table)
            if wrong is None:
                return table
            self._trace_back(table, wrong)

    def _identify_all(self) -> None:
        """Ask until each transition has one target."""
        count = 0
        while count < len(self.nodes):
            count = len(self.nodes)
            for state in self.nodes:  # the list grows meanwhile
                for symbol in self._symbols:
                    self._identify(state, symbol)

    def _identify(self, state: Node, symbol: int) -> None:
        if symbol not in state.children:
            self._ask(_telling_apart((*state.word, symbol), self.nodes))
        node = state.children[symbol]
        if node in self.nodes:
            return
        left = self._candidates.setdefault(node, list(self.nodes))
        while True:
            left[:] = [each for each in left if witness(node, each) is None]
            if len(left) < 2:
                break
            before = len(left)
            self._ask(_telling_apart(node.word, left))
            if sum(witness(node, each) is None for each in left) == before:
                self._ask_word(node.word + (witness(left[0], left[1]) or ()))
        if not left:
            if len(self.nodes) == self._most:
                raise TooManyStatesError
            del self._candidates[node]
            self.nodes.append(node)
            for each in self._candidates.values():
                each.append(node)

    def _table(self) -> Table:
        numbers = {node: place for place, node in enumerate(self.nodes)}
        numbers |= {node: numbers[left[0]] for node, left in self._candidates.items()}
        rows = [[state.children[symbol] for symbol in self._symbols] for state in self.nodes]
        return Table(
            [[each.output for each in row] for row in rows], [[numbers[each] for each in row] for row in rows]
        )

    def _first_error(self, table: Table) -> Node | None:
        """The node nearest to the root, after which the machine gives another answer than the expert."""
        pairs = [(self.nodes[0], 0)]
        for node, state in pairs:
            for symbol, child in node.children.items():
                if child.output != table.outputs[state][symbol]:
                    return node
                pairs.append((child, table.targets[state][symbol]))
        return None

    def _trace_back(self, table: Table, node: Node) -> None:
        """Find a transition whose target is wrong, given a node that is apart from the machine's state there.

        Each round halves the steps between the states and the node, as Rivest and Schapire (1993) do.
        """
        root = self.nodes[0]
        while node not in self._candidates and node not in self.nodes:
            word = node.word
            known = next(n for n in range(1, len(word)) if root.after(word[:n]) in self._candidates)
            half = (known + len(word)) // 2
            middle, state = root.after(word[:half]), self.nodes[table.after(word[:half])]
            assert middle
            if witness(middle, state) is None:
                ending = witness(node, self.nodes[table.after(word)]) or ()
                self._ask_word(state.word + word[half:] + ending)
            shorter = state.after(word[half:]) if witness(middle, state) is None else middle
            assert shorter
            node = shorter

    def _ask_word(self, word: Word) -> None:
        if not self.nodes[0].after(word):
            self._ask(spelling(word))


def spelling(word: Word) -> Choose:
    """Chooses the symbols of a word, whatever the answers."""
    return lambda answers: word[len(answers)] if len(answers) < len(word) else None


def _telling_apart(word: Word, states: Sequence[Node]) -> Choose:
    """Chooses a word, and then symbols whose answers show which of some states that word leads to."""
    left = list(states)
    last = 0

    def choose(answers: Sequence[Hashable]) -> int | None:
        nonlocal left, last
        if len(answers) < len(word):
            return word[len(answers)]
        if len(answers) > len(word):
            children = (each.children.get(last) for each in left)
            left = [each for each in children if each and each.output == answers[-1]]
        pairs, last = most_telling(left) if left[1:] else (0, 0)
        return last if pairs else None

    return choose
