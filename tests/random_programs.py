"""Seeded random programs over every operator, and runs for them with gaps, faults and awkward names."""

import math
import random

import watchlearn as wl
from watchlearn.programs.constants import Label, Real, Table, Whole
from watchlearn.programs.cue import OPERATORS
from watchlearn.programs.kinds import Input, Result
from watchlearn.programs.mealy import MealyMachine
from watchlearn.programs.operators import arithmetic, log, logic, machines, objects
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
GIVEN = [each for each in OPERATORS.values() if each is not log.clock and each is not log.previous]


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


def random_clone(seed, share=3):
    """A random program's clone, and new runs for it. Any `share` seeds in a row cover every operator."""
    world = World(seed)
    text, parameters = world.program(GIVEN[seed % share :: share])
    clone = wl.learner("program", text=text).fit([world.run(parameters, 60) for _ in range(2)])
    return clone, [world.run(parameters, 40, is_new=True) for _ in range(3)]
