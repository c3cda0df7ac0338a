"""What a submission may use, and the size of a circuit as the limits count it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..circuit import Circuit, Shape
from ..circuit.flat import Wins
from ..diagnostics import InputError, counted


@dataclass(frozen=True)
class Limits:
    """`weight` bounds weights of either sign. Each submission gets `seconds` of CPU time, and `megabytes`."""

    neurons: int | None = None
    weight: int | None = None
    seconds: float = 10
    megabytes: int = 1000

    def __post_init__(self) -> None:
        if min(self.neurons or 0, self.weight or 0) < 0:
            raise InputError("a limit on neurons or weights cannot be negative")
        if not (0 < self.seconds < math.inf and self.megabytes > 0):
            raise InputError("the time and the memory for a submission must be numbers above 0")

    @property
    def need_a_spec(self) -> bool:
        return self.neurons is not None or self.weight is not None

    def breaches(self, neurons: int, weight: int) -> list[str]:
        found = []
        if self.neurons is not None and neurons > self.neurons:
            found.append(f"it has {counted(neurons, 'neuron')}, and the limit is {self.neurons:,}")
        if self.weight is not None and weight > self.weight:
            found.append(f"it has a weight of size {weight:,}, and the limit is {self.weight:,}")
        return found


def neuron_count(circuit: Circuit) -> int:
    """Every copy of a part counts. So does each bit of a sum, since its lowest alone would give XOR."""
    stages = circuit.flat.stages
    return sum(len(each.weights if isinstance(each.reader, Wins) else each.outputs) for each in stages)


def largest_weight(circuit: Circuit, input_shapes: Iterable[Shape]) -> int:
    """The most that one wire counts in one sum, so that naming a wire twice is no way round a limit.

    A bit of an input that is a number in `input_shapes` is measured against its place value.
    """
    flat = circuit.flat
    worth = np.ones(flat.size, object)
    for wires, shape in zip(flat.inputs.values(), input_shapes, strict=True):
        worth[wires] = [abs(value) for value in shape.place_values] * shape.count
    largest = 0
    for stage in flat.stages:
        wires, columns = np.unique(stage.sources, return_inverse=True)
        totals = np.zeros((len(wires), len(stage.weights)), stage.weights.dtype)
        np.add.at(totals, columns, stage.weights.T)
        sizes = -(-abs(totals).max(axis=1) // worth[wires])
        largest = max([largest, *sizes[wires > 1].tolist()])
    return int(largest)
