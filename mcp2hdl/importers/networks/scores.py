"""Integer scores that put the classes in the same order as the graph's float scores do, ties included."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...circuit import Element, Layer, Sum, Winner
from .graph import Node
from .grids import ROUNDOFF, common_step
from .steps import Step, run
from .sums import Sums

_MAX_CLASSES = 2_000
_MAX_LISTED = 2_000_000
_MAX_RANKED = 1_024
_MAX_DOUBLINGS = 30
_MAX_SCORE = 2**50


@dataclass(frozen=True)
class Scores:
    """The scores `factors * sums + biases`. The graph's are `scale * score + offset`, give or take `error`.

    Where the graph's scores lie on no lines, `ranks` has the score for each value of each sum instead.
    `doubtful` marks the classes whose order the graph's rounding could change.
    """

    sums: Sums
    factors: np.ndarray
    biases: np.ndarray
    scale: float
    offset: float
    error: float
    doubtful: np.ndarray
    ranks: np.ndarray | None = None

    def elements(self, name: str, winner: bool) -> list[Element]:
        kind, sums = Winner if winner else Sum, self.sums
        if self.ranks is not None:
            thresholds = np.minimum(sums.low + np.arange(1, len(self.ranks))[:, None], sums.high + 1).T
            rises = np.diff(self.ranks, axis=0).T
            weights = (np.eye(len(rises), dtype=np.int64)[:, :, None] * rises).reshape(len(rises), -1)
            return [
                Layer("met", sums.source, sums.weights, thresholds),
                kind(name, "met", weights, self.ranks[0]),
            ]
        if (self.factors & self.factors - 1).any():  # multiplying once is cheaper than in every weight
            return [
                Sum("sums", sums.source, sums.weights),
                kind(name, "sums", np.diag(self.factors), self.biases),
            ]
        return [kind(name, sums.source, sums.weights * self.factors[:, None], self.biases)]


def check_classes(count: int, node: Node) -> None:
    if count > _MAX_CLASSES:
        node.fail(f"it gives more scores than the limit of {_MAX_CLASSES:,}")


def order_scores(sums: Sums, steps: Sequence[Step], node: Node, as_numbers: bool) -> Scores:
    """`as_numbers` keeps the units of the graph's own sum, where a winner alone can do with coarser ones."""
    check_classes(len(sums.weights), node)
    sums = sums.rising(steps)
    if not np.isfinite(run(steps, sums.value(np.array([sums.low, sums.high])))).all():
        node.fail("a score can be infinite")
    longest, classes = max(2, int((sums.high - sums.low).max()) + 1), len(sums.weights)
    is_linear = all(step.is_linear for step in steps)
    lines = _Lines(sums, steps, as_numbers)
    is_certain = not sums.slack.any()
    if is_linear and (classes == 1 or (is_certain and lines.are_unrounded() and lines.have_one_step)):
        return lines.exact(node)
    if (is_certain or not is_linear) and longest * classes <= _MAX_LISTED:
        listed = np.minimum(sums.low + np.arange(longest)[:, None], sums.high)
        values = run(steps, sums.value(listed), exact=not is_certain)
        if is_linear and (found := _ordered_like(values, listed, lines)):
            return found
        if longest <= _MAX_RANKED and longest * classes**2 <= _MAX_LISTED:
            ranks = np.unique(values, return_inverse=True)[1].reshape(values.shape)
            return replace(lines.rounded(1), ranks=ranks, doubtful=sums.slack > 0)
    if not is_linear:
        node.fail(
            "its scores are clipped floats with too many values to rank; quantise them, or drop the clipping"
        )
    return replace(lines.exact(node), doubtful=lines.too_close())


def _ordered_like(values: np.ndarray, sums: np.ndarray, lines: "_Lines") -> Scores | None:
    """The first candidate that sorts every value of every class as the graph does."""
    classes = np.indices(values.shape)[1].ravel()
    order = np.lexsort((-classes, values.ravel()))
    sums, classes = sums.ravel()[order], classes[order]
    for candidate in lines.candidates():
        scores = (candidate.factors[classes] * sums + candidate.biases[classes]) * values.shape[1] - classes
        if (np.diff(scores) >= 0).all():
            return candidate
    return None


