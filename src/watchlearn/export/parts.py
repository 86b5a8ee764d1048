"""The statements that decide each part of an action: rules as branches, and models as calls on tables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import singledispatchmethod
from typing import Any

import numpy as np

from watchlearn._base.messages import counted
from watchlearn.export import portable
from watchlearn.export.cues import Cues
from watchlearn.export.functions import Bound, Functions, literal
from watchlearn.export.identifiers import Identifiers
from watchlearn.export.labels import LabelNames, shortest
from watchlearn.export.module import Field, Module, Table, Type
from watchlearn.learners.auto.heads.base import Part
from watchlearn.learners.auto.heads.given import GivenHead, GivenNumbers
from watchlearn.learners.auto.heads.kernel import KernelHead, KernelNumbers
from watchlearn.learners.auto.heads.laws import LawNumbers
from watchlearn.learners.auto.heads.numbers import ForestNumbers, LocalNumbers
from watchlearn.learners.auto.heads.rules import OddsHead, RuleHead
from watchlearn.learners.auto.heads.trees import TreeHead
from watchlearn.models.kernel.multimodal import NEIGHBOURS
from watchlearn.models.kernel.table import KernelTable
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.models.trees.trees import LEAF, Trees
from watchlearn.programs.cue import Cue
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import logic
from watchlearn.programs.program import Rule, RuleList
from watchlearn.runs.schema import Feature

Branch = tuple[str | None, list[str]]  # a condition, or None for `else`, and its lines


class Parts:
    """Writes the lines that give a value to one name's variable, or to those of all numbers."""

    def __init__(
        self,
        module: Module,
        identifiers: Identifiers,
        functions: Functions,
        labels: LabelNames,
        cues: Cues,
        meanings: Meanings,
    ) -> None:
        self._module = module
        self._identifiers = identifiers
        self._functions = functions
        self._labels = labels
        self._cues = cues
        self._meanings = meanings

    @singledispatchmethod
    def name(self, head: Part, variable: str, meaning: Feature) -> list[str]:
        raise NotImplementedError(f"no exporter writes a {type(head).__name__}")

    @name.register
    def _(self, head: RuleHead, variable: str, meaning: Feature) -> list[str]:
        return chain(self._name_branches(head.coverage()[0].counted(), variable, meaning))

    @name.register
    def _(self, head: GivenHead, variable: str, meaning: Feature) -> list[str]:
        given = self._name_branches(head.given, variable, meaning)
        return chain([*given, (None, self.name(head.rest, variable, meaning))])

    @name.register
    def _(self, head: OddsHead, variable: str, meaning: Feature) -> list[str]:
        codes = [self._labels.code_of(meaning, rule.result) for rule in head.rules.rules]
        choices = Table(self._identifiers.constant(f"{variable} choices"), Type.FLOATS, codes)
        self._module.tables.append(choices)
        highest = self._functions.name_of(portable.highest_of)
        odds = self._functions.name_of(portable.odds)
        scores = self._identifiers.new(f"{variable}_odds")
        return [
            f"{scores} = [{', '.join(f'{odds}({self._cues.value(cue)})' for cue in head.inputs)}]",
            f"{variable} = {choices.name}[{highest}({scores}, {len(codes)})]",
        ]

    @name.register
    def _(self, head: TreeHead, variable: str, meaning: Feature) -> list[str]:
        tables = _tree_tables(head.trees, SHARES=head.shares.astype(np.float64))
        vote = self._functions.name_of(portable.vote, Bound(variable, tables | {"FACTORS": head.factors}))
        values, line = self._values(variable, head.inputs)
        self._mention(head.trees, head.inputs)
        return [line, f"{variable} = {vote}({values})"]

    @name.register
    def _(self, head: KernelHead, variable: str, meaning: Feature) -> list[str]:
        size = len(meaning.values)
        bound = Bound(variable, self._kernel_tables(head.kernel.table))
        scores, lines = self._scores(head, bound, size, portable.kernel)
        return [*lines, f"{variable} = {self._functions.name_of(portable.highest_of)}({scores}, {size})"]

    @singledispatchmethod
    def numbers(self, regressor: Part, title: str) -> list[str]:
        raise NotImplementedError(f"no exporter writes a {type(regressor).__name__}")

    @numbers.register
    def _(self, regressor: LawNumbers, title: str) -> list[str]:
        return [
            line for each in regressor.coverage() for line in chain(self._number_branches(each.counted()))
        ]

    @numbers.register
    def _(self, regressor: GivenNumbers, title: str) -> list[str]:
        given = [line for each in regressor.given for line in chain(self._number_branches(each))]
        return [
            *self.numbers(regressor.rest, title),
            "comment('The given rules overrule the model.')",
            *given,
        ]

    @numbers.register
    def _(self, regressor: KernelNumbers, title: str) -> list[str]:
        tables = self._kernel_tables(regressor.kernel.table)
        neighbours = min(NEIGHBOURS, len(regressor.targets))
        tables |= {"TARGETS": regressor.targets, "GAP": regressor.gap, "NEIGHBOURS": neighbours}
        steps = [portable.kernel, portable.one_way] if regressor.gap else [portable.kernel]
        return self._in_ranges(regressor, regressor.ranges, title, tables, *steps)

    @numbers.register
    def _(self, regressor: ForestNumbers, title: str) -> list[str]:
        forest = regressor.forest
        tables = _tree_tables(
            forest.trees, INTERCEPTS=forest.intercepts, SLOPES=forest.slopes, SLOPE_COLUMNS=forest.columns
        )
        self._mention(forest.trees, regressor.inputs)
        return self._in_ranges(regressor, regressor.ranges, title, tables, portable.forest)

    @numbers.register
    def _(self, regressor: LocalNumbers, title: str) -> list[str]:
        fit = regressor.fit
        self._module.holds_cases = True
        tables: dict[str, Any] = dict(zip(("LOWEST", "HIGHEST", "MEAN", "SCALE"), fit.scaling, strict=True))
        tables |= {
            "CENTRES": fit.points,
            "TARGETS": fit.targets,
            "WEIGHTS": np.array(fit.weights, np.float64),
        }
        tables |= {"NEIGHBOURS": fit.count, "UNKNOWNS": fit.count + 1 + fit.points.shape[1]}
        return self._in_ranges(regressor, regressor.ranges, title, tables, portable.local_fit)

    def _name_branches(self, rules: RuleList, variable: str, meaning: Feature) -> list[Branch]:
        branches = []
        for rule in rules.rules:
            if isinstance(rule.result, Cue):
                result = self._meanings.recoded(rule.result, meaning)
                has_result = logic.at_least(result, 0.0) if rule.may_be_missing else None
                branches.append(self._branch(rule, has_result, variable, self._cues.value(result)))
            else:
                branches.append(
                    self._branch(rule, None, variable, self._labels.code_of(meaning, rule.result))
                )
        return branches

    def _number_branches(self, rules: RuleList) -> list[Branch]:
        variable = next(each.variable for each in self._module.numbers if each.name == rules.output)
        branches = []
        for rule in rules.rules:
            if isinstance(rule.result, Cue):
                is_known = logic.not_(logic.missing(rule.result))
                branches.append(
                    self._branch(rule, is_known, variable, f"float({self._cues.value(rule.result)})")
                )
            elif rule.result is None and not rule.is_final:
                continue  # it gives nothing, so the next rule is asked
            else:
                value = np.nan if rule.result is None else float(rule.result)
                branches.append(self._branch(rule, None, variable, literal(value)))
        return branches

    def _branch(self, rule: Rule, has_result: Cue | None, variable: str, result: str) -> Branch:
        tests = [each for each in (rule.condition, has_result) if each and each != logic.ALWAYS]
        lines = [f"{variable} = {result}"]
        if rule.cases is not None:
            against = f", {rule.against:,} against" if rule.against else ""
            lines.append(f"note({counted(rule.cases, 'case') + against!r})")
        return self._cues.event(logic.all_of(tests)) if tests else None, lines

    def _values(self, title: str, inputs: Sequence[Cue]) -> tuple[str, str]:
        """The name of an array of a model's inputs, and the line that fills it."""
        values = self._identifiers.new(f"{title}_values")
        return values, f"{values} = [{', '.join(map(self._cues.value, inputs)) or '0.0'}]"

    def _scores(
        self, part: Part, bound: Bound, size: int, *steps: Callable[..., None]
    ) -> tuple[str, list[str]]:
        values, line = self._values(bound.title, part.inputs)
        scores = self._identifiers.new(f"{bound.title}_scores")
        calls = [f"{self._functions.name_of(each, bound)}({values}, {scores})" for each in steps]
        return scores, [line, f"{scores} = zeros({size})", *calls]

    def _in_ranges(
        self, part: Part, ranges: Ranges, title: str, tables: dict[str, Any], *steps: Callable[..., None]
    ) -> list[str]:
        numbers: list[Field] = self._module.numbers
        bound = Bound(title, tables | {"RANGES": np.array(ranges).T})
        scores, lines = self._scores(part, bound, len(numbers), *steps)
        in_range = self._functions.name_of(portable.in_range, bound)
        return lines + [f"{each.variable} = {in_range}({scores}[{n}], {n})" for n, each in enumerate(numbers)]

    def _kernel_tables(self, table: KernelTable) -> dict[str, Any]:
        self._module.holds_cases = True
        by_centre = table._replace(centres=table.centres.T, coefficients=table.coefficients.T)
        return {name.upper(): array for name, array in by_centre._asdict().items()}

    def _mention(self, trees: Trees, inputs: Sequence[Cue]) -> None:
        """List each label whose code some node tests."""
        is_test = (trees.columns != LEAF) & (trees.equals != 0) & (trees.thresholds >= 0)
        for column, code in sorted(set(zip(trees.columns[is_test], trees.thresholds[is_test], strict=True))):
            meaning = self._meanings.feature(inputs[column])
            self._labels.code_of(meaning, meaning.decode(shortest(code)))


def chain(branches: Sequence[Branch]) -> list[str]:
    """The lines of `if`, `elif` and `else`."""
    lines: list[str] = []
    for condition, own in branches:
        if condition is None and not lines:
            return own
        lines.append("else:" if condition is None else f"{'elif' if lines else 'if'} {condition}:")
        lines += [f"    {line}" for line in own]
    return lines


def _tree_tables(trees: Trees, **by_node: np.ndarray) -> dict[str, Any]:
    """Some trees as tables. Leaves that are alike share one row of the tables that have a row a node."""
    leaves = np.flatnonzero(trees.columns == LEAF)
    rows = np.hstack([each[leaves] for each in by_node.values()])
    _, firsts, which = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    no = trees.no.copy()
    no[leaves] = which.ravel()
    tables = {name.upper(): array for name, array in trees._replace(no=no)._asdict().items()}
    return tables | {name: each[leaves[firsts]] for name, each in by_node.items()}
