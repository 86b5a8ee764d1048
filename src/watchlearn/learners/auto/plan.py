"""What `auto` chose. A plan can be carried out on more cases with no new search."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_choice, check_number, check_whole
from watchlearn.learners import spec as specs
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.learners.neighbours.parameters import ADAPTATIONS
from watchlearn.programs.cue import Cue
from watchlearn.programs.naming import named
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of
from watchlearn.programs.program import Learn, Rule, RuleList
from watchlearn.programs.program_parser import parse_draft, parse_program
from watchlearn.programs.scope import Scope
from watchlearn.runs.action import NAME
from watchlearn.validation.calibration import Calibration

Saved = dict[str, Any]


@dataclass(frozen=True)
class _OnColumns:
    """A model of some features and cues. Its other fields are JSON values."""

    kind: ClassVar[str]
    columns: tuple[Cue, ...]

    @property
    def remembers(self) -> bool:
        return any(cue.remembers for cue in self.columns)

    def written(self, output: str) -> list[RuleList]:
        """The plan as lines of a program."""
        options = tuple(
            (each.name, getattr(self, each.name))
            for each in fields(self)[1:]
            if getattr(self, each.name) != each.default
        )
        return [RuleList(output, (Rule(Learn(self.kind, self.columns, options)),))]

    def to_json(self) -> Saved:
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        return {"kind": self.kind, **own, "columns": texts_of(self.columns)}

    @classmethod
    def from_json(cls, saved: Saved) -> Self:
        own = {each.name: saved[each.name] for each in fields(cls) if each.name in saved}
        frozen = {key: tuple(value) if isinstance(value, list) else value for key, value in own.items()}
        return cls(**frozen | {"columns": cues_of(saved["columns"])})


@dataclass(frozen=True)
class RulePlan:
    """Names by ordered rules, or by log odds. Two cases are alike if one rule gives them the same result."""

    kind: ClassVar[str] = "rules"
    rules: RuleList

    @property
    def columns(self) -> tuple[Cue, ...]:
        return tuple(self.rules.tested())

    @property
    def remembers(self) -> bool:
        return any(cue.remembers for cue in self.columns)

    def written(self, output: str) -> list[RuleList]:
        return [self.rules]

    def to_json(self) -> Saved:
        return {"kind": self.kind, "text": str(named([self.rules]))}

    @classmethod
    def from_json(cls, saved: Saved) -> RulePlan:
        (rules,) = parse_program(saved["text"]).outputs
        return cls(rules)


@dataclass(frozen=True)
class TreePlan(_OnColumns):
    """Names by trees. Two cases are as alike as the share of trees in which they reach the same leaf.

    Attributes:
        pruning: how hard one tree is pruned.
        min_leaf: if given, a forest with leaves of this many cases takes the one tree's place.
        balance: in picking a name, its share of the vote is divided by its frequency to this power.
        calibration: the fields of the `Calibration` that turns the vote into probabilities.
    """

    kind: ClassVar[str] = "trees"
    pruning: float = 1.0
    min_leaf: int | None = None
    balance: float = 0.0
    calibration: tuple[float, ...] = Calibration()

    def __post_init__(self) -> None:
        check_number("balance", self.balance, 0)
        check_number("pruning", self.pruning, 0)
        check_whole("min_leaf", self.min_leaf or 1, 1, 10**9)
        if not isinstance(self.calibration, tuple) or len(self.calibration) != len(Calibration()):
            raise InputError(f"calibration must be {len(Calibration())} numbers in brackets. Leave it out.")
        for each in self.calibration:
            check_number("calibration", each, 0)


@dataclass(frozen=True)
class KernelPlan(_OnColumns):
    """Names or numbers by kernel ridge regression over the cases, in a learned metric."""

    kind: ClassVar[str] = "kernel"


@dataclass(frozen=True)
class ForestPlan(_OnColumns):
    """Numbers by a regression forest."""

    kind: ClassVar[str] = "forest"


@dataclass(frozen=True)
class LocalPlan(_OnColumns):
    """Numbers by a linear fit to the nearest cases."""

    kind: ClassVar[str] = "local"


@dataclass(frozen=True)
class LawPlan:
    """Numbers by rules, with a list for each."""

    kind: ClassVar[str] = "laws"
    laws: tuple[RuleList, ...]

    @property
    def columns(self) -> tuple[Cue, ...]:
        return tuple(dict.fromkeys(cue for each in self.laws for cue in each.tested()))

    def written(self, output: str) -> list[RuleList]:
        return list(self.laws)

    def to_json(self) -> Saved:
        return {"kind": self.kind, "text": str(named(self.laws))}

    @classmethod
    def from_json(cls, saved: Saved) -> LawPlan:
        return cls(parse_program(saved["text"]).outputs)


@dataclass(frozen=True)
class GivenPlan:
    """A person's rules, and another plan for the steps that they leave open.

    Attributes:
        given: one list for a name, or a list for each of some numbers.
    """

    kind: ClassVar[str] = "given"
    given: tuple[RuleList, ...]
    rest: Any

    @property
    def columns(self) -> tuple[Cue, ...]:
        tested = (cue for each in self.given for cue in each.tested())
        return tuple(dict.fromkeys([*tested, *self.rest.columns]))

    @property
    def remembers(self) -> bool:
        return any(cue.remembers for cue in self.columns)

    def written(self, output: str) -> list[RuleList]:
        (rest,) = self.rest.written(output)
        return [self.given[0].ending(*rest.rules)] if self.given[0].output == output else [*self.given, rest]

    def to_json(self) -> Saved:
        return {"kind": self.kind, "text": str(named(self.given)), "rest": self.rest.to_json()}

    @classmethod
    def from_json(cls, saved: Saved) -> GivenPlan:
        return cls(parse_draft(saved["text"], Scope()).outputs, _of_json(saved["rest"]))


@dataclass(frozen=True)
class NeighbourPlan:
    """Whole actions by one of the paper's similarities, with weights for the features.

    `auto` chooses none, since it could not be exported. Clone files of format 1 may hold one.
    """

    kind: ClassVar[str] = "neighbours"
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
        return {"kind": self.kind, "spec": self.spec, "weights": list(self.weights.items())}

    @classmethod
    def from_json(cls, saved: Saved) -> NeighbourPlan:
        return cls(saved["spec"], dict(saved["weights"]))


@dataclass(frozen=True)
class AdaptedPlan(_OnColumns):
    """Numbers that are adapted from the cases in the same leaves. Only clone files of format 1 hold one."""

    kind: ClassVar[str] = "adapted"
    adapt: str = "nearest"

    def __post_init__(self) -> None:
        check_choice("adapt", self.adapt, ADAPTATIONS)


NamePlan = RulePlan | TreePlan | KernelPlan | GivenPlan | NeighbourPlan
NumberPlan = LawPlan | ForestPlan | LocalPlan | KernelPlan | GivenPlan


@dataclass(frozen=True)
class NumberPlans:
    """A plan for the numbers of each name.

    Attributes:
        by_name: by `repr` of the name's key, which outlasts a change of its code.
        spreads: by the same keys, each number's mean absolute error on held-out runs.
    """

    kind: ClassVar[str] = "by name"
    by_name: dict[str, NumberPlan]
    spreads: dict[str, list[float]]

    def to_json(self) -> Saved:
        plans = {name: plan.to_json() for name, plan in self.by_name.items()}
        return {"kind": self.kind, "plans": plans, "spreads": self.spreads}

    @classmethod
    def from_json(cls, saved: Saved) -> NumberPlans:
        return cls({name: _of_json(each) for name, each in saved["plans"].items()}, saved["spreads"])


@dataclass(frozen=True)
class Plan:
    """How a whole action is decided.

    Attributes:
        names: a plan for each named output, or one for their joint name.
        numbers: None if the action has no numbers.
        cue_names: the names that a person gave to cues.
        filled: a person's sketch with the fitted values in its holes; empty if there were none.
    """

    names: tuple[NamePlan, ...]
    numbers: NumberPlans | AdaptedPlan | None = None
    cue_names: tuple[tuple[str, Cue], ...] = ()
    filled: str = ""
    # A saved player is tied to its clone's text, so a plan that was read is written again as it stood.
    _saved: Saved | None = field(default=None, init=False, compare=False, repr=False)

    def to_json(self) -> Saved:
        return self._saved or {
            **({"filled": self.filled} if self.filled else {}),
            "names": [each.to_json() for each in self.names],
            "numbers": self.numbers.to_json() if self.numbers else None,
            "cue_names": [[name, *texts_of([cue])] for name, cue in self.cue_names],
        }

    @classmethod
    def from_json(cls, saved: Saved) -> Plan:
        numbers = _of_json(saved["numbers"]) if saved["numbers"] else None
        cue_names = tuple((name, cues_of([text])[0]) for name, text in saved.get("cue_names", ()))
        plan = cls(tuple(map(_of_json, saved["names"])), numbers, cue_names, saved.get("filled", ""))
        object.__setattr__(plan, "_saved", saved)
        return plan


def beneath(given: tuple[RuleList, ...], rest: NumberPlan | None) -> NumberPlan:
    """One plan for the numbers: some given rules, and then the rest."""
    if rest is None:
        return LawPlan(given)
    if not isinstance(rest, LawPlan):
        return GivenPlan(given, rest) if given else rest
    by_output = {each.output: each for each in given}
    return LawPlan(tuple(by_output.get(law.output, law).ending(*law.rules) for law in rest.laws))


def split(plan: NumberPlan) -> tuple[dict[str, RuleList], NumberPlan | None]:
    """The reverse of `beneath`: a plan's rules by output, and the model for the other numbers."""
    if isinstance(plan, LawPlan):
        return {each.output: each for each in plan.laws}, None
    if isinstance(plan, GivenPlan):
        return {each.output: each for each in plan.given}, plan.rest
    return {}, plan


