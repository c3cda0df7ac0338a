"""Bytes on a wire: a start bit, eight bits from the lowest, and a stop bit."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring


class Timer(wiring.Component):
    """`pulse` is 1 on the tick `first` ticks after `running` rises, and then every `period` ticks."""

    running: Signal
    pulse: Signal

    def __init__(self, first: int, period: int) -> None:
        super().__init__({"running": wiring.In(1), "pulse": wiring.Out(1)})
        self._first, self._period = first, period

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        left = Signal(range(self._period), init=self._first - 1)
        m.d.sync += [
            left.eq(Mux(self.running, Mux(left == 0, self._period - 1, left - 1), left.init)),
            self.pulse.eq(self.running & (left == 0)),
        ]
        return m


class Receiver(wiring.Component):
    """`valid` is 1 for a tick after each byte that has its stop bit. `rx` may change at any time."""

    rx: Signal
    data: Signal
    valid: Signal

    def __init__(self, ticks_per_bit: int) -> None:
        super().__init__({"rx": wiring.In(1, init=1), "data": wiring.Out(8), "valid": wiring.Out(1)})
        self._ticks = ticks_per_bit

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.timer = timer = Timer((self._ticks - 1) // 2 - 1, self._ticks)
        seen = Signal(3, init=0b111, reset_less=True)  # two against metastability, and one to find an edge
        line = seen[1]
        busy = Signal()
        count = Signal(range(10))
        m.d.comb += timer.running.eq(busy)
        m.d.sync += [seen.eq(Cat(self.rx, seen)), self.valid.eq(0)]
        with m.If(~busy):
            m.d.sync += [busy.eq(seen[2] & ~line), count.eq(0)]
        with m.Elif(timer.pulse):
            m.d.sync += count.eq(count + 1)
            with m.If(count == 9):
                m.d.sync += [busy.eq(0), self.valid.eq(line)]
            with m.Else():
                m.d.sync += [busy.eq((count != 0) | ~line), self.data.eq(Cat(self.data[1:], line))]
        return m


class Transmitter(wiring.Component):
    i: Any
    tx: Signal

    def __init__(self, ticks_per_bit: int) -> None:
        super().__init__({"i": wiring.In(stream.Signature(8)), "tx": wiring.Out(1, init=1)})
        self._ticks = ticks_per_bit

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.timer = timer = Timer(self._ticks - 1, self._ticks)
        busy = Signal()
        waiting = Signal(9)
        m.d.comb += [timer.running.eq(busy), self.i.ready.eq(~busy)]
        with m.If(~busy & self.i.valid):
            m.d.sync += [busy.eq(1), self.tx.eq(0), waiting.eq(Cat(self.i.payload, Const(1, 1)))]
        with m.Elif(timer.pulse):
            m.d.sync += [
                busy.eq(waiting != 0),
                self.tx.eq(waiting[0] | (waiting == 0)),
                waiting.eq(waiting[1:]),
            ]
        return m
