"""Logic as a file states it: what every reader makes, and what the result is checked against."""

import graphlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from ..diagnostics import InputError, Problem, suggestion
from ..files import located, read_text

MAX_FILE_BYTES = 64 << 20
MAX_GATES = 200_000
MAX_PORT_BITS = 20_000


@dataclass(frozen=True)
class Line:
    """A line of a file, which an error can point to."""

    file: Path | str
    number: int | None = None
    text: str | None = None

    def problem(self, message: str, column: int | None = None) -> Problem:
        return Problem(message, self.file, self.number, column, self.text)

    def fail(self, message: str, column: int | None = None) -> NoReturn:
        raise InputError(self.problem(message, column))

    @property
    def code(self) -> str:
        """The text before any comment."""
        return (self.text or "").partition("#")[0].strip()


def split_lines(text: str, file: Path | str) -> list[Line]:
    return [Line(file, number, line) for number, line in enumerate(text.split("\n"), 1)]


def read_lines(path: Path) -> list[Line]:
    with located(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            Line(path).fail(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if not (text := read_text(path)).strip():
        Line(path).fail("the file is empty")
    return split_lines(text, path)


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

    name: str
    is_table: bool = False
    inputs: dict[str, int] = field(default_factory=dict)
    outputs: dict[str, int] = field(default_factory=dict)
    gates: dict[str, Gate] = field(default_factory=dict)
    latches: dict[str, Latch] = field(default_factory=dict)
    free: dict[str, str] = field(default_factory=dict)
    zeros: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _driven: dict[str, Line] = field(default_factory=dict)
    _listed: dict[str, Line] = field(default_factory=dict)

    @property
    def input_nets(self) -> list[str]:
        return [net for port, width in self.inputs.items() for net in bits_of(port, width)]

    @property
    def output_nets(self) -> list[str]:
        return [net for port, width in self.outputs.items() for net in bits_of(port, width)]

    def add_input(self, port: str, line: Line, width: int = 1) -> None:
        for net in dict.fromkeys([port, *bits_of(port, width)]):
            self._drive(net, line)
        self.inputs[port] = width

    def add_output(self, port: str, line: Line, width: int = 1) -> None:
        if port in self.outputs:
            line.fail(f"{port!r} is an output twice")
        if width > 1:
            self._drive(port, line)
        self.outputs[port] = width
        self._listed.update(dict.fromkeys(bits_of(port, width), line))

    def add(self, net: str, driver: Gate | Latch, line: Line) -> str:
        self._drive(net, line)
        if isinstance(driver, Gate):
            self.gates[net] = driver
        else:
            self.latches[net] = driver
        if len(self.gates) + len(self.latches) > MAX_GATES:
            line.fail(f"there are more gates than the limit of {MAX_GATES:,}")
        return net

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

    def finish(self, file: Path | str) -> "Logic":
        """Check the wiring, drop what no output needs, and put each gate after those that it reads."""
        if not self.outputs:
            Line(file).fail("there are no outputs")
        if sum(self.inputs.values()) + sum(self.outputs.values()) > MAX_PORT_BITS:
            Line(file).fail(f"the ports have more bits than the limit of {MAX_PORT_BITS:,}")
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

    def keeping(self, outputs: Sequence[str], file: Path | str) -> "Logic":
        """Drop every output but these, unless there are none."""
        for port in outputs:
            if port not in self.outputs:
                Line(file).fail(f"there is no output {port!r}{suggestion(port, self.outputs)}")
        if not outputs:
            return self
        self.outputs = {port: width for port, width in self.outputs.items() if port in outputs}
        self._listed = {net: self._listed[net] for net in self.output_nets}
        self.free = {net: free for net, free in self.free.items() if net in self._listed}
        return self.finish(file)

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