def columns_for(plan: NumberPlan, output: str) -> list[Cue]:
    """The features and cues that a plan reads for one number."""
    laws, model = split(plan)
    if output in laws and (laws[output].is_complete or not model):
        return laws[output].tested()
    return [*(laws[output].tested() if output in laws else ()), *(model.columns if model else ())]


def texts_of(cues: Iterable[Cue]) -> list[str]:
    """Each cue as an expression or, where it needs names or blocks, as a program that gives it."""
    return [
        str(named([RuleList(NAME, (Rule(cue),))])) if any(part.form for part in cue.parts()) else text_of(cue)
        for cue in cues
    ]


def cues_of(texts: list[str]) -> tuple[Cue, ...]:
    """The reverse of `texts_of`. Only a program's text ends with a line break."""
    return tuple(
        parse_draft(text, Scope()).outputs[0].rules[0].result if text.endswith("\n") else parse(text)
        for text in texts
    )


def _of_json(saved: Saved) -> Any:
    kinds: list[Any] = [
        RulePlan,
        TreePlan,
        KernelPlan,
        ForestPlan,
        LocalPlan,
        LawPlan,
        GivenPlan,
        NeighbourPlan,
        AdaptedPlan,
        NumberPlans,
    ]
    return {each.kind: each for each in kinds}[saved["kind"]].from_json(saved)
