"""Many copies of a read-back design, ticking side by side.

A wrapper is idle for the most part, so the registers of each module are a block that is computed only on a
tick where something that it reads has changed.
"""

import functools
import itertools
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...diagnostics import HardwareError
from ...readback import XOR, Gates, Literals
from ...readback.template import REGISTER, Template
from ...trace import Bits
from ..engine import Engine, Packed, needed_by, pack, unpack
from .memories import Memory

_SMALL_BLOCK, _REMEMBERED = 24, 1 << 20
_PLACES = 2.0 ** np.arange(64)  # as floats, since only their products are fast


class Fault(HardwareError):
    """The design broke rules of its ports. Each argument says one."""

    def __str__(self) -> str:
        return "\n  ".join(self.args)


@dataclass(eq=False)
class _Block:
    """Computes from the rows `reads` of the machine's values. A baud timer keeps to a few `courses`."""

    engine: Engine
    reads: NDArray[np.intp]
    courses: dict[bytes, tuple[list[Packed], int]] = field(default_factory=dict)

    def run(self, values: Packed) -> Packed:
        return self.engine.run(values.take(self.reads, 0))


@dataclass(eq=False)
class _Span:
    """Neighbouring rows of the values, and the blocks that read them, each with a mask of the rows."""

    rows: slice
    readers: list[tuple[_Block, int]] = field(default_factory=list)


