"""What `auto` chose. A plan can be carried out on more cases with no new search."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from watchlearn._base.options import check_choice
from watchlearn.learners.neighbours.parameters import ADAPTATIONS
from watchlearn.programs.cue import Cue


@dataclass(frozen=True)
class Plan:
    """Two cases are as similar as the share of trees in which they reach the same leaf.

    Attributes:
        columns: the features and cues that the trees for the name may test.
        strictness: how hard one tree is pruned.
        least: if above 0, a forest with leaves of this many cases or more takes the one tree's place.
        balance: a case's vote is divided by its action's frequency to this power.
        spec: if given, one of the paper's similarities won, with these `weights`, and there are no trees.
        parameter_columns: those of the trees whose leaves hold the neighbours for the parameters.
    """

    columns: tuple[Cue, ...] = ()
    strictness: float = 1.0
    least: int = 0
    balance: float = 0.0
    spec: str = ""
    weights: dict[str, float] = field(default_factory=dict)
    parameter_columns: tuple[Cue, ...] = ()
    adapt: str = "nearest"

    @property
    def remembers(self) -> bool:
        return self.spec.partition(":")[0] not in ("", "reactive") or any(c.remembers for c in self.columns)

    @property
    def all_columns(self) -> tuple[Cue, ...]:
        """The name's columns, then those that only the parameters need."""
        return tuple(dict.fromkeys(self.columns + self.parameter_columns))

    def to_json(self) -> dict[str, Any]:
        cues = {
            key: [cue.to_json() for cue in getattr(self, key)] for key in ("columns", "parameter_columns")
        }
        return (
            asdict(replace(self, columns=(), parameter_columns=()))
            | cues
            | {"weights": list(self.weights.items())}
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Plan:
        fields: dict[str, Any] = saved | {"weights": dict(saved["weights"])}
        for key in ("columns", "parameter_columns"):
            fields[key] = tuple(map(Cue.from_json, saved[key]))
        check_choice("adapt", fields["adapt"], ADAPTATIONS)
        return cls(**fields)
