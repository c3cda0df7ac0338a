"""How a model's answers compare with the right ones."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..diagnostics import printable
from ..encoder import Column, Label
from ..encoder.columns import Indices

_LARGEST_MATRIX = 30


def aligned(rows: Sequence[Sequence[object]]) -> str:
    texts = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return "\n".join("  " + "  ".join(map(str.rjust, row, widths)).rstrip() for row in texts)


@dataclass(frozen=True)
class Score:
    """`confusion[i][j]` rows have label i and were given label j. `majority` is the baseline's one answer."""

    labels: tuple[Label, ...]
    confusion: tuple[tuple[int, ...], ...]
    majority: Label

    @classmethod
    def of(
        cls, labels: Sequence[Label], truth: Column, given: Indices, majority: int | None = None
    ) -> "Score":
        """The baseline answers `labels[majority]`, or else the commonest of the true labels."""
        names = truth.categories[0]
        known = set(truth.categories[1][truth.indices_in(labels) >= 0].tolist())
        labels = (*labels, *(name for place, name in enumerate(names) if place not in known))
        confusion = np.zeros((len(labels), len(labels)), int)
        np.add.at(confusion, (truth.indices_in(labels), given), 1)
        majority = int(confusion.sum(axis=1).argmax()) if majority is None else majority
        return cls(labels, tuple(map(tuple, confusion.tolist())), labels[majority])

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def right(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def baseline(self) -> float:
        return sum(self.confusion[self.labels.index(self.majority)]) / self.rows

    @property
    def summary(self) -> str:
        baseline = f"always answering {printable(self.majority)} gets {self.baseline:.1%}"
        return f"{self.right} of {self.rows} rows right ({self.accuracy:.1%}); {baseline}"

    def __str__(self) -> str:
        if len(self.labels) > _LARGEST_MATRIX:
            return self.summary
        rows: list[list[object]] = [["true \\ predicted", *self.labels, "right"]]
        for place, (label, row) in enumerate(zip(self.labels, self.confusion, strict=True)):
            rows.append([label, *row, f"{row[place] / sum(row):.1%}" if any(row) else ""])
        return f"{self.summary}\n{aligned(rows)}"

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("rows", "right", "accuracy", "baseline")} | asdict(
            self
        )
