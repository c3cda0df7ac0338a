"""The NumPy model of what a circuit means. It shares nothing with the compiler."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from .circuit import Circuit
from .circuit.flat import Fires, FlatCircuit, Scores, Stage, Wires
from .circuit.shapes import Integers
from .diagnostics import InputError, suggestion
from .trace import Bits, Trace, to_bits

_BATCH_BITS = 1 << 22
_REMEMBERED_BYTES = 1 << 25
_MOST_IN_A_ROW = 32
_EXACT_IN_FLOAT32 = 2**24
# OpenBLAS can raise this flag on stale lanes of its own buffer. The operands here are always finite.
_quiet_blas = np.errstate(invalid="ignore")


class Reference:
    """Evaluates a circuit on many vectors at once. Arrays have a row per wire and a column per vector."""

    def __init__(self, circuit: Circuit) -> None:
        self.flat = circuit.flat
        self._input_wires = np.concatenate([np.zeros(0, np.intp), *self.flat.inputs.values()])
        self._weights = functools.cache(lambda stage: _fastest_exact(stage.weights))
        self._steps = _steps(self.flat)

    @_quiet_blas
    def sums(self, stage: Stage, wires: Bits) -> Integers:
        weights = self._weights(stage)
        products = weights @ wires[stage.sources].astype(weights.dtype)
        return (products if weights.dtype == object else products.astype(np.int64)) + stage.bias[:, None]

    def settle(self, inputs: Bits, state: Bits) -> Bits:
        """The value of every wire, given the bits of the inputs and of the state."""
        wires = np.zeros((self.flat.size, inputs.shape[1]), np.uint8)
        wires[1] = 1
        wires[self._input_wires] = inputs
        wires[self.flat.state] = state
        for step in self._steps:
            values = step.fire(wires) if isinstance(step, _Row) else self._read(step, wires)
            wires[step.outputs] = values.reshape(len(step.outputs), inputs.shape[1])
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
    return weights.astype(
        np.float32 if reach < _EXACT_IN_FLOAT32 else np.float64 if reach < 2**53 else np.int64
    )


class _Row:
    """Small neurons of one size that do not read each other. A netlist has too many for a NumPy call each."""

    def __init__(self, stages: Sequence[Stage], readers: Sequence[Fires]) -> None:
        self.outputs = np.concatenate([stage.outputs for stage in stages])
        self._sources = np.array([stage.sources for stage in stages])
        self._weights = np.array([stage.weights for stage in stages], np.float32)
        self._veto = np.array([reader.veto for reader in readers])
        needs = [
            reader.thresholds.item() - stage.bias.item()
            for stage, reader in zip(stages, readers, strict=True)
        ]
        self._thresholds = np.array(needs, np.float32)[:, None]

    @_quiet_blas
    def fire(self, wires: Bits) -> np.ndarray:
        fires = (self._weights @ wires[self._sources].astype(np.float32))[:, 0] >= self._thresholds
        return fires & ~wires[self._veto].any(axis=1) if self._veto.size else fires


def _steps(flat: FlatCircuit) -> list[Stage | _Row]:
    """The stages by their depth, with the small neurons of each depth in rows."""
    depth = [0] * flat.size
    alone: list[tuple[int, Stage | _Row]] = []
    rows: dict[tuple[int, int, int], tuple[list[Stage], list[Fires]]] = {}
    for stage in flat.stages:
        reader = stage.reader
        read = stage.sources.tolist() + (reader.veto.tolist() if isinstance(reader, Fires) else [])
        level = 1 + max(map(depth.__getitem__, read), default=0)
        for wire in stage.outputs.tolist():
            depth[wire] = level
        if isinstance(reader, Fires) and len(stage.outputs) == 1 and len(read) <= _MOST_IN_A_ROW:
            numbers = [*stage.weights[0].tolist(), stage.bias.item(), reader.thresholds.item()]
            if sum(map(abs, numbers)) < _EXACT_IN_FLOAT32:
                stages, readers = rows.setdefault((level, len(stage.sources), len(read)), ([], []))
                stages.append(stage)
                readers.append(reader)
                continue
        alone.append((level, stage))
    steps = alone + [(key[0], _Row(*members)) for key, members in rows.items()]
    return [step for _, step in sorted(steps, key=lambda pair: pair[0])]


class Run:
    """One run of a circuit from its initial state, which may be fed a few rows at a time."""

    def __init__(self, circuit: Circuit, signals: Iterable[str] | None = None) -> None:
        self.circuit, self._model, flat = circuit, Reference(circuit), circuit.flat
        watched, self._shapes = flat.outputs, circuit.output_shapes
        if signals is not None:
            watched = {name: _wires_of(name, flat) for name in signals}
            self._shapes = {name: circuit.shape_of(name) for name in watched}
        self._picked = np.concatenate([np.zeros(0, np.intp), *watched.values()])
        self._state = self._initial = flat.initial_state.tobytes()
        # A small machine meets the same state and inputs again and again.
        tick_bytes = 400 + 2 * len(self._state) + len(self._picked) + sum(map(len, flat.inputs.values()))
        self._tick = functools.lru_cache(_REMEMBERED_BYTES // tick_bytes)(self._one_tick)

    def step(self, inputs: Trace) -> Trace:
        """Row t holds the values with row t's inputs applied, before the clock edge."""
        for name, shape in self.circuit.inputs.items():
            if name not in inputs.shapes or inputs.shapes[name].width != shape.width:
                raise InputError(f"the trace lacks the input {name!r}, of width {shape.width:,}")
        given = Trace(self.circuit.inputs, inputs.bits, len(inputs)).matrix().astype(np.uint8, copy=False)
        seen = self._ticks(given, inputs.reset) if self.circuit.clocked else self._at_once(given)
        return Trace.from_matrix(self._shapes, seen)

    def _at_once(self, given: Bits) -> Bits:
        seen = np.empty((len(given), len(self._picked)), np.uint8)
        size = max(256, _BATCH_BITS // self.circuit.flat.size)
        for row in range(0, len(given), size):
            wires = self._model.settle(given[row : row + size].T, np.zeros((0, 1), np.uint8))
            seen[row : row + size] = wires[self._picked].T
        return seen

    def _ticks(self, given: Bits, reset: np.ndarray | None) -> Bits:
        seen, bits, width = bytearray(), given.tobytes(), given.shape[1]
        for row, resets in enumerate([False] * len(given) if reset is None else reset.tolist()):
            shown, following = self._tick(bits[row * width : (row + 1) * width], self._state)
            seen += shown
            self._state = self._initial if resets else following
        return np.frombuffer(seen, np.uint8).reshape(len(given), len(self._picked))

    def _one_tick(self, inputs: bytes, state: bytes) -> tuple[bytes, bytes]:
        wires = self._model.settle(*(np.frombuffer(each, np.uint8)[:, None] for each in (inputs, state)))
        return wires[self._picked].tobytes(), wires[self.circuit.flat.next_state].tobytes()


def _wires_of(name: str, flat: FlatCircuit) -> Wires:
    if name not in flat.signals:
        raise InputError(f"there is no signal {name!r}{suggestion(name, flat.signals)}")
    return flat.signals[name]


def evaluate(circuit: Circuit, inputs: Trace, signals: Iterable[str] | None = None) -> Trace:
    """Run a row per tick from the initial state. Returns the outputs, or else the named signals.

    Row t holds the values with row t's inputs applied, before the clock edge.
    """
    return Run(circuit, signals).step(inputs)
