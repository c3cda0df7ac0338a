"""Whether one neuron can make each output."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...progress import progress
from ...threshold_functions import Contradiction, TableRows, Weights, decide, rows_of, separate
from ...truth import ones, variables
from ..source import Logic
from .diagram import MAX_INPUTS, Diagram, DiagramRows, TooLarge
from .function import Function, ends
from .graph import Graph
from .screening import by_sampling, by_search
from .structures import MAX_TABLE_INPUTS

_DIAGRAM_STEPS = 200_000
_FEWEST_DIAGRAM_STEPS = 2_000


def study(graph: Graph, wanted: Sequence[tuple[int, int]]) -> list[Function]:
    """Decide for each (on, off) whether it is a threshold function."""
    supports = [0, *(1 << node for node in range(1, graph.inputs + 1))]
    for a, b in graph.reads[len(supports) :]:
        supports.append(supports[a] | supports[b])
    functions = [Function(on, off, _set_bits(supports[on >> 1] | supports[off >> 1])) for on, off in wanted]
    narrow = defaultdict(list)
    for function in functions:
        if len(function.support) <= MAX_TABLE_INPUTS:
            narrow[tuple(function.support)].append(function)
    with progress("looking for single neurons", len(functions), "output") as bar:
        for support, group in narrow.items():
            size = len(support)
            tables = graph.simulate(dict(zip(support, variables(size), strict=True)), ones(size), ends(group))
            for function, on, off in zip(group, tables[::2], tables[1::2], strict=True):
                function.tables, function.answer = (on, off), decide(on, off, size)
            bar.update(len(group))
        wide = [function for function in functions if function.tables is None]
        for screen in by_sampling, by_search:
            if wide:
                screen(graph, wide)
            wide = [function for function in wide if function.answer is None]
            bar.update(len(functions) - len(wide) - bar.n)
        steps = _DIAGRAM_STEPS
        for function in sorted(wide, key=lambda each: len(each.support)):
            if len(function.support) <= MAX_INPUTS and steps >= _FEWEST_DIAGRAM_STEPS:
                _search_diagram(graph, function, steps)
                steps //= 1 if function.answer else 4  # where one search fails, the next is likely to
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
    return np.flatnonzero(rows_of(mask, mask.bit_length().bit_length())).tolist()


def _search_diagram(graph: Graph, function: Function, steps: int) -> None:
    literals = (function.on, function.off)
    for order in graph.inputs_as_met(literals), function.support:
        diagram = Diagram(len(order), steps)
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
