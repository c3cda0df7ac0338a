"""The exact search for a threshold."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..circuit.shapes import Integers
from ..diagnostics import InputError, Problem
from ..encoder import Column, ColumnKey
from ..encoder.columns import Floats
from .dataset import is_bit, rows_with_labels
from .results import Trial

Curve = tuple[tuple[int, float], ...]
_CURVE_POINTS = 200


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


def loss_curve(tried: Sequence[Trial]) -> Curve:
    """Few enough points to keep in a spec, the lowest among them."""
    best = min(tried, key=lambda trial: trial.loss, default=None)
    every = len(tried) // _CURVE_POINTS + 1
    kept = [trial for place, trial in enumerate(tried) if place % every == 0 or trial is best]
    return tuple((each.threshold, round(each.loss) if each.loss % 1 == 0 else each.loss) for each in kept)


def _tried_on_file(
    data: Path, label: ColumnKey, weights: Mapping[str, int], veto: Sequence[str]
) -> tuple[Trial, ...]:
    from ..encoder.reading import read_table

    table = read_table(data, header=True)
    table = table.select(rows_with_labels(table, table[label]))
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
