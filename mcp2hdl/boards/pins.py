"""Which button, LED or pin each port bit goes to, and the top module that joins them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from amaranth import ClockSignal, Const, Instance, Module, ResetSignal, Signal, Value
from amaranth.build import Attrs, Pins, Resource, ResourceError
from amaranth.lib import cdc, io

from ..circuit.shapes import split_index
from ..diagnostics import InputError, counted, suggestion
from ..gateware.header import Port
from ..wrappers import Design
from ..wrappers.parts import counter
from .catalogue import Model

Places = Mapping[str, str | Sequence[str]]
"""A place for each signal or bit that is named; a bus has a place for each bit."""

_SETTLING_SECONDS = 0.01
_LEVELS = {"ice40": {"IO_STANDARD": "SB_LVCMOS"}, "ecp5": {"IO_TYPE": "LVCMOS33"}}


@dataclass(frozen=True)
class Joint:
    """One bit of a port, and its place on the board."""

    port: Port
    bit: int
    place: str

    @property
    def label(self) -> str:
        return (self.port.signal or self.port.name) + f"[{self.bit}]" * (self.port.shape.width > 1)


def named_places(texts: Iterable[str]) -> Places:
    """From the command line's SIGNAL=PLACE,PLACE,..."""
    places = {}
    for text in texts:
        signal, _, given = text.rpartition("=")
        if not signal or signal in places:
            problem = (
                "names its signal a second time" if signal else "must be SIGNAL=PLACE, such as a=button1"
            )
            raise InputError(f"--pin {text} {problem}")
        places[signal] = given.split(",")
    return places


def joints(design: Design, board: Model, places: Places) -> list[Joint]:
    """The bits that are not named take the board's free buttons and LEDs, or its UART."""
    ports = {port.name: port for port in design.ports if port.signal or port.name != "ce"}
    ports |= {port.signal: port for port in reversed(design.ports) if port.signal}
    if design.options.uart:
        del ports["clk"]
    chosen: dict[tuple[Port, int], str] = {}
    for signal, given in places.items():
        given = [given] if isinstance(given, str) else given
        base, first, last, _ = (signal not in ports and split_index(signal)) or (signal, 0, -1, None)
        if base not in ports:
            raise InputError(f"--pin {signal}: the design has no such port{suggestion(base, ports)}")
        bits = range(ports[base].shape.width)[first : last + 1 or None]
        if len(bits) != len(given):
            raise InputError(
                f"--pin {signal}: that is {counted(len(bits), 'bit')}, and has {counted(len(given), 'place')}"
            )
        chosen |= {(ports[base], bit): place.strip() for bit, place in zip(bits, given, strict=True)}
    found = []
    for direction, kind, own in ("input", "button", board.buttons), ("output", "LED", board.leds):
        wanted = [
            (port, bit)
            for port in design.ports
            if port.direction == direction
            for bit in range(port.shape.width)
        ]
        wanted = [each for each in wanted if each in chosen or each[0].name not in design.names.controls]
        free = [place for place in own if place not in chosen.values()]
        unplaced = [each for each in wanted if each not in chosen]
        if design.options.uart:
            free = [port.name for port, _ in unplaced]
        if len(unplaced) > len(free):
            raise InputError(
                f"{counted(len(unplaced), f'{direction} bit')} without a place, and the {board.name} has "
                f"{counted(len(free), f'free {kind}')}; name more pins with --pin, or use --uart"
            )
        chosen |= zip(unplaced, free, strict=False)
        found += [Joint(*each, chosen[each]) for each in wanted]
    return found


def prepared(
    design: Design, board: Model, joined: Sequence[Joint], step_rate: float | None, top: str
) -> Mapping[str, Any]:
    """The files that Amaranth makes for the tools: the module `top` around the design, and its pins."""
    platform = board.platform()
    try:
        return platform.prepare(
            _shell(design, board, _requested(platform, board, joined), step_rate), top
        ).files
    except ResourceError as error:
        clash = re.search(r"physical pin (\S+),", str(error))
        raise InputError(f"{f'the pin {clash[1]}' if clash else 'a button or LED'} has two uses") from None


