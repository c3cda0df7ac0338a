"""The chips that nextpnr can place a design on."""

from dataclasses import dataclass

from ..diagnostics import InputError, suggestion

FAMILIES = ("ice40", "ecp5", "xc7")


@dataclass(frozen=True)
class Device:
    """`cells` is how many logic cells (iCE40) or LUT4s (ECP5) it has; `arguments` name it to nextpnr."""

    name: str
    family: str
    cells: int
    block_rams: int
    arguments: tuple[str, ...]


DEVICES = {
    device.name: device
    for device in (
        Device("hx1k", "ice40", 1280, 16, ("--hx1k", "--package", "tq144")),
        Device("up5k", "ice40", 5280, 30, ("--up5k", "--package", "sg48")),
        Device("hx8k", "ice40", 7680, 32, ("--hx8k", "--package", "ct256")),
        Device("25f", "ecp5", 24288, 56, ("--25k", "--package", "CABGA381")),
        Device("45f", "ecp5", 43848, 108, ("--45k", "--package", "CABGA381")),
        Device("85f", "ecp5", 83640, 208, ("--85k", "--package", "CABGA381")),
    )
}
_ROOMY = 0.7
"""The share of a chip that a design can fill before placement suffers."""


def device_named(name: str) -> Device:
    if name.lower() not in DEVICES:
        hint = suggestion(name, DEVICES) or f"; choose from {', '.join(DEVICES)}"
        raise InputError(f"there is no device {name!r}{hint}")
    return DEVICES[name.lower()]


def roomy_device(family: str, cells: int, block_rams: int = 0) -> Device:
    """The HX8K for iCE40, whose members differ in speed. Else the smallest ECP5 with room, or the largest."""
    if family == "ice40":
        return DEVICES["hx8k"]
    members = [device for device in DEVICES.values() if device.family == family]
    roomy = (each for each in members if cells <= _ROOMY * each.cells and block_rams <= each.block_rams)
    return next(roomy, members[-1])
