"""Seeded random programs over every operator, and runs for them with gaps, faults and awkward names."""

import math
import random
import re

import watchlearn as wl
from watchlearn.programs.constants import Label, Real, Table, Whole, literal_text
from watchlearn.programs.cue import OPERATORS
from watchlearn.programs.kinds import Input, Result
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.operators import arithmetic, log, logic, machines, objects
from watchlearn.programs.printer import text_of
from watchlearn.programs.program import Program, Rule, RuleList

AWKWARD = [
    *[
        "it's",
        'say "hi"',
        "two\nlines",
        "*/ end",
        "/* open",
        "back\\",
        "what??/",
        "</script>",
        "a\u2028b",
        "\u202eright",
    ],
    *["class", "double", "self", "player", "time", "new", "math", "NULL", "M_PI", "__proto__", "constructor"],
    *["min", "number", "lag", "since", "reset", "HEADER", "a b", "a-b", "a_b", "9lives", "%s{x}", "$`"],
    *["температура", "温度", "گرما", "naïve", "ﬁn", "fin", "🙂 ok", "🙃 ok"],
]
NUMBERS = [-3.0, -1.0, -0.5, 0.0, 0.0, 1.0, 2.0, 2.5, 7.0, 400.0]
FAULTS = [None, None, None, math.inf, -1e35]
WRITTEN = [each for each in OPERATORS.values() if each.is_written]
GIVEN = [each for each in WRITTEN if each is not log.clock and each is not log.previous]

# Each {x} is a random number, {e} an event and {k} a key. {own_x} and {own_e} have no key of their own.
FORMS = """
block follower(x, when, gain=0.5)  # a person's own block, with a loop and a call
  y = gain * default(lag(y), 1) + (x if when else change(x))
  max(min(y, 99), -99)

remember
  up = min(default(lag(down, 2), 0) + default({x}, 0), 50)
  down = 0 if {e} else max(up - 1, -50)
  followed = follower({x}, {e}) + default(follower({x}, lag(phase) == {a}, gain=-0.25), 0)

remember for each {k}
  credit = default(lag(credit), 3) + (1 if {own_e} else -0.5)
  own = default({own_x}, 0) + default(mean({own_x}, 3), 0) + count(overall({e})) + steps_in(session)

modes session for each {k}
  {a} -> {b} if {own_e} or credit > 4
  {b} -> {a} if {own_e} or seconds_in(session) > 3

modes phase
  start in {c}
  {a} | {c} -> {b} if {e} and steps_in(phase) >= 2
  {b} -> {a} if {e} or seconds_in(phase) > 2 or lag(followed) > 5
  any -> {c} if {e} and session == {b}

action
  session if {e}
  phase otherwise
"""
FORM_NUMBERS = [
    "up + 100 * down",
    "followed",
    "own + credit",
    "steps_in(phase) + seconds_in(phase) + seconds_in(session)",
    "for_each({k}, default({own_x}, 0) + since({own_e}))",
    "slew({x}, up=2, down=1) + on_delay({e}, seconds=1) + 2 * hysteresis({x}, low=0, high=2)",
]


