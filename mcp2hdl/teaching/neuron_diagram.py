"""The classic picture: a body for each neuron, with weights on the wires and a ring for a veto."""

from collections.abc import Sequence

from ..circuit import Circuit, Winner
from . import symbols
from .layout import Box, Diagram, Wire
from .markup import signed
from .units import Item, Unit, Word, delays_of, pieces, port_items

MOST_NODES = 64
MOST_WIRES = 120


def fits(circuit: Circuit, units: Sequence[Unit]) -> bool:
    """Whether a picture of every neuron could still be read."""
    ports = sum(shape.count for shape in (*circuit.inputs.values(), *circuit.output_shapes.values()))
    delays = len(circuit.flat.stored) - sum(unit.delayed for unit in units)
    if ports + delays + sum(unit.rows for unit in units) > MOST_NODES:
        return False
    wires = sum((unit.form.weights != 0).sum() + unit.rows * len(unit.veto_wires) for unit in units)
    return wires <= MOST_WIRES and all(len(unit.stage.outputs) <= MOST_WIRES for unit in units)


def neuron_diagram(circuit: Circuit, units: Sequence[Unit], live: bool) -> Diagram:
    picture = _Picture(f"The neurons of {circuit.name}", live)
    for name, shape in circuit.inputs.items():
        for item in port_items(name, shape, circuit.flat.inputs[name].tolist()):
            toggle = item.wires[0] if len(item.wires) == 1 else None
            picture.drive(item.wires, symbols.terminal(item, "input", live, data_toggle=toggle))
    somas = [picture.add_somas(index, unit) for index, unit in enumerate(units)]
    neurons = {unit.stage.name for unit in units}
    delays = [(item, following) for item, following in delays_of(circuit) if item.name not in neurons]
    for item, _ in delays:
        box = symbols.block(item.name, ["delay"], "delay", "value" * live, **symbols.watching(item))
        picture.drive(item.wires, box)
    for index, unit in enumerate(units):
        for row, soma in enumerate(somas[index]):
            picture.add_synapses(unit, row, soma, (index, row))
    for item, following in delays:
        picture.gather(following, picture.drivers[item.wires[0]])
    for name, shape in circuit.output_shapes.items():
        for item in port_items(name, shape, circuit.flat.outputs[name].tolist()):
            picture.gather(item.wires, picture.diagram.add(symbols.terminal(item, "output", live)))
    return picture.diagram


def single_neuron_diagram(unit: Unit, row: int) -> Diagram:
    name = unit.stage.row_name(row)
    picture = _Picture(f"The neuron {name}", live=False)
    weights = unit.form.weights[row].tolist()
    wired = [item for item, weight in zip(unit.items(), weights, strict=True) if unit.is_wired(weight)]
    for item in {item.wires: item for item in (*wired, *unit.vetoes())}.values():
        picture.drive(item.wires, symbols.terminal(item, "input", live=False))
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
    def __init__(self, title: str, live: bool) -> None:
        self.diagram, self.live = Diagram(title, (14, 30)), live
        self.drivers: dict[int, Box] = {}
        self.words: dict[Word, Box] = {}

    def drive(self, word: Word, box: Box) -> Box:
        self.drivers.update(dict.fromkeys(word, box))
        self.words[word] = box
        return self.diagram.add(box)

    def connect(self, start: Box, end: Box, word: Word, tip: str, length: int = 1, **more: object) -> None:
        ends = [(box, box.pins[0] if box.pins else None) for box in (start, end)]
        self.diagram.wires.append(Wire(ends[0], ends[1], {"data_word": word or None, **more}, tip, length))

    def driver(self, wire: int) -> Box:
        if wire not in self.drivers:  # only the constants have none
            self.drive((wire,), symbols.terminal(Item(str(wire), (wire,)), "tap", live=False))
        return self.drivers[wire]

    def gather(self, word: Word, box: Box) -> None:
        for driver in dict.fromkeys(map(self.driver, word)):
            self.connect(driver, box, tuple(w for w in word if self.drivers[w] is driver), "arrow")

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
        for column, (item, weight) in enumerate(
            zip(unit.items(), unit.form.weights[row].tolist(), strict=True)
        ):
            if unit.is_wired(weight):
                sign = " negative" if weight < 0 else ""
                synapse = (*place, column)
                label = symbols.weight(signed(weight), kind=f"weight{sign}", data_weight=synapse)
                self.diagram.add(label)
                self.connect(
                    self.source(item), label, item.wires, "", kind=f"wire{sign}", data_weight=synapse
                )
                self.connect(label, soma, item.wires, "arrow", kind=f"wire{sign}", data_weight=synapse)
        for item in unit.vetoes():
            self.connect(self.source(item), soma, item.wires, "ring", 2, kind="wire veto")
