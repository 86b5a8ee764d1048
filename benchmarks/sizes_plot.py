"""The cells of sizes.py as one picture: the median time of a decision against the number of cases."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

_DASHES = ["--", "-.", ":"]
_CASE_BASED = ["reactive", "tb", "k-ordered", "weighted", "k-unordered", "edit", "compression", "auto"]


def _fastest(cells: dict[str, Any], prefix: str, exact: bool) -> dict[int, float]:
    """Milliseconds by size, of the fastest contender with that name or, for a peer, that beginning."""
    least: dict[int, float] = {}
    for name, sizes in cells.items():
        for size, cell in sizes.items() if name == prefix or (not exact and name.startswith(prefix)) else ():
            if "median" in cell:
                least[int(size)] = min(least.get(int(size), 1e9), cell["median"] * 1e3)
    return dict(sorted(least.items()))


def draw(results: dict[str, dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(9.5, 4.2), layout="constrained")
    panels = figure.subplots(1, len(results), sharey=True, squeeze=False)[0]
    for panel, (data, cells) in zip(panels, results.items(), strict=True):
        for place, name in enumerate(_CASE_BASED):
            times = _fastest(cells, name, exact=True)
            panel.loglog(times.keys(), times.values(), ".-", color=f"C{place + (place > 6) * 2}", label=name)
        others = {"faiss": "FAISS", "sklearn": "scikit-learn", "one read": "one read of memory"}
        for dashes, (prefix, label) in zip(_DASHES, others.items(), strict=True):
            times = _fastest(cells, prefix, exact=False)
            panel.loglog(times.keys(), times.values(), dashes, color="0.25", label=label)
        panel.set(title=data, xlabel="cases")
        panel.minorticks_off()
        panel.grid(color="0.92")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("median time of a decision (ms)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "sizes"}):
        figure.savefig(path, metadata={"Date": None})
