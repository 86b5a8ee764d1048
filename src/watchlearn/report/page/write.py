"""From runs to the file."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from watchlearn import __version__
from watchlearn._base.files import replacing
from watchlearn._base.messages import counted
from watchlearn._base.progress import during
from watchlearn.clone.clone import Clone
from watchlearn.diagnosis.checking.check import check
from watchlearn.diagnosis.checking.result import Check
from watchlearn.evaluation.limits import MAX_STEPS
from watchlearn.evaluation.workers import Workers
from watchlearn.report.page import figures, headline, timelines
from watchlearn.report.page.departures import CheckPage
from watchlearn.report.page.findings import Findings
from watchlearn.report.page.names import distinctly_named
from watchlearn.report.page.traces import COLOURS, colours, label, packed
from watchlearn.report.text import error_text, printable, score_text, share_text, value_text
from watchlearn.runs.run import Run, as_runs


def write_report(
    runs: Run | Iterable[Run],
    path: str | os.PathLike[str],
    learners: Any = None,
    test: Run | Iterable[Run] | None = None,
    *,
    group: str | None = None,
    max_steps: int | None = MAX_STEPS,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Diagnose the expert, compare learners, and write it all as one HTML file that works offline.

    The other arguments are those of `evaluate`. The page explains a program's decision at each step, so it
    holds parts of the runs. By default the learners are `auto` and a few simpler ones.
    """
    with replacing(path) as temporary:  # first, so that a bad path is refused before the work
        test = None if test is None else as_runs(test)
        findings = Findings.of(as_runs(runs), learners, test, group, max_steps, Workers(jobs, scheduler))
        temporary.write_text(render(findings), encoding="utf-8", errors="backslashreplace")


def write_check(
    clone: Clone,
    runs: Run | Iterable[Run],
    path: str | os.PathLike[str],
    **options: Any,
) -> Check:
    """`check`, with its result also written as one offline HTML file, which holds parts of the runs."""
    with replacing(path) as temporary:
        runs = distinctly_named(as_runs(runs))
        found = check(clone, runs, **options)
        with during("Writing the page"):
            shown = CheckPage(clone, runs, found)
            page = _template("check.html").render(check=found, page=shown, text=clone.program)
        temporary.write_text(page, encoding="utf-8", errors="backslashreplace")
    return found


@during("Writing the page")
def render(findings: Findings) -> str:
    return _template("page.html").render(
        findings=findings,
        diagnosis=findings.diagnosis,
        results=findings.evaluation.results,
        actions=figures.commonest_actions(findings),
        others=figures.other_answers(findings),
        spread=figures.spread(findings),
        curve=figures.curve(findings),
        data=packed(timelines.report_data(findings)),
        colours=colours(findings.fitted),
        outputs=findings.held.schema.titles,
        near=headline.near_baseline(findings.evaluation),
        scores=headline.scores(findings),
        lead=findings.lead,
        front=figures.front(findings),
        reliability=figures.reliability(findings),
    )


def _template(name: str) -> Template:
    jinja = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {"score": score_text, "error": error_text, "share": share_text, "printable": printable}
    jinja.filters |= {"count": "{:,}".format, "counted": counted, "value": value_text}
    jinja.globals |= {"version": __version__, "label": label, "colour_count": COLOURS}
    return jinja.get_template(name)
