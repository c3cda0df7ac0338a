"""Each family's emitter, which builds LUTs and chains from its own primitives."""

from collections.abc import Callable, Sequence

from ...netlist import Chain, Table
from ..wires import Wires
from . import ecp5, ice40, xc7

EMITTERS: dict[str, Callable[[Wires, Sequence[Table | Chain]], None]] = {
    "ice40": ice40.emit,
    "ecp5": ecp5.emit,
    "xc7": xc7.emit,
}
