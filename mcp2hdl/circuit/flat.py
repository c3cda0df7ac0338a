"""A circuit with its parts written out and its wires numbered, for the checking side.

The reference model and the prover read this. The compiler does not: it walks the circuit itself, so that
a mistake here cannot sit on both sides of a check.
"""

import graphlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..diagnostics import InputError, Key, Problem
from .elements import Bus, Delay, Layer, Part, Sum, Weighted, Winner
from .loops import loop_problem
from .shapes import Integers, Shape, Slice

if TYPE_CHECKING:
    from .model import Circuit

Wires = NDArray[np.intp]
"""Wire numbers, least significant first. Wires 0 and 1 are the constants."""


@dataclass(frozen=True, eq=False)
class Fires:
    """A bit for each sum and each of its thresholds (rows by k), unless a veto wire is 1."""

    thresholds: Integers
    veto: Wires


@dataclass(frozen=True)
class Scores:
    """Each sum as a number of this shape, which always holds it."""

    shape: Shape


@dataclass(frozen=True)
class Wins:
    """The index of the highest sum, the lowest on a tie: in binary, or a bit per sum."""

    one_hot: bool


@dataclass(frozen=True, eq=False)
class Stage:
    """The sums `weights @ sources + bias`, a column per wire, and what reads them onto `outputs`."""

    name: str
    key: Key
    sources: Wires
    weights: Integers
    bias: Integers
    reader: Fires | Scores | Wins
    outputs: Wires

    def row_name(self, row: int) -> str:
        return self.name if len(self.weights) == 1 else f"{self.name}[{row}]"


@dataclass(frozen=True, eq=False)
class FlatCircuit:
    """Stages in an order in which they can be evaluated. On a clock edge `state` takes `next_state`.

    `signals` has every signal; one inside a part is named "part.signal" or "part[copy].signal".
    `stored` has those that are state: delays, and neurons under unit-delay timing.
    """

    size: int
    inputs: Mapping[str, Wires]
    outputs: Mapping[str, Wires]
    signals: Mapping[str, Wires]
    stages: tuple[Stage, ...]
    stored: Mapping[str, Wires]
    state: Wires
    next_state: Wires
    initial_state: NDArray[np.uint8]


def _joined(pieces: Iterable[Wires]) -> Wires:
    return np.concatenate([np.zeros(0, np.intp), *pieces])


