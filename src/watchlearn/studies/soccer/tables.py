"""The findings as tables, beside the published ones."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from rich.console import Group, RenderableType

from watchlearn.report.terminal import line, table
from watchlearn.studies.soccer.samples import TYPES
from watchlearn.studies.soccer.study import LEARNERS, MATCHERS, TUNED, Findings, Plan, Scores
from watchlearn.validation.student import mean_interval, paired_p_value

PAPER_MAXIMA = (1, 16, 1, 2, 10, 11, 16)
PAPER_MEANS = (0.6, 5.8, 1.0, 0.5, 4.4, 3.2, 1.8)
PAPER_SCORES = {"Krislet": (0.83, 0.82, 0.70, 0.66), "CMUnited": (0.61, 0.42, 0.47, 0.16)}


def tables(teams: Sequence[Findings], plan: Plan) -> list[RenderableType]:
    """The paper's tables, with a row for each team."""

    def rows(cells: Callable[[Findings], Iterable[object]]) -> list[list[object]]:
        return [[each.team, *cells(each)] for each in teams]

    seen = rows(lambda each: _counts(each.counts.max(axis=0), each.counts.mean(axis=0)))
    published = [
        [f"paper, {team}", "5,000", "", *(f"{f:.2f}" for f in row)] for team, row in PAPER_SCORES.items()
    ]
    parts = {
        "Table 3: objects in view (most/mean)": table(
            ["team", *TYPES, "total", "vector"],
            [*seen, ["paper, Krislet", *_counts(PAPER_MAXIMA, PAPER_MEANS)]],
        ),
        "Chosen on steps that are not scored": table(
            ["team", "learner", "types and options"],
            [[each.team, name, choice] for each in teams for name, choice in each.choices.items()],
            left=3,
        ),
        f"Table 4: mean F and its 95% interval, over {plan.repeats} repeats of 10 shuffled folds": table(
            ["team", "sample", TUNED, *LEARNERS],
            rows(lambda each: [f"{each.observations:,}", *_intervals(each.shuffled)]) + published,
        ),
        "The tuned case-based learner less each other one (paired t-test over the repeats)": table(
            ["team", *LEARNERS], rows(lambda e: (paired(e.shuffled[TUNED], e.shuffled[k]) for k in LEARNERS))
        ),
        "Leaving one game out, with samples of the same size": table(
            ["team", TUNED, *LEARNERS], rows(lambda each: _intervals(each.by_game) or ["one game only"])
        ),
        f"Matchers: 1-NN on all seven types, with samples of up to {plan.matching:,}": table(
            ["team", *MATCHERS], rows(lambda each: _intervals(each.matchers))
        ),
        "Trees (metres and degrees; ball.1 is the nearest ball)": table(
            ["team", "decisions", "the tests that gain most"],
            rows(lambda each: [each.tree.decisions, "; ".join(each.tree.tests)]),
            left=3,
        ),
        "Figure 2: mean F by the number of training observations": table(
            ["team", "observations", *teams[0].curves],
            [
                [each.team, f"{size:,}", *(f"{curve[:, place].mean():.3f}" for curve in each.curves.values())]
                for each in teams
                for place, size in enumerate(each.sizes)
            ],
        ),
    }
    return [Group(line(heading, "bold"), part) for heading, part in parts.items()]


def interval(scores: np.ndarray) -> str:
    """The mean, with half the width of its 95% interval."""
    mean = scores.mean()
    span = mean_interval(scores)
    return f"{mean:.3f}" if span is None else f"{mean:.3f} ±{span[1] - mean:.3f}"


def paired(ours: np.ndarray, theirs: np.ndarray) -> str:
    """The mean difference, with the p of a paired t-test."""
    gaps = ours - theirs
    p = paired_p_value(gaps)
    return f"{gaps.mean():+.3f}" if p is None else f"{gaps.mean():+.3f} p={p:.2g}"


def _intervals(scores: Scores) -> list[str]:
    return [interval(each) for each in scores.values()]


def _counts(maxima: Sequence[int], means: Sequence[float]) -> list[object]:
    cells = zip([*maxima, sum(maxima)], [*means, sum(means)], strict=True)
    return [*(f"{most}/{mean:.1f}" for most, mean in cells), 2 * sum(maxima)]
