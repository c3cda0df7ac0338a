"""From bytes to the requests that came whole, and from answers to bytes."""

from typing import Any

from amaranth import Const, Module, Mux, Signal
from amaranth.lib import crc, memory, stream, wiring

from ..parts import Stage, choose, moves, named
from .protocol import CHECK_BYTES, ESCAPE, ESCAPED, FLAG, Kind, Layout

_CRC = crc.catalog.CRC16_IBM_3740(data_width=8)


class Requests(wiring.Component):
    """Takes the bytes off the wire, and gives the tag and payload of each frame once it has proved sound.

    A frame of the wrong length or checksum, or one that finds no room, is dropped whole.
    """

    data: Signal
    valid: Signal
    o: Any

    def __init__(self, layout: Layout) -> None:
        super().__init__({"data": wiring.In(8), "valid": wiring.In(1), "o": wiring.Out(stream.Signature(8))})
        self._layout = layout

    def elaborate(self, platform: Any) -> Module:
        m, size = Module(), self._layout.buffer_bytes
        m.submodules.check = check = _CRC.create()
        m.submodules.buffer = buffer = memory.Memory(shape=8, depth=size, init=[])
        write, read = buffer.write_port(), buffer.read_port()
        written, sound, given = (Signal(range(size), name=name) for name in ("written", "sound", "given"))
        lengths = [self._layout.request_bytes(kind) + CHECK_BYTES for kind in Kind]
        begun = Signal()
        escaped = Signal()
        spoilt = Signal()
        left = Signal(range(max(lengths) + 1))
        byte = named(m, "octet", self.data ^ Mux(escaped, ESCAPED, 0))
        ends = named(m, "ends", self.valid & (self.data == FLAG))
        adds = named(m, "adds", self.valid & (self.data != FLAG) & (self.data != ESCAPE))
        following = named(m, "following", (written + 1)[:-1])
        fits = named(m, "fits", (following != given) & ~(begun & (left == 0)))
        m.d.comb += [check.start.eq(ends), check.valid.eq(adds), check.data.eq(byte)]
        m.d.comb += [write.en.eq(adds), write.addr.eq(written), write.data.eq(byte)]
        with m.If(self.valid):
            m.d.sync += escaped.eq(self.data == ESCAPE)
        with m.If(ends):
            whole = named(m, "whole", begun & ~spoilt & ~escaped & (left == 0) & check.match_detected)
            end = named(m, "frame_end", Mux(whole, written - CHECK_BYTES, sound)[: len(sound)])
            m.d.sync += [written.eq(end), sound.eq(end), begun.eq(0), spoilt.eq(0)]
        with m.Elif(adds & fits):
            length = choose(m, "length", byte[-2:], [Const(each, len(left)) for each in lengths])
            m.d.sync += [written.eq(following), begun.eq(1), left.eq(Mux(begun, left - 1, length))]
        with m.Elif(adds):
            m.d.sync += spoilt.eq(1)
        waits = named(m, "waits", self.o.valid & ~self.o.ready)
        m.d.comb += [read.en.eq(~waits & (given != sound)), read.addr.eq(given), self.o.payload.eq(read.data)]
        m.d.sync += [self.o.valid.eq(read.en | waits), given.eq(given + read.en)]
        return m


class Answers(Stage):
    """Takes a tag and a payload, with `last` on the final byte, and gives the bytes of their frame."""

    last: Signal

    def __init__(self) -> None:
        super().__init__(8, 8, last=wiring.In(1))

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.submodules.check = check = _CRC.create()
        phase = Signal(5, init=1)
        escaped = Signal()
        opens, body, high, low, closes = phase
        byte = named(m, "octet", Mux(body, i.payload, Mux(high, check.crc[8:], check.crc[:8])))
        special = named(m, "special", (body | high | low) & ((byte == FLAG) | (byte == ESCAPE)) & ~escaped)
        step = moves(m, "step", o)
        m.d.comb += [
            o.valid.eq(i.valid | ~(opens | body)),
            o.payload.eq(Mux(opens | closes, FLAG, Mux(special, ESCAPE, byte ^ Mux(escaped, ESCAPED, 0)))),
            i.ready.eq(body & o.ready & ~special),
            check.start.eq(opens),
            check.valid.eq(i.valid & i.ready),
            check.data.eq(i.payload),
        ]
        with m.If(step):
            m.d.sync += escaped.eq(special)
        with m.If(step & ~special & (~body | self.last)):
            m.d.sync += phase.eq(phase.rotate_left(1))
        return m
