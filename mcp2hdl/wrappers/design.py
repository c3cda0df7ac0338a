"""The top module that a circuit and its options make, with all that is to be said about it."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ..circuit import Circuit
from ..diagnostics import InputError
from ..gateware import Core, export
from ..gateware.header import Port, circuit_ports, control_ports
from ..lower import lower
from ..names import Namespace, PortNames, port_names
from ..netlist import Hardware
from ..options import DEFAULT_BAUD, Options
from .core import with_steps
from .description import facts, wrapper_header
from .folding import Schedule, schedule
from .parts import ceiling
from .ports import UART_PORTS, register_ports, stream_ports
from .rows import UNROLLED_DELAY
from .thresholds import pick_thresholds, with_threshold_inputs
from .top import Wrapper, wrapper_modules
from .uart.protocol import BITS_PER_BYTE, CHECK_BYTES, Layout, ticks_per_bit


class Design:
    """Options are checked against the circuit at once. The rest is worked out when it is first needed.

    `thresholds` are the writable ones, by address. `taken` and `given` are the widths of the two streams.
    """

    def __init__(self, circuit: Circuit, options: Options | None = None) -> None:
        self.circuit, self.options = circuit, (options := options or Options())
        self.thresholds = pick_thresholds(circuit, options.writable)
        self.row_bits = sum(shape.width for shape in circuit.inputs.values())
        self.result_bits = sum(shape.width for shape in circuit.output_shapes.values())
        self.streams = options.stream or options.uart
        if self.streams and not self.row_bits:
            raise InputError(f"{circuit.name} has no inputs, so there are no rows to stream")
        beat = 8 if options.uart else options.beat
        self.taken, self.given = (beat or 8 * ceiling(bits, 8) for bits in (self.row_bits, self.result_bits))
        self.baud, self.ticks_per_bit = options.baud or DEFAULT_BAUD, 0
        if options.uart:
            if options.clock is None:
                raise InputError("a UART must know the rate of clk; give it, such as --clock 12MHz")
            self.ticks_per_bit = ticks_per_bit(options.clock, self.baud)
        self.schedule: Schedule | None = None
        if options.fold:
            self.schedule = schedule(circuit, self.thresholds, options.fold, self.taken, self.given)

    @cached_property
    def _own_ports(self) -> list[Port]:
        if self.options.uart:
            return [*UART_PORTS]
        streams = (
            stream_ports(self.row_bits, self.taken, self.result_bits, self.given) if self.streams else []
        )
        return streams + (register_ports(self.thresholds) if self.thresholds else [])

    @cached_property
    def names(self) -> PortNames:
        """Behind streams, the inputs and outputs are fields of a row and of a result."""
        plain = port_names(self.circuit, self.options)
        if not self.options.wrapped:
            return plain
        controls = ("clk", "rst", "ce") if self.options.clock_enable else ("clk", "rst")
        free = Namespace([*controls, *(port.name for port in self._own_ports)])
        module, *ports = free.claim_all([plain.module, *plain.inputs.values(), *plain.outputs.values()])
        inputs, outputs = ports[: len(plain.inputs)], ports[len(plain.inputs) :]
        return PortNames(
            module,
            controls,
            dict(zip(plain.inputs, inputs, strict=True)),
            dict(zip(plain.outputs, outputs, strict=True)),
        )

    @property
    def module(self) -> str:
        return self.names.module

    @property
    def clocked(self) -> bool:
        return bool(self.names.controls)

    @property
    def ports(self) -> list[Port]:
        data = [] if self.streams else circuit_ports(self.circuit, self.names)
        ports = [*control_ports(self.names.controls), *data, *self._own_ports]
        return sorted(ports, key=lambda port: port.direction)

    @cached_property
    def hardware(self) -> Hardware | None:
        """The compiled circuit, which is the whole design or a wrapper's core. A folded design has none."""
        options = self.options
        if not options.wrapped:
            return lower(self.circuit, options)
        if options.fold:
            return None
        circuit = with_threshold_inputs(self.circuit, self.thresholds, f"{self.module[:80]}_core")
        core = lower(circuit, replace(options.bare, clock_enable=self.streams or options.clock_enable))
        return with_steps(core) if self.streams and core.latency and circuit.clocked else core

    @cached_property
    def layout(self) -> Layout:
        """Of the frames on a UART."""
        return Layout.of(self.circuit, self.options.writable, self.thresholds)

    @cached_property
    def latency(self) -> int:
        """Ticks from a row, or its last beat, to its result's first. A UART's own time is left out."""
        if self.schedule:
            return self.schedule.latency
        stages = self.hardware.latency if self.options.pipelined and self.hardware else 0
        return stages + UNROLLED_DELAY * self.streams

    @cached_property
    def ticks_per_result(self) -> int:
        """When rows come without a pause and results are taken at once. On a UART, with no byte escaped."""
        if not self.streams:
            return 1
        beats = ceiling(self.row_bits, self.taken), ceiling(self.result_bits, self.given)
        if not self.options.uart:
            return self.schedule.ticks_per_result if self.schedule else max(beats)
        asked, answered = ((size + 3 + CHECK_BYTES) * BITS_PER_BYTE * self.ticks_per_bit for size in beats)
        return max(
            asked, answered, beats[0] + self.latency + answered - 2 * BITS_PER_BYTE * self.ticks_per_bit
        )

    @cached_property
    def verilog(self) -> str:
        """The text of the file, unchecked."""
        if self.hardware and not self.options.wrapped:
            return export(self.hardware)
        return wrapper_header(self) + wrapper_modules(self)

    def component(self) -> Core | Wrapper:
        """For your own Amaranth design, or for Amaranth's simulator."""
        return Core(self.hardware) if not self.options.wrapped and self.hardware else Wrapper(self)

    def facts(self) -> dict[str, Any]:
        """What the header says, as plain values for JSON."""
        return facts(self)


def to_verilog(circuit: Circuit, options: Options | None = None) -> str:
    """The text of the Verilog file, unchecked."""
    return Design(circuit, options).verilog
