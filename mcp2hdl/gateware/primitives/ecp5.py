"""Lattice ECP5. Each half of a CCU2C propagates by its LUT4, and generates by its lowest four bits."""

import re
from collections.abc import Sequence
from typing import Any

from amaranth import Const, Value

from ...netlist import FALSE, TRUE, Chain, Position, Table
from ..wires import Wires
from .pins import tied, widened

_IDLE = Position(0, 0, 0, has_total=False), (), None
_NAMED_TABLE = re.compile(r"LUT4 #\(\s+\.INIT\((\S+)\)\s+\)(?= \S+ +\(\s+\.A\()")


def for_every_tool(verilog: str) -> str:
    """A LUT4's table is `INIT` to Yosys and `init` to Diamond, so it is given by position."""
    return _NAMED_TABLE.sub(r"LUT4 #(\1)", verilog)


def emit(wires: Wires, cells: Sequence[Table | Chain]) -> None:
    for cell in cells:
        if isinstance(cell, Chain):
            _chain(wires, cell)
            continue
        init = Const(widened(cell.truth, len(cell.inputs), 4), 16)
        pins = tied(wires, "ABCD", cell.inputs, FALSE)
        wires.instance("LUT4", cell, "lut", p_INIT=init, **pins, o_Z=wires.signal(cell.outputs))


def _chain(wires: Wires, chain: Chain) -> None:
    name, halves = wires.name(chain.outputs[0]), [*chain.places(), _IDLE]
    carry: Value = wires[FALSE]  # never read, and written as x
    for first in range(0, len(chain.positions), 2):
        pins: dict[str, Any] = {"i_CIN": carry}
        for half, (position, inputs, total) in enumerate(halves[first : first + 2]):
            pins[f"p_INIT{half}"] = Const(_init(position), 16)
            pins[f"p_INJECT1_{half}"] = "NO"
            pins |= tied(wires, [f"{pin}{half}" for pin in "ABCD"], inputs, TRUE)
            pins[f"o_S{half}"] = (
                wires.spare(f"{name}_s{first + half}") if total is None else wires.signal((total,))
            )
        is_result = chain.has_carry_out and first + 2 == len(chain.positions)
        carry = wires.signal(chain.outputs[-1:]) if is_result else wires.spare(f"{name}_c{first}")
        wires.instance("CCU2C", chain, "carry", a_keep=1, **pins, o_COUT=carry)


def _init(position: Position) -> int:
    if position.width == 4:  # C and D match the chain's polarity, so the lowest bits generate as they are
        return position.propagate
    return widened(position.propagate, position.width, 3) << 8 | widened(position.generate, position.width, 3)
