"""The board's end of the serial link: it carries out one request at a time, and answers each."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, signed
from amaranth.lib import wiring

from ..parts import Stage, choose, counter, moves, named
from .frames import Answers, Requests
from .protocol import ADDRESS_BYTES, Kind, Layout
from .wires import Receiver, Transmitter


class Link(Stage):
    """`o` gives the bytes of rows and `i` takes those of results, with `last` on the final one.

    `clear` is 1 for a tick on a RESET. On a WRITE, `we` is 1 for a tick with `addr` and `wdata`.
    """

    rx: Signal
    tx: Signal
    last: Signal
    clear: Signal
    we: Signal
    addr: Signal
    wdata: Signal

    def __init__(self, layout: Layout, ticks_per_bit: int) -> None:
        members = {
            "rx": wiring.In(1, init=1),
            "tx": wiring.Out(1, init=1),
            "last": wiring.In(1),
            "clear": wiring.Out(1),
        }
        if layout.value_bytes:
            value = wiring.Out(signed(8 * layout.value_bytes))
            members |= {"we": wiring.Out(1), "addr": wiring.Out(8 * ADDRESS_BYTES), "wdata": value}
        super().__init__(8, 8, **members)
        self._layout, self._ticks = layout, ticks_per_bit

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.receiver = receiver = Receiver(self._ticks)
        m.submodules.requests = requests = Requests(self._layout)
        m.submodules.answers = answers = Answers()
        m.submodules.transmitter = transmitter = Transmitter(self._ticks)
        wiring.connect(m, answers.o, transmitter.i)
        m.d.comb += [
            receiver.rx.eq(self.rx),
            requests.data.eq(receiver.data),
            requests.valid.eq(receiver.valid),
            self.tx.eq(transmitter.tx),
        ]
        self._serve(m, requests.o, answers)
        return m

    def _serve(self, m: Module, asked: Any, answers: Answers) -> None:
        layout, said = self._layout, answers.i
        phase = Signal(4, init=1)
        tag = Signal(8)
        idle, reading, echoing, answering = phase
        is_row, is_write, is_reset, is_hello = (
            named(m, f"is_{kind.name.lower()}", tag[-2:] == kind) for kind in Kind
        )
        takes, gives = moves(m, "takes", asked), moves(m, "gives", said)
        row_ends = counter(m, "row_byte", layout.row_bytes, takes & reading & is_row)[1]
        write_ends = counter(m, "write_byte", layout.request_bytes(Kind.WRITE), takes & reading & is_write)[1]
        place, hello_ends = counter(m, "hello_byte", len(layout.identity), gives & answering & is_hello)
        identity = choose(m, "identity", place, [Const(byte, 8) for byte in layout.identity])
        read_all = named(
            m, "read_all", reading & (is_reset | is_hello | takes & Mux(is_row, row_ends, write_ends))
        )
        m.d.comb += [
            asked.ready.eq(idle | reading & (is_write | is_row & self.o.ready)),
            self.o.valid.eq(reading & is_row & asked.valid),
            self.o.payload.eq(asked.payload),
            # The answer to a row starts only when its result is there, so that a frame has no gaps.
            said.valid.eq((echoing | answering) & (~is_row | self.i.valid)),
            said.payload.eq(Mux(echoing, tag, Mux(is_row, self.i.payload, identity))),
            answers.last.eq(Mux(echoing, is_write | is_reset, Mux(is_row, self.last, hello_ends))),
            self.i.ready.eq(answering & is_row & said.ready),
        ]
        with m.If(idle & takes):
            m.d.sync += tag.eq(asked.payload)
        with m.If(gives & answers.last):
            m.d.sync += phase.eq(phase.init)
        with m.Elif(idle & takes | read_all | echoing & gives):
            m.d.sync += phase.eq(phase.rotate_left(1))
        m.d.sync += self.clear.eq(reading & is_reset)
        if layout.value_bytes:
            write = Signal(len(self.addr) + len(self.wdata), reset_less=True)
            with m.If(reading & takes & is_write):
                m.d.sync += write.eq(Cat(write[8:], asked.payload))
            m.d.comb += Cat(self.addr, self.wdata).eq(write)
            m.d.sync += self.we.eq(read_all & is_write)
