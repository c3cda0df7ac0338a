"""Check a circuit against the gates of its source. This shares nothing with the conversion."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...circuit import Circuit
from ...diagnostics import counted
from ...progress import progress
from ...reference import Reference
from ...trace import Bits
from ..result import Check
from ..source import Logic

_MAX_EXHAUSTIVE_WORK = 1 << 32  # rows times gates, neurons and weights
_MAX_EXHAUSTIVE_BITS = 22
_ALWAYS_EXHAUSTIVE_BITS = 18
_MAX_BATCH_WORK = 1 << 25
_RANDOM_ROWS = 1 << 16
_MAX_CUBE_WORK = 1 << 29


def check_logic(logic: Logic, circuit: Circuit) -> Check:
    """Latches count as inputs and as outputs, so what holds here holds for every run from the same start."""
    sources, targets = logic.source_nets, logic.target_nets
    model, flat, inputs = Reference(circuit), circuit.flat, len(logic.input_nets)
    if flat.initial_state.tolist() != [latch.initial for latch in logic.latches.values()]:
        return Check("failed", 0, "the latches start with other values than the source's")
    watched = np.concatenate([*flat.outputs.values(), flat.next_state])
    frees = [*map(logic.free.get, logic.output_nets), *[None] * len(logic.latches)]
    size = flat.size + len(logic.gates)
    batch = 1 << max(12, min(18, (_MAX_BATCH_WORK // size).bit_length()))
    work = size + sum(stage.weights.size for stage in flat.stages)
    piece = max(64, _MAX_BATCH_WORK // 4 // work)  # the model holds a float for each weight and row
    is_affordable = len(sources) <= _MAX_EXHAUSTIVE_BITS and work << len(sources) <= _MAX_EXHAUSTIVE_WORK
    exhaustive = is_affordable or len(sources) <= _ALWAYS_EXHAUSTIVE_BITS
    rows = 0
    with progress("checking against the source", unit="row") as bar:
        for bits in _every_row(len(sources), batch) if exhaustive else _sampled_rows(logic, batch, work):
            values = _evaluate(logic, dict(zip(sources, map(_packed, bits), strict=True)), bits.shape[1])
            pieces = np.split(bits, range(piece, bits.shape[1], piece), axis=1)
            results = np.hstack([model.settle(each[:inputs], each[inputs:])[watched] for each in pieces])
            for net, free, result in zip(targets, frees, results, strict=True):
                if wrong := (values[net] ^ _packed(result)) & ~(values[free] if free else 0):
                    row = bits[:, wrong.bit_length() - 1]
                    where = " ".join(f"{name}={bit}" for name, bit in zip(sources, row, strict=True))
                    return Check("failed", rows, f"{net!r} differs from the source where {where}")
            rows += bits.shape[1]
            bar.update(bits.shape[1])
    what = "row of inputs and state" if logic.latches else "row"
    cares = ", wherever it cares" if logic.free else ""
    if exhaustive:
        return Check("exhaustive", rows, f"equal to the source on every {what} ({rows:,}){cares}")
    return Check("sampled", rows, f"equal to the source on {counted(rows, 'row')} of 2^{len(sources)}{cares}")


def _every_row(size: int, batch: int) -> Iterator[Bits]:
    for start in range(0, 1 << size, batch):
        numbers = np.arange(start, min(start + batch, 1 << size), dtype=np.uint32)
        yield (numbers >> np.arange(size, dtype=np.uint32)[:, None] & 1).astype(np.uint8)


def _sampled_rows(logic: Logic, batch: int, work: int) -> Iterator[Bits]:
    """Even rows seldom meet a wide AND, so rows vary in how many ones they have, and some follow a cube."""
    sources, generator = logic.source_nets, np.random.default_rng(0)

    def random_rows(count: int) -> Bits:
        density = np.where(generator.random(count) < 0.5, 0.5, generator.beta(0.4, 0.4, count))
        noise = np.frombuffer(generator.bytes(len(sources) * count), np.uint8).reshape(-1, count)
        return (noise <= (255 * density).astype(np.uint8)).view(np.uint8)

    for _ in range(0, _RANDOM_ROWS, batch):
        yield random_rows(min(batch, _RANDOM_ROWS))
    place = {net: index for index, net in enumerate(sources)}
    direct = (
        gate for gate in logic.gates.values() if len(gate.inputs) > 4 and set(gate.inputs) <= place.keys()
    )
    cubes = list(dict.fromkeys((gate.inputs, cube) for gate in direct for cube in gate.cubes or ()))
    if not cubes:
        return
    repeats = max(2, min(64, _MAX_CUBE_WORK // (work * len(cubes))))
    for start in range(0, len(cubes), batch // repeats):
        some = cubes[start : start + batch // repeats]
        bits = random_rows(len(some) * repeats).reshape(len(sources), len(some), repeats)
        for index, (inputs, cube) in enumerate(some):
            fixed = [(place[net], int(mark)) for net, mark in zip(inputs, cube, strict=True) if mark != "-"]
            if fixed:
                places, marks = np.array(fixed).T
                bits[places, index] = marks[:, None]
                # Half of a cube's rows miss it by one input.
                bits[generator.choice(places, repeats // 2), index, np.arange(repeats // 2) * 2 + 1] ^= 1
        yield bits.reshape(len(sources), -1)


def _packed(bits: np.ndarray) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _evaluate(logic: Logic, values: dict[str, int], rows: int) -> Mapping[str, int]:
    """Each net as a number with a bit per row."""
    every = (1 << rows) - 1
    for net, gate in logic.gates.items():
        inputs = [values[each] for each in gate.inputs]
        value = 0
        if gate.cubes is None:
            for each in inputs:
                value ^= each
        else:
            value = _matches(gate.cubes, inputs, rows)
        values[net] = value ^ every if gate.inverted else value
    return values


def _matches(cubes: Sequence[str], inputs: list[int], rows: int) -> int:
    every, value = (1 << rows) - 1, 0
    if len(cubes) > 256 and len(inputs) < 63:
        # A long table is quicker to look up than to compare row by row.
        numbers = np.zeros(rows, np.int64)
        for each in inputs:
            packed = np.frombuffer(each.to_bytes((rows + 7) // 8, "little"), np.uint8)
            numbers = 2 * numbers + np.unpackbits(packed, count=rows, bitorder="little")
        value = _packed(np.isin(numbers, [int(f"0{cube}", 2) for cube in cubes if "-" not in cube]))
        cubes = [cube for cube in cubes if "-" in cube]
    for cube in cubes:
        match = every
        for mark, each in zip(cube, inputs, strict=True):
            if mark != "-":
                match &= each if mark == "1" else each ^ every
        value |= match
    return value
