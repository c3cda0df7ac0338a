"""Ways to build a gate or a truth table in a graph."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from ...threshold_functions import Weights, table_of
from ...truth import halves, ones
from ..source import Gate
from .graph import FALSE, Cube, Graph

MAX_TABLE_INPUTS = 18
_MAX_CUBES = 2_000
Cover = tuple[Iterable[Cube], int]
"""Cubes, and 1 if their OR is inverted."""


def add_gate(graph: Graph, gate: Gate, literals: Sequence[int], factor: bool) -> int:
    if gate.cubes is None:
        return graph.parity(literals) ^ gate.inverted
    if _is_long_table(gate):
        return decision_tree(graph, _table(gate.cubes, len(literals)), literals) ^ gate.inverted
    cubes = list(cubes_of(gate, literals))
    return (graph.factored(cubes) if factor and len(cubes) > 1 else graph.flat(cubes)) ^ gate.inverted


def _is_long_table(gate: Gate) -> bool:
    return len(gate.cubes or ()) > _MAX_CUBES and len(gate.inputs) <= MAX_TABLE_INPUTS


def count_literals(gate: Gate) -> int:
    """About how many nodes a gate takes, at the most."""
    if _is_long_table(gate):
        return (1 << len(gate.inputs)) // 4
    return (
        3 * len(gate.inputs)
        if gate.cubes is None
        else sum(len(cube) - cube.count("-") for cube in gate.cubes)
    )


def cubes_of(gate: Gate, literals: Sequence[int]) -> Iterator[Cube]:
    for cube in gate.cubes or ():
        yield frozenset(
            literal ^ (mark == "0") for literal, mark in zip(literals, cube, strict=True) if mark != "-"
        )


def two_levels(graph: Graph, cover: Cover) -> int:
    """A ready-made neuron for each cube, and one for their OR."""
    cubes, inverted = cover
    rows = {graph.unit(cube, Weights((1,) * len(cube), len(cube))) for cube in cubes}
    return graph.unit(rows, Weights((1,) * len(rows), 1)) ^ inverted


def _table(cubes: Sequence[str], size: int) -> int:
    rows = np.zeros(1 << size, bool)
    rows[[int(cube[::-1], 2) for cube in cubes if "-" not in cube]] = True
    for cube in cubes:
        if "-" in cube:
            rows.reshape((2,) * size)[
                tuple(slice(None) if mark == "-" else int(mark) for mark in cube[::-1])
            ] = True
    return table_of(rows)


def decision_tree(graph: Graph, table: int, literals: Sequence[int]) -> int:
    """Split on one input after another. Equal branches are built once."""

    @cache
    def build(table: int, size: int) -> int:
        if table & 1:
            return build(table ^ ones(size), size) ^ 1
        if not table:
            return FALSE
        low, high = halves(table, size)
        return graph.choose(literals[size - 1], build(low, size - 1), build(high, size - 1))

    return build(table, len(literals))


class _TooLong(Exception):
    pass


def short_cover(on: int, off: int, literals: Sequence[int]) -> list[Cube] | None:
    """Prime cubes, none of them redundant, by Minato and Morreale's method. None if there are very many."""
    cubes: list[Cube] = []

    def cover(needed: int, allowed: int, size: int, path: tuple[int, ...]) -> int:
        if not needed:
            return 0
        if allowed == ones(size):
            cubes.append(frozenset(path))
            if len(cubes) > _MAX_CUBES:
                raise _TooLong
            return allowed
        (need0, need1), (allow0, allow1) = halves(needed, size), halves(allowed, size)
        low = cover(need0 & ~allow1, allow0, size - 1, (*path, literals[size - 1] ^ 1))
        high = cover(need1 & ~allow0, allow1, size - 1, (*path, literals[size - 1]))
        either = cover(need0 & ~low | need1 & ~high, allow0 & allow1, size - 1, path)
        return low | either | (high | either) << (1 << size - 1)

    try:
        cover(on, off ^ ones(len(literals)), len(literals), ())
    except _TooLong:
        return None
    return cubes
