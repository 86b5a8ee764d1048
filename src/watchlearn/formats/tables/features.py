"""Which columns are the features."""

from collections.abc import Mapping, Sequence

from watchlearn.formats.tables.clocks import STAMP
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.metadata import is_session_id, purpose_of
from watchlearn.formats.tables.time_features import convert_times, keep_explaining_time


def choose_features(
    logs: Sequence[GroupedLog], clocks: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """The features, and the metadata columns with what each is. Times among the features become numbers."""
    candidates = list(dict.fromkeys(name for each in logs for name in each.roles.features(each.log)))
    declared = {name for each in logs for name in each.roles.declared(each.log)}
    left_out = {}
    for name in candidates:
        if name not in declared and (what := clocks.get(name) or purpose_of(logs, name)):
            left_out[name] = what
    stamps = [name for name, what in left_out.items() if what == STAMP]
    if kept := keep_explaining_time(logs, stamps, [name for name in candidates if name not in left_out]):
        del left_out[kept]
    features = [name for name in candidates if name not in left_out]
    ids = [name for name in features if is_session_id(name) and name not in declared]
    for each in logs:
        convert_times(each, features)
        each.roles.kinds |= dict.fromkeys(ids, "category")
    return features, left_out


def features_of_unknown_timing(logs: Sequence[GroupedLog], features: Sequence[str]) -> list[str]:
    """The features of which nobody has said whether they were known before the row's action."""
    stated: set[str] = set()
    for each in logs:
        roles = each.roles
        stated |= {*roles.keep, *roles.after, *roles.time_of_day, *roles.resolved}
        if each.log.timing_known:
            stated |= each.log.columns.keys()
    return [name for name in features if name not in stated]
