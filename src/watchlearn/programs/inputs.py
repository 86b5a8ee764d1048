"""The cues through which a schema's observations and earlier actions enter a program."""

from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log, objects
from watchlearn.runs.columns import spelling
from watchlearn.runs.schema import ObjectSet, Schema

_FEW_LABELS = 4


def present(schema: Schema) -> list[Cue]:
    """The present observation as single values: the features, then summaries of the object sets."""
    features = [log.feature(each.name) for each in schema.features]
    return features + [cue for each in schema.sets for cue in _summaries(each)]


def earlier_action(schema: Schema) -> list[Cue]:
    """The previous action: the name of each output that has more than one, then the parameters."""
    outputs = enumerate(schema.actions.outputs)
    names = [previous_name(schema, place) for place, output in outputs if len(output.values) > 1]
    return names + [log.parameter(name) for name in schema.actions.parameters]


def previous_name(schema: Schema, place: int) -> Cue:
    """The name that one output had at the step before."""
    outputs = schema.actions.outputs
    return log.ACTION if len(outputs) == 1 else log.previous(outputs[place].name)


def _summaries(kind: ObjectSet) -> list[Cue]:
    """A set's count and nearest object, among all and for each value of a label; and its extremes."""
    labels = [each for each in kind.attributes if each.kind == "category" and len(each.values) <= _FEW_LABELS]
    cues = []
    for among in [(), *((label.name, spelling(value)) for label in labels for value in label.values)]:
        others = [each.name for each in kind.attributes if each.name not in among[:1]]
        cues.append(objects.seen(kind.name, *among))
        cues += [objects.nearest(kind.name, name, *among) for name in others]
    numbers = [each.name for each in kind.attributes if each.kind != "category"]
    return cues + [extreme(kind.name, name) for name in numbers for extreme in (objects.least, objects.most)]
