"""The Amaranth values behind a netlist's literals, within one module."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Instance, Module, Mux, Signal, Value

from .. import truth
from ..names import Namespace
from ..netlist import Literal, Node, net_of


class Wires:
    """A value that is read twice is in a `Signal`, since Amaranth writes an expression out at each use."""

    def __init__(self, m: Module, names: Namespace, prefix: str) -> None:
        self.m, self.names, self.prefix = m, names, prefix
        self._values: dict[Literal, Value] = {0: Const(0, 1), 1: Const(1, 1)}
        self._words: dict[tuple[Literal, ...], Signal] = {}

    def bind(self, word: Sequence[Literal], signal: Signal) -> Signal:
        self._words[tuple(word)] = signal
        bits = [signal] if len(word) == 1 and not signal.shape().signed else signal
        self._values.update(zip(word, bits, strict=True))
        return signal

    def bind_if_free(self, literal: Literal, signal: Signal) -> None:
        if literal not in self._values:
            self.bind((literal,), signal)

    def signal(self, word: Sequence[Literal]) -> Signal:
        """The signal that a node drives for these outputs."""
        known = self._words.get(tuple(word))
        return self.bind(word, Signal(len(word), name=self.name(word[0]))) if known is None else known

    def name(self, literal: Literal) -> str:
        return f"{self.prefix}{net_of(literal)}"

    def __getitem__(self, literal: Literal) -> Value:
        if literal not in self._values:
            if literal & 1:
                self._values[literal] = self.named(f"{self.name(literal)}_n", ~self[literal ^ 1])
            else:
                self.signal((literal,))
        return self._values[literal]

    def word(self, literals: Sequence[Literal]) -> Value:
        known = self._words.get(tuple(literals))
        return Cat(self[literal] for literal in literals) if known is None else known

    def spare(self, name: str, width: int = 1) -> Signal:
        return Signal(width, name=self.names.claim(name))

    def named(self, name: str, value: Value) -> Signal:
        signal = self.spare(name, len(value))
        self.m.d.comb += signal.eq(value)
        return signal

    def instance(self, kind: str, node: Node, role: str, **ports: Any) -> None:
        """Named after its neuron and its first output, so that a timing report leads back to the spec."""
        name = self.names.claim(f"{node.source[:40]}_{role}{net_of(node.outputs[0])}".replace("]_", "_"))
        self.m.submodules[name] = Instance(kind, **ports)

    def gates(self, function: int, inputs: Sequence[Literal], name: str) -> Value:
        """A truth table as gates, split on its last input at each step."""
        made: dict[tuple[int, int], Value] = {}

        def held(table: int, size: int) -> Value:
            if (table, size) not in made:
                value = split(table, size)
                is_wire = isinstance(value, Signal) or any(value is each for each in wires)
                made[table, size] = value if is_wire else self.named(f"{name}_t{len(made)}", value)
            return made[table, size]

        def split(table: int, size: int) -> Value:
            if table in (0, truth.ones(size)):
                return Const(table & 1, 1)
            low, high = truth.halves(table, size)
            last, one, rest = inputs[size - 1], truth.ones(size - 1), size - 1
            if low == high:
                return split(low, rest)
            if {low, high} == {0, one}:
                return self[last ^ (high == 0)]
            if 0 in (low, high):
                return held(low | high, rest) & self[last ^ (high == 0)]
            if one in (low, high):
                return held(low & high, rest) | self[last ^ (low == one)]
            if low ^ high == one:
                return held(low, rest) ^ self[last]
            return Mux(self[last], held(high, rest), held(low, rest))

        wires = [self[literal] for literal in inputs]
        return split(function, len(inputs))
