"""Check a converted network against its graph: the input's quantisation, every activation, and the output."""

from collections.abc import Mapping

import numpy as np

from ...diagnostics import counted
from ...encoder import Cuts, Encoder, FixedPoint, read_table
from ...progress import progress
from ...reference import evaluate
from ..result import Check
from .ending import OUTPUT, Network
from .executor import Executor, Tensors
from .graph import Graph
from .grids import ROUNDOFF
from .tracing import INPUT, Signal

_MAX_EXHAUSTIVE_ROWS = 4_096
_SAMPLED_ROWS = 2_000
_MAX_WORK = 1 << 31  # rows times weights
_MAX_NUMBERS = 1 << 22  # rows times inputs

Numbers = Mapping[str, np.ndarray]


def check_network(graph: Graph, network: Network, encoder: Encoder) -> Check:
    circuit, generator = network.circuit, np.random.default_rng(0)
    numbers, exhaustive = _input_numbers(network, generator)
    rows = _raw_rows(network, numbers, generator)
    if graph.input_dtype.kind != "f":
        limits = np.iinfo(graph.input_dtype)
        whole = np.ceil(rows).clip(limits.min, limits.max).astype(graph.input_dtype)
        rows, exhaustive = whole, exhaustive and bool((whole == rows).all())
    inputs = encoder.encode(read_table(rows), circuit)
    names = dict.fromkeys([*(each.name for each in network.signals), OUTPUT])
    trace = evaluate(circuit, inputs, names)
    results = {name: trace.items(name) for name in names}
    executor, rounded = Executor(graph, network.score_tensor), 0
    with progress("checking against the graph", len(rows), "row") as bar:
        for index, row in enumerate(rows):
            ours = {name: each[index] for name, each in results.items()}
            tensors = executor.run(row)
            if _fault(network, ours, tensors, tensors, lenient=False):
                if fault := _fault(
                    network, ours, *_rounded_both_ways(executor, network, row, ours), lenient=True
                ):
                    return Check(
                        "failed", index, f"{fault} differs from the graph for the row {row.tolist()}"
                    )
                rounded += 1
            bar.update()
    which = f"every value of the quantised input ({len(rows):,})" if exhaustive else counted(len(rows), "row")
    but = (
        f"; on {rounded:,} of them, only within the graph's rounding at what is named above"
        if rounded
        else ""
    )
    detail = f"equal to the graph, in every activation and the output, on {which}{but}"
    return Check("exhaustive" if exhaustive else "sampled", len(rows), detail)


def _input_numbers(network: Network, generator: np.random.Generator) -> tuple[np.ndarray, bool]:
    """Every row, or else rows of all strengths that lean for or against a neuron, to reach far thresholds."""
    low, high, size = network.input.levels.low, network.input.levels.high, network.input.shape.count
    if (high - low + 1) ** min(size, 64) <= _MAX_EXHAUSTIVE_ROWS:
        return low + np.indices((high - low + 1,) * size).reshape(size, -1).T, True
    forms = list(network.circuit.forms.values())
    affordable = _MAX_WORK // sum(form.weights.size for form in forms), _MAX_NUMBERS // size
    count = max(200, min(_SAMPLED_ROWS, *affordable))
    signs = np.sign(next(each for each in forms if each.sources[0].signal == INPUT).weights)
    leaning = signs[generator.integers(len(signs), size=count)] * generator.uniform(-1, 1, (count, 1)) ** 3
    numbers = generator.integers(low, high + 1, (count, size))
    numbers = np.where(
        generator.random((count, size)) < abs(leaning), np.where(leaning > 0, high, low), numbers
    )
    strengths = (high - low) ** -generator.uniform(-1, 1, (count, 1)).clip(0)
    return np.rint(numbers * strengths).clip(low, high).astype(np.int64), False


