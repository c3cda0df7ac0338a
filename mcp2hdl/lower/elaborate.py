"""The first pass: a circuit as a netlist of whole layers, registers and parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..circuit import Bus, Circuit, Delay, Layer, Part, Shape, Slice, Sum, Weighted, Winner
from ..circuit.forms import Form
from ..netlist import Instance, Literal, Netlist, Node, Register, Word


@dataclass(frozen=True, slots=True)
class Weighing(Node):
    """The sums of a form, and what reads them. The inputs are the form's sources, then its vetoes."""

    form: Form
    reader: str  # "fires", "scores" or "wins"
    one_hot: bool = False

    @property
    def split(self) -> int:
        return sum(source.shape.width for source in self.form.sources)

    def row_name(self, row: int) -> str:
        return self.source if len(self.form.weights) == 1 else f"{self.source}[{row}]"


class Nets:
    """Hands out nets, and keeps track of those that turn out to be other literals."""

    def __init__(self, size: int = 1) -> None:
        self.size = size
        self._same_as: dict[Literal, Literal] = {}

    def fresh(self, width: int) -> Word:
        self.size += width
        return tuple(range(2 * (self.size - width), 2 * self.size, 2))

    def join(self, placeholders: Word, drivers: Word) -> None:
        self._same_as.update(zip(placeholders, drivers, strict=True))

    def real(self, literal: Literal) -> Literal:
        passed = []
        while (driver := self._same_as.get(literal & ~1)) is not None:
            passed.append(literal)
            literal = driver ^ literal & 1
        for each in passed:
            self._same_as[each & ~1] = literal ^ each & 1
        return literal

    def real_words(self, words: Mapping[str, Word]) -> dict[str, Word]:
        return {name: tuple(map(self.real, word)) for name, word in words.items()}


def elaborate(circuit: Circuit, done: dict[Circuit, Netlist] | None = None) -> Netlist:
    """`wires` of the result has each signal by its name in the spec."""
    done = {} if done is None else done
    if circuit not in done:
        done[circuit] = _Module(circuit, done).netlist()
    return done[circuit]


class _Module:
    def __init__(self, circuit: Circuit, done: dict[Circuit, Netlist]) -> None:
        self.circuit, self.done = circuit, done
        self.nets = Nets()
        self.words = {name: self.nets.fresh(shape.width) for name, shape in circuit.shapes.items()}
        self.nodes: list[Node] = []

    def netlist(self) -> Netlist:
        circuit, nets = self.circuit, self.nets
        for element in circuit.elements:
            if isinstance(element, Bus):
                nets.join(self.words[element.name], self.read(element.sources))
            elif isinstance(element, Delay):
                self.store(element.name, self.read(element.sources), element.init)
            elif isinstance(element, Part):
                self.instantiate(element)
            elif isinstance(element, Weighted):
                self.weigh(element)
        return Netlist(
            circuit.name,
            nets.size,
            {name: self.words[name] for name in circuit.inputs},
            nets.real_words({name: self.read([name]) for name in circuit.outputs}),
            tuple(node.rewired(nets.real) for node in self.nodes),
            wires=nets.real_words(self.words),
        )

    def read(self, references: Iterable[Slice | str]) -> Word:
        literals: list[Literal] = []
        for reference in references:
            piece = self.circuit.resolve(reference) if isinstance(reference, str) else reference
            literals += [piece.start] if piece.signal is None else self.words[piece.signal][piece.bits]
        return tuple(literals)

    def store(self, name: str, values: Word, init: int) -> None:
        for bit, (value, held) in enumerate(zip(values, self.words[name], strict=True)):
            self.nodes.append(Register((value,), (held,), name, init >> bit & 1))

    def weigh(self, element: Weighted) -> None:
        name, form = element.name, self.circuit.forms[element.name]
        inputs, outputs = self.read([*form.sources, *form.veto]), self.words[name]
        if self.circuit.takes_a_tick(element):
            outputs = self.nets.fresh(len(outputs))
            self.store(name, outputs, 0)
        if isinstance(element, Winner):
            self.nodes.append(Weighing(inputs, outputs, name, form, "wins", element.one_hot))
        elif isinstance(element, Layer) and element.count:
            rows, levels = form.thresholds.shape
            met = self.nets.fresh(rows * levels)
            ones = np.kron(np.eye(rows, dtype=np.int64), np.ones(levels, np.int64))
            counting = replace(form, sources=(Slice(name, 0, Shape(len(met))),), weights=ones, veto=())
            self.nodes.append(Weighing(inputs, met, name, form, "fires"))
            self.nodes.append(Weighing(met, outputs, name, counting, "scores"))
        else:
            self.nodes.append(
                Weighing(inputs, outputs, name, form, "scores" if isinstance(element, Sum) else "fires")
            )

    def instantiate(self, part: Part) -> None:
        inner = elaborate(part.circuit, self.done)
        given = {port: self.read(references) for port, references in part.inputs.items()}

        def output(name: str, copy: int) -> Word:
            width = len(inner.outputs[name])
            return self.words[part.signal(name)][copy * width : (copy + 1) * width]

        for copy in range(part.repeat):
            inputs: list[Literal] = []
            for port, word in inner.inputs.items():
                if copy > 0 and port in part.chain:
                    inputs += output(part.chain[port], copy - 1)
                elif len(given[port]) == len(word):
                    inputs += given[port]
                else:
                    inputs += given[port][copy * len(word) : (copy + 1) * len(word)]
            outputs = tuple(literal for name in inner.outputs for literal in output(name, copy))
            self.nodes.append(Instance(tuple(inputs), outputs, part.copy_name(copy), inner))
