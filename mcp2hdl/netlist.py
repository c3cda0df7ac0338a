"""Adders, comparators and registers over literals.

A literal is a net, perhaps inverted: 2 * net, plus 1 if inverted. Net 0 is the constant 0. Every node
has `inputs` and `outputs`, which are literals, and a `source` that names the neuron it was made for.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

from .circuit import Circuit
from .names import PortNames
from .options import Options

Literal = int
Word = tuple[Literal, ...]
"""Least significant first."""
Terms = tuple[tuple[Literal, int], ...]
"""Literals with their weights."""

FALSE, TRUE = 0, 1


def net_of(literal: Literal) -> int:
    return literal >> 1


@dataclass(frozen=True, slots=True)
class Node:
    inputs: Word
    outputs: Word
    source: str

    def rewired(self, new_literal: Callable[[Literal], Literal]) -> Self:
        """The same node reading other literals."""
        return replace(self, inputs=tuple(map(new_literal, self.inputs)))


@dataclass(frozen=True, slots=True)
class Adder(Node):
    """Three inputs, of which some may be constant, counted onto the outputs (total, carry)."""


@dataclass(frozen=True, slots=True)
class Table(Node):
    """One output: bit i of `truth`, where input 0 is the lowest bit of i."""

    truth: int


@dataclass(frozen=True, slots=True)
class Register(Node):
    """One bit, a tick later. State starts at `init` and is reset to it; a pipeline stage has no reset.

    State that lies `reset_delay` stages into a pipeline is reset that many ticks late, and is held at
    `init` for as many at the start.
    """

    init: int = 0
    pipeline: bool = False
    reset_delay: int = 0


@dataclass(frozen=True, slots=True)
class Operation(Node):
    """One line of the textbook's Verilog, on numbers: + - * >= > == & | ~, or ? for a choice.

    The inputs are the operands one after another, each of a (width, signed) in `operands`. The outputs
    hold the whole result.
    """

    operator: str
    operands: tuple[tuple[int, bool], ...]


@dataclass(frozen=True, slots=True)
class Position:
    """One place on a carry chain, with truth tables over `width` of the chain's inputs.

    Where `propagate` is 1 the carry passes through, else it becomes `generate`. The total is
    `propagate` xor the incoming carry.
    """

    width: int
    propagate: int
    generate: int
    has_total: bool


@dataclass(frozen=True, slots=True)
class Chain(Node):
    """A run on the FPGA's carry chain.

    The inputs are the carry in, then those of each position. The outputs are the totals that are
    wanted, then the carry out if it is. `guest` is the output of a LUT that shares the cell which
    brings the carry in.
    """

    positions: tuple[Position, ...]
    has_carry_out: bool
    guest: Literal = FALSE

    def places(self) -> Iterator[tuple[Position, Word, Literal | None]]:
        """Each position with its inputs, and its total if that is wanted."""
        inputs, totals = iter(self.inputs[1:]), iter(self.outputs)
        for position in self.positions:
            yield (
                position,
                tuple(islice(inputs, position.width)),
                next(totals) if position.has_total else None,
            )


@dataclass(frozen=True, slots=True)
class Instance(Node):
    """One copy of a part, with its ports' bits in the order of `netlist`'s. `label` is its Verilog name."""

    netlist: "Netlist"
    label: str = ""


@dataclass(frozen=True, slots=True)
class Claim:
    """The weighted `bits` add up to the weighted `terms` plus `constant`, modulo `modulus` if there is one.

    The terms are signals of the circuit, or the bits of an earlier claim. A prover checks each claim.
    """

    source: str
    bits: Terms
    terms: Terms
    constant: int
    modulus: int | None = None


@dataclass(frozen=True, eq=False)
class Netlist:
    """Nodes over nets 0 to `size` - 1. In a flat one, a node comes after its drivers, registers aside.

    Ports have the spec's names. `results` has what each stage of the flat circuit became, by its name
    and "fires", "scores" or "wins"; `stored` has the state. None is a bit that nothing needs.
    `wires` has the textbook's named wires; flattening names one inside a part "instance.wire".
    `ports` has a part's own Verilog names.
    """

    name: str
    size: int
    inputs: Mapping[str, Word]
    outputs: Mapping[str, Word]
    nodes: tuple[Node, ...]
    claims: tuple[Claim, ...] = ()
    results: Mapping[tuple[str, str], tuple[Literal | None, ...]] = field(default_factory=dict)
    stored: Mapping[str, tuple[Literal | None, ...]] = field(default_factory=dict)
    wires: Mapping[str, Word] = field(default_factory=dict)
    ports: PortNames | None = None


@dataclass(frozen=True, eq=False)
class Hardware:
    """A compiled circuit.

    `cells` is what is built, with outputs `latency` ticks late. `logic` is the same function, flat and
    without pipeline registers, and is a prover's hint. A net of `logic` that exists in the Verilog is
    the wire `wire_name(net)` there, perhaps inverted, or else the one-bit output port that it drives.
    In the textbook's it is among `logic.wires`.
    """

    circuit: Circuit
    options: Options
    ports: PortNames
    logic: Netlist
    cells: Netlist
    latency: int = 0
    wire_prefix: str = "n"

    def wire_name(self, net: int) -> str:
        return f"{self.wire_prefix}{net}"
