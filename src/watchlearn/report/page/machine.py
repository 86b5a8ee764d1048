"""A state machine as an arc diagram: states in a column, what each does beside it, and arcs between them."""

from __future__ import annotations

from typing import Any

from watchlearn.programs.mealy import MealyMachine
from watchlearn.report.text import clipped, value_text

MOST_STATES = 60
_LINE = 18  # pixels, as are the next three
_GAP = 22
_WIDEST_ARC = 96
_RADIUS = 13


def drawing(machine: MealyMachine) -> dict[str, Any]:
    """The places of the states, lines and arcs that the template `program.html` draws."""
    states: list[dict[str, Any]] = []
    top = _RADIUS + 2
    for state in range(min(len(machine), MOST_STATES)):
        edges = [
            {
                "symbols": _symbols(symbols),
                "output": clipped(value_text(output)),
                "target": target,
                "y": top + _LINE * line,
            }
            for line, (symbols, output, target) in enumerate(machine.edges(state))
        ]
        states.append({"number": state, "y": top, "edges": edges})
        top += _LINE * len(edges) + _GAP
    for each in states:
        targets = {edge["target"] for edge in each["edges"]} - {each["number"]}
        each["arcs"] = [
            _arc(each["y"], states[target]["y"], top) for target in sorted(targets) if target < len(states)
        ]
    longest = max(
        (len(edge["symbols"] + edge["output"]) for each in states for edge in each["edges"]), default=0
    )
    return {"states": states, "height": top, "characters": longest, "hidden": len(machine) - len(states)}


def _symbols(symbols: Any) -> str:
    return clipped(" | ".join("any other" if each is ... else value_text(each) for each in symbols), 90)


def _arc(start: int, end: int, height: int) -> dict[str, Any]:
    """From one state to another, to the left of the column. A longer one swings wider."""
    reach = round(22 + _WIDEST_ARC * (abs(end - start) / height) ** 0.6)
    leaving = start + (5 if end > start else -5)
    arriving = end - (5 if end > start else -5)
    edge = 1 - _RADIUS
    return {
        "path": f"M{edge} {leaving}C{edge - reach} {leaving} {edge - reach} {arriving} {edge - 2} {arriving}",
        "is_back": end < start,
    }
