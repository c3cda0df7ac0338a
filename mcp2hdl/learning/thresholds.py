"""The exact search for a threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..circuit.shapes import Integers
from ..encoder.columns import Floats

Curve = tuple[tuple[int, float], ...]
_CURVE_POINTS = 200


@dataclass(frozen=True)
class Trial:
    """One threshold on the training rows. With 0/1 answers the squared loss is the (weighted) errors."""

    threshold: int
    loss: float
    accuracy: float


def losses(sums: Integers, fires: NDArray[np.bool_], weights: Floats, thresholds: Integers) -> Floats:
    """For each threshold, the weight of the rows that `sums >= threshold` gets wrong."""
    order = np.argsort(sums, kind="stable")
    change = np.concatenate([[0], np.cumsum(np.where(fires, weights, -weights)[order])])
    return (weights[~fires].sum() + change[sums[order].searchsorted(thresholds)]).round(6) + 0.0


def trials(
    sums: Integers, fires: NDArray[np.bool_], weights: Floats, thresholds: Integers
) -> tuple[Trial, ...]:
    right = 1 - losses(sums, fires, np.ones(len(sums)), thresholds) / len(sums)
    weighted = losses(sums, fires, weights, thresholds)
    return tuple(map(Trial, thresholds.tolist(), weighted.tolist(), right.tolist()))


def loss_curve(tried: Sequence[Trial]) -> Curve:
    """Few enough points to keep in a spec, the lowest among them."""
    best = min(tried, key=lambda trial: trial.loss, default=None)
    every = len(tried) // _CURVE_POINTS + 1
    kept = [trial for place, trial in enumerate(tried) if place % every == 0 or trial is best]
    return tuple((each.threshold, round(each.loss) if each.loss % 1 == 0 else each.loss) for each in kept)