class Machine:
    """Values have a row for each bit and a column for each of the `lanes`. Begin with `power_up`."""

    def __init__(self, gates: Gates, memories: Sequence[Memory], outputs: Sequence[str], lanes: int) -> None:
        self.lanes, self._gates, self._memories = lanes, gates, memories
        owners = _owners(gates)
        order = np.argsort(owners, kind="stable")
        groups = [each for each in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(each)]
        words = [*gates.inputs.values(), *(gates.state[each] for each in groups)]
        self._sources = np.concatenate(words)
        self._spans = [*map(_Span, _side_by_side(words))]
        self._initial = np.concatenate(
            [np.zeros(len(self._sources) - len(order), np.uint8), gates.initial[order]]
        )
        self._inputs, self._blocks = dict(zip(gates.inputs, self._spans, strict=False)), list[_Block]()
        spans = self._spans[len(gates.inputs) :]
        self._registers = {
            self._block(gates.next_state[each]): span for each, span in zip(groups, spans, strict=True)
        }
        self._reads = {
            self._block(gates.outputs[pins["ADDR"]]): (each, pins) for each in memories for pins in each.reads
        }
        self._writes = {
            self._block(np.concatenate([gates.outputs[pins[pin]] for pin in ("EN", "DATA", "ADDR")])): each
            for each in memories
            for pins in each.writes
        }
        self._outputs = dict(
            zip(outputs, _side_by_side([gates.outputs[port] for port in outputs]), strict=True)
        )
        self._show = self._block(
            np.concatenate([side[port] for side in (gates.outputs, gates.undefined) for port in outputs])
        )

    def _block(self, watched: Literals) -> _Block:
        gates = self._gates
        nodes = np.concatenate([gates.operands[needed_by(gates, watched)].ravel(), watched]) >> 1
        is_read = np.isin(self._sources >> 1, nodes[gates.kinds[nodes] < XOR])
        block = _Block(Engine(gates, self._sources[is_read], watched), np.flatnonzero(is_read))
        for span in self._spans:
            if is_read[span.rows].any():
                span.readers.append((block, _as_integer(is_read[span.rows])))
        self._blocks.append(block)
        return block

    def power_up(self) -> None:
        self.ticks = 0
        self._values = pack(np.repeat(self._initial[:, None], self.lanes, axis=1))
        self._due, self._shown = set(self._blocks), dict[str, Bits]()
        self._contents = {  # a row for each bit, and a column for each word of each lane that can differ
            each: np.tile(each.contents.T, self.lanes if each.writes else 1).copy() for each in self._memories
        }

    def drive(self, ports: Mapping[str, Any]) -> None:
        """A value may also be one row or one column for all. A port that the design lacks is passed over."""
        for port, value in ports.items():
            if span := self._inputs.get(port):
                shape = span.rows.stop - span.rows.start, self.lanes
                self._store(span, pack(np.broadcast_to(value, shape)))

    def _store(self, span: _Span, new: Packed) -> None:
        old = self._values[span.rows]
        if old.tobytes() != new.tobytes():
            changed = _as_integer((old != new).any(axis=1))
            self._due.update(block for block, rows in span.readers if rows & changed)
            old[:] = new

    def outputs(self) -> dict[str, Bits]:
        """Before the clock edge, with 2 for an x. It is the same object for as long as nothing changes."""
        due = self._due
        for block in due & self._reads.keys():
            due.remove(block)
            memory, pins = self._reads[block]
            words = self._contents[memory].take(self._columns(memory, block.run(self._values)), 1)
            self._store(self._inputs[pins["DATA"]], pack(words))
        if self._show in due:
            due.remove(self._show)
            values, doubts = unpack(self._show.run(self._values), self.lanes).reshape(2, -1, self.lanes)
            shown = np.where(doubts, np.uint8(2), values)
            self._shown = {port: shown[rows] for port, rows in self._outputs.items()}
        return self._shown

    def _columns(self, memory: Memory, address: Packed) -> NDArray[np.intp]:
        """Where each lane's word is in the memory's contents."""
        depth, bits = len(memory.contents), unpack(address, self.lanes)
        words = np.minimum(_PLACES[: len(bits)] @ bits, depth - 1).astype(np.intp)
        return words + depth * np.arange(self.lanes) if memory.writes else words

    def tick(self) -> None:
        self.outputs()
        results = [(block, block.run(self._values)) for block in self._due]
        self._due = set()
        for block, result in results:
            if block in self._registers:
                self._store(self._registers[block], result)
            else:
                self._write(self._writes[block], result)
        self.ticks += 1

    def advance(self, most: int) -> int:
        """Take from 1 to `most` ticks, and return how many. The outputs can change only on the last."""
        self.outputs()
        if all(len(block.reads) <= _SMALL_BLOCK and block in self._registers for block in self._due):
            courses = {block: self._course(block) for block in self._due}
            if ticks := min([most, *(len(states) - 1 - at for states, at in courses.values())]):
                for block, (states, at) in courses.items():
                    self._values[self._registers[block].rows] = states[at + ticks]
                self.ticks += ticks
                return ticks
        self.tick()
        return 1

    def _course(self, block: _Block) -> tuple[list[Packed], int]:
        """The states that a block goes through before another could notice, and its place among them."""
        span, values = self._registers[block], self._values
        if (key := values.take(block.reads, 0).tobytes()) not in block.courses:
            if len(block.courses) > _REMEMBERED:
                block.courses.clear()
            seen = functools.reduce(
                operator.or_, (rows for each, rows in span.readers if each is not block), 0
            )
            states = [values[span.rows].copy()]
            while (now := values.take(block.reads, 0).tobytes()) not in block.courses:
                block.courses[now] = states, len(states) - 1
                new = block.run(values)
                if _as_integer((new != states[-1]).any(axis=1)) & seen:
                    break
                states.append(new)
                values[span.rows] = new
            values[span.rows] = states[0]
        return block.courses[key]

    def _write(self, memory: Memory, pins: Packed) -> None:
        contents, width = self._contents[memory], memory.contents.shape[1]
        if pins[:width].any():
            enable, data = unpack(pins[: 2 * width], self.lanes).reshape(2, width, -1)
            columns = self._columns(memory, pins[2 * width :])
            contents[:, columns] = np.where(enable, data, contents.take(columns, 1))
            self._due.update(block for block, (read, _) in self._reads.items() if read is memory)


def _side_by_side(words: Sequence[Literals]) -> Iterator[slice]:
    return itertools.starmap(slice, itertools.pairwise(itertools.accumulate(map(len, words), initial=0)))


def _as_integer(flags: Any) -> int:
    return int.from_bytes(np.packbits(flags), "big")


def _owners(gates: Gates) -> NDArray[np.intp]:
    """For each register, a number that those of one instance of a module share."""

    def extents(template: Template, start: int) -> Iterator[tuple[int, int]]:
        yield start, start + len(template)
        for inner, offset in template.instances.values():
            if (inner.kinds == REGISTER).any():
                yield from extents(inner, start + offset)

    owner, by_node = np.zeros(len(gates.template), np.intp), np.zeros(len(gates), np.intp)
    for number, (start, end) in enumerate(extents(gates.template, 0)):
        owner[start:end] = number
    registers = np.flatnonzero((gates.template.kinds == REGISTER) & (gates.literal_of > 1))
    by_node[gates.literal_of[registers] >> 1] = owner[registers]
    return by_node[gates.state >> 1]