class _Lines:
    """Each class's score in exact arithmetic, as `slope * sum + start`."""

    def __init__(self, sums: Sums, steps: Sequence[Step], as_numbers: bool) -> None:
        self.sums, self.steps = sums, steps
        factors = [step for step in steps if step.function in (np.multiply, np.divide)]
        self.gains = run(factors, np.ones(len(sums.step)), exact=True)
        self.slopes = self.gains * sums.step * (sums.high > sums.low)
        at_zero = run([step for step in steps if step.is_linear], np.zeros(len(sums.step)), exact=True)
        self.starts = self.gains * sums.value(np.where(sums.high > sums.low, 0, sums.low)) + at_zero
        step = common_step(self.slopes, stored=False)
        self.have_one_step = step is not None
        self.unit = (step or abs(self.slopes).max()) / (2 if as_numbers and sums.has_halves else 1)
        self.offset = float(at_zero[0]) if ((at_zero / self.unit).round(6) % 1).any() else 0.0
        first = (self.starts[0] - self.offset) / self.unit
        self.offset += self.unit * round(first - round(first), 9)
        self.reach = np.maximum(abs(sums.low), abs(sums.high))

    def rounded(self, multiple: int) -> Scores:
        scale = self.unit / multiple
        factors, biases = np.rint(self.slopes / scale), np.rint((self.starts - self.offset) / scale)
        error = abs(factors * scale - self.slopes) * self.reach + abs(
            biases * scale + self.offset - self.starts
        )
        factors, biases = (each.clip(-_MAX_SCORE, _MAX_SCORE).astype(np.int64) for each in (factors, biases))
        return Scores(
            self.sums, factors, biases, scale, self.offset, error.max(), np.zeros(len(biases), bool)
        )

    def candidates(self) -> Iterator[Scores]:
        """Ever finer roundings, for as long as their scores fit 64 bits with room to spare."""
        largest = (abs(self.slopes) * self.reach + abs(self.starts - self.offset)).max() / self.unit
        for doublings in range(_MAX_DOUBLINGS):
            if largest * 2**doublings > _MAX_SCORE:
                return
            yield self.rounded(1 << doublings)

    def _gaps(self) -> np.ndarray:
        """For each pair of classes, how many units the one starts above the other."""
        return ((self.starts[:, None] - self.starts) / self.unit).round(7)

    def exact(self, node: Node) -> Scores:
        """With one step, the coarsest scores in the exact order. Without, scores finer than float32's."""
        needed, candidates = np.ceil(self._gaps()), list(self.candidates())
        if not candidates:
            node.fail("its scores would take over 50 bits, since a bias is vast beside the weights")
        for each in candidates:
            given = np.ceil((each.biases[:, None] - each.biases) / round(self.unit / each.scale))
            if self.have_one_step and not np.tril(needed != given).any():
                break
        return each

    def are_unrounded(self) -> bool:
        """Rounding sets in with the largest numbers, which the ends of the sums' ranges give."""
        near = np.arange(256)[:, None]
        ends = np.vstack([self.sums.low + near, self.sums.high - near]).clip(self.sums.low, self.sums.high)
        values = self.sums.value(ends)
        return bool((run(self.steps, values) == run(self.steps, values, exact=True)).all())

    def too_close(self) -> np.ndarray:
        """The classes whose score can come within the graph's rounding of another's."""
        largest = abs(self.slopes) * self.reach + abs(self.starts)
        errors = abs(self.gains) * self.sums.slack + 2 * len(self.steps) * ROUNDOFF * largest
        gaps = self._gaps()
        distances = abs(gaps - gaps.round()) * self.unit * self.have_one_step
        return ((distances <= errors[:, None] + errors) & ~np.eye(len(gaps), dtype=bool)).any(axis=1)
