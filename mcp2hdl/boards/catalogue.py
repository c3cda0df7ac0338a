"""The boards that a bitstream can be made for. Their pins come from amaranth-boards."""

from dataclasses import dataclass, replace
from typing import Any

from ..diagnostics import InputError, import_extra, suggestion
from ..fpga.devices import DEVICES, Device


@dataclass(frozen=True)
class Model:
    """
    platform_class: its module and class in amaranth-boards.
    loader: the command that loads it, but for the file.
    buttons, leds: in the order in which signals take them.
    slowness: its chip's delays as a multiple of those that the target assumes.
    held_high: pins of the chip that every design must drive high.
    """

    name: str
    platform_class: str
    device: Device
    megahertz: int
    loader: str
    buttons: tuple[str, ...]
    leds: tuple[str, ...]
    slowness: float = 1
    held_high: tuple[str, ...] = ()

    def platform(self) -> Any:
        module, _, name = self.platform_class.partition(".")
        platform = getattr(import_extra(f"amaranth_boards.{module}", "fpga"), name)()
        platform.add_resources(getattr(platform, "break_off_pmod", []))
        return platform


def _numbered(kind: str, *numbers: int) -> tuple[str, ...]:
    return tuple(f"{kind}{number}" for number in numbers)


def _ulx3s(size: int, chip: str) -> Model:
    device = replace(DEVICES[chip], arguments=(f"--{size}k", "--package", "CABGA381", "--speed", "6"))
    buttons = _numbered("button", *range(6)) + _numbered("switch", *range(4))
    platform = f"ulx3s.ULX3S_{size}F_Platform"
    return Model(
        f"ulx3s-{size}f",
        platform,
        device,
        25,
        "openFPGALoader -b ulx3s",
        buttons,
        _numbered("led", *range(8)),
        held_high=("L2",),  # the ESP32's GPIO0: if it stays low, that chip loads a bitstream of its own
    )


BOARDS = {
    board.name: board
    for board in (
        Model(
            "icebreaker",
            "icebreaker.ICEBreakerPlatform",
            DEVICES["up5k"],
            12,
            "iceprog",
            _numbered("button", 1, 2, 3, 0),
            _numbered("led", 2, 3, 4, 5, 6, 0, 1),
            slowness=2.3,
        ),
        Model(
            "icestick",
            "icestick.ICEStickPlatform",
            DEVICES["hx1k"],
            12,
            "iceprog",
            (),
            _numbered("led", *range(5)),
        ),
        _ulx3s(12, "25f"),  # nextpnr gives the 12F the cells of the 25F
        _ulx3s(25, "25f"),
        _ulx3s(45, "45f"),
        _ulx3s(85, "85f"),
    )
}


def board_named(name: str) -> Model:
    key = name.lower().replace("_", "-")
    if key not in BOARDS:
        hint = "" if key == "ulx3s" else suggestion(key, BOARDS)
        raise InputError(
            f"there is no board {name!r}{hint}{' The' if hint else '; the'} boards are {', '.join(BOARDS)}"
        )
    return BOARDS[key]
