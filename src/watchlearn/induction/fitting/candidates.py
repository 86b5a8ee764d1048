"""The values that are worth trying in a hole."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from watchlearn.programs.constants import Real, Whole
from watchlearn.programs.cue import Cue
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.kinds import LARGEST, LONG_AGO
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.signals import Signals
from watchlearn.programs.tape import Tape, computed_by, users_of

# The operators whose inputs and constants are in one unit, so that the others' values suit a hole among them.
_ALIKE = (
    *logic.OPPOSITES,
    logic.same,
    arithmetic.plus,
    arithmetic.minus,
    arithmetic.min_,
    arithmetic.max_,
    arithmetic.clip,
    arithmetic.default,
    arithmetic.choice,
)
_NO_STEPS = np.empty(0, int)
_LARGEST = 1e15
_DECADES = 1.5  # the standard deviation of a plain number's logarithm
_NEGATIVE = 0.08  # the share of plain numbers; people write a minus sign themselves
_LONGEST_WINDOW = 300  # that is drawn. A longer one is reached by steps from there


@dataclass
class Domain:
    """What one hole may be.

    Attributes:
        is_label: whether it is the code of a rule's result.
        is_offset: whether it is added to a cue, so that a gap between the cue's values may suit it too.
        beside: the cues that it is compared with or added to.
    """

    least: float = -math.inf
    most: float = math.inf
    is_whole: bool = False
    is_label: bool = False
    is_exponent: bool = False
    is_offset: bool = False
    beside: list[Cue] = field(default_factory=list)

    def within(self, values: np.ndarray) -> np.ndarray:
        known = np.clip(np.nan_to_num(values), -_LARGEST, _LARGEST)
        return np.clip(np.rint(known) if self.is_whole else known, self.least, self.most)


def domains_of(
    cues: Sequence[Cue], sites: Sequence[Site], meanings: Meanings, labels: Mapping[Site, int] | None = None
) -> list[Domain]:
    """The domain of each hole of some cues, from all the places where it stands.

    Args:
        labels: the number of names, for each hole that is a rule's result.
    """
    labels = labels or {}
    domains = {site: Domain() for site in sites}
    users = users_of(cues, meanings)
    for cue in users:
        own = computed_by(cue)
        for kind, hole in zip(own.operator.constants.values(), own.constants, strict=True):
            if isinstance(hole, Hole) and isinstance(kind, Real | Whole):
                domain = domains[hole.site]
                least, most = sorted((hole.sign * kind.least, hole.sign * kind.most))
                domain.least, domain.most = max(domain.least, least), min(domain.most, most)
                domain.is_whole |= isinstance(kind, Whole)
                if own.operator is arithmetic.number:
                    _add_readers(domain, cue, users)
                elif own.operator in _ALIKE:
                    domain.beside.append(own.inputs[0])
    for site in labels.keys() & domains.keys():
        domains[site] = Domain(0, labels[site] - 1, is_whole=True, is_label=True)
    return list(domains.values())


def _add_readers(domain: Domain, cue: Cue, users: dict[Cue, list[Cue]]) -> None:
    for user in users[cue]:
        if user.form:
            _add_readers(domain, user, users)
        elif user.operator in _ALIKE:
            domain.beside += [each for each in user.inputs if each is not cue and not each.is_event]
            domain.is_offset |= user.operator in (arithmetic.plus, arithmetic.minus)
        elif user.operator is arithmetic.power:
            domain.is_exponent = True


class Candidates:
    """Draws values for holes: plain numbers, values of the cues beside them, and those near a setting's."""

    def __init__(
        self, signals: Signals, sites: Sequence[Site], domains: Sequence[Domain], random: np.random.Generator
    ) -> None:
        self.domains = domains
        self._sites = sites
        self._random = random
        self._cues = list(dict.fromkeys(cue for each in domains for cue in each.beside))
        self._tape = Tape(self._cues, signals) if self._cues else None
        self._signals: dict[Cue, np.ndarray] = {}
        self._levels: dict[Cue, np.ndarray] = {}
        self._wrong = _NO_STEPS

    def look_at(self, setting: np.ndarray, wrong: np.ndarray = _NO_STEPS) -> None:
        """Take the values of the cues beside the holes from one setting, and the steps at which it errs."""
        self._wrong = wrong
        if self._tape:
            values = self._tape.values(dict(zip(self._sites, setting[:, None], strict=True)))[:, :, 0]
            self._signals = dict(zip(self._cues, values, strict=True))
            self._levels = {cue: _levels(each) for cue, each in self._signals.items()}

    def anew(self, place: int, count: int) -> np.ndarray:
        """Values for one hole, whatever it is now."""
        domain = self.domains[place]
        values = self._plain(domain, count)
        for seen in self._beside(domain, count, at_errors=False):
            values = np.where(self._random.random(count) < 0.6, seen, values)
        return domain.within(values)

    def around(self, place: int, value: float, count: int) -> np.ndarray:
        """Values for one hole: some new, some that would mend an error, and some near its present value."""
        domain = self.domains[place]
        values = np.where(
            self._random.random(count) < 0.5, self.anew(place, count), self.near(place, value, count)
        )
        for seen in self._beside(domain, count, at_errors=True):
            values = np.where(self._random.random(count) < 0.3, seen, values)
        return domain.within(values)

    def near(self, place: int, value: float, count: int) -> np.ndarray:
        """Values that differ from one by a thousandth to twice of it, half of them round."""
        random = self._random
        steps = 10 ** random.uniform(-3, 0.3, count) * (abs(value) or 1) * random.choice([-1, 1], count)
        ones = random.choice([-2, -1, 1, 2], count)
        is_by_ones = random.random(count) < (0.6 if self.domains[place].is_whole else 0.15)
        values = np.where(is_by_ones, np.rint(value) + ones, value + steps)
        # A multiple of a period fits it in part.
        values = np.where(random.random(count) < 0.1, value * random.choice([1 / 3, 1 / 2, 2], count), values)
        return self.domains[place].within(np.where(random.random(count) < 0.5, _digits(values, 2), values))

    def _plain(self, domain: Domain, count: int) -> np.ndarray:
        """Numbers such as people choose: small whole ones, and round ones of any size."""
        random = self._random
        if domain.is_label:
            return random.integers(int(domain.most) + 1, size=count)
        if domain.is_exponent:
            return random.choice([0.5, 1, 2, 2, 2, 3, 4, 10], count)
        small = np.floor(14 ** random.random(count)) - (random.random(count) < 0.15)
        if domain.is_whole:
            return np.where(random.random(count) < 0.5, small, _LONGEST_WINDOW ** random.random(count))
        sizes = _digits(10 ** random.normal(0.3, _DECADES, count), random.choice([1, 1, 2], count))
        if domain.most <= 1:
            return np.where(sizes > 1, 1 - 1 / (1 + sizes), sizes)
        values = np.where(random.random(count) < 0.3, small, sizes)
        return np.where(random.random(count) < _NEGATIVE, -values, values)

    def _beside(self, domain: Domain, count: int, at_errors: bool) -> Iterator[np.ndarray]:
        """Values of one of the cues beside a hole, or values between one of those and the next."""
        random = self._random
        cues = [cue for cue in domain.beside if len(self._levels.get(cue, ())) > 1]
        if not cues or (at_errors and not len(self._wrong)):
            return
        cue = cues[random.integers(len(cues))]
        levels = self._levels[cue]
        signal = self._signals[cue]
        steps = random.choice(self._wrong, count) if at_errors else random.integers(len(signal), size=count)
        places = np.minimum(levels.searchsorted(signal[steps]), len(levels) - 1)
        if not at_errors:  # a value that is rare in the log may still be the one
            places = np.where(random.random(count) < 0.5, places, random.integers(len(levels), size=count))
        others = np.clip(places + random.integers(-1, 2, count), 0, len(levels) - 1)
        values = (levels[places] + levels[others]) / 2
        if domain.is_offset:
            changes = np.abs(values - levels[others]) * 2 ** random.uniform(0, 8, count)
            values = np.where(random.random(count) < 0.5, _digits(changes, 2), values)
        yield values


def _levels(signal: np.ndarray) -> np.ndarray:
    """A signal's distinct readings, without the values by which timers say never."""
    sizes = np.abs(signal)
    return np.unique(signal[(sizes < LARGEST) & (np.abs(sizes / LONG_AGO - 1) > 0.01)])


def _digits(values: np.ndarray, digits: np.ndarray | int) -> np.ndarray:
    """Some numbers, rounded to so many significant digits."""
    units = 10 ** (np.floor(np.log10(np.abs(values) + 1e-300)) + 1 - digits)
    return np.round(np.rint(values / units) * units, 12)
