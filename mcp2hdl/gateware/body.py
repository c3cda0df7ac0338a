"""A netlist's nodes as the statements and instances of an Amaranth module."""

import operator
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from amaranth import Const, Module, Mux, Shape, Signal, Value
from amaranth import Instance as Submodule

from ..names import Namespace, PortNames
from ..netlist import Adder, Chain, Hardware, Instance, Netlist, Node, Operation, Register, Table
from .primitives import EMITTERS
from .wires import Wires

_OPERATORS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "&": operator.and_,
    "|": operator.or_,
    "~": operator.invert,
    "?": Mux,
}


def full_adder_name(hardware: Hardware, inverts_c: int) -> str:
    return f"{hardware.ports.module}_full_adder" + "_not_c" * inverts_c


def add_full_adder(
    wires: Wires, name: str, a: Value, b: Value, c: Value, total: Signal, carry: Signal
) -> None:
    differ = wires.named(f"{name}differ", a ^ b)
    wires.m.d.comb += [total.eq(differ ^ c), carry.eq(Mux(differ, c, a))]


class Body:
    """`ports` has a signal for each Verilog port of the netlist, but for clk and rst.

    With `primitives`, LUTs and chains are the family's own cells. With `instances`, full adders are instances
    of one definition, which exports far faster. Amaranth's simulator can run neither.
    `controls` has clk and rst where the module is written out alone: a part is then an instance too, and
    reset is a named choice in front of each register. Without it, the `sync` domain resets as usual.
    """

    def __init__(
        self,
        hardware: Hardware,
        netlist: Netlist,
        ports: Mapping[str, Signal],
        *,
        primitives: bool = False,
        instances: bool = False,
        controls: Mapping[str, Signal] | None = None,
    ) -> None:
        self.hardware, self.netlist, self.ports, self.controls = hardware, netlist, ports, controls
        self.emit_cells = EMITTERS.get(hardware.options.target) if primitives else None
        self.instances = instances
        self.port_names: PortNames = netlist.ports or hardware.ports
        self.m = Module()
        self._reset_taps: list[Value | None] = [controls["rst"] if controls else None]
        labels = [node.label for node in netlist.nodes if isinstance(node, Instance)]
        taken = [self.port_names.module, *ports, *self.port_names.controls, *netlist.wires, *labels]
        self.wires = Wires(self.m, Namespace(taken), hardware.wire_prefix)

    def module(self) -> Module:
        netlist, wires = self.netlist, self.wires
        for name, word in netlist.inputs.items():
            wires.bind(word, self.ports[self.port_names.inputs[name]])
        self._declare()
        for name, word in netlist.outputs.items():  # a node drives a one-bit port directly
            if len(word) == 1 and word[0] % 2 == 0 and not (netlist.wires or netlist.ports):
                wires.bind_if_free(word[0], self.ports[self.port_names.outputs[name]])
        if self.emit_cells:
            self.emit_cells(wires, [node for node in netlist.nodes if isinstance(node, Table | Chain)])
        for node in netlist.nodes:
            if not (self.emit_cells and isinstance(node, Table | Chain)):
                self._add(node)
        for name, word in netlist.outputs.items():
            port, value = self.ports[self.port_names.outputs[name]], wires.word(word)
            if port is not value:
                self.m.d.comb += port.eq(value)
        return self.m

    def _declare(self) -> None:
        registers = {node.outputs[0]: node for node in self.netlist.nodes if isinstance(node, Register)}
        for name, word in self.netlist.wires.items():
            name = name if "." not in name else self.wires.names.claim(name)
            self.wires.bind(
                word,
                self.ports.get(name, Signal(len(word), name=name, **_stored(registers.pop(word[0], None)))),
            )
        for literal, register in registers.items():
            self.wires.bind((literal,), Signal(name=self.wires.name(literal), **_stored(register)))

    def _add(self, node: Node) -> None:
        m, wires = self.m, self.wires
        if isinstance(node, Table):
            output = node.outputs[0]
            m.d.comb += wires.signal(node.outputs).eq(
                wires.gates(node.truth, node.inputs, wires.name(output))
            )
        elif isinstance(node, Adder):
            inverts_c = node.inputs[2] & 1
            a, b, c = (wires[literal] for literal in (*node.inputs[:2], node.inputs[2] ^ inverts_c))
            total, carry = (wires.signal((literal,)) for literal in node.outputs)
            if self.instances:
                kind = full_adder_name(self.hardware, inverts_c)
                wires.instance(kind, node, "adder", i_a=a, i_b=b, i_c=c, o_total=total, o_carry=carry)
            else:
                add_full_adder(wires, f"{total.name}_", a, b, ~c if inverts_c else c, total, carry)
        elif isinstance(node, Operation):
            m.d.comb += wires.signal(node.outputs).eq(_OPERATORS[node.operator](*self._operands(node)))
        elif isinstance(node, Chain):
            self._add_chain(node)
        elif isinstance(node, Register):
            self._add_register(node)
        elif isinstance(node, Instance):
            self._add_part(node)

    def _operands(self, node: Operation) -> Iterator[Value]:
        literals = iter(node.inputs)
        for width, signed in node.operands:
            word = tuple(islice(literals, width))
            if max(word) < 2:
                yield Const(sum(bit << power for power, bit in enumerate(word)), Shape(width, signed))
            else:
                yield self.wires.word(word).as_signed() if signed else self.wires.word(word).as_unsigned()

    def _add_chain(self, node: Chain) -> None:
        wires, name = self.wires, self.wires.name(node.outputs[0])
        carry = wires[node.inputs[0]]
        for index, (position, pins, total) in enumerate(node.places()):
            passes = wires.named(f"{name}_p{index}", wires.gates(position.propagate, pins, name))
            if total is not None:
                value = passes ^ carry
                self.m.d.comb += wires.signal((total & ~1,)).eq(~value if total & 1 else value)
            carry = wires.named(
                f"{name}_c{index}", Mux(passes, carry, wires.gates(position.generate, pins, name))
            )
        if node.has_carry_out:
            self.m.d.comb += wires.signal(node.outputs[-1:]).eq(carry)

    def _add_register(self, node: Register) -> None:
        reset = None if node.pipeline else self._reset(node.reset_delay)
        self._store(self.wires.signal(node.outputs), self.wires[node.inputs[0]], reset)

    def _store(self, held: Signal, value: Value, reset: Value | None) -> None:
        name = held.name.removesuffix("_q")
        if reset is not None:
            value = self.wires.named(f"{name}_next", Mux(reset, Const(held.init, 1), value))
        if "ce" in self.port_names.controls:
            value = self.wires.named(f"{name}_enabled", Mux(self.ports["ce"], value, held))
        self.m.d.sync += held.eq(value)

    def _reset(self, delay: int) -> Value | None:
        """The reset, so many ticks late, and 1 until then. None where the domain's own reset does it."""
        taps = self._reset_taps
        while len(taps) <= delay:
            tap = Signal(
                name=self.wires.names.claim(f"rst_late{len(taps)}"), init=1, reset_less=len(taps) > 1
            )
            self._store(tap, Const(0, 1) if taps[-1] is None else taps[-1], None)
            taps.append(tap)
        return taps[delay]

    def _add_part(self, node: Instance) -> None:
        inner, names = node.netlist, node.netlist.ports
        assert names is not None
        inputs, outputs = iter(node.inputs), iter(node.outputs)
        given = {
            names.inputs[port]: self.wires.word(tuple(islice(inputs, len(w))))
            for port, w in inner.inputs.items()
        }
        driven = {
            names.outputs[port]: self.wires.signal(tuple(islice(outputs, len(w))))
            for port, w in inner.outputs.items()
        }
        if self.controls is not None:
            given |= {name: {**self.ports, **self.controls}[name] for name in names.controls}
            pins = [*(("i", *each) for each in given.items()), *(("o", *each) for each in driven.items())]
            self.m.submodules[node.label] = Submodule(names.module, *pins)
            return
        given |= {name: self.ports[name] for name in names.controls if name == "ce"}
        ports = {name: Signal(len(value), name=name) for name, value in (given | driven).items()}
        self.m.d.comb += [ports[name].eq(value) for name, value in given.items()]
        self.m.d.comb += [signal.eq(ports[name]) for name, signal in driven.items()]
        self.m.submodules[node.label] = Body(self.hardware, inner, ports).module()


def _stored(register: Register | None) -> dict[str, Any]:
    if register is None:
        return {}
    return {"init": register.init, "reset_less": register.pipeline or register.reset_delay > 0}
