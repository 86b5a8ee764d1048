"""Each learner's object types, and the case-based learner's options, from steps that are never scored."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import watchlearn as wl
from watchlearn.studies.soccer.samples import TYPES, folds_of, pooled_f

DISTANCES = ("scaled", "plane", "ranked")
NEIGHBOURS = (1, 3, 5, 9)
PENALTIES = (1.0, 0.5, 0.25, 0.1)
FOLDS = 5


@dataclass(frozen=True)
class Choice:
    """A learner with what was chosen for it."""

    name: str
    weights: dict[str, float] = field(default_factory=lambda: dict.fromkeys(TYPES, 1.0))  # of the types kept
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def learner(self) -> Any:
        weights = {kind: self.weights.get(kind, 0) for kind in TYPES}
        return wl.learner(self.name, weights=weights, **self.options)

    def having(self, **options: Any) -> "Choice":
        return replace(self, options=self.options | options)

    def selected(self, run: wl.Run, search: str = "true") -> "Choice":
        clone = wl.learner(self.name, select=search, **self.options).fit(run)
        assert clone.selected is not None
        return replace(self, weights=clone.selected)

    def __str__(self) -> str:
        types = [
            kind if weight == 1 else f"{kind} x 1/{1 / weight:g}" for kind, weight in self.weights.items()
        ]
        return ", ".join([*types, *(f"{key}={value}" for key, value in self.options.items())])


def tuned(start: Choice, run: wl.Run) -> Choice:
    """The best choice: of distance and neighbours, then weights, then penalty. Of equals, the first wins."""
    folds = folds_of(run, FOLDS)

    def best(choices: list[Choice]) -> Choice:
        return max(choices, key=lambda choice: pooled_f(choice.learner, folds))

    choice = best([start.having(distance=d, neighbours=k) for k, d in product(NEIGHBOURS, DISTANCES)])
    choice = choice.selected(run, "weights")
    return best([choice.having(penalty=each) for each in PENALTIES])
