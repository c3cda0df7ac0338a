"""Lattice iCE40. A logic cell's carry adds its LUT's pins I1 and I2, and only I3 can read the carry in.

Yosys and nextpnr put a carry with any LUT that has its two nets on I1 and I2. The wrong LUT costs a cell, or
seems to close a loop, so each such pair of nets is kept for one carry and its own LUT where that can be done.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

from amaranth import Const

from ... import truth
from ...netlist import FALSE, TRUE, Chain, Literal, Table, Word
from ..wires import Wires
from .pins import tied

_PINS = "I0", "I1", "I2", "I3"
_, _I1, _I2, _I3 = truth.variables(4)


def emit(wires: Wires, cells: Sequence[Table | Chain]) -> None:
    chains = [cell for cell in cells if isinstance(cell, Chain)]
    carries = {chain.outputs[-1] for chain in chains if chain.has_carry_out}
    feeds: dict[Literal, Word] = {}  # by guest: what its I1 and I2 must be
    fed: Counter[Literal] = Counter()
    for chain in chains:
        if chain.guest:
            x, way = chain.inputs[0], fed[chain.inputs[0]]
            fed[x] += 1
            feeds[chain.guest] = (way >> 1, x) if way & 1 else (x, way >> 1)
    pairs = set(feeds.values())
    for chain in chains:
        _chain(wires, chain, feeds.get(chain.guest), pairs)
    for cell in cells:
        if isinstance(cell, Table):
            _lut(wires, cell, _pins(cell, carries, feeds.get(cell.outputs[0]), pairs))


def _pins(table: Table, carries: set[Literal], feed: Word | None, pairs: set[Word]) -> Word:
    others = sorted(
        (each for each in table.inputs if each not in (feed or ())), key=lambda each: each not in carries
    )
    i3, first, second, third = [*others, FALSE, FALSE, FALSE, FALSE][:4]
    if feed:
        return first, *feed, i3
    if not second:
        return first, FALSE, FALSE, i3
    return *min(permutations((third, first, second)), key=lambda order: order[1:] in pairs), i3


def _lut(wires: Wires, table: Table, pins: Word) -> None:
    on_pin = dict(zip(pins, truth.variables(4), strict=True))
    function = truth.compose(table.truth, tuple(on_pin[each] for each in table.inputs), 4)
    output = wires.signal(table.outputs)
    wires.instance(
        "SB_LUT4", table, "lut", p_LUT_INIT=Const(function, 16), **tied(wires, _PINS, pins, FALSE), o_O=output
    )


def _chain(wires: Wires, chain: Chain, feed: Word | None, pairs: set[Word]) -> None:
    """With no guest, nextpnr makes the cell that brings the carry in."""
    name, carry = wires.name(chain.outputs[0]), wires[chain.inputs[0]]
    if feed:  # the majority of x, 0 and 1, which Yosys would take out
        start, carry = wires[FALSE if TRUE in feed else TRUE], wires.spare(f"{name}_fed")
        wires.instance(
            "SB_CARRY", chain, "feed", a_keep=1, **tied(wires, _PINS[:2], feed, FALSE), i_CI=start, o_CO=carry
        )
    for index, (_position, given, total) in enumerate(chain.places()):
        addends = given[::-1] if given in pairs else given
        pairs.add(addends)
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
