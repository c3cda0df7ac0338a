"""The NumPy model of what a circuit means. It shares nothing with the compiler."""

from collections.abc import Iterable

import numpy as np

from .circuit import Circuit, Shape
from .circuit.flat import Fires, Scores, Stage
from .circuit.shapes import Integers
from .trace import Bits, Trace, to_bits

_BATCH_BITS = 1 << 22


class Reference:
    """Evaluates a circuit on many vectors at once. Arrays have a row per wire and a column per vector."""

    def __init__(self, circuit: Circuit) -> None:
        self.flat = circuit.flat
        self._input_wires = np.concatenate([np.zeros(0, np.intp), *self.flat.inputs.values()])
        self._weights = {stage: _fastest_exact(stage.weights) for stage in self.flat.stages}

    def sums(self, stage: Stage, wires: Bits) -> Integers:
        weights = self._weights[stage]
        products = weights @ wires[stage.sources].astype(weights.dtype)
        return (products if weights.dtype == object else products.astype(np.int64)) + stage.bias[:, None]

    def settle(self, inputs: Bits, state: Bits) -> Bits:
        """The value of every wire, given the bits of the inputs and of the state."""
        wires = np.zeros((self.flat.size, inputs.shape[1]), np.uint8)
        wires[1] = 1
        wires[self._input_wires] = inputs
        wires[self.flat.state] = state
        for stage in self.flat.stages:
            wires[stage.outputs] = self._read(stage, wires).reshape(len(stage.outputs), -1)
        return wires

    def _read(self, stage: Stage, wires: Bits) -> np.ndarray:
        sums, reader = self.sums(stage, wires), stage.reader
        if isinstance(reader, Fires):
            fires = sums[:, None, :] >= reader.thresholds[:, :, None]
            return fires & ~wires[reader.veto].any(axis=0) if len(reader.veto) else fires
        if isinstance(reader, Scores):
            return to_bits(sums, reader.shape.bits).transpose(0, 2, 1)
        winners = sums.argmax(axis=0)
        if reader.one_hot:
            return winners == np.arange(len(sums))[:, None]
        return to_bits(winners, len(stage.outputs)).T


def _fastest_exact(weights: Integers) -> np.ndarray:
    """Floats get BLAS's speed, and are exact while every partial sum fits the mantissa."""
    if weights.dtype == object:
        return weights
    reach = int(abs(weights).sum(axis=1).max())
    return weights.astype(np.float32 if reach < 2**24 else np.float64 if reach < 2**53 else np.int64)


def evaluate(circuit: Circuit, inputs: Trace, signals: Iterable[str] | None = None) -> Trace:
    """Run a row per tick from the initial state. Returns the outputs, or else the named signals.

    Row t holds the values with row t's inputs applied, before the clock edge.
    """
    model, flat = Reference(circuit), circuit.flat
    if signals is None:
        watched, shapes = flat.outputs, circuit.output_shapes
    else:
        watched = {name: flat.signals[name] for name in signals}
        shapes = {name: circuit.shapes.get(name, Shape(len(wires))) for name, wires in watched.items()}
    picked = np.concatenate(list(watched.values()))
    given = Trace(circuit.inputs, inputs.bits, len(inputs)).matrix()
    seen = np.empty((len(inputs), len(picked)), np.uint8)
    state = initial = flat.initial_state[:, None]
    step = 1 if circuit.clocked else max(64, _BATCH_BITS // flat.size)
    for row in range(0, len(inputs), step):
        wires = model.settle(given[row : row + step].T, state)
        seen[row : row + step] = wires[picked].T
        if circuit.clocked:
            state = initial if inputs.reset is not None and inputs.reset[row] else wires[flat.next_state]
    return Trace.from_matrix(shapes, seen)
