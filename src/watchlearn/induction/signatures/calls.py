"""The ways in which a block may be applied to a log."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.programs.blocks import Block, blocks_in, library
from watchlearn.programs.cue import FORM, Cue
from watchlearn.programs.forms import Call, Member, expanded_parts
from watchlearn.programs.holes import HOLE, Hole, Site
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators import arithmetic, expanded, log
from watchlearn.programs.scope import Scope

_MOST_INPUTS = 4
_IN_ORDER = (("low", "high"), ("fast", "slow"), ("short", "long"))  # constants, the lesser first

Choices = Mapping[Input, Sequence[Cue]]  # some events, numbers and keys, the likeliest first


@dataclass(frozen=True)
class Sketch:
    """A block on some inputs, with a hole for each of its constants."""

    block: Block
    inputs: tuple[Cue, ...]
    line: int = 1  # of its holes' sites, so that those of several sketches differ

    @cached_property
    def defaults(self) -> dict[str, float]:
        """Each constant's usual value; NaN if it has none."""
        return {
            name: np.nan if each == HOLE else each
            for name, each in self.block.inputs.items()
            if each is not None
        }

    @cached_property
    def sites(self) -> list[Site]:
        return [Site(self.line, place) for place in range(len(self.defaults))]

    @cached_property
    def cue(self) -> Cue:
        return self._called(dict(zip(self.defaults, map(Hole, self.sites), strict=True)))

    def in_order(self, settings: np.ndarray) -> np.ndarray:
        """Some settings, as (settings, holes), in which no `low` lies above its `high`, and the like."""
        names = list(self.defaults)
        settings = settings.copy()
        for pair in filter(set(names).issuperset, _IN_ORDER):
            places = [names.index(name) for name in pair]
            settings[:, places] = np.sort(settings[:, places])
        return settings

    def filled(self, setting: Sequence[float]) -> Cue:
        """The call with a value in each hole. A default is left out."""
        pairs = zip(self.defaults.items(), setting, strict=True)
        return self._called(
            {name: float(value) + 0.0 for (name, default), value in pairs if value != default}
        )

    def _called(self, constants: Mapping[str, float]) -> Cue:
        names = (name for name, default in self.block.inputs.items() if default is None)
        numbers = {name: arithmetic.number(value) for name, value in constants.items()}
        return self.block.called(dict(zip(names, self.inputs, strict=True)) | numbers, Scope())


def opened(call: Call, blocks: Mapping[str, Block], line: int = 1) -> tuple[Sketch, list[float]]:
    """The sketch that a call fills, and the values in its holes."""
    sketch = Sketch(blocks[call.name], tuple(cue for name, cue in call.arguments if not name), line)
    given = sketch.defaults | {name: cue.constants[0] for name, cue in call.arguments if name}
    return sketch, list(given.values())


def searchable_blocks(text: str) -> dict[str, Block]:
    """The library's blocks and those in a text, which take the place of any with their names.

    Raises:
        InputError: if the search could not call one.
    """
    own = blocks_in(text)
    for block in own.values():
        if not 0 < len(_signature(block)[0]) <= _MOST_INPUTS:
            raise InputError(
                f"The search gives a block 1 to {_MOST_INPUTS} values of the log, one for each input "
                f"without a default. Change the inputs of {block.name}, or call it in a program of your own."
            )
        sketch = Sketch(block, _placeholders(block))
        holes = {
            each.site
            for part in expanded_parts([sketch.cue])
            for each in part.constants
            if isinstance(each, Hole)
        }
        if not holes <= set(sketch.sites) or np.isinf(list(sketch.defaults.values())).any():
            raise InputError(
                f"The search fits a block's inputs, from finite defaults. In {block.name}, make each "
                f"{HOLE} an input, as in gain={HOLE}, and write an infinite number in the block's lines."
            )
    return library() | own


def remembers(block: Block) -> bool:
    return _signature(block)[1].remembers


def gives_a_number(block: Block) -> bool:
    return not _signature(block)[1].is_event


def decision_in(call: Cue) -> Cue | None:
    """The event by which a block changes its own state, such as an alarm that restarts a count.

    It is the last event of the loop that gives the block's value. Most blocks have none.
    """
    assert isinstance(call.form, Call)
    if not isinstance(value := call.form.body.form, Member):
        return None
    members = (FORM(Member(value.loop, each.name)) for each in reversed(value.loop.equations))
    return next((each for each in members if each.is_event), None)


def decides(block: Block) -> bool:
    return decision_in(_signature(block)[1]) is not None


def sketches_of(block: Block, choices: Choices, has_time: bool, most: int = 16) -> Iterator[Sketch]:
    """A block on the likeliest combinations of different inputs: so many for each input that it has."""
    kinds, example = _signature(block)
    # The library's functions of one number only round it or bend it, which a threshold does not need.
    is_one_value = len(kinds) == 1 and not (example.remembers or block.is_own)
    if is_one_value or not kinds or (example.needs_time and not has_time):
        return
    places = product(*(range(min(len(choices[kind]), most)) for kind in kinds))
    ranked = (
        tuple(choices[kind][place] for kind, place in zip(kinds, own, strict=True))
        for own in sorted(places, key=sum)
    )
    distinct = [inputs for inputs in ranked if len(set(inputs)) == len(inputs)]
    yield from (Sketch(block, inputs) for inputs in distinct[: most * len(kinds)])


def _placeholders(block: Block) -> tuple[Cue, ...]:
    return tuple(log.feature(name) for name, default in block.inputs.items() if default is None)


@lru_cache(1 << 10)
def _signature(block: Block) -> tuple[list[Input], Cue]:
    """The kind of each input of a block (event, number or key), judged by its use; and a call of it."""
    inputs = _placeholders(block)
    example = Sketch(block, inputs).cue
    uses: dict[Cue, set[Input]] = {each: set() for each in inputs}
    for part in expanded_parts([example]):
        own = part.inputs[0] if part.operator is expanded.per_key else part
        for kind, operand in zip(own.operator.operands.values(), own.operands, strict=True):
            # `default` passes on any kind of value, as `for_each` does with its key.
            is_passed_on = own.operator is arithmetic.default
            uses.get(operand.origin, set()).add(
                Input.VALUE if is_passed_on else Input.EVENT if kind is Input.RESET else kind
            )
    kinds = [
        next((kind for kind in (Input.EVENT, Input.NUMBER) if kind in own), Input.KEY)
        for own in uses.values()
    ]
    return kinds, example
