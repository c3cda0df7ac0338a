"""A layer's products as sums of whole numbers, with a bound on how far the graph's floats stray from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .graph import Node
from .grids import ROUNDOFF, common_step, lowest_bit
from .steps import Constant, Step, run

MAX_LEVELS = 4_096
_MAX_VALUES = 8_000_000


@dataclass(frozen=True)
class Levels:
    """Quantised items: numbers from `low` to `high`, each worth `step * number + base` in the graph.

    The graph's float differs from that by at most `error`, and is a multiple of `grain`.
    """

    low: int
    high: int
    step: np.ndarray
    base: np.ndarray
    error: np.ndarray
    grain: np.ndarray

    @classmethod
    def after(cls, steps: Sequence[Step], low: int, high: int, size: int, node: Node) -> "Levels":
        """What `steps` make of a quantiser's codes. Codes that they clip away are left out."""
        is_whole = high - low <= MAX_LEVELS
        spread = np.linspace(low, high, min(high - low, MAX_LEVELS) + 1).round()
        codes = np.unique([*spread, low + 1])[:, None]
        width = max((each.rounded.size for step in steps for each in step.constants), default=1)
        if len(codes) * width > _MAX_VALUES:
            node.fail(f"its inputs have more levels of their own than the limit of {_MAX_VALUES:,} in all")
        exact = run(steps, codes, exact=True)
        changes = np.flatnonzero(np.diff(exact, axis=0).any(axis=1))
        if is_whole and changes.size:
            codes, exact = (each[changes[0] : changes[-1] + 2] for each in (codes, exact))
        step = (exact[-1] - exact[0]) / (codes[-1] - codes[0])
        base = exact[0] - step * codes[0]
        line, rounded = step * codes + base, run(steps, codes)
        if not np.isfinite(rounded).all() or (abs(exact - line) > 1e-9 * abs(step)).any():
            node.fail("the values that it reads are quantised, but not evenly spaced")
        error = abs(rounded - line).max(axis=0) * (1 if is_whole else 2)
        arrays = (
            np.broadcast_to(each, size) for each in (step, base, error, lowest_bit(rounded).min(axis=0))
        )
        return cls(int(codes[0, 0]), int(codes[-1, 0]), *arrays)

    def renumbered(self, low: int, high: int, stride: np.ndarray | int, start: np.ndarray | int) -> "Levels":
        """For new numbers, of which the old ones are `stride * new + start`."""
        return replace(self, low=low, high=high, step=self.step * stride, base=self.base + self.step * start)


@dataclass(frozen=True)
class Sums:
    """`weights @ numbers`, a row per neuron. In exact arithmetic the graph has `step * (sum + shift)`.

    In float32, and in whatever order it adds, it is within `slack` of that. `tensor` is its name there.
    """

    source: str
    weights: np.ndarray
    low: np.ndarray
    high: np.ndarray
    step: np.ndarray
    shift: np.ndarray
    slack: np.ndarray
    tensor: str = ""
    has_halves: bool = False

    @classmethod
    def of(cls, node: Node, source: str, levels: Levels, weights: Constant) -> "Sums":
        """`weights` has a row per neuron."""
        if not np.isfinite(weights.rounded).all():
            node.fail("a weight is infinite or NaN")
        per_number = weights.exact * levels.step
        step = np.array([_step(node, *rows) for rows in zip(per_number, weights.exact, strict=True)])
        whole = np.rint(per_number / step[:, None])
        # A sum that should be 0 must come out as 0, so the constant part is kept in whole and half steps.
        is_fixed = levels.step == 0
        shifts = (levels.base / np.where(is_fixed, np.inf, levels.step)).round(9)
        shift = whole @ shifts + weights.exact @ (levels.base * is_fixed) / step
        low, high = (each.astype(np.int64) for each in _extremes(whole * levels.low, whole * levels.high))
        slack = _slack(levels, weights.rounded, whole * step[:, None])
        has_halves = bool((shifts % 1 == 0.5).any())
        return cls(
            source, whole.astype(np.int64), low, high, step, shift, slack, node.proto.output[0], has_halves
        )

    def value(self, sums: np.ndarray) -> np.ndarray:
        return self.step * (sums + self.shift)

    def rising(self, steps: Sequence[Step]) -> "Sums":
        """Negate each sum of which these steps make less the higher it is, as a negative scale does."""
        first, last = run(
            steps,
            self.value(np.array([self.low, self.high])) + [[-1], [1]] * (self.slack * np.sign(self.step)),
        )
        sign = np.where(last < first, -1, 1)
        low, high = np.sort([self.low * sign, self.high * sign], axis=0)
        flipped = replace(self, low=low, high=high, step=self.step * sign, shift=self.shift * sign)
        return replace(flipped, weights=self.weights * sign[:, None])

    def reordered(self, order: np.ndarray) -> "Sums":
        names = ("weights", "low", "high", "step", "shift", "slack")
        return replace(self, **{name: getattr(self, name)[order] for name in names})


def _step(node: Node, per_number: np.ndarray, weights: np.ndarray) -> float:
    if (step := common_step(per_number)) is not None:
        return step
    if common_step(weights) is None:
        node.fail(
            "its weights are floats, and not whole multiples of a step, so no integer circuit equals it; "
            "train the network with quantised weights, as Brevitas and QKeras do"
        )
    node.fail("its inputs each have their own scale, so their sum is no whole number of any step")


def _extremes(at_low: np.ndarray, at_high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.minimum(at_low, at_high).sum(axis=1), np.maximum(at_low, at_high).sum(axis=1)


def _slack(levels: Levels, weights: np.ndarray, ideal: np.ndarray) -> np.ndarray:
    """`weights` are the graph's, and `ideal` is what one more of each input's number should add."""
    ends = [levels.step * number + levels.base for number in (levels.low, levels.high)]
    reach = np.maximum(*map(abs, ends)) / np.where(levels.step == 0, np.inf, abs(levels.step))
    stray = abs(weights * levels.step - ideal) @ reach + abs(weights) @ levels.error
    products = [weights * end for end in ends]
    below, above = (
        np.minimum(*products).clip(max=0).sum(axis=1),
        np.maximum(*products).clip(min=0).sum(axis=1),
    )
    largest = np.maximum(-below, above)
    # No order of adding rounds anything while every partial sum fits 24 bits.
    fits = largest * ROUNDOFF <= (lowest_bit(weights) * levels.grain).min(axis=1)
    return stray + np.where(fits, 0, (np.count_nonzero(weights, axis=1) + 2) * ROUNDOFF * largest)
