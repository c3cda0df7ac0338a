"""The top module that joins a design to a board's clock and pins."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from amaranth import ClockSignal, Const, Instance, Module, ResetSignal, Signal, Value
from amaranth.build import Attrs, Pins, Resource, ResourceError
from amaranth.lib import cdc, io

from ..diagnostics import InputError
from ..wrappers import Design
from ..wrappers.parts import counter
from .catalogue import Model
from .pins import Joint

_PINS_FORMATS = {"ice40": "pcf", "ecp5": "lpf"}
_SETTLING_SECONDS = 0.01
_LEVELS = {"ice40": {"IO_STANDARD": "SB_LVCMOS"}, "ecp5": {"IO_TYPE": "LVCMOS33"}}


@dataclass(frozen=True)
class Shell:
    """The top `module` as RTLIL, and the text of the constraints that give its `pins`."""

    module: str
    rtlil: str
    pins: str
    pins_format: str


def shell_of(design: Design, board: Model, joined: Sequence[Joint], step_rate: float | None) -> Shell:
    platform, top, pins_format = (
        board.platform(),
        f"{design.module}__board",
        _PINS_FORMATS[board.device.family],
    )
    try:
        m = _module(design, board, _requested(platform, board, joined), step_rate)
        _hold_high(m, platform, board)
        files = platform.prepare(m, top).files
    except ResourceError as error:
        clash = re.search(r"physical pin (\S+),", str(error))
        raise InputError(f"{f'the pin {clash[1]}' if clash else 'a button or LED'} has two uses") from None
    return Shell(top, files[f"{top}.il"], files[f"{top}.{pins_format}"], pins_format)


def _module(design: Design, board: Model, pins: Mapping[Joint, Any], step_rate: float | None) -> Module:
    m = Module()
    wires: dict[str, Value] = {p.name: Signal(p.shape.width, name=f"design_{p.name}") for p in design.ports}
    for index, (joint, pin) in enumerate(pins.items()):
        m.submodules[f"pin{index}"] = buffer = io.Buffer(pin.direction, pin)
        wire = wires[joint.port.name][joint.bit]
        if joint.port.direction == "output":
            m.d.comb += buffer.o.eq(wire)
        elif design.clocked and not (design.options.uart and joint.port.name == "uart_rx"):  # it has its own
            m.submodules[f"steady{index}"] = cdc.FFSynchronizer(buffer.i, wire)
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
    return _package_pin(platform, board, ("named", index), Pins(place, dir=joint.port.direction[0]))


def _package_pin(platform: Any, board: Model, name: tuple[str, int], pin: Pins) -> Any:
    platform.add_resources([Resource(*name, pin, Attrs(**_LEVELS[board.device.family]))])
    return platform.request(*name, dir="-")


def _presses(m: Module, button: Value, settling: int) -> Value:
    """1 for a tick at each press. The button is looked at too seldom for its bounce to be seen."""
    looks = counter(m, "settle", settling, Const(1, 1))[1]
    was_down = Signal()
    with m.If(looks):
        m.d.sync += was_down.eq(button)
    return looks & button & ~was_down


def _hold_high(m: Module, platform: Any, board: Model) -> None:
    for index, place in enumerate(board.held_high):
        with suppress(ResourceError):  # the user has a use for it
            pin = _package_pin(platform, board, ("held_high", index), Pins(place, dir="o"))
            m.submodules[f"held_high{index}"] = buffer = io.Buffer("o", pin)
            m.d.comb += buffer.o.eq(1)