class World:
    """Some features and actions with awkward names, and random cues of them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        names = self.random.sample(AWKWARD, len(AWKWARD))
        self.numbers = names[:3]
        self.categories = {names[3]: self.random.sample(AWKWARD, 4), names[4]: self.random.sample(AWKWARD, 3)}
        self.flag, self.objects, self.attribute = names[5:8]
        self.actions = names[8:11]
        self.parameters = names[11:]

    def run(self, parameters, length, is_new=False):
        """A run. A new one has labels that training never showed."""
        pick = self.random.choice
        unseen = ["stranger", "outsider"] * is_new
        observations = [
            {name: pick(NUMBERS * 3 + FAULTS) for name in self.numbers}
            | {name: pick([*labels, *unseen, None]) for name, labels in self.categories.items()}
            | {self.flag: pick([True, False, True, False, None]), self.objects: self._objects()}
            for _ in range(length)
        ]
        actions = [
            wl.Action(pick(self.actions), {name: self.random.random() for name in parameters})
            for _ in range(length)
        ]
        times = [1.7e9]
        while len(times) < length:
            times.append(times[-1] + pick([0, 0.1, 0.0000005, 1, 2.5, 40_000]))
        return wl.Run(observations, actions, times=times)

    def program(self, operators):
        """The text of a program with a number for each of some operators, and those numbers' names."""
        pick = self.random.choice
        self.parameters = self.parameters[: len(operators)]
        cues = [self._as_number(self.cue(each, 2)) for each in operators]
        laws = [
            RuleList(name, (Rule(arithmetic.plus(cue, arithmetic.ONE)), Rule(-0.125)))
            for name, cue in zip(self.parameters, cues, strict=True)
        ]
        rules = [Rule(pick([*self.actions, log.ACTION]), self.event(2)) for _ in range(4)]
        rules = [each for each in rules if each.condition != logic.ALWAYS]
        return str(Program((), (RuleList("action", (*rules, Rule(self.actions[0]))), *laws))), self.parameters

    def program_with_forms(self):
        """The same for a program with loops, keys, modes and blocks."""
        self.parameters = self.parameters[: len(FORM_NUMBERS)]
        laws = zip(self.parameters, FORM_NUMBERS, strict=True)
        text = FORMS + "".join(
            f"\n{{name_{n}}}\n  {law} unless missing\n  -0.125 otherwise\n" for n, (_, law) in enumerate(laws)
        )
        labels = dict(zip("abc", self.actions, strict=True))
        labels |= {f"name_{place}": name for place, name in enumerate(self.parameters)}
        makers = {
            "x": lambda: self.number(2),
            "e": self._condition,
            "k": self._category,
            "own_x": lambda: self._without_keys(self.number),
            "own_e": lambda: self._without_keys(self.event),
        }

        def filled(found):
            return (
                literal_text(labels[found[1]]) if found[1] in labels else f"({text_of(makers[found[1]]())})"
            )

        return re.sub(r"\{(\w+)\}", filled, text), self.parameters

    def _condition(self):
        """An event that may stand before another line, which `always` may not."""
        return next(each for each in iter(lambda: self.event(1), None) if each is not logic.ALWAYS)

    def _without_keys(self, make):
        while True:
            cue = make(1)
            if not any(Input.KEY in part.operator.operands.values() for part in cue.parts()):
                return cue

    def cue(self, operator, depth):
        if operator.source:
            return self._source(operator)
        kinds = list(operator.operands.values())
        needs_labels = operator in (logic.is_, arithmetic.table, machines.machine, machines.pair)
        is_of_labels = needs_labels or self.random.random() < 0.5
        operands = [self._operand(kind, depth - 1, is_of_labels) for kind in kinds]
        labels = self._labels(operands[0]) if needs_labels else []
        constants = [self._constant(operator, name, labels) for name in operator.constants]
        return operator(*operands, *constants)

    def event(self, depth):
        test = self.random.choice([logic.above, logic.at_most, logic.is_, logic.missing])
        return self.cue(
            self.random.choice([each for each in GIVEN if each.result is Result.EVENT])
            if depth > 0
            else test,
            depth,
        )

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.3:
            return log.feature(self.random.choice(self.numbers))
        return self.cue(self.random.choice([each for each in GIVEN if each.result is Result.NUMBER]), depth)

    def _category(self):
        return self.random.choice([*map(log.feature, [*self.categories, self.flag]), log.ACTION])

    def _operand(self, kind, depth, is_of_labels):
        if kind in (Input.EVENT, Input.RESET):
            return self.event(depth) if self.random.random() < 0.9 else self.number(depth)
        return self._category() if is_of_labels and kind is not Input.NUMBER else self.number(depth)

    def _labels(self, cue):
        origin = cue.origin
        if origin.operator is machines.machine:
            return list(origin.constants[0].outputs)
        if origin.operator is machines.pair:
            return [
                (a, b)
                for a in self._labels(origin.inputs[0])
                for b in [*self._labels(origin.inputs[1]), None]
            ]
        if origin is log.ACTION:
            return self.actions
        if origin == log.feature(self.flag):
            return [True, False]
        name = origin.constants[0] if origin.operator is log.feature else None
        return [*self.categories[name], "stranger"] if name in self.categories else []

    def _constant(self, operator, name, labels):
        pick = self.random.choice
        kind = operator.constants[name]
        if name in operator.defaults and self.random.random() < 0.5:
            return operator.defaults[name]
        if isinstance(kind, Whole):
            return pick(kind.usual[:4])
        if isinstance(kind, Real):
            return pick([each for each in (*NUMBERS, 0.25) if kind.least <= each <= kind.most])
        if isinstance(kind, Label):
            return pick(labels)
        if isinstance(kind, Table):
            return (*((each, pick(NUMBERS)) for each in labels[1:]), *[(..., 9.0)] * pick([0, 1]))
        return MealyMachine.of(
            {n: {each: (pick(self.actions), pick([0, 1, 2])) for each in labels} for n in range(3)}
        )

    def _source(self, operator):
        arguments = {
            log.feature: [self.numbers[0]],
            log.parameter: [self.parameters[0]],
            objects.seen: [self.objects, "side", "ours"],
            objects.nearest: [self.objects, self.attribute],
            objects.least: [self.objects, "distance"],
            objects.most: [self.objects, self.attribute],
        }
        return operator(*arguments.get(operator, []))

    def _as_number(self, cue):
        labels = self._labels(cue)
        if cue.origin.operator is machines.pair:
            return logic.any_of(logic.is_(cue, each) for each in labels[::2])
        return (
            arithmetic.table(cue, tuple((each, n + 1.0) for n, each in enumerate(labels))) if labels else cue
        )

    def _objects(self):
        pick = self.random.choice
        return [
            {
                "distance": pick([1.0, 2.0, None]),
                self.attribute: pick([*NUMBERS, None]),
                "side": pick(["ours", "theirs"]),
            }
            for _ in range(pick([0, 1, 2, 4]))
        ]


def random_clone(seed, share=3, with_forms=False):
    """A random program's clone, and new runs for it. Any `share` seeds in a row cover every operator."""
    world = World(seed)
    text, parameters = (
        world.program_with_forms() if with_forms else world.program(GIVEN[seed % share :: share])
    )
    clone = wl.learner("program", text=text).fit([world.run(parameters, 60) for _ in range(2)])
    return clone, [world.run(parameters, 40, is_new=True) for _ in range(3)]
