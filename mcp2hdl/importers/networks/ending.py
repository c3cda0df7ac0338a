"""Turn a traced graph into a circuit, whose output is a class, scores or the last activation."""

from dataclasses import dataclass, replace

import numpy as np

from ...circuit import Circuit, Element, Layer, Sum
from ...diagnostics import InputError
from .activations import fold, split
from .inputs import Input
from .scores import Scores, check_classes, order_scores
from .sums import Sums
from .tracing import INPUT, Flow, Signal, Tracer

OUTPUT = "y"


@dataclass(frozen=True)
class Network:
    """A circuit, and where its signals are in the graph. `scores` are None where it ends in an activation."""

    circuit: Circuit
    input: Input
    signals: list[Signal]
    scores: Scores | None
    score_tensor: str
    is_winner: bool

    @property
    def doubtful(self) -> list[tuple[str, int]]:
        """The neurons and classes that follow exact arithmetic, where the graph's rounding may not."""
        marks = [(each.name, each.activation.doubtful) for each in self.signals if each.activation]
        marks += [("class", self.scores.doubtful)] if self.scores else []
        return [(name, int(index)) for name, marked in marks for index in np.flatnonzero(marked)]


def build(tracer: Tracer, name: str, as_scores: bool) -> Network:
    flow, graph = _in_order(tracer.trace()), tracer.graph
    assert flow.sums is not None and tracer.input is not None
    node, sums, steps, tensor = graph.nodes[-1], flow.sums, flow.steps, flow.ranked or graph.output
    size, is_winner = flow.items.size, not as_scores and flow.items.size > 1
    scores = None
    ending: list[Element] = []
    if parts := split(steps):
        activation = fold(sums, steps, node, is_output=True)
        lowest, is_last = activation.lowest_code, not (flow.ranked and is_winner)
        signal = tracer.add_layer(
            OUTPUT if is_last and not lowest else f"h{len(tracer.signals)}", activation, flow, tensor
        )
        if signal.name != OUTPUT:
            check_classes(size, node)
            identity, ones = np.eye(size, dtype=np.int64), np.ones(size, np.int64)
            if is_last:
                ending = [Sum(OUTPUT, signal.name, identity, lowest)]
            else:
                ends, line = (0 * ones, signal.levels.high * ones), (1.0 * ones, lowest * ones)
                counts = Sums(signal.name, identity, *ends, *line, slack=0.0 * ones)
                scores = order_scores(counts, parts[1], node, as_numbers=False)
    else:
        scores = order_scores(sums, steps, node, as_numbers=not is_winner)
    if scores:
        ending = scores.elements(OUTPUT, is_winner)
    layers = [_layer(signal) for signal in tracer.signals[1:]]
    try:
        circuit = Circuit(name, {INPUT: tracer.input.shape}, [OUTPUT], [*layers, *ending])
    except InputError as error:
        graph.fail(str(error))
    return Network(circuit, tracer.input, tracer.signals, scores, tensor, is_winner and scores is not None)


def _in_order(flow: Flow) -> Flow:
    """Number the last sums as the output does, where a Transpose has moved them."""
    assert flow.sums is not None
    order = flow.items.ravel()
    steps = (step.each(lambda values: values if values.size == 1 else values[order]) for step in flow.steps)
    return replace(flow, sums=flow.sums.reordered(order), items=np.arange(order.size), steps=tuple(steps))


def _layer(signal: Signal) -> Layer:
    assert signal.activation is not None
    sums, thresholds = signal.activation.sums, signal.activation.thresholds
    several = thresholds.shape[1] > 1
    return Layer(
        signal.name, sums.source, sums.weights, thresholds if several else thresholds[:, 0], count=several
    )
