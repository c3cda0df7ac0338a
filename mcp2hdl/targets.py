"""An FPGA family as plain data. Areas are in the family's logic cells, and delays in nanoseconds."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Style:
    """What one place on a carry chain can do: `adders` full adders of one column.

    All but the last hide in the place's LUT, and leave their carries for the next place to compute
    again. `takes` and `leaves` name such a debt; "" is none. `matching` of the bits that it takes from
    the fabric must be in the chain's polarity.
    """

    adders: int = 1
    takes: str = ""
    leaves: str = ""
    matching: int = 0


@dataclass(frozen=True)
class Target:
    """
    lut_size: inputs of a LUT.
    paired_luts: one cell can be two LUTs of one input fewer, which share their inputs.
    styles: what a place on a chain can do. With none, the output is portable and has no primitives.
    absorbs_majority: a place can add the carry of an adder in LUTs, if two of its inputs match.
    matching_carry_in: the carry in must be in the chain's polarity.
    free_totals: a place can invert its total at no cost.
    ends: what a chain's two ends cost. "joined": the cell that ends one chain starts the next.
        "lodged": each takes a cell, whose LUT may do other work. "direct": the carry in is free.
    places_per_cell: chains come in whole primitives of this many places.
    plain_delay: what plain Verilog takes for each doubling of a layer. Where it is measured, layers have
        a deadline.
    """

    name: str
    lut_size: int
    lut_delay: float
    chain_delay: float = 0
    carry_delay: float = 0
    register_delay: float = 1.0
    paired_luts: bool = False
    styles: tuple[Style, ...] = ()
    absorbs_majority: bool = False
    matching_carry_in: bool = False
    free_totals: bool = False
    ends: str = "direct"
    places_per_cell: int = 1
    plain_delay: float = inf

    @property
    def adder_area(self) -> int:
        return 1 if self.paired_luts else 2


TARGETS = {
    target.name: target
    for target in (
        Target("generic", lut_size=4, lut_delay=1.2, register_delay=0.65),
        Target(
            "ice40",
            lut_size=4,
            lut_delay=1.35,
            chain_delay=1.8,
            carry_delay=0.15,
            register_delay=1.35,
            styles=(Style(matching=2),),
            matching_carry_in=True,
            free_totals=True,
            ends="lodged",
        ),
        Target(
            "ecp5",
            lut_size=4,
            lut_delay=1.3,
            chain_delay=1.95,
            carry_delay=0.036,
            register_delay=0.65,
            styles=(Style(),),
            absorbs_majority=True,
            ends="joined",
            places_per_cell=2,
            plain_delay=4,
        ),
        # A slice has one pin for a place's total, its carry and its O5, so no style here exports O5.
        Target(
            "xc7",
            lut_size=6,
            lut_delay=0.7,
            chain_delay=1.2,
            carry_delay=0.03,
            register_delay=0.6,
            paired_luts=True,
            styles=(
                Style(),
                Style(2, leaves="carry of 3"),
                Style(3, leaves="carries of 5", matching=1),
                Style(takes="carry of 3"),
                Style(2, takes="carry of 3", leaves="carry of 5", matching=1),
                Style(takes="carry of 5", matching=1),
                Style(takes="carries of 5"),
            ),
            matching_carry_in=True,
        ),
    )
}
