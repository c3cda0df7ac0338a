"""A wrapper's top module: as an Amaranth component, and as Verilog."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from amaranth import (
    Cat,
    ClockDomain,
    Const,
    EnableInserter,
    Module,
    ResetInserter,
    ResetSignal,
    Shape,
    Signal,
)
from amaranth.lib import data, stream, wiring

from ..gateware.core import attribute_names
from ..gateware.export import convert, modules_of
from ..gateware.header import Port
from .core import STEPS, add_core
from .parts import named
from .registers import Registers
from .rows import Folded, Rows, Unrolled
from .uart.link import Link

if TYPE_CHECKING:
    from .design import Design

_STREAMS = {"s_axis_t": "rows", "m_axis_t": "results"}


def _shape(port: Port) -> Shape:
    return Shape(port.shape.width, port.shape.signed and port.shape.count == 1)


class Wrapper(wiring.Component):
    """A design with streams, registers or a UART, in the `sync` domain.

    The streams are `rows` and `results`, of `amaranth.lib.stream`, whose payloads have `data` and `last`.
    Each other port is a member under its Verilog name, and `pins` has all but clk and rst by that name.
    """

    def __init__(self, design: "Design") -> None:
        ports = [port for port in design.ports if port.name not in ("clk", "rst")]
        loose = [port for port in ports if port.signal is not None or port.name[:8] not in _STREAMS]
        names = attribute_names([port.name for port in loose], dir(Wrapper))
        members = {}
        for port in loose:
            flow = wiring.In if port.direction == "input" else wiring.Out
            members[names[port.name]] = flow(
                _shape(port), init=port.signal is None and port.name in ("ce", "uart_rx")
            )
        if design.options.stream:
            for name, flow, width in ("rows", wiring.In, design.taken), ("results", wiring.Out, design.given):
                members[name] = flow(stream.Signature(data.StructLayout({"data": width, "last": 1})))
        super().__init__(members)
        self._design, self._pins = design, {port: getattr(self, name) for port, name in names.items()}
        for prefix, name in _STREAMS.items() if design.options.stream else ():
            link = getattr(self, name)
            pins = {
                "data": link.payload.data,
                "last": link.payload.last,
                "valid": link.valid,
                "ready": link.ready,
            }
            self._pins |= {prefix + pin: value for pin, value in pins.items()}

    @property
    def pins(self) -> dict[str, Any]:
        return self._pins

    def elaborate(self, platform: Any) -> Module:
        return _Assembly(self._design, self._pins).module(False, platform)


def wrapper_modules(design: "Design") -> str:
    signals = {port.name: Signal(_shape(port), name=port.name) for port in design.ports}
    m = _Assembly(design, signals).module(True, None)
    m.domains.sync = sync = ClockDomain("sync")
    sync.clk = signals["clk"]
    if design.options.clock_enable:
        m.d.comb += sync.rst.eq(signals["rst"] & signals["ce"])
    else:
        sync.rst = signals["rst"]
    inputs, outputs = (
        {p.name: signals[p.name] for p in design.ports if p.direction == way} for way in ("input", "output")
    )
    core = "\n" + modules_of(design.hardware, design.module) if design.hardware else ""
    return convert(m, design.module, inputs, outputs) + core


class _Assembly:
    """Joins the link, the registers, the stream stages and the core, as far as the design has each."""

    def __init__(self, design: "Design", pins: Mapping[str, Any]) -> None:
        self.m, self.design, self.pins = Module(), design, pins
        self.reset = ResetSignal(allow_reset_less=True)
        self.enable = pins["ce"] if design.options.clock_enable else Const(1, 1)
        self.link = Link(design.layout, design.ticks_per_bit) if design.options.uart else None

    def module(self, core_apart: bool, platform: Any) -> Module:
        m, design, pins = self.m, self.design, self.pins
        if self.link:
            m.submodules.link = self.link
            m.d.comb += [self.link.rx.eq(pins["uart_rx"]), pins["uart_tx"].eq(self.link.tx)]
        values = self._registers() if design.thresholds else Cat()
        if design.schedule:
            folded = Folded(design.schedule, design.thresholds)
            m.d.comb += [folded.values.eq(values)] if design.thresholds else []
            self._streams(folded)
            return m
        core, names = design.hardware, design.names
        assert core is not None
        reset = self.reset | self.link.clear if self.link else self.reset
        if design.streams:
            rows = Unrolled(design.taken, design.given, design.row_bits, design.result_bits, core.latency)
            self._streams(rows)
            enable = rows.advance & self.enable if design.options.clock_enable else rows.advance
            enable = enable | reset if design.circuit.clocked else enable
            given = Cat(rows.row, values, rows.steps[:-1] if STEPS in core.cells.inputs else Cat())
            taken = rows.results
        else:
            enable, given = self.enable, Cat(*(pins[port] for port in names.inputs.values()), values)
            taken = Cat(pins[port] for port in names.outputs.values())
        add_core(
            m, core, {"rst": reset, "ce": enable, "inputs": given, "outputs": taken}, core_apart, platform
        )
        return m

    def _add(self, name: str, part: Any) -> None:
        if self.link:
            part = ResetInserter(self.link.clear)(part)
        self.m.submodules[name] = (
            EnableInserter(self.enable)(part) if self.design.options.clock_enable else part
        )

    def _registers(self) -> Any:
        m, link, registers = self.m, self.link, Registers(self.design.thresholds)
        self._add("registers", registers)
        if link:
            we = link.we & ~link.addr[len(registers.addr) :].any()
            m.d.comb += [registers.we.eq(we), registers.addr.eq(link.addr), registers.wdata.eq(link.wdata)]
        else:
            m.d.comb += [
                getattr(registers, pin).eq(self.pins[f"reg_{pin}"]) for pin in ("we", "addr", "wdata")
            ]
            m.d.comb += self.pins["reg_rdata"].eq(registers.rdata)
        return registers.values

    def _streams(self, rows: Rows) -> None:
        m, pins = self.m, self.pins
        self._add("rows", rows)
        if self.link:
            wiring.connect(m, self.link.o, rows.i)
            wiring.connect(m, rows.o, self.link.i)
            m.d.comb += self.link.last.eq(rows.o_last)
            return
        # AXI4-Stream allows no beat during a reset, and that includes its first tick.
        running = named(m, "running", ~self.reset)
        m.d.comb += [
            rows.i.payload.eq(pins["s_axis_tdata"]),
            rows.i.valid.eq(pins["s_axis_tvalid"]),
            rows.i_last.eq(pins["s_axis_tlast"]),
            pins["s_axis_tready"].eq(rows.i.ready & running),
            pins["m_axis_tdata"].eq(rows.o.payload),
            pins["m_axis_tvalid"].eq(rows.o.valid & running),
            pins["m_axis_tlast"].eq(rows.o_last),
            rows.o.ready.eq(pins["m_axis_tready"]),
        ]
