"""Layers as a student would write them: named adders, one after another, and a comparator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..circuit import Circuit, Shape
from ..names import Namespace, PortNames, legal, port_names
from ..netlist import FALSE, TRUE, Instance, Literal, Netlist, Node, Operation, Register, Word, net_of
from ..options import Options
from .elaborate import Nets, Weighing, elaborate
from .winners import tournament


@dataclass(frozen=True)
class _Number:
    word: Word
    signed: bool = False

    @classmethod
    def constant(cls, value: int) -> "_Number":
        shape = Shape.holding(value, value)
        return cls(tuple(value >> bit & 1 for bit in range(shape.bits)), shape.signed)

    def resized(self, width: int) -> Word:
        return (self.word + (self.word[-1] if self.signed else FALSE,) * width)[:width]


def _result(operator: str, operands: Sequence[_Number]) -> tuple[int, bool]:
    """Amaranth's width and sign for a result. Only a wire that holds all of it keeps its name."""
    if operator in (">=", ">", "=="):
        return 1, False
    numbers = operands[-2:]
    signed = any(number.signed for number in numbers)
    if operator == "*":
        return sum(len(number.word) for number in numbers), signed
    width = max(len(number.word) + (signed and not number.signed) for number in numbers)
    return width + (operator in "+-"), signed or operator == "-"


def textbook(circuit: Circuit, ports: PortNames, options: Options) -> Netlist:
    """A netlist for the circuit and one for each different part, with Verilog names for every wire."""
    modules = Namespace([ports.module, f"{ports.module}_tb"])
    elaborated: dict[Circuit, Netlist] = {}
    done: dict[Netlist, Netlist] = {}
    elaborate(circuit, elaborated)
    for each, netlist in elaborated.items():  # parts come before the circuits that use them
        names = ports
        if each is not circuit:
            module = modules.claim(f"{ports.module}_{each.name}")
            names = port_names(each, Options(clock_enable=options.clock_enable), module)
        done[netlist] = _Writer(netlist, names).write(done)
    return done[elaborated[circuit]]


