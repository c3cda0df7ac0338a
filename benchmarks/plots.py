"""The pictures of the area benchmark."""

import io
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks.measure import Build
from mcp2hdl.diagnostics import log
from mcp2hdl.files import write_files
from mcp2hdl.options import GOALS


def _save(figure: Figure, path: Path) -> None:
    """The same figures give the same file."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "mcp2hdl", "svg.fonttype": "none"}):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    write_files({path: text.getvalue()})
    log.info(f"wrote {path}")


def ratios(by_family: dict[str, dict[str, float | None]], path: Path) -> None:
    """A bar for each family and workload: how many times smaller we are than the smallest peer."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    axes, width = figure.subplots(), 0.8 / len(by_family)
    for index, (family, times) in enumerate(by_family.items()):
        places = np.arange(len(times))
        heights = np.array(list(times.values()), float)
        axes.bar(places - 0.4 + (index + 0.5) * width, heights, width, label=family, zorder=2)
        axes.set_xticks(places, list(times), rotation=25, ha="right", parse_math=False)
    axes.axhline(1, color="black", linewidth=1, zorder=3)
    axes.grid(axis="y", alpha=0.4)
    axes.set_ylabel("times smaller than the smallest peer")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    _save(figure, path)


def curves(by_workload: dict[str, dict[str, Build | None]], path: Path) -> None:
    """Area against clock rate: a line through our goals, and a point for each peer."""
    figure = Figure(figsize=(3.2 * len(by_workload), 3.2), layout="constrained")
    panels = figure.subplots(1, len(by_workload), squeeze=False)[0]
    for axes, (workload, builds) in zip(panels, by_workload.items(), strict=True):
        points = {name: (build.megahertz(), build.cells()) for name, build in builds.items() if build}
        axes.plot(*zip(*(point for name, point in points.items() if name in GOALS), strict=True), "o-")
        for name, point in points.items():
            if name not in GOALS:
                axes.plot(*point, "s", color="grey")
            is_below = name in ("area", "smallest peer")
            offset = 0, -13 if is_below else 7
            axes.annotate(name, point, xytext=offset, textcoords="offset points", ha="center", fontsize=8)
        axes.margins(0.25)
        axes.set_ylim(bottom=0)
        axes.set_title(workload, parse_math=False)
        axes.set(xlabel="clock rate on ECP5, MHz", ylabel="LUT4 places")
    _save(figure, path)
