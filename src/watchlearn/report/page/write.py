"""From runs to the file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from watchlearn import __version__
from watchlearn._base.files import replacing
from watchlearn.evaluation.limits import MAX_STEPS
from watchlearn.evaluation.workers import Workers
from watchlearn.report.page import figures, timelines
from watchlearn.report.page.findings import Findings
from watchlearn.report.text import error_text, printable, score_text, share_text
from watchlearn.runs.run import Run, as_runs


def write_report(
    runs: Run | Iterable[Run],
    path: str | os.PathLike[str],
    learners: Any = None,
    test: Run | Iterable[Run] | None = None,
    *,
    group: str | None = None,
    max_steps: int | None = MAX_STEPS,
    jobs: int = 1,
    scheduler: str | None = None,
) -> None:
    """Diagnose the expert, compare learners, and write it all as one HTML file that works offline.

    The other arguments are those of `evaluate`. The page explains the first learner's decisions, so it holds
    parts of the runs. By default that is `auto`, with a few simpler learners beside it.
    """
    with replacing(path) as temporary:  # first, so that a bad path is refused before the work
        test = None if test is None else as_runs(test)
        findings = Findings.of(as_runs(runs), learners, test, group, max_steps, Workers(jobs, scheduler))
        temporary.write_text(render(findings), encoding="utf-8", errors="backslashreplace")


def render(findings: Findings) -> str:
    jinja = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {"score": score_text, "error": error_text, "share": share_text, "printable": printable}
    jinja.filters["count"] = "{:,}".format
    return jinja.get_template("page.html").render(
        version=__version__,
        findings=findings,
        diagnosis=findings.diagnosis,
        results=findings.evaluation.results,
        actions=figures.commonest_actions(findings),
        others=figures.other_answers(findings),
        spread=figures.spread(findings),
        curve=figures.curve(findings),
        steps=timelines.as_json(findings),
        label=figures.label,
    )
