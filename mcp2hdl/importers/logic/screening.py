"""Quick answers for functions that are too wide for a table. Most are no threshold functions, or constant."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Solver

from ...threshold_functions import Contradiction, Weights
from .function import Function, ends
from .graph import Graph

_ROWS = 64
_MAX_SAMPLED_BITS = 1 << 30  # rows times nodes
_MAX_SEARCHED_NODES = 30_000
_STEPS_PER_SEARCH = 400_000  # propagations, so that a slow machine gives the same spec
_MAX_STEPS = 4_000_000


def by_sampling(graph: Graph, functions: Sequence[Function]) -> None:
    """Look for an input that turns an output on in one random row and off in another."""
    generator = np.random.default_rng(0)
    samples = generator.integers(2, size=(graph.inputs, _ROWS), dtype=np.int8)
    words = np.packbits(samples, axis=1, bitorder="little").view("<u8")
    cone = graph.cone(ends(functions))
    # Each tried input has two words of the same rows: one with it cleared, and one with it set.
    inputs = [node for node in cone if node <= graph.inputs]
    tried = inputs[:: 1 + 2 * _ROWS * len(inputs) * len(cone) // _MAX_SAMPLED_BITS]
    values = {node: words[node - 1].tobytes() * 2 * len(tried) for node in inputs}
    for place, node in enumerate(tried):
        values[node] = values[node][: 16 * place] + bytes(8) + b"\xff" * 8 + values[node][16 * place + 16 :]
    results = graph.simulate(
        {node: int.from_bytes(each, "little") for node, each in values.items()},
        (1 << 2 * _ROWS * len(tried)) - 1,
        ends(functions),
    )
    tables = [np.frombuffer(each.to_bytes(16 * len(tried), "little"), "<u8") for each in results]
    for function, on, off in zip(functions, tables[::2], tables[1::2], strict=True):
        rises, falls = off[::2] & on[1::2], on[::2] & off[1::2]
        if (both := (rises != 0) & (falls != 0)).any():
            place = both.argmax()
            up, down = (int(each[place]).bit_length() - 1 for each in (rises, falls))
            rows = samples[:, [up, down, up, down]].T
            rows[:, tried[place] - 1] = 1, 0, 0, 1
            function.answer = _contradiction(rows, function)


def by_search(graph: Graph, functions: Sequence[Function]) -> None:
    """Give a SAT solver four copies of the logic. It finds constants, and rows that sampling misses."""
    cone = graph.cone(ends(functions))
    if len(cone) > _MAX_SEARCHED_NODES:
        return
    inputs = [node for node in cone if node <= graph.inputs]
    first = {node: 4 * place + 1 for place, node in enumerate([0, *cone])}

    def copies(literal: int) -> range:
        start = first[literal >> 1]
        return range(-start, -start - 4, -1) if literal & 1 else range(start, start + 4)

    with Solver("glucose4", [[each] for each in copies(1)]) as solver:
        for node in cone:
            if isinstance(fanins := graph.nodes[node], tuple):
                for y, a, b in zip(copies(2 * node), *map(copies, fanins), strict=True):
                    solver.append_formula([(-y, a), (-y, b), (y, -a, -b)])
            else:  # an input is 1 as often in the first two copies as in the last two
                a, b, c, d = copies(2 * node)
                for p, q, r, s in (a, b, c, d), (b, a, d, c), (c, d, a, b), (d, c, b, a):
                    solver.append_formula([(-p, r, s), (-p, -q, r)])

        def is_possible(*literals: int) -> bool | None:
            solver.prop_budget(_STEPS_PER_SEARCH)
            return solver.solve_limited(literals)

        for function in functions:
            if solver.accum_stats()["propagations"] > _MAX_STEPS:
                return
            on, off = copies(function.on), copies(function.off)
            if is_possible(*on[:2], *off[2:]):
                rows = np.zeros((4, graph.inputs), np.int8)
                model = np.array(solver.get_model()[4 : 4 + 4 * len(inputs)])
                rows[:, np.array(inputs) - 1] = model.reshape(-1, 4).T > 0
                function.answer = _contradiction(rows, function)
            elif (never := is_possible(on[0]) is False) or is_possible(off[0]) is False:
                function.answer = Weights((0,) * len(function.support), int(never))


def _contradiction(rows: NDArray[np.int8], function: Function) -> Contradiction:
    """From two rows that fire and two that do not, with a column for every input of the graph."""
    a, b, c, d = map(tuple, rows[:, np.array(function.support) - 1].tolist())
    return Contradiction((a, b), (c, d))
