"""Laws in which one memory has another input, another start, limits, a reset or a pause."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.induction.laws.problem import Law, has_state
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.induction.laws.tidying import is_number
from watchlearn.programs.blocks import block_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import arguments_of, parts, put_at, walk, with_parts
from watchlearn.programs.forms import Call
from watchlearn.programs.operators import counters, history, logic
from watchlearn.programs.operators.arithmetic import ONE, abs_, clip, number, plus, product
from watchlearn.programs.scope import Scope

_SWITCHES = 4
_ADDED = 3  # numbers that are tried beside a memory's input
_SMALL = 1e-3  # at which a new constant starts, so that it is fitted
_CUT = 0.15  # the share of the rows that a register's new limit starts by cutting off


def with_other_memory(law: Law, vocabulary: Vocabulary) -> Iterator[Cue]:
    for path, part in walk(law.cue, lambda each: not each.is_event):
        if has_state(part) and parts(part) and not part.is_event and not parts(part)[0].is_event:
            variants = [*_with_other_input(part, vocabulary), *_with_options(part, vocabulary)]
            yield from (put_at(law.cue, path, each) for each in variants)


def _with_other_input(part: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    value, *others = parts(part)
    if vocabulary.problem.meanings.is_nominal(value):
        return
    added = [plus(value, product(number(_SMALL), each)) for each in (ONE, *vocabulary.numbers[:_ADDED])]
    paused = [product(value, each) for each in vocabulary.switches[:_SWITCHES]]
    low, high = np.quantile(np.nan_to_num(vocabulary.problem.values(value)), [_CUT, 1 - _CUT]).tolist()
    limited = clip(value, low=low), clip(value, high=high), clip(value, low, high)
    yield from (with_parts(part, [each, *others]) for each in (*added, *paused, *limited, abs_(value)))


def _with_options(part: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    problem = vocabulary.problem
    switches = vocabulary.switches[:_SWITCHES]
    values = np.nan_to_num(problem.values(part))
    match part:
        case Cue(counters.total, (value, reset)):
            yield from _with_options(counters.register(value, reset), vocabulary)
        case Cue(counters.register, (value, reset), (start, low, high, decay)):
            for event in switches:
                yield part.with_operands([value, event])
                yield part.with_operands([value, history.begins(event)])
                yield part.with_operands([product(value, vocabulary.opposite(event)), event])
            least, most = np.quantile(values, [_CUT, 1 - _CUT]).tolist()
            for bounds in (
                (least, high),
                (low, most),
                (least, most),
                (vocabulary.low, vocabulary.high),
                (0.0, high),
            ):
                yield counters.register(value, reset, start, *bounds, decay)
            yield counters.register(value, reset, start + _SMALL, low, high, decay)
            yield counters.register(value, reset, start, low, high, 0.98 * decay)
        case Cue(history.smooth, (value,), (rate,)):
            for event in (logic.ALWAYS, *switches):
                yield history.learned(value, event, rate, float(np.median(values)) + _SMALL)
        case Cue(history.learned, (value, _)):
            yield from (part.with_operands([value, event]) for event in switches)
        case Cue(history.highest | history.lowest, (value, _)):
            yield from (part.with_operands([value, event]) for event in switches)
    if isinstance(part.form, Call):
        block = block_of(part.form)
        given = arguments_of(part.form)
        for name, default in block.inputs.items():
            if name not in given or (is_number(given[name]) and given[name].constants[0] in (0, 1)):
                value = given[name].constants[0] if name in given else default
                with suppress(InputError):  # a count of steps takes no fraction
                    yield block.called(given | {name: number(value + _SMALL)}, Scope())
