"""What each `--goal` allows the passes to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    """
    chain_cost: the area charged for a chain's ends. Above 1, it keeps short chains in LUTs, which are faster.
    stretch: by what factor joining chains may lengthen the longest path.
    nesting: how many shared adders may follow one another.
    piece: the most adders in a column of one piece of a tall sum.
    places_in_a_row: how many places of one column may wait for each other, where a tree would be faster.
    ripple_cost: the area that one more LUT delay at the end of a comparison is worth.
    toll: the share of a layer's area that deriving one base from another must save.
    """

    chain_cost: float
    stretch: float
    nesting: int
    piece: int
    places_in_a_row: int
    ripple_cost: float
    toll: float


GOALS = {
    "area": Goal(chain_cost=1.01, stretch=2, nesting=8, piece=7, places_in_a_row=9, ripple_cost=0, toll=0),
    "balanced": Goal(
        chain_cost=1.05, stretch=1.12, nesting=2, piece=7, places_in_a_row=3, ripple_cost=0.25, toll=0.04
    ),
    "speed": Goal(chain_cost=2.1, stretch=1, nesting=1, piece=7, places_in_a_row=1, ripple_cost=1, toll=1),
}
