"""Logic as a file states it: what every reader makes, and what the result is checked against."""

import graphlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..diagnostics import InputError, Problem, suggestion
from .lines import Line

MAX_GATES = 200_000
MAX_PORT_BITS = 20_000
_MAX_PINS = 4_000_000
MAX_CUBES = 20_000_000


@dataclass(frozen=True)
class Gate:
    """1 where any cube matches, or with no cubes at all (None) where an odd number of inputs is 1.

    A cube has a character per input: 0, 1, or - for either.
    """

    inputs: tuple[str, ...]
    cubes: tuple[str, ...] | None
    inverted: bool = False

    @classmethod
    def named(cls, kind: str, inputs: Sequence[str], inverted: bool = False) -> "Gate":
        """An "and", an "or" or an "xor"."""
        if kind == "xor":
            return cls(tuple(inputs), None, inverted)
        return cls(tuple(inputs), (("1" if kind == "and" else "0") * len(inputs),), inverted ^ (kind == "or"))


@dataclass(frozen=True)
class Latch:
    input: str
    initial: int = 0


def bits_of(port: str, width: int) -> list[str]:
    """The nets of a port, the lowest bit first."""
    return [port] if width == 1 else [f"{port}[{bit}]" for bit in range(width)]


@dataclass
class Logic:
    """Named nets, each driven by an input, a gate or a latch. `inputs` and `outputs` give ports' widths.

    `free` maps an output's net to the net that is 1 where the output does not matter.
    `zeros` has the cubes where an output's net must be 0, if the file lists them beside those of its gate.
    `is_table` says that the gates only hold rows, and are no structure that a person chose.
    """

    file: Path | str
    is_table: bool = False
    inputs: dict[str, int] = field(default_factory=dict)
    outputs: dict[str, int] = field(default_factory=dict)
    gates: dict[str, Gate] = field(default_factory=dict)
    latches: dict[str, Latch] = field(default_factory=dict)
    free: dict[str, str] = field(default_factory=dict)
    zeros: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _driven: dict[str, Line] = field(default_factory=dict)
    _listed: dict[str, Line] = field(default_factory=dict)
    _port_bits: int = 0
    _pins: int = 0
    _cubes: int = 0

    @property
    def input_nets(self) -> list[str]:
        return [net for port, width in self.inputs.items() for net in bits_of(port, width)]

    @property
    def output_nets(self) -> list[str]:
        return [net for port, width in self.outputs.items() for net in bits_of(port, width)]

    @property
    def source_nets(self) -> list[str]:
        """What the gates start from: the inputs, and then the latches."""
        return [*self.input_nets, *self.latches]

    @property
    def target_nets(self) -> list[str]:
        """What the gates are for: the outputs, and then what each latch reads."""
        return [*self.output_nets, *(latch.input for latch in self.latches.values())]

    def rows_of(self, net: str) -> Gate:
        """A table's output as a gate over all inputs, even where it is just one of them."""
        return self.gates.get(net) or Gate(
            tuple(self.input_nets), ("".join("-1"[each == net] for each in self.input_nets),)
        )

    def add_input(self, port: str, line: Line, width: int = 1) -> None:
        self._count_port(width, line)
        for net in dict.fromkeys([port, *bits_of(port, width)]):
            self._drive(net, line)
        self.inputs[port] = width

    def add_output(self, port: str, line: Line, width: int = 1) -> None:
        if port in self.outputs:
            line.fail(f"{port!r} is an output twice")
        self._count_port(width, line)
        if width > 1:
            self._drive(port, line)
        self.outputs[port] = width
        self._listed.update(dict.fromkeys(bits_of(port, width), line))

    def _count_port(self, width: int, line: Line) -> None:
        self._port_bits += width
        if self._port_bits > MAX_PORT_BITS:
            line.fail(f"the ports have more bits than the limit of {MAX_PORT_BITS:,}")

    def add(self, net: str, driver: Gate | Latch, line: Line) -> str:
        self._drive(net, line)
        if isinstance(driver, Gate):
            self.gates[net] = driver
            self._pins += len(driver.inputs)
            self._cubes += len(driver.cubes or ())
        else:
            self.latches[net] = driver
        if len(self.gates) + len(self.latches) > MAX_GATES:
            line.fail(f"there are more gates than the limit of {MAX_GATES:,}")
        if self._pins > _MAX_PINS:
            line.fail(f"the gates have more inputs in all than the limit of {_MAX_PINS:,}")
        if self._cubes > MAX_CUBES:
            line.fail(f"the gates and outputs have more rows in all than the limit of {MAX_CUBES:,}")
        return net

    def add_implied(self, constants: Mapping[str, bool]) -> None:
        """Drive the nets that some programs take for constants, unless the file has."""
        for net, value in constants.items():
            if net not in self._driven:
                self.add(net, Gate((), ("",) * value), Line(self.file))

    def add_unnamed(self, gate: Gate, line: Line) -> str:
        """Add a gate that the file has no name for. No net of a file has a # in its name."""
        return self.add(f"#{len(self.gates)}", gate, line)

    def _drive(self, net: str, line: Line) -> None:
        if net in self._driven:
            first = self._driven[net].number
            line.fail(
                f"{net!r} is defined twice" + ("" if first == line.number else f", first on line {first}")
            )
        self._driven[net] = line

    def finish(self) -> "Logic":
        """Check the wiring, drop what no output needs, and put each gate after those that it reads."""
        if not self.outputs:
            Line(self.file).fail("there are no outputs")
        needed = dict.fromkeys(self._needed())
        self.latches = {net: latch for net, latch in self.latches.items() if net in needed}
        reads = {net: gate.inputs for net, gate in self.gates.items() if net in needed}
        try:
            order = list(graphlib.TopologicalSorter(reads).static_order())
        except graphlib.CycleError as error:
            loop = [net for net in error.args[1] if not net.startswith("#")]
            route = " -> ".join(loop[:12]) + (" ..." if len(loop) > 12 else "")
            self._driven[error.args[1][0]].fail(f"this loop has no latch in it: {route}")
        self.gates = {net: self.gates[net] for net in order if net in reads}
        return self

    def keeping(self, outputs: Sequence[str]) -> "Logic":
        """Drop every output but these, unless there are none."""
        for port in outputs:
            if port not in self.outputs:
                Line(self.file).fail(f"there is no output {port!r}{suggestion(port, self.outputs)}")
        if not outputs:
            return self
        self.outputs = {port: width for port, width in self.outputs.items() if port in outputs}
        self._listed = {net: self._listed[net] for net in self.output_nets}
        self.free = {net: free for net, free in self.free.items() if net in self._listed}
        return self.finish()

    def _needed(self) -> Iterator[str]:
        wanted = [*self._listed.items(), *((net, self._driven[net]) for net in self.free.values())]
        known, seen = {*self.input_nets, *self.gates, *self.latches}, set()
        problems: list[Problem] = []
        for net, line in wanted:
            if net in seen:
                continue
            seen.add(net)
            if net not in known:
                hint = "" if problems or len(known) > 5_000 else suggestion(net, known)
                problems.append(line.problem(f"nothing drives {net!r}{hint}"))
            elif net in self.gates:
                wanted += [(each, self._driven[net]) for each in self.gates[net].inputs]
            elif net in self.latches:
                wanted.append((self.latches[net].input, self._driven[net]))
            yield net
        if problems:
            raise InputError(*problems)
