"""Lattice iCE40. A logic cell's carry adds its LUT's pins I1 and I2, and only I3 can read the carry in.

nextpnr packs a chain's first carry with a LUT only if no other LUT has the same nets on I1 and I2, so an
ordinary LUT here uses both of those pins or neither.
"""

from collections import Counter
from collections.abc import Sequence

from amaranth import Const

from ... import truth
from ...netlist import FALSE, TRUE, Chain, Literal, Table
from ..wires import Wires
from .pins import tied

_PINS = "I0", "I1", "I2", "I3"
_, _I1, _I2, _I3 = truth.variables(4)


def emit(wires: Wires, cells: Sequence[Table | Chain]) -> None:
    chains = [cell for cell in cells if isinstance(cell, Chain)]
    carries = {chain.outputs[-1] for chain in chains if chain.has_carry_out}
    feeds: dict[Literal, tuple[Literal, Literal]] = {}  # by guest: what its I1 and I2 must be
    fed: Counter[Literal] = Counter()
    for chain in chains:
        if chain.guest:
            x, way = chain.inputs[0], fed[chain.inputs[0]]
            fed[x] += 1
            feeds[chain.guest] = (way >> 1, x) if way & 1 else (x, way >> 1)
        _chain(wires, chain, feeds.get(chain.guest))
    for cell in cells:
        if isinstance(cell, Table):
            _lut(wires, cell, carries, feeds.get(cell.outputs[0]))


def _lut(wires: Wires, table: Table, carries: set[Literal], feed: tuple[Literal, Literal] | None) -> None:
    others = sorted(
        (each for each in table.inputs if each not in (feed or ())), key=lambda each: each not in carries
    )
    i3, first, second, third = [*others, FALSE, FALSE, FALSE, FALSE][:4]
    if feed:
        pins = first, *feed, i3
    elif second:
        pins = third, first, second, i3
    else:
        pins = first, FALSE, FALSE, i3
    on_pin = dict(zip(pins, truth.variables(4), strict=True))
    function = truth.compose(table.truth, tuple(on_pin[each] for each in table.inputs), 4)
    output = wires.signal(table.outputs)
    wires.instance(
        "SB_LUT4", table, "lut", p_LUT_INIT=Const(function, 16), **tied(wires, _PINS, pins, FALSE), o_O=output
    )


def _chain(wires: Wires, chain: Chain, feed: tuple[Literal, Literal] | None) -> None:
    """With no guest, nextpnr makes the cell that brings the carry in."""
    name, carry = wires.name(chain.outputs[0]), wires[chain.inputs[0]]
    if feed:  # the majority of x, 0 and 1, which Yosys would take out
        start, carry = wires[FALSE if TRUE in feed else TRUE], wires.spare(f"{name}_fed")
        wires.instance(
            "SB_CARRY", chain, "feed", a_keep=1, **tied(wires, _PINS[:2], feed, FALSE), i_CI=start, o_CO=carry
        )
    for index, (_position, addends, total) in enumerate(chain.places()):
        if total is not None:
            function = (_I1 ^ _I2 ^ _I3 if addends else _I3) ^ truth.ones(4) * (total & 1)
            pins = tied(wires, _PINS[:3], (FALSE, *addends), FALSE)
            output = wires.signal((total & ~1,))
            wires.instance(
                "SB_LUT4", chain, "sum", p_LUT_INIT=Const(function, 16), **pins, i_I3=carry, o_O=output
            )
        is_last = index + 1 == len(chain.positions)
        if chain.has_carry_out or not is_last:
            output = wires.signal(chain.outputs[-1:]) if is_last else wires.spare(f"{name}_c{index}")
            wires.instance(
                "SB_CARRY", chain, "carry", **tied(wires, _PINS[:2], addends, FALSE), i_CI=carry, o_CO=output
            )
            carry = output