def _raw_rows(network: Network, numbers: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Floats that should have these numbers: on either edge of a number's range, or inside it."""
    rule, levels, largest = network.input.rule, network.input.levels, np.float32(2**20)
    if isinstance(rule, FixedPoint):
        inward = {"nearest": 0, "down": 1, "up": -1, "toward-zero": np.sign(numbers)}[rule.rounding]
        shifts = generator.choice([-0.499, 0, 0.499], numbers.shape) + inward / 2
        return ((numbers + shifts * (not network.input.is_given)) * rule.step).astype(np.float32)
    assert isinstance(rule, Cuts)
    if network.input.is_given:  # bits, which are 0 and 1 unless the cut is at 0
        return (numbers if rule.cuts[0][0] else 2 * numbers - 1).astype(np.float32)
    cuts = np.broadcast_to(np.array(rule.cuts, np.float32), (numbers.shape[1], len(rule.cuts[0])))
    edges = np.hstack([cuts[:, :1] - 1, cuts, cuts[:, -1:] + 1]).clip(-largest, largest)
    starts, ends = (edges[np.arange(len(edges)), numbers - levels.low + shift] for shift in (0, 1))
    choices = [starts, np.maximum(starts, np.nextafter(ends, -largest)), starts / 2 + ends / 2]
    return np.choose(generator.integers(3, size=numbers.shape), choices)


def _values(signal: Signal, ours: Numbers) -> np.ndarray:
    """What the graph's tensor should hold."""
    return (signal.levels.step * ours[signal.name] + signal.levels.base)[signal.items.ravel()]


def _rounded_both_ways(
    executor: Executor, network: Network, row: np.ndarray, ours: Numbers
) -> tuple[Tensors, Tensors]:
    """Run the graph with its sums as low and as high as rounding could leave them.

    Each layer reads the circuit's activations, so that one neuron's doubt does not excuse the next.
    """
    signals = {each.tensor: each for each in network.signals if each.activation}
    sums = [each.activation.sums for each in network.signals if each.activation]
    slacks = {each.tensor: each.slack for each in sums + ([network.scores.sums] if network.scores else [])}

    def run(direction: int) -> Tensors:
        own = {}

        def change(name: str, tensor: np.ndarray) -> np.ndarray:
            if name in slacks:
                slack = slacks[name].reshape(tensor.shape)
                return tensor + (direction * (2 * slack + 4 * ROUNDOFF * abs(tensor) * (slack > 0))).astype(
                    np.float32
                )
            if name in signals:
                own[name] = tensor
                return _values(signals[name], ours).reshape(tensor.shape).astype(np.float32)
            return tensor

        return executor.run(row, change) | own

    return run(-1), run(1)


def _fault(network: Network, ours: Numbers, one: Tensors, other: Tensors, lenient: bool) -> str | None:
    """The first signal that is not between two runs of the graph. Only what is named may use the gap."""
    for signal in network.signals:
        values, order = _values(signal, ours), signal.items.ravel()
        margin = (signal.levels.error + 1e-6 * abs(signal.levels.step))[order]
        first, second = one[signal.tensor].ravel(), other[signal.tensor].ravel()
        wrong = (values < np.minimum(first, second) - margin) | (values > np.maximum(first, second) + margin)
        if lenient and signal.activation:
            wrong |= (
                ~signal.activation.doubtful[order]
                & (abs(first - values) > margin)
                & (abs(second - values) > margin)
            )
        if wrong.any():
            return f"{signal.name}[{order[wrong.argmax()]}]"
    if (scores := network.scores) is None:
        last = network.signals[-1]
        shift = last.activation.lowest_code if last.activation else 0
        return OUTPUT if (ours[OUTPUT] != ours[last.name] + shift).any() else None
    low, high = np.sort([each[network.score_tensor].ravel() for each in (one, other)], axis=0)
    winner = ours[OUTPUT].item() if network.is_winner else ours[OUTPUT].argmax()
    margin = 16 * ROUNDOFF * max(abs(low).max(), abs(high).max(), abs(scores.offset), scores.scale)
    is_excused = lenient and scores.doubtful[winner] and high[winner] + margin >= low.max()
    if winner != high.argmax() and not is_excused:
        return "the winning class"
    if network.is_winner or scores.ranks is not None:
        return None
    values, margin = scores.scale * ours[OUTPUT] + scores.offset, margin + scores.error + 1e-3 * scores.scale
    return "a score" if (values < low - margin).any() or (values > high + margin).any() else None
