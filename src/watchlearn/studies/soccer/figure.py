"""Figure 2: the score against the number of training observations."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from watchlearn._base.files import replacing
from watchlearn.report.text import printable
from watchlearn.studies.soccer.study import TREE, Findings


def draw(teams: Sequence[Findings], path: Path) -> None:
    """Save a panel for each team: the repeats' means, in bands of one standard error to each side."""
    figure = Figure(figsize=(5 * len(teams), 3.8), layout="constrained")
    for axes, each in zip(figure.subplots(1, len(teams), squeeze=False)[0], teams, strict=True):
        for name, rows in each.curves.items():
            means = rows.mean(axis=0)
            errors = rows.std(axis=0) / max(len(rows) - 1, 1) ** 0.5
            [line] = axes.plot(each.sizes, means, "s--" if name == TREE else "o-", label=name, markersize=4)
            axes.fill_between(each.sizes, means - errors, means + errors, fc=line.get_color(), alpha=0.15)
        axes.set(xscale="log", xlabel="training observations", ylabel="mean F over kick, dash and turn")
        axes.set_xticks(each.sizes, [f"{size:,}" for size in each.sizes], fontsize="small")
        axes.minorticks_off()
        axes.set_title(printable(each.team), parse_math=False)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, fontsize="small")
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=110)
