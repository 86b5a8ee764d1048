"""A check's result, for a terminal."""

from rich.console import Group, RenderableType

from watchlearn.diagnosis.checking.result import Check, Departure
from watchlearn.report.terminal import line
from watchlearn.report.text import short_names, value_text

MOST_DEPARTURES = 20
MOST_NOVEL = 5


def check_lines(check: Check) -> list[RenderableType]:
    names = short_names(each.run for each in (*check.departures, *check.novel))
    parts: list[RenderableType] = [line(each, "yellow") for each in check.warnings]
    parts.append(Group(line(check.outcome, "bold"), line(check.promise)))
    if check.is_strict and check.departures:
        parts.append(Group(*(line(_broken(each, names[each.run])) for each in check.departures)))
    elif check.departures:
        parts += [_departure(each, names[each.run]) for each in most_surprising(check, MOST_DEPARTURES)]
        if len(check.departures) > MOST_DEPARTURES:
            parts.append(line(f"Those were the {MOST_DEPARTURES} most surprising. --json gives them all."))
    if check.shares_a_cause:
        parts.append(line("The departures go mostly against one rule. `watchlearn diff` may find the edit."))
    if check.novel:
        shown = check.novel[:MOST_NOVEL]
        lines = [line(f"  {names[each.run]}, {each.when}: {', '.join(each.features)}") for each in shown]
        more = [line(f"  and {len(check.novel) - MOST_NOVEL:,} more")] * (len(check.novel) > MOST_NOVEL)
        parts.append(Group(line("Situations that training never showed", "bold"), *lines, *more))
    return parts


def most_surprising(check: Check, most: int) -> list[Departure]:
    """The departures to show first. A failed sensor leads, though its steps may surprise little."""
    return sorted(check.departures, key=lambda each: (not each.sensors, -each.surprise))[:most]


def _broken(departure: Departure, run: str) -> str:
    others = f"; also {', '.join(departure.outputs[1:])}" * (len(departure.outputs) > 1)
    return f"{run}, {departure.when}: {difference(departure)}{others}"


def difference(departure: Departure) -> str:
    expected, happened = map(value_text, (departure.expected, departure.happened))
    return f"{departure.output}: expected {expected}, but it was {happened}"


def _departure(departure: Departure, run: str) -> RenderableType:
    lines = [departure.cause] if departure.cause else []
    if departure.expected != departure.happened:
        lines.append(f"{difference(departure)}, at step {departure.step:,}")
    if departure.rule:
        lines.append(f"By the rule: {departure.rule}")
    if others := departure.outputs[1:]:
        lines.append(f"Also departing: {', '.join(others)}")
    if departure.cases:
        names = short_names(each.run for each in departure.cases)
        lines.append(
            f"Like cases: {'; '.join(f'{names[each.run]}, step {each.step:,}' for each in departure.cases)}"
        )
    title = f"{run}, {departure.when}: {departure.unlikely:,} unlikely, {departure.surprise:,.0f} nats"
    novel = [
        line(
            "  This began in a situation that training never showed, so the clone may be at fault.", "yellow"
        )
    ]
    return Group(line(title, "bold"), *(line(f"  {each}") for each in lines), *novel * departure.novel)
