"""How many neurons and inputs each layer handles in a tick, and what that makes of time and memory."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...circuit import Circuit, Shape, integer_array
from ...circuit.shapes import Integers
from ...trace import to_bits
from ..beats import Regrouping
from ..parts import ceiling
from ..thresholds import Threshold
from .layers import Dense, chain_of

ADDERS_PER_TICK = 3
"""Levels of an adder tree between two registers."""
_LEAST_SEARCHED = 6
"""With this many thresholds a neuron, a binary search is smaller than a comparator for each."""


@dataclass(frozen=True, eq=False)
class Folding:
    """A layer that takes `neurons` rows and `inputs` columns of its weights in each tick."""

    layer: Dense
    neurons: int
    inputs: int

    @property
    def groups(self) -> int:
        return ceiling(self.layer.weights.shape[0], self.neurons)

    @property
    def words(self) -> int:
        return ceiling(self.layer.weights.shape[1], self.inputs)

    @property
    def ticks(self) -> int:
        return self.groups * self.words

    @property
    def tree_depth(self) -> int:
        """Ticks from the reading of weights to their partial sums."""
        return 2 + (self.inputs - 1).bit_length() // ADDERS_PER_TICK

    @property
    def search_steps(self) -> int:
        """How many comparisons, a tick each, find the count of thresholds met. 0 where all are compared."""
        layer, levels = self.layer, self.layer.constants.shape[1]
        is_searched = layer.reader == "counts" and levels >= _LEAST_SEARCHED and not layer.registers
        return (
            levels.bit_length() * is_searched
        )  # a threshold that is written may lose its place in the order

    @property
    def depth(self) -> int:
        """Ticks from the reading of a group's last weights to its results."""
        return self.tree_depth + 1 + max(1, self.search_steps)

    @cached_property
    def coding(self) -> tuple[int, int, int]:
        """(base, step, bits): a weight is base + step * code, so that -1 and +1 take one bit."""
        values = np.unique(self.layer.weights)
        base = int(values[0])
        step = int(np.gcd.reduce(values - base)) or 1
        return base, step, max(1, ((int(values[-1]) - base) // step).bit_length())

    @cached_property
    def weight_words(self) -> list[int]:
        """One for each tick, with the codes of one neuron after another."""
        base, step, bits = self.coding
        codes = self._in_groups((self.layer.weights - base) // step, self.words * self.inputs)
        tiles = codes.reshape(self.groups, self.neurons, self.words, self.inputs).transpose(0, 2, 1, 3)
        return _packed(tiles.reshape(self.ticks, -1), bits)

    @cached_property
    def _constants(self) -> Integers:
        """For a search each row is in order, and filled up with thresholds that are never met."""
        if not self.search_steps:
            return self.layer.constants
        spare = [self.layer.sum_shape.highest + 1] * (
            2**self.search_steps - 1 - self.layer.constants.shape[1]
        )
        return integer_array([sorted(row + spare) for row in self.layer.constants.tolist()])

    @cached_property
    def constant_shape(self) -> Shape:
        return Shape.holding(int(self._constants.min()), int(self._constants.max()))

    @cached_property
    def constant_words(self) -> list[int]:
        """One for each group of neurons."""
        constants = self._in_groups(self._constants, self._constants.shape[1])
        return _packed(constants.reshape(self.groups, -1), self.constant_shape.bits)

    def search_words(self, lane: int, step: int) -> list[int]:
        """For each group, the threshold to try after each outcome of the earlier steps."""
        stride = 1 << self.search_steps - step
        constants = self._in_groups(self._constants, self._constants.shape[1])
        middles = constants[lane :: self.neurons, stride // 2 - 1 :: stride]
        return _packed(middles.reshape(-1, 1), self.constant_shape.bits)

    def tables(self) -> list[list[int]]:
        """The words of each of the engine's read-only memories."""
        searched = itertools.product(range(self.neurons), range(self.search_steps))
        return [
            self.weight_words,
            *([self.search_words(*each) for each in searched] or [self.constant_words]),
        ]

    @property
    def weight_bits(self) -> int:
        return self.ticks * self.neurons * self.inputs * self.coding[2]

    @property
    def constant_bits(self) -> int:
        return self._constants.size * self.constant_shape.bits

    def _in_groups(self, matrix: Integers, columns: int) -> Integers:
        padded = np.zeros((self.groups * self.neurons, columns), matrix.dtype)
        padded[: len(matrix), : matrix.shape[1]] = matrix
        return padded

    def facts(self) -> dict[str, Any]:
        return {
            "name": self.layer.name,
            "neurons": self.layer.weights.shape[0],
            "inputs": self.layer.weights.shape[1],
            "neurons_per_tick": self.neurons,
            "inputs_per_tick": self.inputs,
            "ticks": self.ticks,
            "weight_bits": self.weight_bits,
        }


def _packed(rows: Integers, bits: int) -> list[int]:
    pieces = (
        to_bits(piece, bits).reshape(len(piece), -1)
        for piece in np.array_split(rows, ceiling(len(rows), 256))
    )
    return [
        int.from_bytes(row, "little") for piece in pieces for row in np.packbits(piece, 1, bitorder="little")
    ]


@dataclass(frozen=True)
class Schedule:
    """The layers all work at once, each on a row of its own, between streams of `taken` and `given` bits.

    `outputs` has the place of each output bit among the last layer's.
    """

    foldings: tuple[Folding, ...]
    outputs: tuple[int, ...]
    taken: int
    given: int

    @property
    def rewires(self) -> bool:
        return self.outputs != tuple(range(self.foldings[-1].layer.output_bits))

    def before(self, index: int) -> Regrouping:
        """The change of width in front of a layer; past the last layer, the one that follows it."""
        if index == 0:
            layer = self.foldings[0].layer
            bits, taken = layer.weights.shape[1] * layer.item.bits, self.taken
        else:
            last = self.foldings[index - 1]
            bits = last.layer.output_bits
            taken = bits if last.layer.reader == "wins" else last.neurons * last.layer.result.width
        if index == len(self.foldings):
            return Regrouping(bits, taken, bits if self.rewires else self.given)
        return Regrouping(bits, taken, self.foldings[index].inputs * self.foldings[index].layer.item.bits)

    def contest(self, index: int) -> Regrouping | None:
        """A winner takes its scores one at a time."""
        folding = self.foldings[index]
        rows, bits = len(folding.layer.weights), folding.layer.result.bits
        return (
            Regrouping(rows * bits, folding.neurons * bits, bits) if folding.layer.reader == "wins" else None
        )

    def _after(self, index: int) -> Iterator[Regrouping]:
        yield from filter(None, [self.contest(index), self.before(index + 1)])

    def _busy(self, index: int) -> int:
        """The ticks for which a layer is busy with a row, and those for which its results hold it up."""
        first, *others = self._after(index)
        return max([first.ticks(self.foldings[index].words), *(each.ticks() for each in others)])

    @property
    def ticks_per_result(self) -> int:
        """Exact where sizes are powers of two, and otherwise it may be a few too many."""
        beats = ceiling(len(self.outputs), self.given)
        return max(self.before(0).ticks(), beats, *map(self._busy, range(len(self.foldings))))

    @property
    def latency(self) -> int:
        """The ticks from a lone row's last beat to the first beat of its result."""
        entered, _, stored = self.before(0).times()
        for index, folding in enumerate(self.foldings):
            offered = stored + folding.words + folding.depth
            if contest := self.contest(index):
                offered += contest.times(folding.words)[2] + 1
            _, first, last = self.before(index + 1).times(folding.words)
            stored = offered + last
        return offered + first + self.rewires - entered


def schedule(
    circuit: Circuit, thresholds: Sequence[Threshold], most: tuple[int, int], taken: int, given: int
) -> Schedule:
    """The slowest layer sets the pace, and the others are folded further, as far as keeps up with it."""
    layers, outputs = chain_of(circuit, thresholds)
    widest = [Folding(layer, *map(min, most, layer.weights.shape)) for layer in layers]
    best = Schedule(tuple(widest), outputs, taken, given)
    pace = best.ticks_per_result
    for index, folding in enumerate(widest):
        sizes = [
            (neurons, inputs) for neurons in _halves(folding.neurons) for inputs in _halves(folding.inputs)
        ]
        for neurons, inputs in sorted(sizes, key=lambda size: (size[0] * size[1], size)):
            foldings = (
                *best.foldings[:index],
                Folding(folding.layer, neurons, inputs),
                *best.foldings[index + 1 :],
            )
            if (trial := Schedule(foldings, outputs, taken, given)).ticks_per_result <= pace:
                best = trial
                break
    return best


def _halves(most: int) -> set[int]:
    """Powers of two make the cheapest changes of width."""
    return {most, *(1 << power for power in range(most.bit_length()))}
