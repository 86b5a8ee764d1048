"""A state machine for an expert, from asking it about words of symbols."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from itertools import product
from math import prod

import numpy as np

from watchlearn._base.progress import track
from watchlearn.clone.fitted import cases_of
from watchlearn.induction.automata.alphabets import MOST_JOINED, MOST_SYMBOLS
from watchlearn.induction.target import name_targets
from watchlearn.probing.evidence import Evidence
from watchlearn.probing.inputs import Inputs
from watchlearn.probing.machines.states import Choose, States, Table, TooManyStatesError, spelling
from watchlearn.probing.machines.tree import Node, Word
from watchlearn.probing.machines.words import tests
from watchlearn.probing.oracle import Observation, Stimulus
from watchlearn.probing.session import Session
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.operators import log, machines
from watchlearn.programs.program import Rule, RuleList
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run

_MOST_STATES = 200
_MANY_MESSAGES = 6
_MOST_MISLEADING = 20  # logged runs that the expert does not repeat, after which the logs are left aside
_DRAWN_SHARE = 0.2  # of the tested steps, for runs like those that test any other program


class _OutOfStepsError(Exception):
    """A limit of the session is reached."""


class _NoMachineError(Exception):
    """The expert's answers are no names, or do not follow from the symbols alone."""


def has_symbols(inputs: Inputs, names: Sequence[str]) -> bool:
    """Whether some inputs together take so few values that a machine can have a symbol for each."""
    columns = [inputs.columns[name] for name in names]
    are_labels = all(each.labels and None not in each.labels for each in columns)
    are_codes = all(each.is_whole for each in columns)
    is_small = 0 < len(columns) <= MOST_JOINED and prod(len(each.labels) for each in columns) <= MOST_SYMBOLS
    return are_labels and are_codes and is_small and not inputs.has_times


def is_protocol(inputs: Inputs, names: Sequence[str]) -> bool:
    """Whether the input is one of many messages, so that rules would seldom be shorter than a machine."""
    messages = inputs.columns[names[0]].labels
    is_one_of_many = len(names) == 1 and len(messages) >= _MANY_MESSAGES
    return is_one_of_many and all(isinstance(each, str) for each in messages) and has_symbols(inputs, names)


