"""Neurons as half adders, full adders and comparators, each built on its own with nothing shared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ..circuit import Circuit, Sum, Winner
from ..lower import lower
from ..netlist import FALSE, Adder, Literal, Netlist, Table, net_of
from ..options import Options
from .units import Unit, Word, pieces


@dataclass(frozen=True)
class Gate:
    """What `kind` does, and what `number` is to it:

    not, xor: as named.
    adder: counts two or three inputs onto (sum, carry); `number` is what each input is worth.
    comparator: whether the inputs, in binary, reach `number`.
    veto: the first input, unless another is 1.
    offset: the inputs, in binary, plus `number`.
    count, highest, delay: as the spec's elements; the name is `label`.
    """

    kind: str
    inputs: Word
    outputs: Word
    number: int = 0
    label: str = ""


def bits_to_add(unit: Unit, row: int) -> int:
    """An input joins the sum once for each 1 in its weight. There are about as many adders."""
    return sum(weight.bit_count() for weight in unit.stage.weights[row].tolist())


@lru_cache(maxsize=256)
def _generic_sum(weights: tuple[int, ...]) -> Netlist:
    circuit = Circuit("sum", {"x": len(weights)}, ["total"], [Sum("total", "x", [weights])])
    return lower(circuit, Options(effort=0)).logic


class Gates:
    """Gates in the order in which they settle. Wires from `size` up are free."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.gates: list[Gate] = []

    def fresh(self, width: int = 1) -> Word:
        self.size += width
        return tuple(range(self.size - width, self.size))

    def add(self, kind: str, inputs: Word, outputs: Word = (), number: int = 0, label: str = "") -> Word:
        self.gates.append(Gate(kind, inputs, outputs or self.fresh(), number, label))
        return self.gates[-1].outputs

    def add_sum(self, sources: Sequence[int], weights: Sequence[int]) -> tuple[Word, int]:
        """Returns bits that spell the sum plus a shift, and the shift.

        An input of weight -w goes in inverted with weight w, so that nothing is ever negative.
        """
        terms = [(wire, weight) for wire, weight in zip(sources, weights, strict=True) if weight]
        if not terms:
            return (0,), 0
        netlist = _generic_sum(tuple(abs(weight) for _, weight in terms))
        wires = {FALSE: 0}
        for literal, (source, weight) in zip(netlist.inputs["x"], terms, strict=True):
            wires[literal ^ (weight < 0)] = source

        def wire(literal: Literal) -> int:
            if literal not in wires:
                wires[literal] = self.add("not", (wires[literal ^ 1],))[0] if net_of(literal) else literal
            return wires[literal]

        first = len(self.gates)
        for node in netlist.nodes:
            inputs = tuple(wire(literal) for literal in node.inputs if literal != FALSE)
            if isinstance(node, Adder):
                wires.update(zip(node.outputs, self.add("adder", inputs, self.fresh(2)), strict=True))
            else:  # the top column, where no carry can come out
                assert isinstance(node, Table)
                wires[node.outputs[0] ^ node.truth & 1] = self.add("xor", inputs)[0]
        total = tuple(map(wire, netlist.outputs["total"]))
        self._note_place_values(first, total)
        return total, -sum(weight for _, weight in terms if weight < 0)

    def _note_place_values(self, first: int, total: Word) -> None:
        worth = {wire: 1 << power for power, wire in enumerate(total)}
        for index in reversed(range(first, len(self.gates))):
            gate = self.gates[index]
            self.gates[index] = replace(gate, number=worth.get(gate.outputs[0], 0))
            worth.update(dict.fromkeys(gate.inputs, self.gates[index].number))

    def add_test(self, total: Word, threshold: int, vetoes: Word, output: Word, label: str = "") -> None:
        reached = self.add("comparator", total, () if vetoes else output, threshold, label)
        if vetoes:
            self.add("veto", reached + vetoes, output)

    def add_unit(self, unit: Unit) -> None:
        stage, scores = unit.stage, list[int]()
        outputs = tuple(stage.outputs.tolist())
        is_winner = isinstance(unit.element, Winner)
        words = [self.fresh() for _ in range(unit.rows)] if is_winner else pieces(outputs, unit.rows)
        for row, word in enumerate(words):
            name = stage.row_name(row)
            total, shift = self.add_sum(stage.sources.tolist(), stage.weights[row].tolist())
            if not unit.fires:
                scores += self.add("offset", total, word, int(stage.bias[row]) - shift, name)
                continue
            for threshold, output in zip(unit.form.thresholds[row].tolist(), word, strict=True):
                self.add_test(total, threshold + shift, unit.veto_wires, (output,), name)
            if unit.counts:
                self.add("count", word, pieces(unit.counts, unit.rows)[row], label=name)
        if is_winner:
            self.add("highest", tuple(scores), outputs, label=stage.name)


@dataclass(frozen=True)
class NeuronGates:
    """One row of a unit. Its source bits are wires 2 and up, and its vetoes follow them."""

    gates: list[Gate]
    size: int
    total: Word
    shift: int
    output: Word


def neuron_gates(unit: Unit, row: int) -> NeuronGates:
    """Of a row with several thresholds, this has the first comparator."""
    gates = Gates(2)
    sources, vetoes = gates.fresh(len(unit.stage.sources)), gates.fresh(len(unit.veto_wires))
    total, shift = gates.add_sum(sources, unit.stage.weights[row].tolist())
    output = gates.fresh()
    if unit.fires:
        gates.add_test(total, int(unit.form.thresholds[row, 0]) + shift, vetoes, output)
    else:
        gates.add("offset", total, output, int(unit.stage.bias[row]) - shift)
    return NeuronGates(gates.gates, gates.size, total, shift, output)
