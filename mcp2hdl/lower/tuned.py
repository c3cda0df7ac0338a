"""Turn the layers of a flat netlist into full adders and small tables, a level at a time."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from ..circuit import Shape
from ..netlist import FALSE, Literal, Netlist, Register, Word, net_of
from .elaborate import Weighing
from .flatten import levels
from .level import Level
from .linear import Linear
from .logic import Logic
from .winners import decoded, relative_scores, winning_index

Later = Callable[[], Word]
"""Builds a result, once the level knows all its sums and has shared among them."""


def tune(flat: Netlist, logic: Logic, new_level: Callable[[], Level]) -> Netlist:
    return _Tuner(flat, logic, new_level).run()


class _Tuner:
    def __init__(self, flat: Netlist, logic: Logic, new_level: Callable[[], Level]) -> None:
        self.flat, self.logic, self.new_level = flat, logic, new_level
        self.weights = {
            id(node): node.form.bit_weights() for node in flat.nodes if isinstance(node, Weighing)
        }
        self.made: dict[int, Literal] = {0: FALSE}  # by the flat netlist's net
        self.needed = self._needed_nets()

    def run(self) -> Netlist:
        flat, logic = self.flat, self.logic
        registers = [n for n in flat.nodes if isinstance(n, Register) and net_of(n.outputs[0]) in self.needed]
        for word in (*flat.inputs.values(), *(register.outputs for register in registers)):
            self.made.update((net_of(literal), logic.given()) for literal in word)
        weighings = [node for node in flat.nodes if isinstance(node, Weighing)]
        for nodes in levels(weighings):
            level = self.new_level()
            promised = [each for node in nodes for each in self._request(level, node)]
            level.share()
            for outputs, build in promised:
                self.made.update(zip(map(net_of, outputs), build(), strict=True))
        logic.nodes += [
            Register(self._word(each.inputs), self._word(each.outputs), each.source, each.init)
            for each in registers
        ]
        return Netlist(
            flat.name,
            logic.size,
            {name: self._word(word) for name, word in flat.inputs.items()},
            {name: self._word(word) for name, word in flat.outputs.items()},
            tuple(logic.nodes),
            tuple(logic.claims),
            {
                (n.source, n.reader): tuple(self.made.get(net_of(each)) for each in n.outputs)
                for n in weighings
            },
            {
                name: tuple(self.made.get((each or 0) >> 1) for each in word)
                for name, word in flat.stored.items()
            },
        )

    def _word(self, literals: Word) -> Word:
        return tuple(self.made[literal >> 1] ^ literal & 1 for literal in literals)

    def _needed_nets(self) -> set[int]:
        """The nets that an output depends on, now or some ticks later."""
        drivers = {
            net_of(each): (node, bit) for node in self.flat.nodes for bit, each in enumerate(node.outputs)
        }
        waiting = [literal for word in self.flat.outputs.values() for literal in word]
        needed: set[int] = set()
        while waiting:
            net = net_of(waiting.pop())
            if net in needed or net not in drivers:
                continue
            needed.add(net)
            node, bit = drivers[net]
            if not isinstance(node, Weighing):
                waiting += node.inputs
                continue
            weights = self.weights[id(node)]
            row = bit * len(weights) // len(node.outputs)
            read = (weights if node.reader == "wins" else weights[row : row + 1]) != 0
            waiting += [node.inputs[column] for column in np.flatnonzero(read.any(axis=0)).tolist()]
            waiting += node.inputs[node.split :]
        return needed

    def _form(self, node: Weighing, row: int) -> Linear:
        weights = self.weights[id(node)][row]
        columns = np.flatnonzero(weights).tolist()
        literals = self._word(tuple(node.inputs[column] for column in columns))
        return Linear.of(zip(literals, weights[columns].tolist(), strict=True), int(node.form.bias[row]))

    def _request(self, level: Level, node: Weighing) -> Iterator[tuple[Word, Later]]:
        def is_needed(word: Word) -> bool:
            return any(net_of(literal) in self.needed for literal in word)

        rows = len(node.form.weights)
        if node.reader == "wins":
            if is_needed(node.outputs):
                yield node.outputs, self._winner(level, node, [self._form(node, row) for row in range(rows)])
            return
        width = len(node.outputs) // rows
        allowed = cache(lambda: self.logic.any_of(self._word(node.inputs[node.split :]), node.source) ^ 1)
        for row in range(rows):
            outputs, source = node.outputs[row * width : (row + 1) * width], node.row_name(row)
            if not is_needed(outputs):
                continue
            form = self._form(node, row)
            if node.reader == "scores":
                yield outputs, _number(level, source, form, width)
                continue
            for output, threshold in zip(outputs, node.form.thresholds[row].tolist(), strict=True):
                if is_needed((output,)):
                    yield (
                        (output,),
                        partial(self._fires, source, level.test(source, form, threshold), allowed),
                    )

    def _fires(self, source: str, reached: Callable[[], Literal], allowed: Callable[[], Literal]) -> Word:
        return (self.logic.all_of([reached(), allowed()], source),)

    def _winner(self, level: Level, node: Weighing, scores: list[Linear]) -> Later:
        source, logic = node.source, self.logic
        if len(scores) == 2:
            gap = [*scores[1].terms.items(), *((each, -weight) for each, weight in scores[0].terms.items())]
            second = level.test(source, Linear.of(gap, scores[1].constant - scores[0].constant), 1)
        else:
            words = [
                _number(level, node.row_name(row), form, max(1, form.highest.bit_length()))
                for row, form in enumerate(relative_scores(scores))
            ]

        def build() -> Word:
            if len(scores) == 2:
                index: Word = (second(),)
            else:
                index = winning_index(
                    logic, source, [word() for word in words], partial(level.test_alone, source, 1)
                )
            return decoded(logic, source, index, len(scores)) if node.one_hot else index

        return build


def _number(level: Level, source: str, form: Linear, width: int) -> Later:
    """A sum in two's complement. Bits above its own range only repeat the sign."""
    own = Shape.holding(form.lowest, form.highest)
    low = level.word(source, form, min(width, own.bits))

    def build() -> Word:
        bits = low()
        return bits + (bits[-1] if own.signed else FALSE,) * (width - len(bits))

    return build
