"""Neurons, layers, sums and winners in one form: a matrix of weights over signals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ..diagnostics import InputError, Problem, counted
from .elements import Element, Layer, Neuron, Sum, Weighted, Winner
from .shapes import BIT, Integers, Shape, Slice, integer_array, resolve

MAX_WEIGHTS = 50_000_000


@dataclass(frozen=True, eq=False)
class Form:
    """The sums `weights @ items of sources + bias`, and the thresholds on them: rows by k, k may be 0."""

    sources: tuple[Slice, ...]
    weights: Integers
    bias: Integers
    thresholds: Integers
    veto: tuple[Slice, ...]

    def bit_weights(self) -> Integers:
        """The weights with a column per bit, so that a number counts by its value."""
        shapes = [source.shape for source in self.sources]
        if not any(shape.is_number for shape in shapes):
            return self.weights
        places = integer_array([value for shape in shapes for value in shape.place_values * shape.count])
        weights = np.repeat(self.weights, [shape.bits for shape in shapes for _ in range(shape.count)], 1)
        if int(abs(weights).max()) * int(abs(places).max()) >= 2**62:
            weights = weights.astype(object)
        return integer_array(weights * places)

    def ranges(self) -> tuple[list[int], list[int]]:
        """The least and the greatest value of each sum."""
        weights = self.bit_weights()
        lowest, highest = (pick(weights, 0).sum(axis=1) + self.bias for pick in (np.minimum, np.maximum))
        return lowest.tolist(), highest.tolist()


def form_of(element: Weighted, shapes: Mapping[str, Shape]) -> Form:
    """Raises `InputError` where the element's arrays do not fit what it reads."""
    veto = tuple(resolve(reference, shapes) for reference in getattr(element, "veto", ()))
    if isinstance(element, Neuron):
        return _neuron_form(element, shapes, veto)
    sources = tuple(resolve(reference, shapes) for reference in element.sources)
    columns = sum(source.shape.count for source in sources)
    weights = _matrix(element, columns)
    rows = len(weights)
    if isinstance(element, Layer):
        thresholds = _per_row(element, "thresholds", rows)
        return Form(sources, weights, np.zeros(rows, np.int64), thresholds, veto)
    bias = _per_row(element, "bias", rows)
    if bias.shape[1] != 1:
        _fail(element, "a bias is one number, or one for each row of weights", "bias")
    return Form(sources, weights, bias[:, 0], np.zeros((rows, 0), np.int64), veto)


def size_of(element: Element, shapes: Mapping[str, Shape]) -> int:
    """The weights and wires that an element takes once it is written out, before any of them is made."""
    read = [resolve(reference, shapes).shape for _, reference in element.references()]
    rows = 1
    if isinstance(element, Layer | Sum | Winner):
        given = element.weights
        rows = sum(shape.count for shape in read) if given is None else len(np.atleast_2d(given))
    tallies = (
        rows * max(rows, np.size(element.thresholds)) if isinstance(element, Layer) and element.count else 0
    )
    return rows * sum(shape.width for shape in read) + tallies


def shape_from_arrays(element: Weighted) -> Shape | None:
    """The shape of the result, where it does not depend on what the element reads."""
    if isinstance(element, Neuron):
        return BIT
    if isinstance(element, Sum) or element.weights is None:
        return None
    rows = len(np.atleast_2d(element.weights))
    if isinstance(element, Winner):
        return _winner_shape(element, rows)
    levels = _per_row(element, "thresholds", rows).shape[1]
    return Shape.holding(0, levels, rows) if element.count else Shape(rows * levels)


def result_shape(element: Weighted, form: Form) -> Shape:
    if isinstance(element, Winner):
        return _winner_shape(element, len(form.weights))
    if shape := shape_from_arrays(element):
        return shape
    lowest, highest = form.ranges()
    return Shape.holding(min(lowest), max(highest), len(lowest))


def _winner_shape(winner: Winner, scores: int) -> Shape:
    return Shape(scores) if winner.one_hot else Shape.holding(0, scores - 1)


def _neuron_form(neuron: Neuron, shapes: Mapping[str, Shape], veto: tuple[Slice, ...]) -> Form:
    if not isinstance(neuron.threshold, int):
        _fail(neuron, "a neuron has one threshold; for several on one sum, use a layer", "threshold")
    seen = set(neuron.weights)
    for index, reference in enumerate(neuron.excite):
        if reference in seen:
            _fail(neuron, f"{reference!r} is counted twice; give it one entry in `weights`", "excite", index)
        seen.add(reference)
    sources, row = [], [np.zeros(0, np.int64)]
    for reference, weight in [*neuron.weights.items(), *((each, np.array(1)) for each in neuron.excite)]:
        sources.append(resolve(reference, shapes))
        count = sources[-1].shape.count
        if weight.shape not in ((), (count,)):
            message = f"{reference!r} takes one weight, or a list of {count}; this has {weight.size}"
            _fail(neuron, message, "weights", reference)
        row.append(weight if weight.ndim else weight.repeat(count))
    thresholds = integer_array([[neuron.threshold]])
    return Form(
        tuple(sources), integer_array(np.concatenate(row)[None]), np.zeros(1, np.int64), thresholds, veto
    )


def _matrix(element: Any, columns: int) -> Integers:
    if element.weights is None and isinstance(element, Winner):
        return np.eye(columns, dtype=np.int64)
    weights = np.atleast_2d(element.weights)
    if np.ndim(element.weights) not in (1, 2) or not weights.size:
        _fail(element, "weights are a table with a row per neuron and a column per input", "weights")
    if weights.shape[1] != columns:
        hint = "; are rows and columns swapped?" if len(weights) == columns else ""
        has, gives = counted(weights.shape[1], "column"), counted(columns, "input")
        _fail(element, f"the weights have {has}, but `from` gives {gives}{hint}", "weights")
    return weights


def _per_row(element: Weighted, attribute: str, rows: int) -> Integers:
    """Return the values with a row for each row of weights."""
    values = integer_array(getattr(element, attribute))
    if values.ndim == 0:
        return np.broadcast_to(values, (rows, 1))
    if values.ndim == 1 or (values.shape == (1, rows) and rows > 1):
        values = values.reshape(-1, 1)
    if values.ndim != 2 or len(values) != rows or not values.size:
        message = f"the weights have {counted(rows, 'row')}, but `{attribute}` has {len(values):,}"
        _fail(element, message if values.ndim == 2 else f"`{attribute}` is nested too deeply", attribute)
    return values


def _fail(element: Weighted, message: str, *key: str | int) -> NoReturn:
    raise InputError(Problem(message, key=(*element.key, *key)))
