"""What a design states about itself: in its header, in JSON, and as a clock constraint."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..circuit import Shape
from ..diagnostics import counted
from ..gateware.header import STAMP, Port, circuit_ports, comment, timing
from ..options import encoded
from .parts import ceiling

if TYPE_CHECKING:
    from .design import Design

FORMAT = 1
_UNSTATED_MEGAHERTZ = 100


def _fields(design: "Design", direction: str) -> Iterator[tuple[Port, int]]:
    """Each signal of a row or of a result, with its lowest bit."""
    low = 0
    for port in circuit_ports(design.circuit, design.names):
        if port.direction == direction:
            yield port, low
            low += port.shape.width


def wrapper_header(design: "Design") -> str:
    lines, latency = [], timing(design.circuit, design.latency)
    if design.streams:
        every = "tick" if design.ticks_per_result == 1 else counted(design.ticks_per_result, "tick")
        latency = (
            f"{counted(design.latency, 'tick')} "
            f"from a row's last beat to its result's first; one result every {every}"
        )
        for title, direction in (
            ("Bits of a row:", "input"),
            ("Bits of a result, with zeros above:", "output"),
        ):
            lines.append(title)
            lines += [
                f"  [{low + port.shape.width - 1}:{low}] {port.name}  {port.meaning}"
                for port, low in _fields(design, direction)
            ]
    if design.options.uart:
        lines.append(
            f"UART: {design.baud:,} baud, 8N1, {design.ticks_per_bit:,} ticks a bit; a beat is a byte."
        )
    if design.schedule:
        lines.append("Layers (neurons x inputs, of which in a tick, ticks):")
        lines += [
            "  layer{0} {1}: {neurons}x{inputs}, {neurons_per_tick}x{inputs_per_tick}, {ticks}".format(
                index, encoded(each.layer.name), **each.facts()
            )
            for index, each in enumerate(design.schedule.foldings)
        ]
    if design.thresholds:
        lines.append("Registers (address, threshold, value after a reset, range):")
        lines += [
            f"  {address:>4}  {encoded(each.name)}  {each.value}  {each.shape.lowest} to {each.shape.highest}"
            for address, each in enumerate(design.thresholds)
        ]
    return comment(design.module, design.options, latency, design.ports, lines)


def _shape(shape: Shape) -> dict[str, Any]:
    return {"width": shape.width, "items": shape.count, "signed": shape.signed}


def facts(design: "Design") -> dict[str, Any]:
    def stream(direction: str, width: int, bits: int) -> dict[str, Any]:
        fields = [
            {"signal": port.signal, "low": low, **_shape(port.shape)}
            for port, low in _fields(design, direction)
        ]
        return {"beat_bits": width, "beats": ceiling(bits, width), "fields": fields}

    options, schedule = design.options, design.schedule
    return {
        "about": STAMP,
        "format": FORMAT,
        "design": design.circuit.name,
        "module": design.module,
        "options": str(options),
        "target": options.target,
        "clock_megahertz": options.clock or options.megahertz,
        "latency": design.latency,
        "ticks_per_result": design.ticks_per_result,
        "ports": [
            {"name": port.name, "direction": port.direction, **_shape(port.shape), "signal": port.signal}
            for port in design.ports
        ],
        "row": stream("input", design.taken, design.row_bits) if design.streams else None,
        "result": stream("output", design.given, design.result_bits) if design.streams else None,
        "registers": [
            {
                "address": at,
                "name": each.name,
                "reset": each.value,
                "lowest": each.shape.lowest,
                "highest": each.shape.highest,
            }
            for at, each in enumerate(design.thresholds)
        ],
        "layers": [each.facts() for each in schedule.foldings] if schedule else [],
        "uart": {"baud": design.baud, "ticks_per_bit": design.ticks_per_bit} if options.uart else None,
    }


def clock_constraint(design: "Design") -> str:
    """SDC, which is also sound XDC."""
    stated = design.options.clock or design.options.megahertz
    rate = stated or _UNSTATED_MEGAHERTZ
    return (
        f"# Clock of {design.module}, {STAMP}: {rate:g} MHz{', for want of --clock' * (not stated)}.\n"
        "# For when this module is the top. Inside a larger design, that design's constraint covers it.\n"
        f"create_clock -name clk -period {1000 / rate:.3f} [get_ports {{clk}}]\n"
    )
