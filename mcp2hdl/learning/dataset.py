"""Labelled rows: how much each counts, and how they are split."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..diagnostics import InputError, counted, log, suggestion
from ..encoder import Column, DataTable, Label, read_table
from ..encoder.cells import category_key
from ..encoder.columns import Floats, Indices

MAX_CLASSES = 100
FEW_ROWS = 20
"""Fewer rows than this are too few to hold any back, or to judge a column by."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """`targets` are indices into `labels`."""

    table: DataTable
    labels: tuple[Label, ...]
    targets: Indices

    def __len__(self) -> int:
        return len(self.targets)

    def select(self, rows: Indices) -> "Dataset":
        return replace(self, table=self.table.select(rows), targets=self.targets[rows])

    def row_weights(self, class_weight: str | Mapping[Any, float] | None) -> Floats:
        """How much each row counts; 1 on average."""
        weights = np.ones(len(self.labels))
        if isinstance(class_weight, Mapping):
            places = {category_key(label): place for place, label in enumerate(self.labels)}
            for label, weight in class_weight.items():
                if category_key(label) not in places:
                    raise InputError(
                        f"there is no label {label!r}{suggestion(str(label), map(str, self.labels))}"
                    )
                if not 0 < weight < math.inf:
                    raise InputError(f"the weight of {label!r} must be above 0, not {weight}")
                weights[places[category_key(label)]] = weight
        elif class_weight == "balanced":
            weights /= np.bincount(self.targets, minlength=len(weights)).clip(1)
        return weights[self.targets] / weights[self.targets].mean()


def labelled(table: DataTable, column: Column) -> Dataset:
    rows = table.rows_with_labels(column)
    names, targets = column.categories
    if len(names) == 1:
        table.fail(f"{column} holds the single class {names[0]!r}; learning needs at least two")
    if len(names) > MAX_CLASSES or (len(rows) >= FEW_ROWS and 2 * len(names) > len(rows)):
        found = f"{column} holds {len(names):,} different values in {len(rows):,} rows"
        table.fail(f"{found}; labels are at most {MAX_CLASSES} classes, with several rows each")
    if len(rows) >= FEW_ROWS:
        for lone in np.flatnonzero(np.bincount(targets[rows]) == 1):
            line, others = column.lines[np.argmax(targets == lone)], names[:lone] + names[lone + 1 :]
            log.warning(f"only row {line} has the label {names[lone]!r}{suggestion(names[lone], others)}")
    labels = tuple(int(name) if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name) else name for name in names)
    return Dataset(table, labels, targets).select(rows)


def from_arrays(rows: Any, labels: Any) -> Dataset:
    table = read_table(rows)
    if np.shape(labels) != (len(table),):
        raise InputError(
            f"{counted(len(table), 'row')} need as many labels, not the shape {np.shape(labels)}"
        )
    return labelled(table, read_table({"y": np.asarray(labels)})["y"])


def shuffled_by_class(targets: Indices, seed: int) -> Indices:
    """Each row's place in a seeded order in which the classes follow one another."""
    shuffled = np.random.RandomState(seed).permutation(len(targets))  # a stream that NumPy keeps fixed
    return np.argsort(shuffled[np.argsort(targets[shuffled], kind="stable")])


def split(targets: Indices, fraction: float, seed: int) -> tuple[Indices, Indices]:
    """Training and test rows, each class in proportion. Every class keeps a training row."""
    counts = np.bincount(targets)
    ends = np.ceil(np.cumsum(counts) * fraction - 1e-9).astype(int)
    held = np.minimum(np.diff(ends, prepend=0), counts - 1)
    in_test = shuffled_by_class(targets, seed) - (np.cumsum(counts) - counts)[targets] < held[targets]
    return np.flatnonzero(~in_test), np.flatnonzero(in_test)
