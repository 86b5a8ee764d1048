"""The findings as tables, and Figure 2."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.console import Group, RenderableType
from scipy import stats

from watchlearn._base.files import replacing
from watchlearn.report.terminal import line, table
from watchlearn.report.text import printable
from watchlearn.studies.soccer.samples import TYPES
from watchlearn.studies.soccer.study import MATCHERS, SPECS, TREE, TUNED, Findings, Plan, options_of

PAPER_MAXIMA = (1, 16, 1, 2, 10, 11, 16)
PAPER_MEANS = (0.6, 5.8, 1.0, 0.5, 4.4, 3.2, 1.8)
PAPER_SCORES = {"Krislet": (0.83, 0.82, 0.70, 0.66), "CMUnited": (0.61, 0.42, 0.47, 0.16)}


def tables(teams: Sequence[Findings], plan: Plan) -> list[RenderableType]:
    learners = [TUNED, *SPECS]
    counts = [_counts(each.team, each.counts.max(axis=0), each.counts.mean(axis=0)) for each in teams]
    published = [[f"paper, {team}", "", *(f"{f:.2f}" for f in row)] for team, row in PAPER_SCORES.items()]
    parts = {
        "Table 3: objects in view (most/mean)": table(
            ["team", *TYPES, "total", "vector"],
            [*counts, _counts("paper, Krislet", PAPER_MAXIMA, PAPER_MEANS)],
        ),
        "Chosen on steps that are not scored": table(
            ["team", "learner", "types and options"],
            [[each.team, name, _choices(each, name)] for each in teams for name in learners],
            left=3,
        ),
        f"Table 4: mean F, 95% interval ({plan.observations:,} observations, {plan.repeats} repeats)": table(
            ["team", *learners], [[e.team, *map(interval, e.shuffled.values())] for e in teams] + published
        ),
        "The tuned case-based learner less each other one (paired t-test over the repeats)": table(
            ["team", *SPECS],
            [[e.team, *(paired(e.shuffled[TUNED], e.shuffled[name]) for name in SPECS)] for e in teams],
        ),
        "Leaving one game out": table(
            ["team", *learners],
            [[e.team, *([*map(interval, e.by_game.values())] or ["one game only"])] for e in teams],
        ),
        "Matchers: 1-NN on all seven types": table(
            ["team", *MATCHERS], [[each.team, *map(interval, each.matchers.values())] for each in teams]
        ),
        "Trees (metres and degrees; ball.1 is the nearest ball)": table(
            ["team", "decisions", "the tests that gain most"],
            [[each.team, each.tree.decisions, "; ".join(each.tree.tests)] for each in teams],
            left=3,
        ),
        "Figure 2: mean F by the number of training observations": table(
            ["team", "observations", *teams[0].curves],
            [
                [each.team, f"{size:,}", *(f"{rows[:, place].mean():.3f}" for rows in each.curves.values())]
                for each in teams
                for place, size in enumerate(each.sizes)
            ],
        ),
    }
    return [Group(line(heading, "bold"), part) for heading, part in parts.items()]


def interval(scores: np.ndarray) -> str:
    if len(scores) < 2:
        return f"{scores.mean():.3f}"
    return f"{scores.mean():.3f} ±{stats.sem(scores) * stats.t.ppf(0.975, len(scores) - 1):.3f}"


def paired(ours: np.ndarray, theirs: np.ndarray) -> str:
    gaps = ours - theirs
    return f"{gaps.mean():+.3f}" + (f" p={stats.ttest_1samp(gaps, 0).pvalue:.2g}" if np.ptp(gaps) else "")


def _counts(team: str, maxima: Sequence[int], means: Sequence[float]) -> list[object]:
    cells = zip([*maxima, sum(maxima)], [*means, sum(means)], strict=True)
    return [team, *(f"{most}/{mean:.1f}" for most, mean in cells), 2 * sum(maxima)]


def _choices(findings: Findings, name: str) -> str:
    words = []
    for key, value in options_of(findings.learners[name]).items():
        kind = key.removeprefix("weights.")
        if kind == key:
            words.append(f"{key}={value}")
        elif float(value):
            words.append(kind if float(value) == 1 else f"{kind} x{float(value):.3g}")
    return ", ".join(words)


def plot(teams: Sequence[Findings], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5 * len(teams), 4), layout="constrained")
    for axes, each in zip(figure.subplots(1, len(teams), squeeze=False)[0], teams, strict=True):
        for name, rows in each.curves.items():
            axes.plot(each.sizes, rows.mean(axis=0), "s--" if name == TREE else "o-", label=name)
        axes.set(xscale="log", xlabel="training observations", ylabel="mean F over kick, dash and turn")
        axes.set_xticks(each.sizes, [f"{size:,}" for size in each.sizes], fontsize="small")
        axes.minorticks_off()
        axes.set_title(printable(each.team), parse_math=False)
        axes.grid(alpha=0.3)
        axes.legend()
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=150)
