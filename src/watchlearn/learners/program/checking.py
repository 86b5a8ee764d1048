"""A program's words and values, checked against the log that it is to run on."""

import math
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from itertools import islice
from typing import Any

from watchlearn._base.messages import InputError, listing, unknown
from watchlearn.learners.program.models import plan_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.expressions import BARE
from watchlearn.programs.forms import Call, Equation, Local
from watchlearn.programs.holes import Hole
from watchlearn.programs.kinds import QUANTITIES
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import arithmetic, log, logic, machines
from watchlearn.programs.printer import WORDS, text_of, written_parts
from watchlearn.programs.program import ALL_NUMBERS, NUMBERS_HEADING, Learn, Rule
from watchlearn.programs.scope import Scope
from watchlearn.runs.action import NAME
from watchlearn.runs.cells import truth_of
from watchlearn.runs.schema import Feature, Schema

_SHOWN = 60  # characters of a cue in a message


class _WithLocals(Meanings):
    """Also knows what the names in a loop stand for, once their lines have been read."""

    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self.locals: dict[Cue, Feature] = {}

    def feature(self, cue: Cue) -> Feature:
        return self.locals.get(cue.origin) or super().feature(cue)


class LogScope(Scope):
    """The words of a program that is to run under a schema.

    Attributes:
        named: the meaning of each output that a heading may name, and that has names as its values.
        doubts: what is allowed, but may be a slip of the hand.
    """

    def __init__(self, schema: Schema) -> None:
        super().__init__()
        actions = schema.actions
        self.meanings = _WithLocals(schema)
        self.named = {
            each.name: Feature(each.name, "category", each.values, exact=actions.exact)
            for each in actions.outputs
            if each.is_named
        }
        self.doubts: dict[str, None] = {}
        self._actions = actions
        self._action_columns = (*actions.naming, *actions.name_columns)
        self._features = [each.name for each in schema.features]

    def word(self, name: str) -> Cue:
        if name in self.names or name in self._features:
            return super().word(name)
        if name in BARE:
            return BARE[name]()
        if any(name in output.values for output in self.named.values()):
            raise InputError(f"{name} is an action. Put it in quotes: {name!r}.")
        if name in self.named or name in self._actions.parameters:
            reader = log.previous if name in self.named else log.parameter
            raise InputError(f"{name} is an output. For its last value, write {text_of(reader(name))}.")
        raise unknown("feature or cue", name, [*self.names, *self._features, *WORDS, *BARE])

    def output(self, name: Any) -> Cue:
        if name not in self._actions.parameters:
            raise unknown("number", str(name), self._actions.parameters)
        return super().output(name)

    def is_feature(self, name: str, is_lagged: bool) -> bool:
        return name in self._features or name in BARE

    def stands_for(self, name: Cue, equation: Equation) -> None:
        super().stands_for(name, equation)
        if isinstance(name.form, Local) and not equation.modes:
            self.meanings.locals[name] = self.meanings.feature(equation.cue)

    def cue(self, cue: Cue) -> Cue:
        if cue.form:
            for part in written_parts([cue.form.expansion] if isinstance(cue.form, Call) else []):
                if part.operator.source:
                    self.meanings.source(part)
            return cue
        if cue.operator.source:
            self.meanings.source(cue)
            return cue
        operands = zip(cue.operator.operands.values(), cue.operands, strict=True)
        cue = cue.with_operands(
            [self._quantity(each) if kind in QUANTITIES else each for kind, each in operands]
        )
        constants = self.meanings.constants(cue)
        if cue.operator is logic.is_:
            self._check_label(cue.inputs[0], cue.constants[0], constants[0])
        return cue

    def event(self, cue: Cue) -> Cue:
        return self._quantity(cue)

    def heading(self, output: str, of: Any) -> tuple[str, Any]:
        actions = self._actions
        known = [*self.named, *actions.parameters]
        # The one output with names is called `action`, whatever the log calls its column.
        if list(self.named) == [NAME] and output not in known and output in self._action_columns:
            output = NAME
        if output == ALL_NUMBERS and not actions.parameters:
            raise InputError(f"The runs' actions have no numbers. Choose from {listing(known)}.")
        if output not in (*known, ALL_NUMBERS):
            raise unknown("output", output, known)
        if of is None:
            return output, None
        if output in self.named or list(self.named) != [NAME]:
            raise InputError("Only a number that goes with an action's name can be of one. Leave 'of' out.")
        return output, self._known_action(of, self.named[NAME])

    def rule(self, output: str, rule: Rule) -> Rule:
        result = rule.result
        if isinstance(result, Learn):
            if output not in (*self.named, ALL_NUMBERS):
                raise InputError(f"A model learns all numbers at once. Put it below {NUMBERS_HEADING!r}.")
            plan_of(result, is_for_names=output in self.named)
            return rule
        if output == ALL_NUMBERS:
            raise InputError("A rule gives one number. Put it below that number's name.")
        if output not in self.named:
            if rule.log_odds:
                raise InputError(f"{output!r} is a number, and only names have odds. Write a rule with 'if'.")
            if not isinstance(result, Cue | int | float | None):
                raise InputError(f"{output!r} is a number. Give a number or a cue, not {result!r}.")
            return replace(rule, result=self._quantity(result)) if isinstance(result, Cue) else rule
        meaning = self.named[output]
        if isinstance(result, Cue):
            self.meanings.recoded(result, meaning)
            return rule
        return rule if isinstance(result, Hole) else replace(rule, result=self._known_action(result, meaning))

    def _known_action(self, value: Any, meaning: Feature) -> Any:
        """A value of an output as the runs spell it."""
        code = meaning.encode(value)
        if code >= 0:
            return meaning.decode(code)
        if code != code or isinstance(value, tuple) or value in (math.inf, -math.inf, ...):
            raise InputError(f"{value!r} cannot be an action. Choose from {listing(meaning.values)}.")
        self.doubts[f"The runs never show the action {value!r}.{_hint(value, meaning.values)}"] = None
        return value

    def _quantity(self, cue: Cue) -> Cue:
        """A cue as a number or an event. A category can be one only if its labels are flags or numbers."""
        meaning = self.meanings.feature(cue)
        if meaning.kind != "category":
            return cue
        if cue.origin.operator is machines.pair:
            raise InputError("A pair is no number. Compare it, as in (a, b) == ('x', 1).")
        values = [each for each in meaning.values if each is not None]
        if all(truth_of(each) is not None for each in values):
            truths = [each for each in values if truth_of(each)] or [True]
            return logic.any_of(logic.is_(cue, each) for each in truths)
        if all(isinstance(each, int | float) for each in values):
            return arithmetic.table(cue, tuple((each, float(each)) for each in values))
        text = self._shown(cue)
        raise InputError(f"{text} has names as its values. Compare it, as in {text} == {values[0]!r}.")

    def _check_label(self, cue: Cue, label: Any, code: float) -> None:
        text = self._shown(cue)
        meaning = self.meanings.feature(cue)
        if code != code:
            raise InputError(f"Nothing equals {label!r}, which is a missing value. Write missing({text}).")
        if isinstance(label, tuple) and not any(isinstance(each, tuple | Feature) for each in meaning.values):
            raise InputError(f"{text} has single values. To allow several, write {text} in {label!r}.")
        is_of_actions = cue.origin.operator.reads_actions  # the program may add actions of its own
        if meaning.kind == "category" and code < 0 and not isinstance(label, tuple):
            hint = _hint(label, meaning.values)
            if hint or not is_of_actions:
                self.doubts[f"In the runs, {text} is never {label!r}.{hint}"] = None

    def _shown(self, cue: Cue) -> str:
        text = text_of(cue, {each: name for name, each in self.names.items()}) if self._is_small(cue) else ""
        return text if 0 < len(text) <= _SHOWN else f"{cue.operator.name}(...)"

    def _is_small(self, cue: Cue) -> bool:
        return len(list(islice(cue.parts(), _SHOWN))) < _SHOWN


def _hint(label: Any, known: Iterable[Any]) -> str:
    close = get_close_matches(str(label), [each for each in known if isinstance(each, str)], n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
