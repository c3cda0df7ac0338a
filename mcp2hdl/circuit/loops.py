"""Loops without a delay that show in the names alone, so that they are reported with a spec's other faults.

Those that pass through a bus or a part depend on single bits, and are found when the circuit is flattened.
"""

import graphlib
from collections.abc import Iterable, Sequence

from ..diagnostics import Key, Problem
from .elements import Element, Weighted
from .shapes import split_index

_MOST_LOOPS = 10


def loop_problem(names: Sequence[str], key: Key) -> Problem:
    route = " -> ".join(names if len(names) <= 12 else [*names[:10], "...", names[-1]])
    return Problem(
        f'this loop has no delay: {route}; put a delay in it, or set timing = "unit-delay"', key=key
    )


def loops_by_name(elements: Iterable[Element], timing: str) -> list[Problem]:
    everything = {element.name: element for element in elements} if timing == "instant" else {}

    def base(reference: str) -> str:
        indexed = None if reference in everything else split_index(reference)
        return indexed[0] if indexed else reference

    reads = {
        name: [base(reference) for _, reference in element.references()]
        for name, element in everything.items()
        if isinstance(element, Weighted)
    }
    problems: list[Problem] = []
    while len(problems) < _MOST_LOOPS:
        try:
            graphlib.TopologicalSorter(reads).prepare()
            break
        except graphlib.CycleError as error:
            loop = error.args[1]
            problems.append(loop_problem(loop, everything[loop[0]].key))
            reads.update((name, []) for name in loop)
    return problems
