"""A whole spec as plain gates, for comparing with others over several ticks, and for marking."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..circuit.flat import FlatCircuit, Stage
from .deciding import Deadline
from .forms import Equation, Form
from .graph import Graph, Word
from .matching import Matcher


class _NoGuide:
    """With it, a `Matcher` finds nothing, and so writes all of the spec's own gates."""

    is_complete = False

    def __init__(self) -> None:
        self.graph = Graph()

    def candidates(self, stage: Stage, bits: range) -> Iterator[list[int]]:
        return iter(())

    def facts(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Iterator[Equation]:
        return iter(())

    def score(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Equation | None:
        return None


@dataclass(frozen=True)
class PlainGates:
    """`inputs` and `state` are the graph's sources. `next_state` is that while there is no reset."""

    graph: Graph
    inputs: Mapping[str, list[int]]
    state: list[int]
    outputs: Mapping[str, list[int]]
    next_state: list[int]


def plain_gates(flat: FlatCircuit, deadline: Deadline | None = None) -> PlainGates:
    spec = Matcher(flat, _NoGuide(), {}, deadline or Deadline(math.inf))
    inputs = {name: spec.literals(wires) for name, wires in flat.inputs.items()}
    state = spec.literals(flat.state)
    spec.run()
    outputs = {name: spec.literals(wires) for name, wires in flat.outputs.items()}
    return PlainGates(spec.graph, inputs, state, outputs, spec.literals(flat.next_state))
