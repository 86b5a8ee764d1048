"""Cues as text that the parser reads back."""

import keyword
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from watchlearn.programs.constants import literal_text
from watchlearn.programs.cue import FORM, OPERATORS, Cue, Form
from watchlearn.programs.forms import Aspect, Call, ForEach, Local, Member, Output, Overall, Setting
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators import arithmetic, log, logic, machines

# Operators that are written as a bare word, such as `action`.
WORDS = {each.symbol: each for each in OPERATORS.values() if each.symbol and not each.operands}
_ATOM = arithmetic.POWER + 1  # the precedence of what never needs brackets

FOR_EACH, OVERALL, STEPS_IN, SECONDS_IN = "for_each", "overall", "steps_in", "seconds_in"
OUTPUT = "output"
_ASPECTS = {
    Aspect.STEPS: STEPS_IN,
    Aspect.STEPS_BEFORE: STEPS_IN,
    Aspect.SECONDS: SECONDS_IN,
    Aspect.SECONDS_BEFORE: SECONDS_IN,
}

Names = Mapping[Cue, str]


def text_of(cue: Cue, names: Names | None = None, is_keyed: bool = False) -> str:
    """A cue in the cue language. A part that has one of the `names` is written as that name.

    Args:
        is_keyed: whether the text will stand within 'for each'. A name there stands for a cue of all steps.
    """
    return _Printer(names or {}, is_keyed).text(cue)


