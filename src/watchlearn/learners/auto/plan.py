"""What `auto` chose. A plan can be carried out on more cases with no new search."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from watchlearn._base.options import check_choice, check_number
from watchlearn.learners import spec as specs
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.learners.neighbours.parameters import ADAPTATIONS
from watchlearn.programs.cue import Cue
from watchlearn.programs.naming import named
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of
from watchlearn.programs.program import RuleList
from watchlearn.programs.program_parser import parse_program

Saved = dict[str, Any]


@dataclass(frozen=True)
class RulePlan:
    """Names by ordered rules. Two cases are alike if the same rule gives them the same result."""

    rules: RuleList

    @property
    def columns(self) -> tuple[Cue, ...]:
        return tuple(self.rules.tested())

    @property
    def remembers(self) -> bool:
        return any(cue.remembers for cue in self.columns)

    def to_json(self) -> Saved:
        return {"kind": "rules", "text": str(named([self.rules]))}

    @classmethod
    def from_json(cls, saved: Saved) -> RulePlan:
        (rules,) = parse_program(saved["text"]).outputs
        return cls(rules)


@dataclass(frozen=True)
class TreePlan:
    """Names by trees. Two cases are as alike as the share of trees in which they reach the same leaf.

    Attributes:
        columns: the features and cues that the trees may test.
        pruning: how hard one tree is pruned.
        min_leaf: if given, a forest with leaves of this many cases takes the one tree's place.
        balance: in picking a name, its probability is divided by its frequency to this power.
    """

    columns: tuple[Cue, ...]
    pruning: float = 1.0
    min_leaf: int | None = None
    balance: float = 0.0

    @property
    def remembers(self) -> bool:
        return any(cue.remembers for cue in self.columns)

    def to_json(self) -> Saved:
        return {"kind": "trees", **asdict(replace(self, columns=())), "columns": texts_of(self.columns)}

    @classmethod
    def from_json(cls, saved: Saved) -> TreePlan:
        check_number("balance", saved["balance"], 0)
        return cls(cues_of(saved["columns"]), saved["pruning"], saved["min_leaf"], saved["balance"])


@dataclass(frozen=True)
class NeighbourPlan:
    """Whole actions by one of the paper's similarities, with weights for the features.

    `auto` chooses none, since it could not be exported. Clone files of format 1 may hold one.
    """

    spec: str
    weights: dict[str, float] = field(default_factory=dict)
    columns: tuple[Cue, ...] = ()

    @property
    def remembers(self) -> bool:
        return self.recipe().looks_back

    def recipe(self, adapt: str = "validated") -> CaseBased:
        name, options = specs.parse(self.spec)
        return CaseBased.of(name, options | {"weights": self.weights, "ties": "all", "adapt": adapt})

    def to_json(self) -> Saved:
        return {"kind": "neighbours", "spec": self.spec, "weights": list(self.weights.items())}

    @classmethod
    def from_json(cls, saved: Saved) -> NeighbourPlan:
        return cls(saved["spec"], dict(saved["weights"]))


@dataclass(frozen=True)
class NumberPlan:
    """An action's numbers, adapted from the cases in the same leaves of a regression forest."""

    columns: tuple[Cue, ...]
    adapt: str = "nearest"

    def to_json(self) -> Saved:
        return {"columns": texts_of(self.columns), "adapt": self.adapt}

    @classmethod
    def from_json(cls, saved: Saved) -> NumberPlan:
        check_choice("adapt", saved["adapt"], ADAPTATIONS)
        return cls(cues_of(saved["columns"]), saved["adapt"])


NamePlan = RulePlan | TreePlan | NeighbourPlan
_KINDS: dict[str, type[NamePlan]] = {"rules": RulePlan, "trees": TreePlan, "neighbours": NeighbourPlan}


@dataclass(frozen=True)
class Plan:
    """How a whole action is decided.

    Attributes:
        names: a plan for each named output, or one for their joint name.
        numbers: None if the action has no numbers.
    """

    names: tuple[NamePlan, ...]
    numbers: NumberPlan | None = None

    def to_json(self) -> Saved:
        numbers = self.numbers.to_json() if self.numbers else None
        return {"names": [each.to_json() for each in self.names], "numbers": numbers}

    @classmethod
    def from_json(cls, saved: Saved) -> Plan:
        names = tuple(_KINDS[each["kind"]].from_json(each) for each in saved["names"])
        return cls(names, NumberPlan.from_json(saved["numbers"]) if saved["numbers"] else None)


def texts_of(cues: Iterable[Cue]) -> list[str]:
    return [text_of(cue) for cue in cues]


def cues_of(texts: list[str]) -> tuple[Cue, ...]:
    return tuple(map(parse, texts))
