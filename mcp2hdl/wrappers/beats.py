"""Stream stages that carry rows of a known length from beats of one width to beats of another."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring

from .parts import Stage, ceiling, counter, moves, named


class Pad(Stage):
    """Takes a row of `bits` and gives `beats` beats, with zeros above those bits.

    With `framed`, a beat with `last` ends its row, however early, and the rest of the row is zeros too.
    """

    last: Signal

    def __init__(self, width: int, bits: int, beats: int, framed: bool = False) -> None:
        super().__init__(width, width, last=wiring.In(1))
        self._width, self._bits, self._beats, self._framed = width, bits, beats, framed

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        given, step = ceiling(self._bits, self._width), moves(m, "step", o)
        count, ends = counter(m, "beat", self._beats, step)
        is_last = ends if given == self._beats else named(m, "last_given", count == given - 1)
        data = i.payload
        if kept := self._bits % self._width:
            data = named(m, "masked", Cat(data[:kept], Mux(is_last, 0, data[kept:])))
        if self._beats == 1 or (given == self._beats and not self._framed):
            m.d.comb += [o.valid.eq(i.valid), i.ready.eq(o.ready), o.payload.eq(data)]
            return m
        filling = Signal()
        with m.If(step):
            m.d.sync += filling.eq(~ends & (filling | is_last | (self.last if self._framed else 0)))
        m.d.comb += [
            o.valid.eq(i.valid | filling),
            i.ready.eq(o.ready & ~filling),
            o.payload.eq(Mux(filling, 0, data)),
        ]
        return m


class Gather(Stage):
    """Gives each `count` beats as one, the first in the lowest bits, a tick after the last."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__(width, width * count)
        self._width, self._count = width, count

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        held = Signal(len(o.payload), reset_less=True)
        step = moves(m, "step", i)
        _, completes = counter(m, "beat", self._count, step)
        m.d.comb += [i.ready.eq(~o.valid | o.ready), o.payload.eq(held)]
        m.d.sync += o.valid.eq(step & completes | ~i.ready)
        with m.If(step):
            m.d.sync += held.eq(Cat(held[self._width :], i.payload))
        return m


class Split(Stage):
    """Gives each beat as `count` narrower ones, lowest first, from the next tick on.

    A row ends after `beats` of them, with `last`, and what is left of the wide beat is dropped.
    """

    last: Signal

    def __init__(self, taken: int, width: int, count: int, beats: int) -> None:
        super().__init__(taken, width, last=wiring.Out(1))
        self._width, self._count, self._beats = width, count, beats

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        held = Signal(min(len(i.payload), self._width * self._count), reset_less=True)
        step = moves(m, "step", o)
        empties = last = counter(m, "beat", self._beats, step)[1]
        if self._count < self._beats:
            empties = last | counter(m, "piece", self._count, step, last)[1]
        m.d.comb += [i.ready.eq(~o.valid | step & empties), o.payload.eq(held), self.last.eq(last)]
        m.d.sync += o.valid.eq(i.valid | ~i.ready)
        with m.If(i.valid & i.ready):
            m.d.sync += held.eq(i.payload)
        if len(held) > self._width:
            with m.Elif(step):
                m.d.sync += held.eq(held[self._width :])
        return m


class Skid(Stage):
    """Adds no delay, and keeps a spare beat, so that `i.ready` comes straight from a register."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        spare = Signal(len(i.payload), reset_less=True)
        empty = Signal(init=1)
        m.d.comb += [
            i.ready.eq(empty),
            o.valid.eq(i.valid | ~empty),
            o.payload.eq(Mux(empty, i.payload, spare)),
        ]
        m.d.sync += [empty.eq(o.ready | ~o.valid), spare.eq(o.payload)]
        return m


class Pick(Stage):
    """Gives the bits at these places; the places -2 and -1 are the constants 0 and 1."""

    def __init__(self, width: int, places: tuple[int, ...]) -> None:
        super().__init__(width, len(places))
        self._places = places

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        bits = [*i.payload, Const(0, 1), Const(1, 1)]
        m.d.comb += [
            o.valid.eq(i.valid),
            i.ready.eq(o.ready),
            o.payload.eq(Cat(bits[at] for at in self._places)),
        ]
        return m


@dataclass(frozen=True)
class Regrouping:
    """Rows of `bits`, from beats of `taken` bits to beats of `given`, by way of a chunk that both divide."""

    bits: int
    taken: int
    given: int

    @cached_property
    def _per_chunk(self) -> tuple[int, int]:
        chunk = min(math.lcm(self.taken, self.given), self.bits)
        return ceiling(chunk, self.taken), ceiling(chunk, self.given)

    @cached_property
    def _padded(self) -> int:
        return ceiling(self.bits, self.taken * self._per_chunk[0]) * self._per_chunk[0]

    @property
    def _padding(self) -> int:
        return self._padded - ceiling(self.bits, self.taken)

    def ticks(self, interval: int = 1) -> int:
        """The most that a row takes, if its source needs `interval` ticks for a beat.

        One chunk is gathered while the one before is split, and the slower of the two sets the pace.
        """
        gathered, split = self._per_chunk
        last = (gathered - self._padding) * interval + self._padding
        return (self._padded // gathered - 1) * max(gathered * interval, split) + max(last, split)

    def times(self, interval: int = 1) -> tuple[int, int, int]:
        """The ticks of a lone row's last beat in, and of its first and last beats out.

        The source offers its first beat at tick 0, and each other `interval` ticks after the one before went.
        """
        (gathered, split), given = self._per_chunk, ceiling(self.bits, self.given)
        offered, handed = 0, list[int]()
        for start in range(0, self._padded, gathered):
            padding = self._padding if start + gathered == self._padded else 0
            entered = max([offered, *handed[-1:]]) + (gathered - padding - 1) * interval
            handed.append(max(entered + padding + (gathered > 1), handed[-1] + split if handed else 0))
            entered = entered if gathered > 1 else handed[-1]
            offered = entered + interval
        return entered, handed[0] + 1, handed[-1] + given - split * (len(handed) - 1)

    def stages(self, name: str, framed: bool = False) -> dict[str, Any]:
        """The first is a `Pad`, and the last a `Split`."""
        gathered, split = self._per_chunk
        stages: dict[str, Any] = {f"{name}_pad": Pad(self.taken, self.bits, self._padded, framed)}
        if gathered > 1:
            stages[f"{name}_gather"] = Gather(self.taken, gathered)
        stages[f"{name}_split"] = Split(
            self.taken * gathered, self.given, split, ceiling(self.bits, self.given)
        )
        return stages
