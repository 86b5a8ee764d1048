"""The reading options of a format-1 clone, restated so that they read a log as they did then."""

from collections.abc import Mapping, Sequence
from typing import Any

from watchlearn.runs.observations import unnamed

_RUN_IDS = ("run", "episode")  # the only columns that told runs apart without --run


def migrate_reading(reading: Mapping[str, Any], features: Sequence[str]) -> dict[str, Any]:
    """Today's keywords of `read` for those that a format-1 file holds.

    Args:
        reading: the stored options. They are empty if the clone was fitted on `Run`s.
        features: the names of the clone's features and object sets.
    """
    taken = [*features, *reading.get("action", ()), *reading.get("ignore", ()), *reading.get("keep", ())]
    taken_names = {name.removesuffix("?").strip().casefold() for name in taken}
    run_ids = [name for name in _RUN_IDS if name not in taken_names]
    migrated = {
        **reading,
        # Rows were never sorted, and no other id, flag or clock started a run.
        "rows": "as-is",
        "run": [*reading.get("run", ()), *_optional(run_ids)],
        # No feature was delayed, left out or questioned for its name.
        "keep": list(dict.fromkeys([*reading.get("keep", ()), *_optional(features)])),
        "after": [name for name in reading.get("after", ()) if name in features],
        # Columns that are read only now, such as Parquet's partitions, are none of its features.
        "only": _optional([*features, *unnamed(len(features))]),
        "exact": _optional([*features, "action"]),
        "missing": ["inf", "-inf"],
        "directions": "neck",
    }
    return {option: value for option, value in migrated.items() if value}


def _optional(names: Sequence[str]) -> list[str]:
    return [f"{name}?" for name in dict.fromkeys(names)]
