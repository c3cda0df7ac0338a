"""One module as unsimplified gates, which is stamped out once for each of its instances."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .gates import CONSTANT, FALSE, MAJORITY, TRUE, XOR, Literals

# Kinds of node besides those of `Gates`. A CHOICE reads (select, then, otherwise), a REGISTER reads
# (next, clock, initial), and a WIRE repeats its first operand. The rest have no defined value.
CHOICE, REGISTER, WIRE, UNKNOWN, UNDRIVEN, LATCH, ASYNCHRONOUS = range(5, 12)

Word = list[int]


@dataclass(eq=False)
class Template:
    """Nodes in any order. Those of an instance are a copy of its template's, from an offset on."""

    kinds: NDArray[np.uint8]
    operands: Literals
    inputs: dict[str, Word]
    outputs: dict[str, Word]
    ports: list[str]
    wires: dict[str, Word] = field(default_factory=dict)
    instances: dict[str, tuple["Template", int]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.kinds)

    def find(self, name: str) -> Word | None:
        if name in self.wires:
            return self.wires[name]
        for dot in (index for index, character in enumerate(name) if character == "."):
            if name[:dot] in self.instances:
                inner, offset = self.instances[name[:dot]]
                if (word := inner.find(name[dot + 1 :])) is not None:
                    return [literal + 2 * offset if literal > TRUE else literal for literal in word]
        return None

    def names(self, depth: int) -> Iterator[str]:
        yield from self.wires
        if depth:
            for instance, (inner, _) in self.instances.items():
                yield from (f"{instance}.{name}" for name in inner.names(depth - 1))

    def describe(self, node: int) -> str | None:
        """The name of a wire that this node is or drives, a port's first."""
        for instance, (inner, offset) in self.instances.items():
            if offset <= node < offset + len(inner):
                name = inner.describe(node - offset)
                return f"{instance}.{name}" if name else instance
        names = [
            name if len(word) == 1 else f"{name}[{word.index(2 * node)}]"
            for name, word in (self.outputs | self.wires).items()
            if 2 * node in word
        ]
        return f"{names[0]} (also called {', '.join(names[1:4])})" if names[1:] else "".join(names) or None


class Draft:
    """The nodes of a template while it is being made. The first `nets` are undriven until `drive`."""

    def __init__(self, nets: int = 1) -> None:
        self.kinds = [CONSTANT] + [UNDRIVEN] * (nets - 1)
        self.operands = [0] * (3 * nets)

    def node(self, kind: int, a: int = FALSE, b: int = FALSE, c: int = FALSE) -> int:
        self.kinds.append(kind)
        self.operands += a, b, c
        return 2 * len(self.kinds) - 2

    def drive(self, net: int, literal: int) -> bool:
        """Returns whether the net was free."""
        free = self.kinds[net >> 1] == UNDRIVEN
        if free:
            self.kinds[net >> 1], self.operands[3 * (net >> 1)] = WIRE, literal
        return free

    def arrays(self) -> tuple[NDArray[np.uint8], Literals]:
        return np.array(self.kinds, np.uint8), np.array(self.operands, np.int64).reshape(-1, 3)

    def xor(self, a: int, b: int, c: int = FALSE) -> int:
        return self.node(XOR, a, b, c)

    def majority(self, a: int, b: int, c: int) -> int:
        return self.node(MAJORITY, a, b, c)

    def both(self, a: int, b: int) -> int:
        return self.node(MAJORITY, FALSE, a, b)

    def either(self, a: int, b: int) -> int:
        return self.node(MAJORITY, TRUE, a, b)

    def choose(self, select: int, then: int, otherwise: int) -> int:
        if select <= TRUE:
            return then if select else otherwise
        return self.node(CHOICE, select, then, otherwise)
