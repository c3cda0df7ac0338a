"""Outputs that one neuron cannot make, but that still follow from a weighted sum of the inputs.

Adders, counters and parity are like this, and need far fewer neurons than their covers suggest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...threshold_functions import TableRows, Weights, bit_rows, rows_of, separate
from .function import Function
from .graph import Graph
from .structures import MAX_TABLE_INPUTS

_MAX_SEARCHES = 120


@dataclass
class _Columns:
    """The value in every row of some inputs, and of the neurons that have been built on them."""

    support: list[int]
    literals: list[int] = field(init=False)
    values: NDArray[np.int8] = field(init=False)

    def __post_init__(self) -> None:
        self.literals, self.values = [2 * node for node in self.support], bit_rows(len(self.support))

    def add(self, graph: Graph, literals: Sequence[int], weights: Weights) -> int:
        literal = graph.unit(literals, weights)
        if literal > 1 and literal not in self.literals and literal ^ 1 not in self.literals:
            read = self.values[:, [self.literals.index(each) for each in literals]]
            fires = read @ np.array(weights.weights) >= weights.threshold
            self.literals, self.values = [*self.literals, literal], np.column_stack([self.values, fires])
        return literal

    def marks(self, function: Function) -> tuple[NDArray[np.bool_], ...]:
        """The rows where the function is on, and those where it is off."""
        places = [self.support.index(node) for node in function.support]
        rows = self.values[:, places] @ (1 << np.arange(len(places)))
        return tuple(rows_of(table, len(places))[rows] for table in function.tables or ())


def on_other_outputs(graph: Graph, functions: Sequence[Function]) -> dict[int, int]:
    """Give an output one neuron that reads other outputs too, as a sum bit reads the carry above it.

    Returns a literal for each index in `functions` that this worked for.
    """
    narrow = {index: each for index, each in enumerate(functions) if each.tables}
    support = sorted({node for each in narrow.values() for node in each.support})
    pending = [index for index, each in narrow.items() if not isinstance(each.answer, Weights)]
    if len(support) > MAX_TABLE_INPUTS or len(pending) in (0, len(narrow)) or len(narrow) > 32:
        return {}
    columns = _Columns(support)
    for each in narrow.values():
        if isinstance(each.answer, Weights):
            columns.add(graph, each.literals, each.answer)
    found: dict[int, int] = {}
    tried = dict.fromkeys(pending, len(support))
    for _ in range(_MAX_SEARCHES):
        # Neighbours of the last success come first, since the bits of a number stand side by side.
        last = next(reversed(found), None) or next(index for index in narrow if index not in pending)
        waiting = [index for index in tried if tried[index] < len(columns.literals)]
        if not waiting:
            break
        index = min(waiting, key=lambda each: abs(each - last))
        tried[index] = len(columns.literals)
        on, off = columns.marks(functions[index])
        if isinstance(
            answer := separate(TableRows(columns.values[on], columns.values[off]), explain=False), Weights
        ):
            found[index] = columns.add(graph, columns.literals, answer)
            del tried[index]
    return found


def by_count(graph: Graph, function: Function) -> int | None:
    """Build a function that depends only on how many inputs are 1, with a neuron per run of counts.

    A hidden neuron marks the end of each run, and takes from the output's sum enough to reach the next.
    """
    if function.tables is None or (size := len(function.support)) < 2:
        return None
    counts = np.bitwise_count(np.arange(1 << size))
    on, off = (set(np.unique(counts[rows_of(table, size)]).tolist()) for table in function.tables)
    if on & off:
        return None
    inverted = min(on | off) in on
    on, off = (off, on) if inverted else (on, off)
    changes: list[int] = []
    for count in sorted(on | off):
        if (count in on) != len(changes) % 2:
            changes.append(count)
    starts, ends = [*changes[::2], size + 1], changes[1::2]
    hidden = [graph.unit(function.literals, Weights((1,) * size, end)) for end in ends]
    drops = [starts[run] - starts[run + 1] for run in range(len(ends))]
    return graph.unit([*function.literals, *hidden], Weights((*[1] * size, *drops), starts[0])) ^ inverted
