"""Abbadingo traces, as FlexFringe and the competitions in automata learning write them.

The first line has the number of traces and the size of the alphabet. Each further line is a trace:
`label length symbol...`, or `length symbol...` in PAutomaC's form. FlexFringe writes a symbol's
attributes and data as `symbol:1.5,2/data`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log, check_size, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.text.cells import coded, column_from
from watchlearn.formats.text.opening import read_text
from watchlearn.runs.action import NAME
from watchlearn.runs.cells import tidy, value_of
from watchlearn.runs.columns import Column, offsets_of, recoded

_HEADER = re.compile(r"([0-9]{1,18})(?::\S+)? [0-9]+(:\S+)?")
_SAMPLE = 50  # traces from which the form is told
_Line = tuple[int, list[str]]  # a line's number and its words


def is_abbadingo(head: str) -> bool:
    """Whether the text begins with two counts, and most lines below state their own length."""
    lines = [words for _, words in islice(_lines(head.splitlines()), _SAMPLE)]
    if not lines or not _HEADER.fullmatch(" ".join(lines[0])):
        return False
    traces = lines[1:]
    # In a table of two columns, the first line is a row like the others.
    return any(len(words) > 2 for words in traces) and 2 * _fitting(traces, _length_place(traces)) >= len(
        traces
    )


def read_abbadingo(path: str, options: Options) -> list[Log]:
    """One log, with a run for each trace and a step for each symbol."""
    lines = list(_lines(read_text(path, options.encoding).split("\n")))
    if not lines:
        raise no_steps(path)
    header = _HEADER.fullmatch(" ".join(lines[0][1]))
    if not header:
        raise InputError(
            f"{path}, line {lines[0][0]}: Abbadingo traces begin with their number and the size of their "
            "alphabet, such as '40 3'. Add that line."
        )
    place = _length_place([words for _, words in lines[1:_SAMPLE]])
    for line, words in lines[1:]:
        _check_length(words, place, f"{path}, line {line}")
    traces = [(line, words) for line, words in lines[1:] if len(words) > place + 1]
    log = _log(traces, place, bool(header[2]), path)
    if int(header[1]) != len(lines) - 1:
        log.notes.append(f"its first line counts {header[1]} traces, but it holds {len(lines) - 1:,}.")
    if len(traces) < len(lines) - 1:
        log.notes.append("traces without a symbol have no steps, and are left out.")
    return [log]


def _lines(lines: Iterable[str]) -> Iterator[_Line]:
    for number, line in enumerate(lines, 1):
        words = tidy(line).split()
        if words and not words[0].startswith("#"):
            yield number, words


def _length_place(traces: Sequence[list[str]]) -> int:
    """Which word of a trace is its length: the second, unless the traces have no labels."""
    return 1 if _fitting(traces, 1) >= _fitting(traces, 0) else 0


def _fitting(traces: Sequence[list[str]], place: int) -> int:
    return sum(_states_length(words, place) for words in traces)


def _states_length(words: list[str], place: int) -> bool:
    return len(words) > place and words[place].partition(":")[0] == str(len(words) - place - 1)


def _check_length(words: list[str], place: int, where: str) -> None:
    if not _states_length(words, place):
        form = "a label, a length" if place else "a length"
        raise InputError(
            f"{where}: an Abbadingo trace is {form} and that many symbols. Fix or remove the line."
        )


def _log(traces: list[_Line], place: int, has_attributes: bool, path: str) -> Log:
    if not traces:
        raise no_steps(path)
    symbols = [symbol for _, words in traces for symbol in words[place + 1 :]]
    lengths = [len(words) - place - 1 for _, words in traces]
    log = Log(path, _columns(symbols, has_attributes, path), np.repeat([line for line, _ in traces], lengths))
    log.starts = np.isin(np.arange(len(symbols)), offsets_of(lengths))
    log.kinds[NAME] = "category"
    log.outcomes = log.columns.keys() - {NAME}
    labels = [words[0].partition(":")[0] for _, words in traces]
    if place:
        log.columns["label"] = column_from(labels, ".")[np.repeat(np.arange(len(traces)), lengths)]
        log.aside["label"] = "a verdict on the whole trace"
    if place and len(set(labels)) > 1:
        log.notes.append("the traces have several labels, and all are read. To choose, pass --where label=1.")
    log.headers = list(log.columns)
    return log


def _columns(symbols: list[str], has_attributes: bool, path: str) -> dict[str, Column]:
    """The symbols' names as the action, and a column for each other part."""
    whole = coded(symbols)
    parts = {symbol: _parts(symbol, has_attributes) for symbol in whole.values}
    names = dict.fromkeys(name for each in parts.values() for name in each)
    check_size(path, len(symbols), len(names))
    return {name: recoded(whole, lambda symbol, name=name: parts[symbol].get(name)) for name in names}  # type: ignore[misc]


def _parts(symbol: str, has_attributes: bool) -> dict[str, object]:
    name, _, data = symbol.partition("/")
    attributes: list[str] = []
    if has_attributes and ":" in name:
        name, _, numbers = name.partition(":")
        attributes = numbers.split(",")
    parts: dict[str, object] = {
        NAME: int(name) if re.fullmatch(r"0|[1-9][0-9]{0,14}", name) else name or symbol
    }
    parts |= {f"attribute.{place}": value_of(each) for place, each in enumerate(attributes, 1)}
    if name and data:
        parts["data"] = value_of(data)
    return parts
