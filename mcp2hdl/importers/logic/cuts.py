"""The small cones of each node, as truth tables, and the neurons that could stand for one."""

from functools import lru_cache
from typing import NamedTuple

from ...threshold_functions import Weights, catalogue, smallest
from ...truth import compose, ones, over_nets, variables

MAX_LEAVES = 6
MAX_HELPED_LEAVES = 4


class Cut(NamedTuple):
    leaves: tuple[int, ...]
    table: int


def joined(a: Cut, b: Cut, leaves: tuple[int, ...]) -> Cut:
    """The AND of two cuts, over those of their leaves that matter."""
    place = leaves.index
    table, kept = _product(
        a.table, tuple(map(place, a.leaves)), b.table, tuple(map(place, b.leaves)), len(leaves)
    )
    return Cut(leaves if len(kept) == len(leaves) else tuple(leaves[each] for each in kept), table)


@lru_cache(maxsize=1 << 18)
def _product(
    a: int, at_a: tuple[int, ...], b: int, at_b: tuple[int, ...], size: int
) -> tuple[int, list[int]]:
    table = _spread(a, at_a, size) & _spread(b, at_b, size)
    if all((table & each) >> (1 << place) != table & ~each for place, each in enumerate(variables(size))):
        return table, list(range(size))
    table, literals = over_nets(table, range(2, 2 * size + 2, 2))
    return table, [literal // 2 - 1 for literal in literals]


@lru_cache(maxsize=1 << 18)
def _spread(table: int, places: tuple[int, ...], size: int) -> int:
    return compose(table, tuple(variables(size)[place] for place in places), size)


@lru_cache(maxsize=1 << 18)
def alone(table: int, size: int) -> Weights | None:
    """One neuron for this table, if there is one."""
    if any(_is_binate(table, place, each) for place, each in enumerate(variables(size))):
        return None
    return smallest(table, table ^ ones(size), size)


def _is_binate(table: int, place: int, variable: int) -> bool:
    low, high = table & ~variable, (table & variable) >> (1 << place)
    return bool(low & ~high and high & ~low)


@lru_cache(maxsize=1 << 16)
def helped(table: int, helper: int, size: int) -> Weights | None:
    """A neuron over the leaves and then a helper, which is itself a table over the leaves."""
    possible = helper << (1 << size) | helper ^ ones(size)
    twice = table << (1 << size) | table
    return smallest(twice & possible, ~twice & possible, size + 1)


@lru_cache(maxsize=1 << 16)
def lightest_helper(table: int, size: int) -> int | None:
    """A threshold function with whose help one more neuron makes this table."""
    return catalogue.helper_for(table, size)
