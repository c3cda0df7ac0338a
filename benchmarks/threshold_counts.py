"""Count the threshold functions of 1 to 5 inputs with the MILP solver, a symmetry class at a time.

\b
  python -m benchmarks.threshold_counts

Inverting or exchanging inputs turns a threshold function into another. Every class has a member that no input
ever turns off, so the solver sees one of those for each class, and the class's size counts for it.
"""

from itertools import permutations

import click
import numpy as np

from mcp2hdl.threshold_functions import TableRows, Weights, rows_of, separate
from mcp2hdl.threshold_functions.catalogue import bit_rows


def monotone(size: int) -> list[int]:
    if not size:
        return [0, 1]
    halves = monotone(size - 1)
    return [low | high << (1 << size - 1) for low in halves for high in halves if not low & ~high]


def census(size: int) -> tuple[set[int], int, int]:
    """Every threshold function's table, the number of classes, and the largest weight that any needs."""
    rows = bit_rows(size)
    orders = np.array([rows @ (1 << np.array(order)) for order in permutations(range(size))])
    moves = (orders[:, None] ^ np.arange(len(rows))[:, None]).reshape(-1, len(rows))
    seen: set[int] = set()
    found: set[int] = set()
    largest = []
    for table in monotone(size):
        if table not in seen:
            fires = rows_of(table, size)
            members = set((fires[moves] @ (1 << np.arange(len(rows)))).tolist())
            seen |= members
            if isinstance(answer := separate(TableRows(rows[fires], rows[~fires]), explain=False), Weights):
                found |= members
                largest.append(max(answer.weights))
    return found, len(largest), max(largest)


@click.command(help=__doc__)
def main() -> None:
    print("| inputs | threshold functions | classes | largest weight |\n|--:|--:|--:|--:|")
    for size in range(1, 6):
        found, classes, largest = census(size)
        print(f"| {size} | {len(found):,} | {classes} | {largest} |")


if __name__ == "__main__":
    main()
