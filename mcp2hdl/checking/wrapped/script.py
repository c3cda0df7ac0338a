"""What is done to a wrapped design, and what the reference model says must come of it.

The model has the spec's circuit with the very values that were written, so it knows nothing of clamping, of
threshold inputs or of folding.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...circuit import Circuit, integer_array
from ...circuit.flat import Fires
from ...trace import Bits
from ...wrappers import Design
from ...wrappers.parts import ceiling
from ...wrappers.thresholds import Threshold, address_width, data_width
from ..coverage import Tally
from ..dice import Dice
from ..model import Model, with_controls
from ..vectors import sample

_WRITES_ON_A_UART = 3
_MOST_SAMPLED = 4096


@dataclass(frozen=True, eq=False)
class Rows:
    """`inputs` and `expected` are indexed by row, bit and lane.

    beats: only this many of each row's beats are sent, the last with tlast; the inputs above them are 0.
    cut: the run is broken off in mid-row, and a `Reset` follows. On a UART, each frame has a bad byte.
    """

    inputs: Bits
    expected: Bits
    beats: int | None = None
    cut: bool = False


@dataclass(frozen=True)
class Write:
    """`reads` is what the address then holds."""

    address: int
    value: int
    reads: int


@dataclass(frozen=True)
class Reset:
    pass


Step = Rows | Write | Reset


def with_thresholds(circuit: Circuit, values: dict[Threshold, int]) -> Circuit:
    """For the reference model alone, which reads only `flat`."""
    stages = {stage.name: stage for stage in circuit.flat.stages if isinstance(stage.reader, Fires)}
    limits = {each.stage: stages[each.stage].reader.thresholds.astype(object) for each in values}  # type: ignore[union-attr]
    for each, value in values.items():
        limits[each.stage].flat[each.index] = value
    changed = (
        replace(stage, reader=replace(stage.reader, thresholds=integer_array(limits[stage.name])))
        if isinstance(stage.reader, Fires) and stage.name in limits
        else stage
        for stage in circuit.flat.stages
    )
    altered = copy.copy(circuit)
    vars(altered)["flat"] = replace(circuit.flat, stages=tuple(changed))
    return altered


class Script:
    """Iterate it once for its steps, which have `rows` rows in each of `lanes` lanes at most.

    `tally` has what the rows covered under the spec's own thresholds.
    """

    def __init__(self, design: Design, lanes: int, rows: int) -> None:
        self._design, self._lanes, self._rows, self._dice = design, lanes, rows, Dice(0)
        self._model, self._written = Model(design.circuit), dict[Threshold, int]()
        self._state = self._model.start(lanes)
        count = min(_MOST_SAMPLED, max(64, lanes * rows))
        self._pool = self._own_pool = sample(design.circuit, count, self._dice, thorough=lanes > 1)
        self.tally = Tally(self._model.reference)

    def __iter__(self) -> Iterator[Step]:
        design, few = self._design, max(1, self._rows // 4)
        yield self._some(self._rows)
        if design.options.stream and design.row_bits > design.taken:
            yield self._some(
                few, beats=1 + int(self._dice.below((design.row_bits - 1) // design.taken, 1)[0])
            )
        for values in (self._nearby, self._far) if design.thresholds else ():
            yield from self._writes(list(values()))
            yield self._some(few)
        if design.streams:
            yield replace(self._some(min(self._rows, 1 if design.options.uart else 8)), cut=True)
        yield Reset()
        self._written, self._pool = {}, self._own_pool
        self._model = Model(design.circuit)
        self._state = self._model.start(self._lanes)
        yield self._some(few)

    def _some(self, count: int, beats: int | None = None) -> Rows:
        picks = np.resize(self._dice.order(self._pool.shape[1]), (count, self._lanes))
        if self._design.circuit.clocked:  # a state machine may need an input held for a while
            changes = self._dice.uniform(count, self._lanes) < self._dice.choice(
                [1, 1, 0.5, 0.1], self._lanes
            )
            picks = np.take_along_axis(
                picks, np.maximum.accumulate(changes * np.arange(count)[:, None]), axis=0
            )
        inputs = self._pool[:, picks].transpose(1, 0, 2).copy()
        if beats:
            inputs[:, beats * self._design.taken :] = 0
        rows = Rows(inputs, np.array([self._follow(row, not self._written) for row in inputs]), beats)
        self._idle(self._design.latency)
        return rows

    def _follow(self, row: Bits, counts: bool) -> Bits:
        tick = self._model.step(self._state, with_controls(row))
        self._state = tick.state
        if counts:
            self.tally.add(tick.wires)
        return tick.outputs

    def _idle(self, ticks: int) -> None:
        """Without streams every tick is a row: of zeros during a write, and while a pipeline empties."""
        for _ in range(ticks if self._design.circuit.clocked and not self._design.streams else 0):
            self._follow(np.zeros((self._design.row_bits, self._lanes), np.uint8), False)

    def _nearby(self) -> Iterator[tuple[int, int]]:
        for address, each in enumerate(self._design.thresholds):
            reach = 1 + int(self._dice.uniform(1)[0] * 256) * math.isqrt(each.shape.highest) // 512
            yield address, each.value + (reach if self._dice.below(2, 1)[0] else -reach)

    def _far(self) -> Iterator[tuple[int, int]]:
        """At and past each end of a register, and values whose low bits alone would be in range."""
        thresholds = self._design.thresholds
        limit = 1 << data_width(thresholds) - 1
        for turn, address in enumerate(
            self._dice.order(len(thresholds))[: 1 + len(thresholds) // 4].tolist()
        ):
            shape, value = thresholds[address].shape, thresholds[address].value
            far = [
                value + (1 << shape.bits),
                shape.lowest - 1,
                limit - 1,
                -limit,
                shape.highest + 1,
                value - limit // 2,
            ]
            for step in range(3):
                yield address, min(max(far[(turn + step) % len(far)], -limit), limit - 1)

    def _writes(self, values: list[tuple[int, int]]) -> Iterator[Write]:
        design, thresholds = self._design, self._design.thresholds
        if design.options.uart:
            values = values[:: ceiling(len(values), _WRITES_ON_A_UART)]
        if len(thresholds) < 1 << address_width(thresholds):
            values.append((len(thresholds), 1))
        for address, value in values:
            self._idle(1)
            known = address < len(thresholds)
            yield Write(address, value, thresholds[address].clamped(value) if known else 0)
            if known:
                self._written[thresholds[address]] = value
                if design.circuit.clocked:
                    self._model = Model(with_thresholds(design.circuit, self._written))
        altered = with_thresholds(design.circuit, self._written)
        self._model, self._pool = Model(altered), sample(altered, self._own_pool.shape[1], self._dice)
