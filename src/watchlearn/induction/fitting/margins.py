"""Events as margins: numbers that are above 0 where an event holds, by how far it is from failing.

This is the robustness of signal temporal logic. A comparison gives its two sides' difference, `and` the least
of its parts, and `or` the greatest. So constants that enter a comparison together can be fitted by descent.
"""

from __future__ import annotations

from watchlearn.programs.cue import Cue
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import logic
from watchlearn.programs.operators.arithmetic import choice, clip, default, max_, min_, minus, number, product
from watchlearn.programs.tape import holes_of


class Margins:
    """Makes the margins of some events.

    Attributes:
        compared: each comparison's value, by the site of the factor that brings it to standard units.
            No text has such a site.
        coupled: the holes that share a comparison with another hole.
    """

    SURE = 1e3  # the margin of an event that no hole can change smoothly

    def __init__(self, meanings: Meanings) -> None:
        self.meanings = meanings
        self.compared: dict[Site, Cue] = {}
        self.coupled: set[Site] = set()
        self._made: dict[Cue, Cue] = {}

    def of(self, event: Cue) -> Cue:
        if event not in self._made:
            self._made[event] = self._margin(event)
        return self._made[event]

    def _margin(self, event: Cue) -> Cue:
        holes = holes_of([event], self.meanings)
        match event:
            case _ if not holes:
                pass
            case Cue() if event.form:
                return self.of(event.form.expansion)
            case Cue(logic.and_ | logic.or_ as link, (left, right)):
                return (min_ if link is logic.and_ else max_)(self.of(left), self.of(right))
            case Cue(logic.not_, (inner,)):
                return minus(number(0.0), self.of(inner))
            case Cue(test, (value,), (bound,)) if test in logic.OPPOSITES:
                sides = (value, number(bound)) if test in logic.LOWER_BOUNDS else (number(bound), value)
                site = Site(0, len(self.compared))
                self.compared[site] = value
                self.coupled.update(holes if len(holes) > 1 else ())
                scaled = product(number(Hole(site)), minus(*sides))
                return default(clip(scaled, -self.SURE, self.SURE), -self.SURE)
        return choice(event, number(self.SURE), number(-self.SURE))
