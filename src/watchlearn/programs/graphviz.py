"""A Mealy machine, or some modes, as text in Graphviz's language."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from watchlearn.programs.forms import Equation
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.printer import text_of

_WIDTH = 44  # characters in a line of a label
_MOST_CHARACTERS = 200  # of one value; Graphviz refuses a very long string
_CROWDED = 6  # edges into one state, past which a large machine gives each a small copy of it
_LARGE = 12  # states
# Users' text must neither end a label nor be taken for an escape or an entity.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": " ", "\r": " "})


def machine_graphviz(machine: MealyMachine, title: str = "") -> str:
    """A drawing with one edge for each pair of states, which has a line `symbols / output` for each output.

    What leaves a state as it is stands inside it. `...` is any other symbol.
    """
    lines: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for state in range(len(machine)):
        for symbols, output, target in machine.edges(state):
            text = f"{' | '.join(map(_words, symbols))} / {_words(output)}"
            lines[state, target] += textwrap.wrap(text, _WIDTH, subsequent_indent="    ")
    moves = [pair for pair in lines if pair[0] != pair[1]]
    arrivals = Counter(target for _, target in moves)
    statements = []
    for state in range(len(machine)):
        statements.append(f"{state} [label={label_of([f'state {state}', *lines.get((state, state), [])])}];")
    reached = {0}
    for state, target in moves:
        head = str(target)
        if len(machine) > _LARGE and arrivals[target] > _CROWDED and target in reached:
            head = f"from{state}to{target}"
            statements.append(f'{head} [label="{target}", shape=circle, style=dashed, width=0.3, margin=0];')
        reached.add(target)
        statements.append(f"{state} -> {head} [label={label_of(lines[state, target])}];")
    return _graph(title, statements)


def modes_graphviz(equation: Equation) -> str:
    """A drawing with an edge for each source of each transition. `any` is a node of its own."""
    assert equation.modes
    numbers = {name: number for number, name in enumerate(equation.modes.values)}
    statements = [f"{number} [label={label_of([_words(name)])}];" for name, number in numbers.items()]
    if not all(each.sources for each in equation.transitions):
        statements.append('any [label="any mode", style="rounded,dashed"];')
    for each in equation.transitions:
        label = label_of(textwrap.wrap(_words(text_of(each.guard)), _WIDTH, subsequent_indent="    "))
        tails = [str(numbers[name]) for name in each.sources] or ["any"]
        statements += [f"{tail} -> {numbers[each.target]} [label={label}];" for tail in tails]
    return _graph(f"for each {text_of(equation.key)}" if equation.key else "", statements)


def _graph(title: str, statements: list[str]) -> str:
    """A graph that starts at the node 0."""
    opening = [
        f"graph [label={label_of([_words(title)] if title else [])}, labelloc=t, fontname=Helvetica];",
        'node [shape=box, style="rounded,filled", fillcolor="#eef3f8", fontname=Helvetica, fontsize=10];',
        'edge [color="#667788", fontname=Helvetica, fontsize=10];',
        "start [shape=point, fillcolor=black];",
        "start -> 0;",
    ]
    return "digraph machine {\n" + "".join(f"  {each}\n" for each in (*opening, *statements)) + "}\n"


def _words(value: Any) -> str:
    """A value on one line, without quotes."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_words, value))})"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "..." if value is ... else str(value)
    printable = "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
    return printable if len(printable) <= _MOST_CHARACTERS else printable[:_MOST_CHARACTERS] + "…"


def label_of(lines: Sequence[str]) -> str:
    """Left-aligned lines as quoted strings, one for each so that none is too long."""
    return " + ".join(f'"{line.translate(_ESCAPES)}\\l"' for line in lines) or '""'
