"""Names for a program's cues, as a person would give them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from watchlearn.programs.cue import FORM, OPERATORS, Cue
from watchlearn.programs.forms import Aspect, Call, ForEach, Local, Member, Output, Overall, Setting, modes_of
from watchlearn.programs.kinds import State
from watchlearn.programs.operators import arithmetic, history, log, logic
from watchlearn.programs.printer import Names, is_plain_name, text_of, written_operands, written_parts
from watchlearn.programs.program import Program, RuleList, size_of

_LONGEST_NAME = 28
_MOST_WORDS = 4
_LEAST_STEM = 4  # characters that two labels must share for those to name both
_SHORT = 22  # characters of a cue that is as clear where it is used as under a name
# Labels that say nothing without their feature's name.
_VAGUE = {"0", "1", "true", "false", "yes", "no", "on", "off", "none", "open", "shut"}
# Operators whose names a cue may have too. A saved player is tied to its clone's text, so no name may change.
_FREE = {"sqrt", "log", "exp", "atan", "floor", "remainder", "cached", "form", "mode"}
_FREE |= {"maximum", "deviation", "percentile"}
_SIDES = {logic.above: "high", logic.at_least: "high", logic.below: "low", logic.at_most: "low"}


def named(outputs: Sequence[RuleList], taken: Collection[str] = (), given: Names | None = None) -> Program:
    """A program of some rules, with names for its long cues.

    Args:
        taken: the features' names.
        given: a person's names for some cues.
    """
    given = given or {}
    uses = _uses(outputs)
    given = {**given, **{cue: name for cue in uses if (name := _own_name(cue))}}
    taken = {*taken, *given.values()}
    names: dict[Cue, str] = {}
    tested = {cue for each in outputs for cue in each.tested()}
    for cue, count in uses.items():
        if cue in given:
            # Two searches may have given their modes one name.
            is_taken = modes_of(cue) and given[cue] in names.values()
            names[cue] = _unique(given[cue], {*taken, *names.values()}) if is_taken else given[cue]
        elif _is_worth_a_name(cue, names, count, cue in tested):
            names[cue] = _unique(title_of(cue), {*taken, *names.values()})
    return Program(tuple((name, cue) for cue, name in names.items()), tuple(outputs))


def size_of_rules(outputs: Sequence[RuleList]) -> int:
    """The characters of a program of some rules, without comments and spaces."""
    return size_of(str(named(outputs)))


def _own_name(cue: Cue) -> str | None:
    """The name that is part of what a cue is."""
    match cue.form:
        case Setting(name) | Member(name=name, aspect=Aspect.VALUE):
            return name
    return None


def _uses(outputs: Sequence[RuleList]) -> dict[Cue, int]:
    """How often some rules use each cue that can have a name, with each cue after its parts.

    A part of a loop's equation cannot if it reads that loop. Nor can a memory within 'for each'.
    """
    uses: Counter[Cue] = Counter()
    inner_first: dict[Cue, None] = {}
    has_local: dict[tuple[Cue, bool], bool] = {}

    def visit(cue: Cue, is_keyed: bool) -> bool:
        if (cue, is_keyed) not in has_local:
            has_local[cue, is_keyed] = visit_parts(cue, is_keyed)
        if not (has_local[cue, is_keyed] or (is_keyed and cue.remembers)):
            uses[cue] += 1
            inner_first.setdefault(cue)
        return has_local[cue, is_keyed]

    def visit_parts(cue: Cue, is_keyed: bool) -> bool:
        match cue.form:
            case Member(loop):
                members = [FORM(Member(loop, each.name)) for each in loop.equations]
                for equation in loop.equations if members[0] not in inner_first else ():
                    for each in equation.cues:
                        visit(each, equation.key is not None and each is not equation.key)
                inner_first.update(dict.fromkeys(members))
                return False
            case ForEach(key, inner):
                return visit(key, False) | visit(inner, True)
            case Overall(inner):
                return visit(inner, False)
        found = [visit(each, is_keyed) for each in written_operands(cue)]
        return any(found) or isinstance(cue.form, Local)

    for rule in (rule for each in outputs for rule in each.rules):
        for cue in rule.cues:
            visit(cue, False)
    return {cue: uses[cue] for cue in inner_first}


def _is_worth_a_name(cue: Cue, names: Names, uses: int, is_tested: bool) -> bool:
    """Memories get names, unless they are as clear as they stand. So does anything long that recurs."""
    length = len(text_of(cue, names))
    if cue.form:
        return isinstance(cue.form, ForEach) or (isinstance(cue.form, Call) and length > _SHORT and uses > 1)
    if cue.operator.state is State.NONE:
        is_denial = cue.operator is logic.not_ and cue.inputs[0] in names
        return bool(cue.operands) and length > _SHORT and uses > 1 and not (is_denial or _is_test(cue))
    if cue.operator.reach(*cue.constants) <= 1 or cue.operator is history.lag:
        return length > _SHORT and (uses > 1 or length > 2 * _SHORT)
    return is_tested or length > _SHORT


def _is_test(cue: Cue) -> bool:
    """Whether a cue only compares one value with a constant, which reads best as it stands."""
    return (
        len(cue.operands) == 1
        and cue.is_event
        and (cue.operator is not logic.not_ or _is_test(cue.inputs[0]))
    )


def title_of(cue: Cue) -> str:
    """A few words for a cue, joined by underscores."""
    operator = cue.operator
    match cue.form:
        case ForEach(cue=inner) | Overall(inner):
            return title_of(inner)
        case Member(name=name, aspect=aspect) | Local(name=name, aspect=aspect) if aspect is not Aspect.VALUE:
            return f"{name}_{aspect.name.lower()}"
        case Member(name=name) | Local(name=name) | Call(name) | Setting(name):
            return name
        case Output(name):
            return words_of(name)
    if operator is log.parameter:
        return words_of(f"last {cue.constants[0]}")
    if operator.source:
        return words_of(" ".join(str(each) for each in cue.constants if each) or operator.name)
    if cue.is_event and operator.state is State.NONE:
        return _event_title(cue)
    if operator.state is not State.NONE and cue.operands[:1] == (logic.ALWAYS,) and not cue.constants:
        reset = cue.operands[-1]
        if reset in (logic.ALWAYS, logic.NEVER):
            return "run_seconds" if cue.needs_time else "step"
        title = f"steps_since_{title_of(reset)}"
        return title if _is_readable(title, _MOST_WORDS + 1) else f"{_first_feature(reset)}_steps"
    if operator is history.learned and cue.operands[1] is logic.ALWAYS:
        return f"smoothed_{title_of(cue.operands[0])}"[:_LONGEST_NAME]
    terms = [term for _, term in arithmetic.terms_of(cue) if term != arithmetic.ONE]
    if terms != [cue] and (len(terms) != 2 or operator is not arithmetic.minus):
        if len(terms) > 1:
            return "score" if arithmetic.is_score(cue) else f"{_first_feature(cue)}_sum"
        return title_of(terms[0]) if terms else "constant"
    if operator is arithmetic.minus and cue.operands[0].origin is cue.operands[1].origin:
        return f"{title_of(cue.operands[0].origin)}_change"
    operands = dict(zip(operator.operands, map(title_of, cue.operands), strict=True))
    if operator.state is not State.NONE and cue.operands and _is_sum(cue.operands[0]):
        operands[next(iter(operands))] = _first_feature(cue.operands[0])
    plain = {name: _first_feature(each) for name, each in zip(operator.operands, cue.operands, strict=True)}
    for words in (operands, plain):
        subject = next(iter(words.values()), "")
        title = operator.title.format_map(words) or f"{operator.name}_{subject}".rstrip("_")
        if _is_readable(title, _MOST_WORDS + subject.count("_") * (words is plain)):
            break
    return title


def _is_readable(title: str, most_words: int) -> bool:
    words = title.split("_")
    return len(title) <= _LONGEST_NAME and len(set(words)) == len(words) <= most_words


def _is_sum(cue: Cue) -> bool:
    """Whether a cue is arithmetic on other values."""
    is_difference = cue.operator is arithmetic.minus and not any(each.operands for each in cue.operands)
    return len(cue.operands) > 1 and cue.operator.state is State.NONE and not (cue.is_event or is_difference)


def _first_feature(cue: Cue) -> str:
    """The title of the first value of the log in a formula, with features before actions."""
    sources = [part for part in written_parts([cue]) if part.operator.source or _is_label_test(part)]
    return title_of(min(sources, key=lambda part: part.uses_actions)) if sources else "step"


def _is_label_test(cue: Cue) -> bool:
    return cue.operator is logic.is_ and bool(cue.inputs[0].operator.source)


def _event_title(event: Cue) -> str:
    if not event.operands:
        return "step"
    subject = title_of(event.operands[0])
    if event.operator is logic.is_:
        label = words_of(text_of(event).rpartition(" == ")[2])
        if label in ("1", "true", "yes"):
            return subject
        if label in ("0", "false", "no"):
            return f"not_{subject}"
        is_clear = label[:1].isalpha() and label not in _VAGUE
        return label if is_clear else f"{subject}_{label}"
    if event.operator is logic.or_ and len(logic.chained(event, logic.or_)) == 2:
        other = title_of(event.operands[1])
        alike = takewhile(lambda pair: pair[0] == pair[1], zip(subject, other, strict=False))
        shared = "".join(letter for letter, _ in alike).rstrip("_")
        return shared if len(shared) >= _LEAST_STEM else f"{subject}_or_{other}"
    if event.operator is logic.and_ and len(logic.chained(event, logic.and_)) == 2:
        return f"{subject}_and_{title_of(event.operands[1])}"
    match event:
        case Cue(test, (Cue(arithmetic.minus, (now, Cue(history.lag, (before,)))),)) if (
            test in _SIDES and now is before
        ):
            return f"{title_of(now)}_{'rises' if _SIDES[test] == 'high' else 'falls'}"
    if event.operator in _SIDES:
        return f"{subject}_{_SIDES[event.operator]}"
    if event.operator is logic.not_:
        if event.inputs[0].operator is logic.same:
            left, right = event.inputs[0].inputs
            return f"{title_of(left)}_{'change' if left.origin is right.origin else 'differs'}"
        return subject.removeprefix("not_") if subject.startswith("not_") else f"not_{subject}"
    return f"no_{subject}" if event.operator is logic.missing else subject


def words_of(text: str) -> str:
    """Any text as lower-case words joined by underscores."""
    return "_".join(re.findall(r"[^\W_]+", text.lower()))[:_LONGEST_NAME].strip("_")


def _unique(title: str, taken: Iterable[str]) -> str:
    """The title as a name that the parser reads, and that nothing else has."""
    stem = title if is_plain_name(f"{title}_") and title else "cue"
    used = {*taken, *(OPERATORS.keys() - _FREE)}
    numbered = (f"{stem}_{number}" for number in range(2, len(used) + 3))
    return next(name for name in (stem, *numbered) if name not in used and is_plain_name(name))
