"""Pictures of a report: loss against threshold, and accuracy against area."""

import io
from pathlib import Path
from typing import Any

from ..diagnostics import InputError, Problem, import_extra
from .results import Learned

_UNDATED = {".svg": {"Date": None}, ".png": {}, ".pdf": {"CreationDate": None}}


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in _UNDATED:
        raise InputError(Problem(f"a picture's name ends in one of {', '.join(_UNDATED)}", path))
    import_extra("matplotlib", "learn")


def picture(learned: Learned, path: Path) -> bytes:
    """A panel for each curve that the method has, in the format that the path's suffix names."""
    import matplotlib
    from matplotlib.figure import Figure

    panels = [_losses] * bool(learned.trials) + [_sizes] * bool(learned.sweep)
    if not panels:
        raise InputError("a perceptron with several classes has no threshold and no sweep to plot")
    figure = Figure(figsize=(5.5 * len(panels), 4), layout="constrained")
    for panel, axes in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        panel(axes, learned)
        axes.grid(alpha=0.3)
        axes.legend()
    content, suffix = io.BytesIO(), path.suffix.lower()
    with matplotlib.rc_context({"svg.hashsalt": "mcp2hdl"}):
        figure.savefig(content, format=suffix[1:], dpi=150, metadata=_UNDATED[suffix])
    return content.getvalue()


def _ring(axes: Any, x: float, y: float, label: str) -> None:
    axes.plot([x], [y], "o", markersize=12, fillstyle="none", color="black", label=label)


def _losses(axes: Any, learned: Learned) -> None:
    losses = {trial.threshold: trial.loss for trial in learned.trials}
    axes.plot(list(losses), list(losses.values()), marker="." if len(losses) < 100 else None)
    assert learned.threshold is not None
    _ring(axes, learned.threshold, losses[learned.threshold], f"threshold {learned.threshold}")
    axes.set(xlabel="threshold", ylabel="squared loss on the training rows", title="Loss against threshold")
    axes.locator_params(axis="x", integer=True)


def _sizes(axes: Any, learned: Learned) -> None:
    for kind in dict.fromkeys(size.kind for size in learned.sweep):
        sizes = [size for size in learned.sweep if size.kind == kind]
        axes.plot([max(1, s.luts) for s in sizes], [100 * s.accuracy for s in sizes], marker=".", label=kind)
    for size in learned.sweep:
        if size.chosen:
            _ring(axes, max(1, size.luts), 100 * size.accuracy, "chosen")
    axes.set(xscale="log", xlabel="LUTs", ylabel="cross-validated accuracy, %", title="Accuracy against area")
    axes.xaxis.set_major_formatter("{x:g}")