class Inquiry:
    """Learns a machine, tests it, and learns on after each disagreement.

    The inputs that the expert reads make up a symbol. The others get random values.

    Args:
        logs: where a machine differs from their actions, the expert is asked first.
    """

    def __init__(self, session: Session, logs: Sequence[Run], random: np.random.Generator) -> None:
        self._session = session
        self._inputs = inputs = session.inputs
        self._names = names = session.read
        self._random = random
        self._rows: dict[tuple[Hashable, ...], list[Observation]] = {}  # allowed ones, for each symbol
        for values in product(*(inputs.columns[name].labels for name in names)):
            if rows := inputs.rows_with(dict(zip(names, values, strict=True))):
                self._rows[values] = rows
        self._symbols = list(self._rows)
        self._places = {values: place for place, values in enumerate(self._symbols)}
        self._hints = [(self._word_of(run.observations), list(run.actions)) for run in logs]
        self._misleading = 0
        self._evidence = Evidence()
        self._root = Node()
        self._states = States(self._root, len(self._symbols), self._ask, _MOST_STATES)

    def machine(self) -> tuple[tuple[RuleList, ...], Evidence]:
        """The last machine as rules, and the evidence for it.

        There are no rules if the expert is no machine of few states.
        """
        table = None
        try:
            for run in self._session.oracle.runs:
                self._note(run)
            while self._symbols and self._is_refuted(table := self._states.machine()):
                self._evidence.refute()
        except _OutOfStepsError:
            pass
        except (TooManyStatesError, _NoMachineError):
            table = None
        return self._written(table) if table else (), self._evidence

    def _is_refuted(self, table: Table) -> bool:
        """Test a machine until it errs, or until the evidence is enough."""
        evidence = self._evidence
        evidence.restart(len(table.targets) ** 2 * len(self._symbols))
        if self._is_refuted_by_logs(table):
            return True
        for word in track(self._tests(table), "Probing"):
            if evidence.is_enough:
                break
            if self._errs(table, word):
                return True
            evidence.add(self._session.oracle.runs[-1])
        return False

    def _is_refuted_by_logs(self, table: Table) -> bool:
        """Ask about the logged runs in which a machine errs, the earliest error first."""
        steps = ((word, table.first_error(word, actions)) for word, actions in self._hints)
        words = dict.fromkeys(word[: step + 1] for word, step in steps if step is not None)
        for word in sorted(words, key=len):
            if self._misleading < _MOST_MISLEADING and not self._root.after(word):
                if self._errs(table, word):
                    return True
                self._misleading += 1
        return False

    def _tests(self, table: Table) -> Iterator[Word]:
        """Words that have not been asked. Drawn runs are among them, since those repeat a symbol for long."""
        own = tests(self._states.nodes, table, self._random)
        lead = 0.0  # the steps by which drawn runs are ahead of their share
        while True:
            is_drawn = lead < 0
            word = self._word_of(self._inputs.drawn().observations) if is_drawn else next(own)
            lead += len(word) * (is_drawn - _DRAWN_SHARE)
            while self._root.after(word):
                word += (int(self._random.integers(len(self._symbols))),)
            yield word

    def _errs(self, table: Table, word: Word) -> bool:
        """Ask about a word, up to the first answer that is not the machine's."""
        expected = table.answers(word)
        spell = spelling(word)
        self._ask(
            lambda answers: None if answers and answers[-1] != expected[len(answers) - 1] else spell(answers)
        )
        return table.first_error(word, self._session.oracle.runs[-1].actions) is not None

    def _ask(self, choose: Choose) -> None:
        session = self._session
        if session.is_over:
            raise _OutOfStepsError
        left = session.steps_left

        def further(answers: Sequence[Hashable]) -> Observation | None:
            is_named = not answers or isinstance(answers[-1], str | int)
            symbol = choose(answers) if is_named and len(answers) < left else None
            if symbol is None:
                return None
            rows = self._rows[self._symbols[symbol]]
            return rows[self._random.integers(len(rows))] if rows[1:] else rows[0]

        run = session.oracle.ask(Stimulus([]), further)
        self._note(run)
        if len(run) == left:
            raise _OutOfStepsError

    def _note(self, run: Run) -> None:
        """Add a run to the tree."""
        node = self._root
        for symbol, action in zip(self._word_of(run.observations), run.actions, strict=False):
            if not isinstance(action, str | int):
                raise _NoMachineError
            node = node.child(symbol, action)
            if node.output != action:
                raise _NoMachineError

    def _word_of(self, observations: Sequence[Observation]) -> Word:
        """The symbols of some observations, up to the first that has none."""
        word = [self._places.get(tuple(each.get(name) for name in self._names)) for each in observations]
        return tuple(word[: word.index(None)] if None in word else word)  # type: ignore[arg-type]

    def _written(self, table: Table) -> tuple[RuleList, ...]:
        """A machine as rules. There are none if its answers count as numbers, which a machine cannot give."""
        cases = cases_of(Archive.of(self._session.oracle.runs))
        if cases.schema.actions.parameters:
            return ()
        symbols = [reduce(lambda first, second: (first, second), each) for each in self._symbols]
        rows = {}
        for state, pair in enumerate(zip(table.outputs, table.targets, strict=True)):
            row = list(zip(*pair, strict=True))
            rows[state] = dict(zip(symbols, row, strict=True)) | {...: Counter(row).most_common(1)[0][0]}
        symbol = reduce(machines.pair, map(log.feature, self._names))
        reply = machines.machine(symbol, MealyMachine.of(rows).in_order())
        return (RuleList(name_targets(cases)[0].name, (Rule(reply),)),)
