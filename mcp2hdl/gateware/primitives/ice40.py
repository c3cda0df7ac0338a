"""Lattice iCE40. A logic cell's carry adds its LUT's pins I1 and I2, and only I3 can read the carry in."""

from collections.abc import Sequence

from amaranth import Const, Value

from ... import truth
from ...netlist import FALSE, TRUE, Chain, Table
from ..wires import Wires
from .places import places, tied, widened

_PINS = "I0", "I1", "I2", "I3"
_, _I1, _I2, _I3 = truth.variables(4)


def emit(wires: Wires, cells: Sequence[Table | Chain]) -> None:
    for cell in cells:
        if isinstance(cell, Chain):
            _chain(wires, cell)
            continue
        init = Const(widened(cell.truth, len(cell.inputs), 4), 16)
        pins = tied(wires, _PINS, cell.inputs, FALSE)
        wires.instance("SB_LUT4", cell, "lut", p_LUT_INIT=init, **pins, o_O=wires.signal(cell.outputs))


def _chain(wires: Wires, chain: Chain) -> None:
    carry: Value = wires[TRUE]
    for index, (position, inputs, total) in enumerate(places(chain)):
        # The majority of x, x and anything is x; so is that of x, 0 and the 1 that a chain starts with.
        addends = inputs if position.width == 2 else (*inputs, FALSE) if index == 0 else inputs * 2
        if total is not None:
            function = (_I1 ^ _I2 ^ _I3 if position.width == 2 else _I3) ^ truth.ones(4) * (total & 1)
            pins = tied(wires, _PINS[:3], (FALSE, *addends), FALSE)
            output = wires.signal((total & ~1,))
            wires.instance(
                "SB_LUT4", chain, "sum", p_LUT_INIT=Const(function, 16), **pins, i_I3=carry, o_O=output
            )
        if index + 1 < len(chain.positions):
            carry_in, carry = carry, wires.spare(f"{wires.name(chain.outputs[0])}_c{index}")
            wires.instance(
                "SB_CARRY",
                chain,
                "carry",
                **tied(wires, _PINS[:2], addends, FALSE),
                i_CI=carry_in,
                o_CO=carry,
            )
