"""The threshold of a written neuron, found from a data file that its spec names."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..circuit.shapes import Integers
from ..diagnostics import InputError, Problem
from ..encoder import Column, ColumnKey, read_table
from .screening import is_bit
from .thresholds import Curve, Trial, loss_curve, trials


def fit_threshold(data: Path, label: ColumnKey, weights: Mapping[str, int], veto: Sequence[str] = ()) -> int:
    """The threshold with the fewest errors, the smallest on a tie. Columns are found by the inputs' names.

    The neuron is to fire for 1 or yes, or for the later of two other labels in sorted order.
    """
    return min(_tried_on_file(data, label, weights, veto), key=lambda trial: trial.loss).threshold


def threshold_losses(
    data: Path, label: ColumnKey, weights: Mapping[str, int], veto: Sequence[str] = ()
) -> Curve:
    """The losses from which `fit_threshold` chooses."""
    return loss_curve(_tried_on_file(data, label, weights, veto))


def _tried_on_file(
    data: Path, label: ColumnKey, weights: Mapping[str, int], veto: Sequence[str]
) -> tuple[Trial, ...]:
    table = read_table(data, header=True)
    table = table.select(table.rows_with_labels(table[label]))
    columns, problems = {}, list[Problem]()
    for name in (*weights, *veto):
        try:
            columns[name] = _whole_numbers(table[name])
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    names, classes = table[label].categories
    if len(names) > 2 and not is_bit(table[label]):
        table.fail(f"{table[label]} holds {len(names):,} different labels, and a neuron tells two apart")
    fires = table[label].numbers == 1 if is_bit(table[label]) else classes == 1
    sums, lowest, highest = np.zeros(len(table), object), 0, 0
    for name, weight in weights.items():
        sums += columns[name] * int(weight)
        ends = [int(weight) * end for end in (0, 1, min(columns[name]), max(columns[name]))]
        lowest, highest = lowest + min(ends), highest + max(ends)
    for name in veto:
        sums[columns[name] != 0] = lowest - 1
    candidates = np.array(sorted({lowest} | {each + 1 for each in sums if each < highest}), object)
    return trials(sums, fires, np.ones(len(table)), candidates)


def _whole_numbers(column: Column) -> Integers:
    numbers = column.numbers
    if (wrong := ~np.isfinite(numbers) | (numbers != np.floor(numbers))).any():
        row = int(wrong.argmax())
        column.fail(
            row, f"{column} holds {column.text(row)!r}; an input is 0 or 1, yes or no, or a whole number"
        )
    return np.array(list(map(int, numbers)), object)
