"""From full adders and tables to what a family builds: LUTs, and places on carry chains."""

from dataclasses import replace
from itertools import chain

from .. import truth
from ..netlist import Adder, Chain, Literal, Netlist, Node, Position, Register, Table, net_of
from .logic import Bit, Logic, Place, Run
from .merging import lut, merged_luts, swept


def _as_tables(adder: Adder) -> list[Table]:
    functions = truth.PARITY, truth.MAJORITY
    return [lut(f, adder.inputs, out, adder.source) for f, out in zip(functions, adder.outputs, strict=True)]


def portable_cells(netlist: Netlist) -> Netlist:
    """Whole adders stay as they are. One with a constant input or an unread output is only gates.

    An adder of inverses gives inverses, so in the result only an adder's last input is ever inverted.
    """
    nodes, read = swept(netlist.nodes, netlist.outputs.values())
    cells: list[Node] = []
    turned: set[int] = set()

    def wire(literal: Literal) -> Literal:
        return literal ^ (net_of(literal) in turned)

    for node in nodes:
        if not isinstance(node, Adder):
            cells.append(node)
        elif all(net_of(each) in read and each > 1 for each in node.inputs + node.outputs):
            turns = sum(wire(each) & 1 for each in node.inputs) > 1
            inputs = sorted((wire(each) ^ turns for each in node.inputs), key=lambda each: each & 1)
            cells.append(replace(node, inputs=tuple(inputs)))
            turned.update(map(net_of, node.outputs) if turns else ())
        else:
            cells += [table for table in _as_tables(node) if net_of(table.outputs[0]) in read]
    outputs = {name: tuple(map(wire, word)) for name, word in netlist.outputs.items()}
    for index, cell in enumerate(cells):
        if isinstance(cell, Table):
            cells[index] = lut(cell.truth, tuple(map(wire, cell.inputs)), cell.outputs[0], cell.source)
        elif isinstance(cell, Register):
            cells[index] = cell.rewired(wire)
    return Netlist(netlist.name, netlist.size, netlist.inputs, outputs, tuple(cells))


def family_cells(netlist: Netlist, logic: Logic) -> Netlist:
    """In the result a net is what its wire carries, and no node reads an inverted literal."""
    return _Mapper(netlist, logic).run()


class _Mapper:
    def __init__(self, netlist: Netlist, logic: Logic) -> None:
        self.netlist, self.logic, self.target = netlist, logic, logic.target
        self.size = netlist.size
        self.inverters: dict[Literal, Table] = {}

    def run(self) -> Netlist:
        netlist, runs = self.netlist, self.logic.runs
        registers = [node for node in netlist.nodes if isinstance(node, Register)]
        for literal in chain(*netlist.outputs.values(), *(register.inputs for register in registers)):
            self.logic.polarity.setdefault(net_of(literal), literal & 1 if net_of(literal) else 0)
        on_chains = {place.total for run in runs for place in run.places}
        nodes: list[Node] = [self._chain(run) for run in runs]
        for node in netlist.nodes:
            if isinstance(node, Register):
                nodes.append(node.rewired(lambda literal, source=node.source: self._exactly(literal, source)))  # type: ignore[misc]
            elif node.outputs[0] not in on_chains:
                for table in _as_tables(node) if isinstance(node, Adder) else [node]:
                    assert isinstance(table, Table)
                    wires = tuple(map(self._wire, table.inputs))
                    nodes.append(lut(table.truth, wires, self._wire(table.outputs[0]), table.source))
        outputs = {
            name: tuple(self._exactly(each, name) for each in word) for name, word in netlist.outputs.items()
        }
        nodes, read = swept([*nodes, *self.inverters.values()], outputs.values())
        while (
            trimmed := [self._trimmed(each, read) if isinstance(each, Chain) else each for each in nodes]
        ) != nodes:
            nodes, read = swept(trimmed, outputs.values())
        nodes = merged_luts(nodes, set(chain(*outputs.values())), self.logic)
        return Netlist(netlist.name, self.size, netlist.inputs, outputs, tuple(nodes))

    def _wire(self, literal: Literal) -> Literal:
        return literal ^ self.logic.polarity.get(net_of(literal), 0)

    def _exactly(self, literal: Literal, source: str) -> Literal:
        """A wire that carries this very literal, through an inverter if need be."""
        wire = self._wire(literal)
        if wire < 2 or not wire & 1:
            return wire
        if wire not in self.inverters:
            self.inverters[wire] = Table((wire ^ 1,), (2 * self.size,), source, 0b01)
            self.size += 1
        return self.inverters[wire].outputs[0]

    def _chain(self, run: Run) -> Chain:
        """The last position passes no carry on, so its total is the chain's carry out."""
        carry_in = run.carry_in ^ run.polarity
        inputs = [
            self._exactly(carry_in, run.source) if self.target.matching_carry_in else self._wire(carry_in)
        ]
        positions = []
        for place in run.places:
            pins, position = self._position(place, run)
            inputs += pins
            positions.append(position)
        results = [*(place.total for place in run.places), run.places[-1].carry]
        outputs = tuple(self._wire(literal ^ run.polarity) for literal in results)
        return Chain(tuple(inputs), outputs, run.source, (*positions, Position(0, 0, 0, True)), False)

    def _position(self, place: Place, run: Run) -> tuple[list[Literal], Position]:
        """The pins, with those that must match the chain's polarity last, and the tables over them."""
        leaves = [
            bit for bit in dict.fromkeys(chain(*map(_leaves, place.addends))) if bit not in place.matching
        ]
        pins = [self._wire(bit.literal ^ run.polarity) for bit in leaves]
        pins += [self._exactly(bit.literal ^ run.polarity, run.source) for bit in place.matching]
        size = len(pins)
        tables = {
            bit: variable ^ truth.ones(size) * (pin > 1 and pin & 1)
            for bit, pin, variable in zip(
                (*leaves, *place.matching), pins, truth.variables(size), strict=True
            )
        }

        def value(bit: Bit) -> int:  # an adder of inverses gives inverses, so polarity plays no part
            if not bit.parts:
                return tables[bit]
            a, b, c = map(value, bit.parts)
            return truth.majority(a, b, c) if bit.is_carry else a ^ b ^ c

        first, second = map(value, place.addends)
        return [pin & ~1 if pin > 1 else pin for pin in pins], Position(size, first ^ second, second, True)

    def _trimmed(self, node: Chain, read: set[int]) -> Chain:
        """Without the totals that nothing reads, and the positions past the last one that is read."""
        totals = iter(node.outputs)
        outputs = [next(totals) if position.has_total else None for position in node.positions]
        kept = [each if each is not None and net_of(each) in read else None for each in outputs]
        if node.has_carry_out:
            return node
        length = max(index for index, each in enumerate(kept) if each is not None) + 1
        positions = [
            replace(p, has_total=each is not None)
            for p, each in zip(node.positions[:length], kept, strict=False)
        ]
        direct = self.target.ends == "direct" and not positions[-1].width and not positions[-2].has_total
        inputs = node.inputs[: 1 + sum(position.width for position in positions)]
        wanted = tuple(each for each in kept if each is not None)
        return Chain(inputs, wanted, node.source, tuple(positions[:-1] if direct else positions), direct)


def _leaves(bit: Bit) -> list[Bit]:
    return list(chain(*map(_leaves, bit.parts))) if bit.parts else [bit]