def written_parts(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Some cues and all that their text is made of, with that of the loops that they name, each once."""
    waiting = list(cues)[::-1]
    seen: set[Cue] = set()
    while waiting:
        if (cue := waiting.pop()) not in seen:
            seen.add(cue)
            yield cue
            waiting += written_operands(cue)[::-1]


def written_operands(cue: Cue) -> Sequence[Cue]:
    """The cues that stand in a cue's own text or, for a member of a loop, in that loop's."""
    match cue.form:
        case Call(arguments=arguments):
            return [each for _, each in arguments]
        case Setting() | Output():
            return []
    return cue.form.cues if cue.form else cue.operands


def definition_of(cue: Cue, names: Names) -> str:
    """The same, except that the cue itself is written out."""
    return _Printer(names).written(cue)[0]


def is_plain_name(name: str) -> bool:
    """Whether the parser reads a name, written without quotes, as that name."""
    words = name.split(".")
    is_identifier = all(word.isidentifier() and not keyword.iskeyword(word) for word in words)
    return is_identifier and name not in WORDS and name == unicodedata.normalize("NFKC", name)


class _Printer:
    def __init__(self, names: Names, is_keyed: bool = False) -> None:
        self._all_names = names
        self._names = {cue: name for cue, name in names.items() if not cue.remembers} if is_keyed else names

    def text(self, cue: Cue, least: int = 0) -> str:
        """A cue's text, in brackets if it binds less tightly than the precedence `least`."""
        if cue in self._names:
            return self._names[cue]
        text, precedence = self.written(cue)
        return text if precedence >= least else f"({text})"

    def written(self, cue: Cue) -> tuple[str, int]:
        """A cue's text, and its precedence."""
        operator = cue.operator
        if cue.form:
            return self._form(cue.form)
        if shorthand := self._shorthand(cue):
            return shorthand
        if not operator.symbol:
            return self._call(cue), _ATOM
        if not cue.inputs:
            return operator.symbol, _ATOM
        if operator is logic.not_:
            return f"not {self.text(cue.inputs[0], logic.NOT)}", logic.NOT
        return self._infix(cue, operator.symbol), operator.precedence

    def _form(self, form: Form) -> tuple[str, int]:
        names = self._all_names
        match form:
            case Setting(value=value):
                return self.written(arithmetic.number(value))
            case Output(name):
                return f"{OUTPUT}({literal_text(name)})", _ATOM
            case Call(name, arguments):
                texts = (f"{key}={self.text(each)}" if key else self.text(each) for key, each in arguments)
                return f"{name}({', '.join(texts)})", _ATOM
            case ForEach(key, inner):
                return f"{FOR_EACH}({text_of(key, names)}, {text_of(inner, names, is_keyed=True)})", _ATOM
            case Overall(inner):
                is_name = inner in names or isinstance(inner.form, Member)
                return text_of(inner, names) if is_name else f"{OVERALL}({text_of(inner, names)})", _ATOM
            case Member(name=name, aspect=aspect) | Local(name=name, aspect=aspect):
                name = (
                    names.get(FORM(replace(form, aspect=Aspect.VALUE)), name) if aspect in _ASPECTS else name
                )
                return f"{_ASPECTS[aspect]}({name})" if aspect in _ASPECTS else name, _ATOM
        raise NotImplementedError(f"no printer writes {form!r}")

    def _shorthand(self, cue: Cue) -> tuple[str, int] | None:
        match cue:
            case Cue(log.feature, _, (name,)) if is_plain_name(name) and name not in self._all_names.values():
                return name, _ATOM
            case Cue(arithmetic.number, _, (value,)):
                return literal_text(value), _ATOM if value >= 0 else arithmetic.PRODUCT
            case Cue(arithmetic.choice, (event, value, other)):
                return f"({self.text(value)} if {self.text(event)} else {self.text(other)})", _ATOM
            case Cue(machines.pair, (first, second)):
                return f"({self.text(first)}, {self.text(second)})", _ATOM
            case Cue(logic.not_, (Cue(logic.is_ | logic.same) as test,)) if test not in self._names:
                return self._infix(test, "!="), logic.COMPARISON
            case Cue(logic.not_, (event,)) if event not in self._names and (
                text := self._among(event, "not in")
            ):
                return text, logic.COMPARISON
            case Cue(logic.or_) if text := self._among(cue, "in"):
                return text, logic.COMPARISON
            case Cue(test, (Cue(arithmetic.minus, (left, right)) as difference,), (0,)) if (
                test in logic.OPPOSITES
                and difference not in self._names
                and right.operator is not arithmetic.number
            ):
                sides = (self.text(each, logic.COMPARISON + 1) for each in (left, right))
                return f" {test.symbol} ".join(sides), logic.COMPARISON
        return None

    def _among(self, cue: Cue, symbol: str) -> str | None:
        """`x in ('a', 'b')`, if the cue is a chain of tests of one value."""
        tests = logic.chained(cue, logic.or_)
        is_plain = all(test.operator is logic.is_ and test.inputs == tests[0].inputs for test in tests)
        if len(tests) < 2 or not is_plain or logic.any_of(tests) != cue:
            return None
        labels = tuple(test.constants[0] for test in tests)
        return f"{self.text(tests[0].inputs[0], logic.COMPARISON + 1)} {symbol} {literal_text(labels)}"

    def _infix(self, cue: Cue, symbol: str) -> str:
        precedence = cue.operator.precedence
        groups_left = precedence not in (logic.COMPARISON, arithmetic.POWER)
        left = self.text(cue.inputs[0], precedence if groups_left else precedence + 1)
        right = literal_text(cue.constants[0]) if cue.constants else self.text(cue.inputs[1], precedence + 1)
        return f"{left} {symbol} {right}"

    def _call(self, cue: Cue) -> str:
        operator = cue.operator
        operands = zip(operator.operands.values(), cue.operands, strict=True)
        arguments = [self.text(each) for kind, each in operands if (kind, each) != (Input.RESET, logic.NEVER)]
        # Of several numbers that may be left out, each goes by its name.
        by_name = len(operator.defaults) > 1 and not operator.source
        for (name, kind), value in zip(operator.constants.items(), cue.constants, strict=True):
            if value != operator.defaults.get(name, ...):
                arguments.append(f"{name}={kind.text(value)}" if by_name else kind.text(value))
        return f"{operator.name}({', '.join(arguments)})"