class _Writer:
    def __init__(self, netlist: Netlist, ports: PortNames) -> None:
        self.netlist, self.ports = netlist, ports
        self.nets = Nets(netlist.size)
        self.names = Namespace(
            [ports.module, *ports.controls, *ports.inputs.values(), *ports.outputs.values()]
        )
        self.nodes: list[Node] = []
        self.wires: dict[str, Word] = {}
        self.source = ""
        self.bit_names = {
            literal: name if len(word) == 1 else f"{name}[{bit}]"
            for name, word in reversed(list(netlist.wires.items()))
            for bit, literal in enumerate(word)
        }

    def write(self, parts: dict[Netlist, Netlist]) -> Netlist:
        results: dict[tuple[str, str], Word] = {}
        for node in self.netlist.nodes:
            if isinstance(node, Weighing):
                read = {"fires": self.fires, "scores": self.scores, "wins": self.wins}[node.reader]
                self.nets.join(node.outputs, read(node))
                results[node.source, node.reader] = node.outputs
            elif isinstance(node, Instance):
                self.instantiate(node, parts[node.netlist])
            elif isinstance(node, Register):
                self.name(f"{self.bit_names[node.outputs[0]]}_q", node.outputs)
                self.nodes.append(node)
        nets = self.nets
        return replace(
            self.netlist,
            size=nets.size,
            outputs=nets.real_words(self.netlist.outputs),
            nodes=tuple(node.rewired(nets.real) for node in self.nodes),
            results={key: tuple(map(nets.real, word)) for key, word in results.items()},
            wires=self.wires,
            ports=self.ports,
        )

    def name(self, wanted: str, word: Word) -> None:
        self.wires[self.names.claim(wanted.replace("]_", "_"))] = word

    def instantiate(self, node: Instance, inner: Netlist) -> None:
        assert inner.ports is not None
        inside = {*inner.wires, *inner.ports.inputs.values(), *inner.ports.outputs.values()}
        label, start = self.names.claim(node.source), 0
        while label in inside:  # lint takes a wire with its instance's name for a mistake
            label = self.names.claim(f"{node.source}_part")
        for port, word in inner.outputs.items():
            self.name(f"{label}_{legal(port)}", node.outputs[start : start + len(word)])
            start += len(word)
        self.nodes.append(replace(node, netlist=inner, label=label))

    def line(self, role: str, operator: str, *operands: _Number, is_port: bool = False) -> _Number:
        """One operator, whose result is a wire named after the neuron and its role."""
        width, signed = _result(operator, operands)
        result = _Number(self.nets.fresh(width), signed)
        inputs = tuple(literal for operand in operands for literal in operand.word)
        shapes = tuple((len(operand.word), operand.signed) for operand in operands)
        self.nodes.append(Operation(inputs, result.word, self.source, operator, shapes))
        if is_port:
            self.wires[role] = result.word
        else:
            self.name(f"{self.source}_{role}" if role else self.source, result.word)
        return result

    def tree(self, operator: str, numbers: list[_Number], role: str, step: str) -> _Number:
        steps = 0
        while len(numbers) > 2:
            pairs = list(zip(numbers[::2], numbers[1::2], strict=False))
            joined = [self.line(f"{step}{steps + i + 1}", operator, *pair) for i, pair in enumerate(pairs)]
            steps, numbers = steps + len(pairs), joined + numbers[2 * len(pairs) :]
        return self.line(role, operator, *numbers) if len(numbers) == 2 else numbers[0]

    def total(self, node: Weighing, row: int) -> _Number:
        self.source = node.row_name(row)
        items, start = [], 0
        for source in node.form.sources:
            for _ in range(source.shape.count):
                items.append(_Number(node.inputs[start : start + source.shape.bits], source.shape.signed))
                start += source.shape.bits
        excite: list[_Number] = []
        inhibit: list[_Number] = []
        weighted = [(item, w) for item, w in zip(items, node.form.weights[row].tolist(), strict=True) if w]
        bias = int(node.form.bias[row])
        for item, weight in weighted:
            alone = len(weighted) == 1 and weight > 0 and not bias
            role = (
                "sum"
                if alone
                else self.bit_names.get(item.word[0], "constant").replace("]", "") + "_weighted"
            )
            if abs(weight) > 1 and len(item.word) == 1 and not item.signed:
                item = self.line(role, "?", item, _Number.constant(abs(weight)), _Number.constant(0))
            elif abs(weight) > 1:
                item = self.line(role, "*", item, _Number.constant(abs(weight)))
            (excite if weight > 0 else inhibit).append(item)
        if bias:
            (excite if bias > 0 else inhibit).append(_Number.constant(abs(bias)))
        if not inhibit and len(excite) > 1:
            return self.tree("+", excite, "sum", "add")
        if not inhibit and weighted and weighted[0][1] > 1:
            return excite[0]
        plus = self.tree("+", excite or [_Number.constant(0)], "excitation", "add")
        minus = self.tree("+", inhibit or [_Number.constant(0)], "inhibition", "inhibit")
        return self.line("sum", "-" if inhibit else "+", plus, minus)

    def fires(self, node: Weighing) -> Word:
        levels = node.form.thresholds.shape[1]
        allowed = None
        if vetoes := [_Number((literal,)) for literal in node.inputs[node.split :]]:
            self.source = node.source
            allowed = self.line("allowed", "~", self.tree("|", vetoes, "vetoed", "veto"))
        fired: list[Literal] = []
        for row, (lowest, highest) in enumerate(zip(*node.form.ranges(), strict=True)):
            total = None
            for level, threshold in enumerate(node.form.thresholds[row].tolist()):
                if not lowest < threshold <= highest:  # lint refuses a comparison that is constant
                    fired.append(FALSE if threshold > highest else allowed.word[0] if allowed else TRUE)
                    continue
                total = total or self.total(node, row)
                finish = self.finisher(node.outputs[len(fired)], f"level{level}" if levels > 1 else "")
                if allowed is None:
                    fired += finish(">=", total, _Number.constant(threshold)).word
                else:
                    reached = self.line("reached", ">=", total, _Number.constant(threshold))
                    fired += finish("&", reached, allowed).word
        return tuple(fired)

    def finisher(self, output: Literal, role: str) -> Callable[..., _Number]:
        """Write a neuron's last line, straight onto the port if it is one."""
        for name, word in self.netlist.outputs.items():
            if word == (output,):
                return lambda *line: self.line(self.ports.outputs[name], *line, is_port=True)
        is_named = net_of(output) and output in self.bit_names
        is_bus_port = self.source in self.ports.outputs
        return lambda *line: self.line(role or ("" if is_named and not is_bus_port else "fires"), *line)

    def scores(self, node: Weighing) -> Word:
        rows = len(node.form.weights)
        return tuple(
            bit for row in range(rows) for bit in self.total(node, row).resized(len(node.outputs) // rows)
        )

    def wins(self, node: Weighing) -> Word:
        rows = len(node.form.weights)
        entrants = [(self.total(node, row), _Number.constant(row)) for row in range(rows)] if rows > 1 else []
        if not entrants:
            return (int(node.one_hot),)
        self.source = node.source
        played = 0

        def play(
            left: tuple[_Number, _Number], right: tuple[_Number, _Number], final: bool
        ) -> tuple[_Number, _Number]:
            nonlocal played
            played += 1
            later = self.line(f"later{played}", ">", right[0], left[0])
            best = left[0] if final else self.line(f"best{played}", "?", later, right[0], left[0])
            return best, self.line(f"index{played}", "?", later, right[1], left[1])

        index = tournament(entrants, play)[1]
        if not node.one_hot:
            return index.resized(len(node.outputs))
        return tuple(self.line(f"is{row}", "==", index, _Number.constant(row)).word[0] for row in range(rows))
