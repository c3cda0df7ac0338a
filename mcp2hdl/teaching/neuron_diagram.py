"""The classic picture: a body for each neuron, with weights on the wires and a ring for a veto."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..circuit import Circuit, Winner
from . import symbols
from .layout import Box, Diagram, Wire
from .markup import signed
from .units import Item, Unit, Word, delays_of, pieces, port_items_of

MOST_NODES = 64
MOST_WIRES = 120
_MOST_ONES_LABELLED = 10


def fits(circuit: Circuit, units: Sequence[Unit]) -> bool:
    """Whether a picture of every neuron could still be read."""
    ports = sum(shape.count for shape in (*circuit.inputs.values(), *circuit.output_shapes.values()))
    delays = len(circuit.flat.stored) - sum(unit.delayed for unit in units)
    if ports + delays + sum(unit.rows for unit in units) > MOST_NODES:
        return False
    wires = sum((unit.form.weights != 0).sum() + unit.rows * len(unit.veto_wires) for unit in units)
    return wires <= MOST_WIRES and all(len(unit.stage.outputs) <= MOST_WIRES for unit in units)


def neuron_diagram(circuit: Circuit, units: Sequence[Unit], live: bool) -> Diagram:
    ones = sum(int((unit.form.weights == 1).sum()) for unit in units)
    densest = max((int((unit.form.weights != 0).sum()) for unit in units), default=0)
    labels_ones = ones <= _MOST_ONES_LABELLED
    gap = 30 + (0 if labels_ones else 10) + min(120, 6 * max(0, densest - 4))
    picture = _Picture(Diagram(f"The neurons of {circuit.name}", (14, gap)), live, labels_ones)
    inputs = port_items_of(circuit.inputs, circuit.flat.inputs)
    for item in inputs:
        toggle = item.wires[0] if len(item.wires) == 1 else None
        picture.drive(item.wires, symbols.terminal(item, "input", live, inputs, data_toggle=toggle))
    somas = [picture.add_somas(index, unit) for index, unit in enumerate(units)]
    neurons = {unit.stage.name for unit in units}
    delays = [delay for delay in delays_of(circuit) if delay[0].name not in neurons]
    ends = [end for item, following in delays for end in picture.add_delay(item, following, circuit)]
    for index, unit in enumerate(units):
        for row, soma in enumerate(somas[index]):
            picture.add_synapses(unit, row, soma, (index, row))
    for following, box in ends:
        picture.gather(following, box)
    outputs = port_items_of(circuit.output_shapes, circuit.flat.outputs)
    for item in outputs:
        picture.gather(item.wires, picture.diagram.add(symbols.terminal(item, "output", live, outputs)))
    return picture.diagram


def single_neuron_diagram(unit: Unit, row: int) -> Diagram:
    name = unit.stage.row_name(row)
    picture = _Picture(Diagram(f"The neuron {name}", (14, 44)), live=False, labels_ones=True)
    weights = unit.form.weights[row].tolist()
    wired = [item for item, weight in zip(unit.items(), weights, strict=True) if unit.is_wired(weight)]
    for item in {item.wires: item for item in (*wired, *unit.vetoes())}.values():
        picture.drive(item.wires, symbols.terminal(item, "input", False, [*wired, *unit.vetoes()]))
    soma = picture.diagram.add(symbols.soma(name, _test(unit, row), len(_test(unit, row)), unit.delayed))
    picture.add_synapses(unit, row, soma, (0, row))
    output = picture.diagram.add(symbols.terminal(Item(name, ()), "output", live=False))
    picture.connect(soma, output, (), "arrow")
    return picture.diagram


def _test(unit: Unit, row: int) -> str:
    if not unit.fires:
        bias = int(unit.form.bias[row])
        return f"Σ {'+' if bias > 0 else signed(-1)[0]} {abs(bias)}" if bias else "Σ"
    thresholds = unit.form.thresholds[row].tolist()
    return "≥ " + ",".join(map(signed, thresholds[:3])) + "…" * (len(thresholds) > 3)


class _Picture:
    def __init__(self, diagram: Diagram, live: bool, labels_ones: bool) -> None:
        self.diagram, self.live, self.labels_ones = diagram, live, labels_ones
        self.drivers: dict[int, Box] = {}
        self.words: dict[Word, Box] = {}
        self.loops: set[Box] = set()

    def drive(self, word: Word, box: Box) -> Box:
        self.drivers.update(dict.fromkeys(word, box))
        self.words[word] = box
        return self.diagram.add(box)

    def connect(self, start: Box, end: Box, word: Word, tip: str, **more: object) -> None:
        ends = [(box, box.pins[0] if box.pins else None) for box in (start, end)]
        self.diagram.wires.append(Wire(ends[0], ends[1], {"data_word": word or None, **more}, tip))

    def amend(self, **changes: Any) -> None:
        self.diagram.wires[-1] = replace(self.diagram.wires[-1], **changes)

    def driver(self, wire: int) -> Box:
        """A constant is drawn beside each reader, to save a long wire."""
        if wire in self.drivers:
            return self.drivers[wire]
        return self.diagram.add(symbols.terminal(Item(str(wire), (wire,)), "tap", live=False))

    def add_delay(self, item: Item, following: Word, circuit: Circuit) -> list[tuple[Word, Box]]:
        """Returns the boxes that take the next values. Loops of a whole bus would tangle, so they are cut."""
        count = circuit.shape_of(item.name).count
        if count == 1:
            box = symbols.block(item.name, ["delay"], "delay", "value" * self.live, **symbols.watching(item))
            box = replace(box, pins=(), shape="box")
            self.loops.add(box)
            return [(following, self.drive(item.wires, box))]
        ends = []
        for index, (held, word) in enumerate(
            zip(pieces(item.wires, count), pieces(following, count), strict=True)
        ):
            name, is_signed = f"{item.name}[{index}]", circuit.shape_of(item.name).signed
            self.drive(held, symbols.terminal(Item(name, held, is_signed), "delay", self.live))
            box = symbols.terminal(Item(f"{name} next", word, is_signed), "delay", self.live)
            ends.append((word, self.diagram.add(box)))
        return ends

    def gather(self, word: Word, box: Box) -> None:
        drivers = {wire: self.driver(wire) for wire in dict.fromkeys(word)}
        for driver in dict.fromkeys(drivers.values()):
            self.connect(driver, box, tuple(wire for wire in word if drivers[wire] is driver), "arrow")

    def source(self, item: Item) -> Box:
        """The box that drives exactly this item. Bits that are picked or gathered get one of their own."""
        if item.wires in ((0,), (1,)):
            return self.driver(item.wires[0])
        if item.wires not in self.words:
            self.words[item.wires] = self.diagram.add(symbols.terminal(item, "tap", self.live))
            self.gather(item.wires, self.words[item.wires])
        return self.words[item.wires]

    def add_somas(self, index: int, unit: Unit) -> list[Box]:
        is_winner, somas = isinstance(unit.element, Winner), []
        words = [()] * unit.rows if is_winner else pieces(unit.held, unit.rows)
        for row, (word, *ends) in enumerate(zip(words, *unit.form.ranges(), strict=True)):
            test = _test(unit, row)
            room = max(len(test) + max(len(str(end)) for end in ends) + 1, 6) if self.live else len(test)
            name = unit.stage.row_name(row)
            soma = symbols.soma(
                name, test, room, unit.delayed, data_word=word or None, data_neuron=(index, row)
            )
            somas.append(self.drive(word, soma))
        if is_winner:
            box = symbols.block(
                unit.stage.name, ["highest"], "winner", "value" * self.live, data_word=unit.held
            )
            self.drive(unit.held, box)
            for soma in somas:
                self.connect(soma, box, (), "arrow")
        return somas

    def add_synapses(self, unit: Unit, row: int, soma: Box, place: tuple[int, int]) -> None:
        weights = unit.form.weights[row].tolist()
        for column, (item, weight) in enumerate(zip(unit.items(), weights, strict=True)):
            if not unit.is_wired(weight):
                continue
            synapse = (*place, column)
            looks = {"kind": "wire negative" if weight < 0 else "wire", "data_weight": synapse}
            source, is_implied = self.source(item), weight == 1 and not self.labels_ones
            label = symbols.weight(
                signed(weight), kind="weight" + " implied" * is_implied, data_weight=synapse
            )
            # A label that is a box of its own would put a kink in a wire that runs backwards.
            if is_implied or source is soma or source in self.loops:
                self.connect(source, soma, item.wires, "arrow", **looks)
                self.amend(rider=label if self.live or not is_implied else None, length=2 - is_implied)
            else:
                self.connect(source, self.diagram.add(label), item.wires, "", **looks)
                self.connect(label, soma, item.wires, "arrow", **looks)
        for item in unit.vetoes():
            self.connect(self.source(item), soma, item.wires, "ring", kind="wire veto")
            self.amend(length=1 + self.labels_ones)