def _shell(design: Design, board: Model, pins: Mapping[Joint, Any], step_rate: float | None) -> Module:
    m = Module()
    wires: dict[str, Value] = {p.name: Signal(p.shape.width, name=f"design_{p.name}") for p in design.ports}
    for index, (joint, pin) in enumerate(pins.items()):
        m.submodules[f"pin{index}"] = buffer = io.Buffer(pin.direction, pin)
        wire = wires[joint.port.name][joint.bit]
        if joint.port.direction == "output":
            m.d.comb += buffer.o.eq(wire)
        elif design.clocked and joint.place != "uart_rx":
            idle = design.options.uart and joint.port.name == "uart_rx"
            m.submodules[f"steady{index}"] = cdc.FFSynchronizer(buffer.i, wire, init=idle)
        else:
            m.d.comb += wire.eq(buffer.i)
    if design.clocked:
        reset = ResetSignal(allow_reset_less=True) | wires["rst"]
        step: Value = Const(1, 1)
        if any(joint.port.name == "clk" for joint in pins):
            step = _presses(m, wires["clk"], round(board.megahertz * 1e6 * _SETTLING_SECONDS))
        elif step_rate:
            step = counter(m, "wait", round(board.megahertz * 1e6 / step_rate), step)[1]
        controls = {"clk": ClockSignal(), "rst": reset, "ce": step | reset}
        wires |= {name: controls[name] for name in design.names.controls}
    m.submodules.design = Instance(
        design.module, *((p.direction[0], p.name, wires[p.name]) for p in design.ports)
    )
    return m


def _requested(platform: Any, board: Model, joined: Sequence[Joint]) -> dict[Joint, Any]:
    on_uart = [joint for joint in joined if joint.place in ("uart_rx", "uart_tx")]
    uart, pins = platform.request("uart", 0, dir="-") if on_uart else None, {}
    for index, joint in enumerate(joined):
        pins[joint] = (
            getattr(uart, joint.place[-2:]) if joint in on_uart else _request(platform, board, joint, index)
        )
        if pins[joint].direction.value != joint.port.direction[0]:
            raise InputError(f"{joint.label} is an {joint.port.direction}, and cannot be on {joint.place}")
    return pins


def _request(platform: Any, board: Model, joint: Joint, index: int) -> Any:
    if joint.place in (*board.buttons, *board.leds):
        return platform.request(joint.place[:-1], int(joint.place[-1]), dir="-")
    headers = {
        f"{name}{number}:{pin}": place
        for (name, number), connector in platform.connectors.items()
        for pin, place in connector.mapping.items()
    }
    place = headers.get(joint.place.lower(), joint.place.upper())
    if not re.fullmatch(r"[0-9]{1,3}" if board.device.family == "ice40" else r"[A-Y][0-9]{1,2}", place):
        header, pin = next(iter(headers.items()))
        raise InputError(
            f"the {board.name} has no place {joint.place!r}; "
            f"give one of {', '.join(board.buttons + board.leds)}, "
            f"a pin of a header such as {header}, or a pin of the chip such as {pin}"
        )
    levels = Attrs(**_LEVELS[board.device.family])
    platform.add_resources([Resource("named", index, Pins(place, dir=joint.port.direction[0]), levels)])
    return platform.request("named", index, dir="-")


def _presses(m: Module, button: Value, settling: int) -> Value:
    """1 for a tick at each press. The button is looked at too seldom for its bounce to be seen."""
    looks = counter(m, "settle", settling, Const(1, 1))[1]
    was_down = Signal()
    with m.If(looks):
        m.d.sync += was_down.eq(button)
    return looks & button & ~was_down
