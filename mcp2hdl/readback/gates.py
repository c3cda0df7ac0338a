"""The flat graph that simulation and proof work on.

A literal is a node, perhaps inverted: 2 * node, plus 1 if inverted. Node 0 is the constant 0.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from .template import Template

Literals = NDArray[np.int64]

FALSE, TRUE = 0, 1
CONSTANT, INPUT, STATE, XOR, MAJORITY = range(5)


@dataclass(frozen=True, eq=False)
class Gates:
    """One module with its hierarchy written out, and only what its outputs depend on.

    A gate is the XOR or the MAJORITY of three literals of earlier nodes, in rising order, so a full adder
    is one of each on the same nodes. A constant operand makes AND, OR and the two-input XOR. Constants are
    folded and equal gates merged. An XOR has no inverted operand, and a MAJORITY one at most.

    Ports hold literals, least significant first, and `inputs` includes clk, rst and ce. At each rising
    edge of clk, `state` takes `next_state`, which has the logic of any reset and enable in it. Where
    `needs_reset`, some register has no initial value, and `initial` is what a reset gives it.

    `undefined` has a literal for each output bit, which is 1 while that bit is x or z. In sound Verilog
    it is nearly always FALSE itself. `faults` names latches, loops, undriven wires and wrong clocks; with
    any of those the graph means nothing.
    """

    module: str
    kinds: NDArray[np.uint8]
    operands: Literals
    inputs: Mapping[str, Literals]
    outputs: Mapping[str, Literals]
    undefined: Mapping[str, Literals]
    state: Literals
    next_state: Literals
    initial: NDArray[np.uint8]
    needs_reset: bool
    faults: tuple[str, ...]
    template: "Template"
    literal_of: Literals
    """The literal that each node of `template` became, or -1."""

    def __len__(self) -> int:
        return len(self.kinds)

    @property
    def may_be_undefined(self) -> bool:
        return any(literals.any() for literals in self.undefined.values())

    def wire(self, name: str) -> Literals | None:
        """The bits of a wire, such as "n7" or "adder.stage_2.total", with -1 for one that nothing needs."""
        found = self.template.find(name)
        if found is None:
            return None
        raw = np.array(found, np.int64)
        literals = self.literal_of[raw >> 1]
        return np.where(literals < 0, -1, literals ^ raw & 1)

    def wire_names(self, depth: int = 0) -> list[str]:
        """The wires of the top module, and those of instances down to `depth` levels below it."""
        return list(self.template.names(depth))


class GateBuilder:
    """Makes gates in the form that `Gates` promises."""

    def __init__(self) -> None:
        self.nodes: list[tuple[int, int, int, int]] = [(CONSTANT, 0, 0, 0)]
        self._known: dict[tuple[int, int, int, int], int] = {}

    def source(self, kind: int) -> int:
        self.nodes.append((kind, 0, 0, 0))
        return 2 * len(self.nodes) - 2

    def _gate(self, gate: tuple[int, int, int, int]) -> int:
        fresh = 2 * len(self.nodes)
        literal = self._known.setdefault(gate, fresh)
        if literal == fresh:
            self.nodes.append(gate)
        return literal

    def xor(self, a: int, b: int, c: int = FALSE) -> int:
        inverted = (a ^ b ^ c) & 1
        a, b, c = sorted((a & -2, b & -2, c & -2))
        if a == b or b == c:
            return a ^ b ^ c ^ inverted
        return self._gate((XOR, a, b, c)) ^ inverted

    def majority(self, a: int, b: int, c: int) -> int:
        a, b, c = sorted((a, b, c))
        if a >> 1 == b >> 1:
            return a if a == b else c
        if b >> 1 == c >> 1:
            return b if b == c else a
        if (a & 1) + (b & 1) + (c & 1) > 1:
            return self._gate((MAJORITY, a ^ 1, b ^ 1, c ^ 1)) ^ 1
        return self._gate((MAJORITY, a, b, c))

    def both(self, a: int, b: int) -> int:
        return self.majority(a, b, FALSE)

    def either(self, a: int, b: int) -> int:
        return self.majority(a, b, TRUE)

    def choose(self, select: int, then: int, otherwise: int) -> int:
        if select <= TRUE or then == otherwise:
            return then if select else otherwise
        if then >> 1 in (0, select >> 1):
            return self.majority(select ^ (then in (FALSE, select ^ 1)), otherwise, then in (TRUE, select))
        if otherwise >> 1 in (0, select >> 1):
            return self.choose(select ^ 1, otherwise, then)
        # Written as a carry, since that is what the multiplexers of a carry chain are.
        return self.majority(self.xor(select, otherwise), otherwise, then)
