"""A circuit without state as a chain of layers, each of which reads only the one before."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...circuit import BIT, Circuit, Shape, integer_array
from ...circuit.forms import MAX_WEIGHTS
from ...circuit.shapes import Integers
from ...diagnostics import InputError
from ...lower.elaborate import Weighing, elaborate
from ...lower.flatten import flatten, levels
from ...netlist import FALSE, TRUE, Literal, Word
from ..thresholds import Threshold

MAX_LAYERS = 100
_REMEDY = "leave out --fold, or use --stream alone"


@dataclass(frozen=True, eq=False)
class Dense:
    """The sums `weights @ items`, each read by its row of `constants`.

    reader: "fires" gives a bit for each threshold, and "counts" how many were met. "scores" adds the one
        constant, a bias, and gives the sum. "wins" does so too, and then gives the winner alone.
    item, result: the shape of one input, and of what one row gives.
    registers: the writable thresholds, each by the row and column of the constant that it is added to.
    """

    name: str
    item: Shape
    weights: Integers
    constants: Integers
    reader: str
    result: Shape
    one_hot: bool = False
    registers: dict[tuple[int, int], Threshold] = field(default_factory=dict)

    @property
    def sum_shape(self) -> Shape:
        """It holds every value of every sum."""
        big = int(abs(self.weights).max()) << self.item.bits >= 2**40
        ends = [
            self.weights.astype(object if big else np.int64) * end
            for end in (self.item.lowest, self.item.highest)
        ]
        return Shape.holding(
            int(np.minimum(*ends).sum(axis=1).min()), int(np.maximum(*ends).sum(axis=1).max())
        )

    @property
    def output_bits(self) -> int:
        rows = len(self.weights)
        if self.reader != "wins":
            return rows * self.result.width
        return rows if self.one_hot else Shape.holding(0, rows - 1).bits


def chain_of(circuit: Circuit, thresholds: Sequence[Threshold]) -> tuple[list[Dense], tuple[int, ...]]:
    """The layers, and the place of each output bit among the last one's; -2 and -1 are the constants.

    Neurons at one depth make one layer, and a bit that skips it passes through a neuron of its own.
    """
    if circuit.clocked:
        raise InputError(
            f"{circuit.name} has delays, and only a circuit without state can be folded; {_REMEDY}"
        )
    netlist = flatten(elaborate(circuit))
    outputs = [literal for word in netlist.outputs.values() for literal in word]
    needed, nodes = set(outputs), []
    for node in reversed(netlist.nodes):
        assert isinstance(node, Weighing)
        if needed.intersection(node.outputs):
            needed.update(node.inputs)
            nodes.append(node)
    nodes.reverse()
    counts = {node.source: node for node in nodes if node.reader == "scores" and node.form.thresholds.size}
    nodes = [node for node in nodes if counts.get(node.source) is not node]
    nodes = [
        replace(n, outputs=counts[n.source].outputs, reader="counts") if n.source in counts else n
        for n in nodes
    ]
    depths = levels(nodes)
    if not depths:
        raise InputError(f"no output of {circuit.name} depends on a neuron, so there is nothing to fold")
    if len(depths) > MAX_LAYERS:
        raise InputError(
            f"{circuit.name} is {len(depths):,} layers deep, and {MAX_LAYERS} can be folded; {_REMEDY}"
        )
    last_read = {literal: at for at, level in enumerate(depths) for node in level for literal in node.inputs}
    last_read |= dict.fromkeys(outputs, len(depths))
    vector = tuple(literal for word in netlist.inputs.values() for literal in word)
    shapes = {replace(shape, count=1) for shape in circuit.inputs.values()}
    item, layers = shapes.pop() if len(shapes) == 1 else BIT, []
    registers = {(each.stage, each.index): each for each in thresholds}
    for at, level in enumerate(depths):
        carried = tuple(literal for literal in vector if last_read.get(literal, 0) > at)
        members = [node for node in level if isinstance(node, Weighing)]
        layer = _layer(members, vector, carried, registers)
        layers.append(_by_items(layer, item))
        vector = (*(literal for node in members for literal in node.outputs), *carried)
        item = BIT if layer.reader == "wins" else replace(layer.result, count=1)
    places = {FALSE: -2, TRUE: -1} | {literal: at for at, literal in enumerate(vector)}
    return layers, tuple(places[literal] for literal in outputs)


def _layer(
    nodes: list[Weighing], vector: Word, carried: Word, registers: dict[tuple[str, int], Threshold]
) -> Dense:
    rows = sum(max(len(node.form.weights), node.form.thresholds.size) for node in nodes) + len(carried)
    if rows * len(vector) > MAX_WEIGHTS:
        raise InputError(
            f"the layer of {nodes[0].source!r} would have over {MAX_WEIGHTS:,} weights; {_REMEDY}"
        )
    columns = {literal: at for at, literal in enumerate((*vector, FALSE, TRUE))}
    parts = [_alone(node, columns, registers) for node in nodes]
    if len(parts) == 1 and not carried:
        return parts[0]
    if odd := next((part for part in parts if part.reader != "fires"), None):
        beside = (
            repr(next(part.name for part in parts if part is not odd))
            if parts[1:]
            else "a signal that skips it"
        )
        raise InputError(
            f"{odd.name!r} gives a number and lies beside {beside}. A sum, a winner or a layer that counts "
            f"can be folded only if all signals pass through it; {_REMEDY}"
        )
    passing = np.zeros((len(carried), len(vector)), np.int64)
    passing[range(len(carried)), [columns[literal] for literal in carried]] = 1
    moved, start = dict[tuple[int, int], Threshold](), 0
    for part in parts:
        moved |= {(start + each.index, 0): each for each in part.registers.values()}
        start += part.constants.size
    weights = np.vstack([*(part.weights.repeat(part.constants.shape[1], axis=0) for part in parts), passing])
    limits = np.concatenate([*(part.constants.ravel() for part in parts), np.ones(len(carried), np.int64)])
    return Dense(parts[0].name, BIT, weights, limits[:, None], "fires", BIT, registers=moved)


def _alone(node: Weighing, columns: dict[Literal, int], registers: dict[tuple[str, int], Threshold]) -> Dense:
    """With a column per bit. A veto is a weight that no other inputs can outweigh."""
    form, given = node.form, node.form.bit_weights()
    (rows, levels), (lowest, highest) = form.thresholds.shape, form.ranges()
    own = {divmod(index, levels): each for (stage, index), each in registers.items() if stage == node.source}
    spans = zip(form.thresholds.tolist(), lowest, highest, strict=True)
    limits = [[min(max(limit, low), high + 1) for limit in row] for row, low, high in spans]
    least = min([*lowest, *(each.shape.lowest for each in own.values())])
    veto = integer_array([[least - high - 1] * (len(node.inputs) - node.split) for high in highest])
    weights = np.zeros((rows, len(columns)), np.result_type(given, veto))
    np.add.at(weights.T, [columns[literal] for literal in node.inputs], np.hstack([given, veto]).T)
    weights, fixed = weights[:, :-2], weights[:, -1:]
    if not levels:
        shape = Shape.holding(min(lowest), max(highest))
        return Dense(node.source, BIT, weights, form.bias[:, None] + fixed, node.reader, shape, node.one_hot)
    result = Shape.holding(0, levels) if node.reader == "counts" else Shape(levels)
    constants = integer_array(limits) - fixed
    for row, level in own:
        constants[row, level] = -fixed[row, 0]
    return Dense(node.source, BIT, weights, constants, node.reader, result, registers=own)


def _by_items(layer: Dense, item: Shape) -> Dense:
    """A column per number, if every number counts by its value."""
    if not item.is_number:
        return layer
    places = np.array(item.place_values, object)
    weights = layer.weights.astype(object).reshape(len(layer.weights), -1, item.bits)
    each = weights[:, :, 0] * places[0]
    return (
        replace(layer, item=item, weights=integer_array(each))
        if (each[:, :, None] * places == weights).all()
        else layer
    )
