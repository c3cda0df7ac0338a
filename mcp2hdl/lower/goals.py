"""What each `--goal` allows the passes to do."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Goal:
    """
    one_chain: a sum is a tree of LUTs that ends in one carry chain, which is fastest.
    piece: else the most adders in a column of one piece of a very tall sum.
    places_in_a_row: how many places of one column may wait for each other, where a tree would be faster.
    ripple_cost: how many full adders a nanosecond at the end of a comparison is worth.
    stretch: by what factor joining chains may lengthen the longest path.
    nesting: how many shared adders may follow one another.
    delay_price: the share of a layer's area that a nanosecond of its delay is worth.
    lateness: how many times the delay of plain Verilog a layer should take at most.
    """

    one_chain: bool = False
    piece: int = 3
    places_in_a_row: int = 3
    ripple_cost: float = 0.1
    stretch: float = 1.06
    nesting: int = 9
    delay_price: float = 0.012
    lateness: float = 1.42


GOALS = {
    "area": Goal(piece=7, places_in_a_row=9, ripple_cost=0, stretch=2, delay_price=0, lateness=inf),
    "balanced": Goal(),
    "speed": Goal(one_chain=True, ripple_cost=0.5, stretch=1, nesting=1, delay_price=0.1),
}
