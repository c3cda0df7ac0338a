"""What each `--goal` allows the passes to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    """
    chain_cost: the area charged for a chain's ends. Above 1, it keeps short chains in LUTs, which are faster.
    longest_chain: the places in a run of joined chains.
    rounds: how many times shared sums may be built on shared sums.
    piece: the most adders in a column of one piece of a tall sum.
    ripple_cost: the area that one more LUT delay at the end of a comparison is worth.
    """

    chain_cost: float
    longest_chain: int
    rounds: int
    piece: int
    ripple_cost: float


GOALS = {
    "area": Goal(chain_cost=1.01, longest_chain=64, rounds=2, piece=7, ripple_cost=0),
    "balanced": Goal(chain_cost=1.05, longest_chain=32, rounds=2, piece=7, ripple_cost=0.1),
    "speed": Goal(chain_cost=2.1, longest_chain=0, rounds=1, piece=7, ripple_cost=1),
}
