"""What each output is as a whole, and whether one neuron can be it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...progress import progress
from ...threshold_functions import Contradiction, TableRows, Weights, decide, separate
from ...truth import ones, variables
from ..source import Logic
from .diagram import MAX_INPUTS, Diagram, DiagramRows, TooLarge
from .graph import Graph
from .structures import MAX_TABLE_INPUTS

_DIAGRAM_STEPS = 200_000
_MAX_SAMPLED_BITS = 1 << 29  # rows times nodes
_MAX_FAILED_SEARCHES = 4


@dataclass
class Function:
    """Must be 1 where the literal `on` is, and 0 where `off` is. `support` lists the input nodes.

    `tables` are those of `on` and `off`, where the support is small. `answer` is None where the
    search gave up.
    """

    on: int
    off: int
    support: list[int]
    tables: tuple[int, int] | None = None
    answer: Weights | Contradiction | None = None

    @property
    def literals(self) -> list[int]:
        return [2 * node for node in self.support]


def study(graph: Graph, wanted: Sequence[tuple[int, int]]) -> list[Function]:
    """Decide for each (on, off) whether it is a threshold function."""
    supports = [0, *(1 << node for node in range(1, graph.inputs + 1))]
    for index in range(len(supports), len(graph.nodes)):
        a, b = graph.reads(index)
        supports.append(supports[a] | supports[b])
    functions = [Function(on, off, _set_bits(supports[on >> 1] | supports[off >> 1])) for on, off in wanted]
    wide = [function for function in functions if len(function.support) > MAX_TABLE_INPUTS]
    if wide:
        _rule_out_by_sampling(graph, wide)
    failures = 0
    with progress("looking for single neurons", len(functions), "output") as bar:
        for function in functions:
            if (size := len(function.support)) <= MAX_TABLE_INPUTS:
                inputs = dict(zip(function.support, variables(size), strict=True))
                on, off = graph.simulate(inputs, ones(size), (function.on, function.off))
                function.tables, function.answer = (on, off), decide(on, off, size)
            elif function.answer is None and size <= MAX_INPUTS and failures < _MAX_FAILED_SEARCHES:
                _search_diagram(graph, function)
                failures += function.answer is None
            bar.update()
    return functions


def decide_listed(logic: Logic) -> dict[str, Weights | Contradiction | None]:
    """The outputs of a wide table that lists its ones and its zeros. Its rows go straight to the solver."""
    size = len(logic.input_nets)

    def marks(cubes: Sequence[str]) -> np.ndarray:
        return np.frombuffer("".join(cubes).encode(), np.int8).reshape(len(cubes), size)

    return {
        net: separate(_CubeRows(marks(logic.gates[net].cubes or ()), marks(logic.zeros[net]), size))
        for net in logic.output_nets
        if net in logic.zeros and size > MAX_TABLE_INPUTS
    }


@dataclass(frozen=True, eq=False)
class _CubeRows:
    """Cubes as their characters. The lightest row of one has a 1 for each dash whose weight is negative."""

    firing: np.ndarray
    silent: np.ndarray
    size: int

    def hardest(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sides = (self.firing, weights < 0), (self.silent, weights > 0)
        rows = (np.where(cubes == ord("-"), dash, cubes == ord("1")).view(np.int8) for cubes, dash in sides)
        return TableRows(*rows).hardest(weights)


def _set_bits(mask: int) -> list[int]:
    return [index for index, bit in enumerate(bin(mask)[:1:-1]) if bit == "1"]


def _rule_out_by_sampling(graph: Graph, functions: list[Function]) -> None:
    """Look for an input that turns an output on in one random row and off in another."""
    rows = min(64, _MAX_SAMPLED_BITS // (2 * graph.inputs * len(graph.nodes)))
    if rows < 2:
        return
    generator, block = random.Random(0), (1 << rows) - 1
    # Each input has two blocks of the same random rows: one with it cleared, and one with it set.
    every = (1 << 2 * rows * graph.inputs) - 1
    samples = {node: generator.getrandbits(rows) for node in range(1, graph.inputs + 1)}
    inputs = {}
    for node, sample in samples.items():
        start = 2 * rows * (node - 1)
        inputs[node] = sample * (every // block) & ~(block << start) | block << start + rows
    values = graph.simulate(inputs, every, [literal for each in functions for literal in (each.on, each.off)])
    for function, on, off in zip(functions, values[::2], values[1::2], strict=True):
        rises, falls = off & on >> rows, on & off >> rows
        for node in function.support:
            start = 2 * rows * (node - 1)
            if (rise := rises >> start & block) and (fall := falls >> start & block):
                up, down = start + rise.bit_length() - 1, start + fall.bit_length() - 1
                found = [
                    tuple(inputs[each] >> row & 1 for each in function.support)
                    for row in (up + rows, down, up, down + rows)
                ]
                function.answer = Contradiction(tuple(found[:2]), tuple(found[2:]))
                break


def _search_diagram(graph: Graph, function: Function) -> None:
    literals = (function.on, function.off)
    walked = [node for node in graph.cone(literals) if node <= graph.inputs]
    for order in walked, function.support:
        diagram = Diagram(len(order), _DIAGRAM_STEPS)
        try:
            on, off = diagram.add(graph, order, literals)
        except TooLarge:
            continue
        places = sorted(range(len(order)), key=order.__getitem__)
        function.support, function.answer = (
            sorted(order),
            _reordered(separate(DiagramRows(diagram, on, off)), places),
        )
        return


def _reordered(answer: Weights | Contradiction | None, places: list[int]) -> Weights | Contradiction | None:
    def moved(row: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(row[place] for place in places)

    if isinstance(answer, Contradiction):
        return Contradiction(tuple(map(moved, answer.firing)), tuple(map(moved, answer.silent)))
    return answer and replace(answer, weights=moved(answer.weights))
