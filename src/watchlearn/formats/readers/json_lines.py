"""JSON Lines, or a JSON array, with one object a step."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import LABEL, WEIGHT, Log, check_size, join_blocks, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.text.opening import read_text
from watchlearn.formats.text.records import action_cells, columns_from, flattened, without_blank_parents
from watchlearn.runs.action import NAME
from watchlearn.runs.cells import fold
from watchlearn.runs.columns import Column
from watchlearn.runs.observations import MAX_NESTING, unnamed

_BLOCK = 5_000  # steps that are held as Python values at one time
_SETTLED = 20  # steps without a new name, after which no more are expected
_SOMETHING = re.compile(r"[^\s,]")
_OBSERVATION = "observation"
_ROLES = {"observation": _OBSERVATION, "obs": _OBSERVATION, "action": NAME, "label": LABEL, "weight": WEIGHT}


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', text))


def read_json_lines(path: str, options: Options) -> list[Log]:
    return [parse_json_lines(read_text(path, options.encoding), path)]


def parse_json_lines(text: str, path: str) -> Log:
    log = Log(path, {}, np.empty(0))
    _check_width(text, log)
    steps = _steps(text, log)
    blocks: list[dict[str, Column]] = []
    lines: list[np.ndarray] = []
    names: set[str] = set()
    while block := list(islice(steps, _BLOCK)):
        numbers, records = zip(*block, strict=True)
        lines.append(np.array(numbers, np.int32))
        blocks.append(columns_from(records, lambda row: f"{path}, line {lines[-1][row]}"))
        names.update(blocks[-1])
        check_size(path, sum(map(len, lines)), len(names))
    if not blocks:
        raise no_steps(path)
    log.columns = without_blank_parents(join_blocks(blocks, [len(each) for each in lines]))
    log.lines = np.concatenate(lines)
    log.headers = list(log.columns)
    return log


def _check_width(text: str, log: Log) -> None:
    """Read ahead while new names keep coming, to refuse too many before their columns fill memory."""

    def place(line: int) -> str:
        return f"{log.name}, line {line}"

    names: set[str] = set()
    latest = 0
    for row, (line, record) in enumerate(_steps(text, log)):
        if new := flattened(record, line, place).keys() - names:
            names.update(new)
            latest = row
            check_size(place(line), row + 1, len(names))
        elif row > latest + _SETTLED:
            return


def _steps(text: str, log: Log) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each step's values under their columns' names."""
    first = None
    for line, step in _values(text, log.name):
        if not isinstance(step, dict):
            raise InputError(
                f"{log.name}, line {line}: a step must be a JSON object, such as "
                '{"observation": {"speed": 3}, "action": "brake"}.'
            )
        roles = {_role(key): value for key, value in step.items()}
        shape = _shape(roles.get(_OBSERVATION))
        first = first or shape
        if shape != first:
            raise InputError(
                f"{log.name}, line {line}: the step has {shape}, but the first has {first}. "
                "Give every step its observation in one form."
            )
        log.timing_known = roles.get(_OBSERVATION) is not None
        log.has_action_objects |= isinstance(roles.get(NAME), dict) and "name" in roles[NAME]
        yield line, _record(step, roles, log, line)


def _record(step: dict[str, Any], roles: dict[str | None, Any], log: Log, line: int) -> dict[str, Any]:
    """One step as a flat record. `roles` holds its observation, action and the like, by their role."""
    observation = roles.get(_OBSERVATION)
    if observation is None:  # a flat record, in which "weight" and "label" are features like any other
        record = {key: value for key, value in step.items() if _role(key) != NAME}
        return record | action_cells(NAME, roles[NAME]) if NAME in roles else record
    if not isinstance(observation, dict):
        values = observation if isinstance(observation, list) else [observation]
        if values and isinstance(values[0], dict):
            raise InputError(
                f"{log.name}, line {line}: the observation is a list of objects. "
                'Give the set a name, as in {"observation": {"players": [...]}}.'
            )
        observation = dict(zip(unnamed(len(values)), values, strict=True))
    rest = {}
    for key, value in step.items():
        role = _role(key)
        if role is None:
            rest[key] = value
            log.aside[key] = "outside the observation"
        elif role != _OBSERVATION and value is not None:
            rest.update(action_cells(role, value))
    if not rest.keys().isdisjoint(observation):
        raise InputError(
            f"{log.name}, line {line}: {listing(sorted(rest.keys() & observation.keys()))} stands both "
            "in the observation and beside it. Rename one."
        )
    return observation | rest


@lru_cache(maxsize=256)
def _role(key: str) -> str | None:
    return _ROLES.get(fold(key))


def _shape(observation: Any) -> str:
    if isinstance(observation, list):
        return f"an observation of {len(observation)} values"
    if observation is None:
        return "no observation"
    return "an observation with names" if isinstance(observation, dict) else "an observation of one value"


def _values(text: str, path: str) -> Iterator[tuple[int, Any]]:
    """Each value and its line. A value may span lines, and one array may enclose them all."""
    decode = json.JSONDecoder().raw_decode
    array = re.match(r"\s*\[(?=\s*[{\]])", text)
    start = 0
    end = array.end() if array else 0
    line = 1
    while found := _SOMETHING.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        if array and text[start] == "]" and not _SOMETHING.search(text, start + 1):
            return
        try:
            value, end = decode(text, start)
        except RecursionError:
            raise InputError(
                f"{path}, line {line}: nested more than {MAX_NESTING} deep. Flatten it."
            ) from None
        except ValueError as error:
            cause = getattr(error, "msg", "a number is too long")
            raise InputError(f"{path}, line {line}: this is not JSON ({cause}). Fix or remove it.") from None
        yield line, value
    if array:
        raise InputError(f"{path}, line {line}: the array is cut off. End it with ']'.")
