"""Xilinx 7-series. A LUT6_2 gives a CARRY4 its S on O6, and its DI on O5: the lower half of the table."""

from collections.abc import Sequence

from amaranth import Cat, Const, Value

from ...netlist import FALSE, TRUE, Chain, Node, Table, Word
from ..wires import Wires
from .pins import tied, widened

_PINS = [f"I{index}" for index in range(6)]


def emit(wires: Wires, cells: Sequence[Table | Chain]) -> None:
    single: dict[Word, Table] = {}
    for cell in cells:
        if isinstance(cell, Chain):
            _chain(wires, cell)
        elif len(cell.inputs) == 6:
            _lut(wires, cell)
        elif (twin := single.pop(cell.inputs, None)) is None:
            single[cell.inputs] = cell
        else:
            init = _two_tables(cell.truth, twin.truth, len(cell.inputs))
            _dual(wires, cell, cell.inputs, init, wires.signal(cell.outputs), wires.signal(twin.outputs))
    for cell in single.values():
        _lut(wires, cell)


def _lut(wires: Wires, table: Table) -> None:
    size = max(1, len(table.inputs))
    init = Const(widened(table.truth, len(table.inputs), size), 1 << size)
    pins = tied(wires, _PINS[:size], table.inputs, FALSE)
    wires.instance(f"LUT{size}", table, "lut", p_INIT=init, **pins, o_O=wires.signal(table.outputs))


def _two_tables(upper: int, lower: int, size: int) -> int:
    return widened(upper, size, 5) << 32 | widened(lower, size, 5)


def _dual(wires: Wires, node: Node, inputs: Word, init: int, o6: Value, o5: Value) -> None:
    wires.instance(
        "LUT6_2", node, "lut", p_INIT=Const(init, 64), **tied(wires, _PINS, inputs, TRUE), o_O6=o6, o_O5=o5
    )


def _chain(wires: Wires, chain: Chain) -> None:
    name, every = wires.name(chain.outputs[0]), list(chain.places())
    entry = {"i_CI": wires[FALSE], "i_CYINIT": wires[chain.inputs[0]]}
    for first in range(0, len(every), 4):
        selects, generates = [wires[FALSE]] * 4, [wires[FALSE]] * 4
        totals, carries = wires.spare(f"{name}_o{first}", 4), wires.spare(f"{name}_co{first}", 4)
        for bit, (position, inputs, total) in enumerate(every[first : first + 4]):
            if inputs:
                selects[bit], generates[bit] = (
                    wires.spare(f"{name}_{pin}{first + bit}") for pin in ("s", "di")
                )
                # A sixth input matches the chain's polarity, so the lower half generates as it is.
                init = (
                    position.propagate
                    if len(inputs) == 6
                    else _two_tables(position.propagate, position.generate, len(inputs))
                )
                _dual(wires, chain, inputs, init, selects[bit], generates[bit])
            if total is not None:
                wires.m.d.comb += wires.signal((total,)).eq(totals[bit])
        wires.instance(
            "CARRY4", chain, "carry", **entry, i_DI=Cat(generates), i_S=Cat(selects), o_O=totals, o_CO=carries
        )
        entry = {"i_CI": carries[3], "i_CYINIT": wires[FALSE]}
    if chain.has_carry_out:
        wires.m.d.comb += wires.signal(chain.outputs[-1:]).eq(carries[(len(every) - 1) % 4])
