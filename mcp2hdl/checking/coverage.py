"""How near to each threshold the vectors came, from each side."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..circuit.flat import Fires, Stage, Wins
from ..circuit.shapes import Integers
from ..reference import Reference
from ..trace import Bits


def rivals(sums: Integers) -> NDArray[np.intp]:
    """For each score, the best of the others."""
    lanes, best = np.arange(sums.shape[1]), sums.argmax(axis=0)
    rest = sums.copy()
    rest[best, lanes] = sums.min(axis=0) - 1
    return np.where(np.arange(len(sums))[:, None] == best, rest.argmax(axis=0), best)


def margins(reference: Reference, stage: Stage, wires: Bits) -> Integers:
    """A row for each threshold, 0 where it is just met; a class's is its best rival. Scores have none."""
    sums = reference.sums(stage, wires)
    if isinstance(stage.reader, Fires):
        return (sums[:, None, :] - stage.reader.thresholds[:, :, None]).reshape(-1, wires.shape[1])
    if isinstance(stage.reader, Wins):
        rival = rivals(sums)
        return sums - np.take_along_axis(sums, rival, axis=0) - (rival < np.arange(len(sums))[:, None])
    return sums


def thresholds_per_sum(stage: Stage) -> int:
    return stage.reader.thresholds.shape[1] if isinstance(stage.reader, Fires) else 1


def steps(stage: Stage) -> Integers:
    """For each threshold, the least by which its margin can change."""
    each = np.maximum(1, abs(np.gcd.reduce(stage.weights, axis=1)))
    return np.ones_like(each) if isinstance(stage.reader, Wins) else each.repeat(thresholds_per_sum(stage))


def decides(stage: Stage) -> bool:
    return isinstance(stage.reader, Fires) or (isinstance(stage.reader, Wins) and len(stage.weights) > 1)


@dataclass(frozen=True)
class Coverage:
    """Of all `thresholds`, those `at_edge` were seen just met and just missed, with no veto.

    `one_sided` names those that were never seen both met and missed.
    """

    thresholds: int
    at_edge: int
    one_sided: tuple[str, ...]


class Tally:
    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._steps = {stage: steps(stage)[:, None] for stage in reference.flat.stages if decides(stage)}
        self._seen = {stage: np.zeros((4, len(step)), bool) for stage, step in self._steps.items()}
        self._open = list(self._seen)

    def add(self, wires: Bits) -> None:
        for stage in self._open:
            margin, seen = margins(self._reference, stage, wires), self._seen[stage]
            if isinstance(stage.reader, Fires) and len(stage.reader.veto):
                margin = margin[:, ~wires[stage.reader.veto].any(axis=0)]
            met, near = margin >= 0, (-self._steps[stage] <= margin) & (margin < self._steps[stage])
            seen |= [each.any(axis=1) for each in (met, ~met, met & near, ~met & near)]
        self._open = [stage for stage in self._open if not self._seen[stage].all()]

    def gaps(self) -> NDArray[np.bool_]:
        """A column for each threshold of each stage: whether it was never just met, and never just missed."""
        return np.hstack(
            [
                ~self._seen[stage][2:] if decides(stage) else np.zeros((2, len(stage.weights)), bool)
                for stage in self._reference.flat.stages
            ]
        )

    def coverage(self) -> Coverage:
        one_sided = []
        for stage, seen in self._seen.items():
            several = thresholds_per_sum(stage)
            for index in np.flatnonzero(~seen[:2].all(axis=0)).tolist():
                which = f" (threshold {index % several})" if several > 1 else ""
                one_sided.append(stage.row_name(index // several) + which)
        return Coverage(
            sum(seen.shape[1] for seen in self._seen.values()),
            sum(int(seen.all(axis=0).sum()) for seen in self._seen.values()),
            tuple(one_sided),
        )
