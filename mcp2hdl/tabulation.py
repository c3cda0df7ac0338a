"""Truth tables and state tables."""

from collections.abc import Iterator, Mapping

import numpy as np

from .circuit import Circuit, Shape
from .diagnostics import InputError
from .loading import Source, load
from .reference import Reference
from .trace import Bits, Trace, to_bits

MAX_TABLE_BITS = 24
_BATCH_BITS = 1 << 22


def table(source: Source) -> Trace:
    """Every row of the truth table, counting upwards with the first input most significant.

    A clocked circuit gives its state table: the inputs, each stored signal, the outputs, and each stored
    signal's next value as "NAME_next". A column whose name is taken already gets "_out" after it.
    """
    return Trace.joined(list(table_chunks(source)))


def table_chunks(source: Source) -> Iterator[Trace]:
    """The rows of `table`, a few megabytes at a time."""
    circuit = load(source).circuit
    flat = circuit.flat
    stored = {name: circuit.shape_of(name) for name in flat.stored}
    counted = {**circuit.inputs, **stored}
    if (width := sum(shape.width for shape in counted.values())) > MAX_TABLE_BITS:
        raise InputError(
            f"{circuit.name!r} has {width:,} bits of {'input and state' if stored else 'input'}, and a table "
            f"stops at {MAX_TABLE_BITS}; run the rows that you want with `sim`"
        )
    model, size = Reference(circuit), max(256, _BATCH_BITS // flat.size)
    for start in range(0, 1 << width, size):
        yield _rows(circuit, model, counted, stored, np.arange(start, min(start + size, 1 << width)))


def _rows(
    circuit: Circuit,
    model: Reference,
    counted: Mapping[str, Shape],
    stored: Mapping[str, Shape],
    numbers: np.ndarray,
) -> Trace:
    flat, given = circuit.flat, _counting(counted, numbers)
    bits = given.matrix().T
    inputs = len(bits) - len(flat.state)
    wires = model.settle(bits[:inputs], bits[inputs:])
    # An output that is a stored signal has its column already.
    shapes = {name: shape for name, shape in circuit.output_shapes.items() if name not in stored}
    outputs = Trace(shapes, {name: wires[flat.outputs[name]].T for name in shapes}, len(numbers))
    following = Trace.from_matrix(
        {f"{name}_next": each for name, each in stored.items()}, wires[flat.next_state].T
    )
    return given.beside(outputs).beside(following)


def _counting(shapes: Mapping[str, Shape], numbers: np.ndarray) -> Trace:
    """Each column counts upwards, a signed one from its lowest value, and the last column fastest."""
    bits: dict[str, Bits] = {}
    for name, shape in reversed(list(shapes.items())):
        item = shape if shape.is_number else shape.as_one_number
        items: list[Bits] = []
        for _ in range(item.count):
            items.insert(0, to_bits(numbers % (1 << item.bits) + item.lowest, item.bits))
            numbers = numbers >> item.bits
        bits[name] = np.hstack(items)
    return Trace(shapes, bits, len(numbers))
