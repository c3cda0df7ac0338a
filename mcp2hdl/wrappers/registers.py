"""The registers of the writable thresholds, behind one port."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import wiring

from .parts import choose, named
from .thresholds import Threshold, address_width, data_width


class Registers(wiring.Component):
    """On a tick with `we`, the register at `addr` takes `wdata`, clamped. `rdata` shows it with no delay.

    An address past the last register reads 0, and writing to it does nothing. `values` has all side by side.
    """

    we: Signal
    addr: Signal
    wdata: Signal
    rdata: Signal
    values: Signal

    def __init__(self, thresholds: Sequence[Threshold]) -> None:
        self._thresholds, word = thresholds, signed(data_width(thresholds))
        super().__init__(
            {
                "we": wiring.In(1),
                "addr": wiring.In(address_width(thresholds)),
                "wdata": wiring.In(word),
                "rdata": wiring.Out(word),
                "values": wiring.Out(sum(each.shape.bits for each in thresholds)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, count = Module(), len(self._thresholds)
        clamped = {
            shape: Signal(Shape(shape.bits, shape.signed), name=f"clamped_{at}")
            for at, shape in enumerate(dict.fromkeys(each.shape for each in self._thresholds))
        }
        for shape, signal in clamped.items():
            # A value fits if every bit above the register's own repeats the sign, or for unsigned is 0.
            above = self.wdata[shape.bits - shape.signed :]
            fits = ~above.any() | above.all() if shape.signed else ~above.any()
            limit = Mux(self.wdata[-1], Const(shape.lowest, shape.bits), Const(shape.highest, shape.bits))
            m.d.comb += signal.eq(Mux(fits, self.wdata[: shape.bits], limit))
        held = []
        for address, each in enumerate(self._thresholds):
            held.append(Signal(clamped[each.shape].shape(), init=each.value, name=f"threshold_{address}"))
            with m.If(self.we & (self.addr == address)):
                m.d.sync += held[-1].eq(clamped[each.shape])
        read = named(m, "read", choose(m, "read", self.addr, held))
        m.d.comb += self.rdata.eq(read if count == 1 << len(self.addr) else Mux(self.addr < count, read, 0))
        m.d.comb += self.values.eq(Cat(held))
        return m


def each_value(values: Value, thresholds: Sequence[Threshold]) -> dict[Threshold, Value]:
    """`Registers.values`, taken apart."""
    pieces, low = {}, 0
    for each in thresholds:
        piece, low = values[low : low + each.shape.bits], low + each.shape.bits
        pieces[each] = piece.as_signed() if each.shape.signed else piece
    return pieces
