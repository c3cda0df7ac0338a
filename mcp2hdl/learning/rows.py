"""Training rows as codes, with what every family of models needs to know of the task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..encoder.columns import Floats, Indices
from .dataset import shuffled_by_class
from .variables import Codes, Variable

_MOST_CELLS = 2e7
_MOST_WORK = 6e7
_DENSE_ROWS = 3500


@dataclass(frozen=True, eq=False)
class Rows:
    variables: Sequence[Variable]
    codes: Codes
    targets: Indices
    weights: Floats
    classes: int
    ternary: bool
    seed: int

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def highest(self) -> Codes:
        return np.array([variable.shape.highest for variable in self.variables], np.int32)

    @property
    def chances(self) -> Floats:
        """The labels, as a row of 0 and 1 per class."""
        return np.eye(self.classes)[:, self.targets]

    @property
    def leave_gaps(self) -> bool:
        """Whether the rows are few, and largely numbers: nothing lies between two categories."""
        numbers = {variable.column for variable in self.variables if variable.shape.is_number}
        return len(self) < _DENSE_ROWS and 3 * len(numbers) >= len({each.column for each in self.variables})

    @property
    def reach(self) -> float:
        """How far to move made-up rows. With few columns the rows lie close, and show finer detail."""
        return 0.3 * min(1, len(self.variables) / 30) ** 0.4

    def select(self, rows: np.ndarray) -> "Rows":
        return replace(self, codes=self.codes[rows], targets=self.targets[rows], weights=self.weights[rows])

    def sample(self, most: float) -> "Rows":
        """At most so many rows. Common classes lose most, and the rows that stay count for those that go."""
        if len(self) <= most:
            return self
        counts = np.bincount(self.targets, minlength=self.classes)
        kept = np.minimum(counts, np.ceil(most * np.sqrt(counts) / np.sqrt(counts).sum()))
        places = shuffled_by_class(self.targets, self.seed) - (counts.cumsum() - counts)[self.targets]
        sample = self.select(places < kept[self.targets])
        return replace(sample, weights=sample.weights * (counts / kept.clip(1))[sample.targets])

    def affordable(self, terms: int) -> float:
        """How many rows can be fitted with so many candidate terms, in bounded time and memory."""
        return max(1000, min(_MOST_CELLS, _MOST_WORK / self.classes) / terms)

    def made_up(self, count: int, reach: float) -> tuple[Codes, Indices]:
        """New rows, and the row that each is near. Each moves by part of the difference of two others."""
        random = np.random.RandomState(self.seed)
        near, one, other = np.arange(count) % len(self), *random.randint(len(self), size=(2, count))
        moves = reach * (self.codes[one] - self.codes[other])
        moved = np.floor(self.codes[near] + moves + random.random_sample(moves.shape))
        return moved.clip(0, self.highest).astype(np.int32), near
