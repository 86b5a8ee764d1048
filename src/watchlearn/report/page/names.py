"""The names by which a page and its links tell runs apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

from watchlearn.clone.fitted import Fitted
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, run_names, run_of, steps_of


class Cited(NamedTuple):
    """A step of a run, which a page links to."""

    run: str
    step: int

    def address(self, output: str | None = None) -> str:
        """The fragment of a link that shows the step, and one of its outputs if that is named."""
        fields = self._asdict() | ({"output": output} if output else {})
        return "#" + urlencode(fields, errors="replace")


def distinctly_named(runs: Sequence[Run], taken: Iterable[str] = ()) -> list[Run]:
    """The same runs, with a number after each name that is taken or that an earlier run has."""
    used = set(taken)
    renamed = []
    for run, name in zip(runs, run_names(runs), strict=True):
        own = next(each for n in count(1) if (each := name if n == 1 else f"{name} ({n})") not in used)
        used.add(own)
        renamed.append(run_of(steps_of(run), own))
    return renamed


def case_names(fitted: Fitted, runs: Sequence[Run]) -> dict[str, str]:
    """The name of each run that a clone was fitted on, by the clone's own name, which has no folders."""
    return dict(zip(fitted.archive.names, Archive.of(runs).names, strict=True))