class _Flattener:
    def __init__(self) -> None:
        self.size = 2
        self.signals: dict[str, Wires] = {}
        self.stages: list[Stage] = []
        self.copies: list[tuple[Wires, Wires, str, Key]] = []  # wires that only repeat other wires
        self.registers: list[tuple[str, Wires, Wires, int]] = []

    def fresh(self, width: int) -> Wires:
        self.size += width
        return np.arange(self.size - width, self.size)

    def add(self, circuit: "Circuit", inputs: Mapping[str, Wires], path: str, key: Key) -> dict[str, Wires]:
        """Write out one copy of a circuit, and return its outputs."""
        wires = dict(inputs)
        for name, shape in circuit.shapes.items():
            if name not in wires:
                wires[name] = self.fresh(shape.width)
        self.signals.update((path + name, each) for name, each in wires.items())

        def gather(pieces: Iterable[Slice | str]) -> Wires:
            slices = (circuit.resolve(piece) if isinstance(piece, str) else piece for piece in pieces)
            return _joined(
                np.array([each.start]) if each.signal is None else wires[each.signal][each.bits]
                for each in slices
            )

        for element in circuit.elements:
            name, place = path + element.name, key or element.key
            if isinstance(element, Bus):
                self.copies.append((wires[element.name], gather(element.sources), name, place))
            elif isinstance(element, Delay):
                self.registers.append((name, wires[element.name], gather(element.sources), element.init))
            elif isinstance(element, Part):
                given = {port: gather(references) for port, references in element.inputs.items()}
                self.add_part(element, given, wires, path, place)
            elif isinstance(element, Weighted):
                form, outputs = circuit.forms[element.name], wires[element.name]
                if circuit.takes_a_tick(element):
                    stored, outputs = outputs, self.fresh(len(outputs))
                    self.registers.append((name, stored, outputs, 0))
                reader: Fires | Scores | Wins = Fires(form.thresholds, gather(form.veto))
                if isinstance(element, Sum):
                    reader = Scores(circuit.shapes[element.name])
                elif isinstance(element, Winner):
                    reader = Wins(element.one_hot)
                stage = Stage(
                    name, place, gather(form.sources), form.bit_weights(), form.bias, reader, outputs
                )
                if isinstance(element, Layer) and element.count:
                    self.add_counted(stage, form.thresholds.shape, circuit.shapes[element.name])
                else:
                    self.stages.append(stage)
        return {output: gather([output]) for output in circuit.outputs}

    def add_counted(self, stage: Stage, thresholds: tuple[int, ...], shape: Shape) -> None:
        rows, levels = thresholds
        met = self.fresh(rows * levels)
        ones = np.repeat(np.eye(rows, dtype=np.int64), levels, axis=1)
        self.stages.append(replace(stage, outputs=met))
        self.stages.append(replace(stage, sources=met, weights=ones, reader=Scores(shape)))

    def add_part(
        self, part: Part, given: dict[str, Wires], wires: dict[str, Wires], path: str, key: Key
    ) -> None:
        outputs: dict[str, Wires] = {}
        for copy in range(part.repeat):
            inputs = {}
            for port, shape in part.circuit.inputs.items():
                pieces = given[port].reshape(-1, shape.width)
                inputs[port] = (
                    outputs[part.chain[port]] if copy and port in part.chain else pieces[copy % len(pieces)]
                )
            outputs = self.add(part.circuit, inputs, f"{path}{part.copy_name(copy)}.", key)
            for output, driven in outputs.items():
                signal = part.signal(output)
                self.copies.append((wires[signal].reshape(part.repeat, -1)[copy], driven, path + signal, key))

    def origins(self) -> Wires:
        """For each wire, the one that really drives it."""
        origin, is_copy = np.arange(self.size), np.zeros(self.size, bool)
        for copy, source, _, _ in self.copies:
            origin[copy], is_copy[copy] = source, True
        for _ in range(self.size.bit_length()):
            if not is_copy[origin].any():
                return origin
            origin = origin[origin]
        for copy, _, name, key in self.copies:
            if is_copy[origin[copy]].any():
                raise InputError(Problem(f"{name!r} is in a loop that has no delay", key=key))
        return origin


def _in_order(stages: list[Stage], size: int) -> tuple[Stage, ...]:
    driver = np.full(size, -1)
    for index, stage in enumerate(stages):
        driver[stage.outputs] = index
    sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for index, stage in enumerate(stages):
        read = (
            _joined([stage.sources, stage.reader.veto]) if isinstance(stage.reader, Fires) else stage.sources
        )
        sorter.add(index, *sorted(set(driver[read].tolist()) - {-1}))
    try:
        return tuple(stages[index] for index in sorter.static_order())
    except graphlib.CycleError as error:
        loop = [stages[index] for index in error.args[1]]
        raise InputError(loop_problem([stage.name for stage in loop], loop[0].key)) from None


def flatten(circuit: "Circuit") -> FlatCircuit:
    """Raises `InputError` for a loop without a delay."""
    flattener = _Flattener()
    inputs = {name: flattener.fresh(shape.width) for name, shape in circuit.inputs.items()}
    outputs = flattener.add(circuit, inputs, "", ())
    origin = flattener.origins()
    stages = []
    for stage in flattener.stages:
        reader = stage.reader
        if isinstance(reader, Fires):
            reader = Fires(reader.thresholds, origin[reader.veto])
        stages.append(replace(stage, sources=origin[stage.sources], reader=reader))
    registers = flattener.registers
    initial = [init >> bit & 1 for _, state, _, init in registers for bit in range(len(state))]
    return FlatCircuit(
        size=flattener.size,
        inputs=inputs,
        outputs={name: origin[wires] for name, wires in outputs.items()},
        signals={name: origin[wires] for name, wires in flattener.signals.items()},
        stages=_in_order(stages, flattener.size),
        stored={name: state for name, state, _, _ in registers},
        state=_joined(state for _, state, _, _ in registers),
        next_state=origin[_joined(source for _, _, source, _ in registers)],
        initial_state=np.array(initial, np.uint8),
    )
