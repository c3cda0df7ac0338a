"""Fold everything between a sum and its quantiser into integer thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .graph import Node
from .grids import first_passing
from .steps import Step, run
from .sums import MAX_LEVELS, Levels, Sums

MAX_THRESHOLDS = 2_000_000


@dataclass(frozen=True)
class Activation:
    """A layer whose number is how many of its row of `thresholds` a sum meets.

    `doubtful` marks the neurons where the graph's rounding inside the sum could decide otherwise.
    """

    sums: Sums
    thresholds: np.ndarray
    levels: Levels
    doubtful: np.ndarray
    lowest_code: int


def split(steps: Sequence[Step]) -> tuple[Sequence[Step], Sequence[Step], tuple[int, int]] | None:
    """The steps up to the last quantiser, those after it, and its codes."""
    for index in reversed(range(len(steps))):
        if codes := steps[index].codes:
            return steps[: index + 1], steps[index + 1 :], codes
    return None


def check_size(levels: Levels, items: int, node: Node, most: int = MAX_LEVELS) -> None:
    count = levels.high - levels.low
    if count > most or count * items > MAX_THRESHOLDS:
        node.fail(
            f"the quantiser before it needs {count:,} thresholds for each of {items:,} items; "
            f"the limits are {most:,} for one and {MAX_THRESHOLDS:,} in all"
        )


def fold(sums: Sums, steps: Sequence[Step], node: Node, is_output: bool) -> Activation:
    """`node` reads the result. An output keeps all of its quantiser's codes, even those that never occur."""
    if (parts := split(steps)) is None:
        node.fail(
            "it reads a float activation, which no threshold makes; "
            "put Quant, BipolarQuant, Sign or MultiThreshold before it"
        )
    before, after, (low, high) = parts
    sums = sums.rising(before)
    slack = sums.slack * np.sign(sums.step)
    if not is_output:
        reached = run(before, np.array([sums.value(sums.low) - slack, sums.value(sums.high) + slack]))
        low = int(min(reached.min(), high - 1))
        high = int(max(reached.max(), low + 1))
    levels = Levels.after(after, low, max(high, low + 1), len(sums.weights), node)
    check_size(levels, len(sums.weights), node)
    codes = np.arange(levels.low + 1, levels.high + 1)[:, None]

    def thresholds_with(error: np.ndarray | int, exact: bool = False) -> np.ndarray:
        return first_passing(
            lambda at: run(before, sums.value(at) + error, exact) >= codes, sums.low[None], sums.high
        )

    thresholds = earliest = latest = thresholds_with(slack)
    if slack.any():
        latest = thresholds_with(-slack)
        thresholds = thresholds_with(0, exact=True).clip(earliest, latest)
    # Sign has a level for 0, which a sum of an odd number of signs, or one after normalisation, steps over.
    stride = 2 if len(codes) == 2 and not is_output and (thresholds[0] == thresholds[1]).all() else 1
    thresholds = thresholds[::stride].T
    counted = levels.renumbered(0, thresholds.shape[1], stride, levels.low)
    return Activation(sums, thresholds, counted, (earliest != latest).any(axis=0), levels.low)
