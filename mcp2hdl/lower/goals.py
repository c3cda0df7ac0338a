"""What each `--goal` allows the passes to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    """
    chain_cost: the area charged for a chain's ends. Above 1, it keeps short chains in LUTs, which are faster.
    longest_chain: the places in a run of joined chains.
    rounds: how many times shared sums may be built on shared sums.
    places_in_a_row: how many places of one column may wait for each other, where a tree would be faster.
    ripple_cost: the area that one more LUT delay at the end of a comparison is worth.
    """

    chain_cost: float
    longest_chain: int
    rounds: int
    places_in_a_row: float
    ripple_cost: float


GOALS = {
    "area": Goal(chain_cost=1.01, longest_chain=64, rounds=2, places_in_a_row=100, ripple_cost=0),
    "balanced": Goal(chain_cost=1.05, longest_chain=32, rounds=2, places_in_a_row=3, ripple_cost=0.1),
    "speed": Goal(chain_cost=2.1, longest_chain=0, rounds=1, places_in_a_row=1, ripple_cost=1),
}
