"""What each `--goal` allows the passes to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    """
    chain_cost: the area charged for a chain's ends. Above 1, it keeps short chains in LUTs, which are faster.
    longest_chain: the places in a run of joined chains.
    rounds: how many times shared sums may be built on shared sums.
    """

    chain_cost: float
    longest_chain: int
    rounds: int


GOALS = {
    "area": Goal(chain_cost=1.01, longest_chain=64, rounds=3),
    "balanced": Goal(chain_cost=1.05, longest_chain=32, rounds=2),
    "speed": Goal(chain_cost=2.1, longest_chain=0, rounds=1),
}
