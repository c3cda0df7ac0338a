"""What learning gives back, and how it reads."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..diagnostics import counted
from ..encoder import Column, Cuts, Label
from ..encoder.columns import Indices

if TYPE_CHECKING:
    from ..spec import Spec
    from .assembly import Frame
    from .model import Model

_LARGEST_MATRIX = 30


def printable(value: object) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in str(value))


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

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("rows", "right", "accuracy", "baseline")} | asdict(
            self
        )


@dataclass(frozen=True)
class Trial:
    """One threshold on the training rows. With 0/1 answers the squared loss is the (weighted) errors."""

    threshold: int
    loss: float
    accuracy: float


@dataclass(frozen=True)
class Size:
    """One model of the sweep. `accuracy` is cross-validated on the training rows."""

    kind: str
    luts: int
    accuracy: float
    chosen: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method makes of the training rows. `remarks` tell how it went."""

    model: "Model"
    frame: "Frame"
    trials: tuple[Trial, ...] = ()
    sweep: tuple[Size, ...] = ()
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Learned:
    """A learned spec and its report. `test` is None where no rows were held out."""

    spec: "Spec"
    method: str
    rule: str
    train: Score
    test: Score | None
    luts: int
    threshold: int | None
    trials: tuple[Trial, ...]
    sweep: tuple[Size, ...]
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        parts = []
        if self.method == "classic":
            rows = [(each.threshold, f"{each.loss:.10g}", f"{each.accuracy:.1%}") for each in self.trials]
            parts.append(aligned([("b", "loss", "accuracy"), *rows]))
        if self.sweep:
            sizes = [
                (each.kind, each.luts, f"{each.accuracy:.1%}", "chosen" * each.chosen) for each in self.sweep
            ]
            parts.append(aligned([("model", "LUTs", "cross-validated", ""), *sizes]))
        parts += ["\n".join(self.remarks), self.rule]
        held_out = self.test or "no rows, so the accuracy on new data is unknown"
        rules = self.spec.encoder.inputs.values() if self.spec.encoder else ()
        cuts = ", without the cuts (--raw-inputs puts them in)" * any(
            isinstance(each, Cuts) for each in rules
        )
        parts.append(
            f"Area: {counted(self.luts, 'LUT')}{cuts}\nTraining: {self.train.summary}\nHeld out: {held_out}"
        )
        return "\n\n".join(filter(None, parts))

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "rule": self.rule,
            "luts": self.luts,
            "threshold": self.threshold,
            "train": self.train.to_dict(),
            "test": self.test and self.test.to_dict(),
            "thresholds": list(map(asdict, self.trials)),
            "sweep": list(map(asdict, self.sweep)),
        }
