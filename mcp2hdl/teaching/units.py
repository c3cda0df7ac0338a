"""The stages of a flat circuit, joined to the elements and names that the spec has for them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..circuit import Circuit, Neuron, Shape, Slice, Weighted
from ..circuit.flat import Fires, Stage, Wires
from ..circuit.forms import Form
from ..diagnostics import InputError, suggestion

Word = tuple[int, ...]
"""Wire numbers, least significant first."""


@dataclass(frozen=True)
class Item:
    """One bit or one number, which takes one weight."""

    name: str
    wires: Word
    signed: bool = False


@dataclass(frozen=True, eq=False)
class Unit:
    """One copy of a neuron, layer, sum or winner of `owner`.

    `counts` are the wires on which a counting layer says how many thresholds it met. `held` is what others
    read: under unit-delay timing the registers, else the result itself.
    """

    stage: Stage
    owner: Circuit
    element: Weighted
    held: Word
    counts: Word = ()

    @property
    def form(self) -> Form:
        return self.owner.forms[self.element.name]

    @property
    def rows(self) -> int:
        return len(self.stage.weights)

    @property
    def shape(self) -> Shape:
        return self.owner.shapes[self.element.name]

    @property
    def fires(self) -> bool:
        return isinstance(self.stage.reader, Fires)

    @property
    def delayed(self) -> bool:
        return self.owner.takes_a_tick(self.element)

    @property
    def veto_wires(self) -> Word:
        return tuple(self.stage.reader.veto.tolist()) if isinstance(self.stage.reader, Fires) else ()

    def items(self) -> list[Item]:
        return self._split(self.form.sources, self.stage.sources.tolist())

    def vetoes(self) -> list[Item]:
        return [bit for item in self._split(self.form.veto, self.veto_wires) for bit in bits_of(item)]

    def is_wired(self, weight: int) -> bool:
        """A zero in a matrix is no connection; a neuron names only inputs that it means to have."""
        return bool(weight) or isinstance(self.element, Neuron)

    def _split(self, slices: Sequence[Slice], wires: Sequence[int]) -> list[Item]:
        items, start = [], 0
        for piece in slices:
            for index in range(piece.shape.count):
                name = _item_name(self.owner.shapes, piece, index)
                items.append(Item(name, tuple(wires[start : start + piece.shape.bits]), piece.shape.signed))
                start += piece.shape.bits
        return items


def _item_name(shapes: Mapping[str, Shape], piece: Slice, index: int) -> str:
    if piece.signal is None:
        return str(piece.start)
    whole = shapes[piece.signal]
    item, bit = divmod(piece.start + index * piece.shape.bits, whole.bits)
    name = f"{piece.signal}[{item}]" if whole.count > 1 else piece.signal
    return f"{name}[{bit}]" if piece.shape.bits < whole.bits else name


def port_items_of(shapes: Mapping[str, Shape], wires: Mapping[str, Wires]) -> list[Item]:
    return [item for name, shape in shapes.items() for item in _items(name, shape, wires[name].tolist())]


def _items(name: str, shape: Shape, wires: Sequence[int]) -> list[Item]:
    return [
        Item(f"{name}[{index}]" if shape.count > 1 else name, word, shape.signed)
        for index, word in enumerate(pieces(wires, shape.count))
    ]


def bits_of(item: Item) -> list[Item]:
    return _items(item.name, Shape(len(item.wires)), item.wires)


def pieces(wires: Sequence[int], count: int) -> list[Word]:
    size = len(wires) // count
    return [tuple(map(int, wires[index * size : (index + 1) * size])) for index in range(count)]


def units_of(circuit: Circuit) -> list[Unit]:
    """In an order in which they can be evaluated."""
    homes = dict(_weighted(circuit, ""))
    units: dict[str, Unit] = {}
    for stage in circuit.flat.stages:
        if stage.name in units:
            units[stage.name] = replace(units[stage.name], counts=tuple(stage.outputs.tolist()))
        else:
            held = tuple(circuit.flat.signals[stage.name].tolist())
            units[stage.name] = Unit(stage, *homes[stage.name], held)
    return list(units.values())


def _weighted(circuit: Circuit, path: str) -> Iterator[tuple[str, tuple[Circuit, Weighted]]]:
    for element in circuit.elements:
        if isinstance(element, Weighted):
            yield path + element.name, (circuit, element)
    for part in circuit.parts:
        for copy in range(part.repeat):
            yield from _weighted(part.circuit, f"{path}{part.copy_name(copy)}.")


def delays_of(circuit: Circuit) -> Iterator[tuple[Item, Word]]:
    """Each stored signal, with the wires that it takes on the next tick."""
    flat, start = circuit.flat, 0
    for name, wires in flat.stored.items():
        shape = circuit.shape_of(name)
        following = flat.next_state[start : start + len(wires)].tolist()
        yield Item(name, tuple(wires.tolist()), shape.signed and shape.count == 1), tuple(following)
        start += len(wires)


def find_neuron(units: Sequence[Unit], name: str) -> tuple[Unit, int]:
    rows = {unit.stage.row_name(row): (unit, row) for unit in units for row in range(unit.rows)}
    if name not in rows:
        hint = suggestion(name, rows) or (f"; the first is {next(iter(rows))!r}" if rows else "")
        raise InputError(f"there is no neuron {name!r}{hint}")
    return rows[name]
