"""The netlist under construction, with what is known of each net."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import truth
from ..netlist import FALSE, TRUE, Claim, Literal, Node, Table, net_of
from ..targets import Target


@dataclass(eq=False, slots=True)
class Bit:
    """A literal waiting to be added. One with `parts` is on no wire: a LUT computes it from them."""

    literal: Literal
    arrival: float
    parts: tuple["Bit", ...] = ()
    is_carry: bool = False


@dataclass(slots=True)
class Place:
    """A full adder on a carry chain. The `matching` bits must be in the chain's polarity."""

    addends: tuple[Bit, Bit]
    matching: tuple[Bit, ...]
    total: Literal
    carry: Literal


@dataclass(slots=True)
class Run:
    """Full adders that pass their carries along one chain, inverted if `polarity` is 1."""

    source: str
    polarity: int
    carry_in: Literal = FALSE
    places: list[Place] = field(default_factory=list)


class Logic:
    """`polarity` is 1 for a net whose wire carries its inverse; a net that is not in it may have either.

    `both_ways` has the nets that an inverter gives in the other polarity too. `inside_luts` has those
    that their readers compute for themselves, and `twins` the pairs that are meant to share a cell.
    `read_by_luts` has the inputs of adders that are on no chain.
    """

    def __init__(self, target: Target) -> None:
        self.target, self.is_rough = target, False
        self.nodes: list[Node] = []
        self.claims: list[Claim] = []
        self.runs: list[Run] = []
        self.arrival: list[float] = [0.0]
        self.polarity: dict[int, int] = {}
        self.both_ways: set[int] = {0}
        self.inside_luts: set[int] = set()
        self.read_by_luts: set[int] = set()
        self.twins: list[tuple[int, ...]] = []
        self._tables: dict[tuple[int, tuple[Literal, ...]], Literal] = {}

    @property
    def size(self) -> int:
        return len(self.arrival)

    def draft(self, is_rough: bool) -> "Logic":
        """One to try things in. A rough one spends no time on polarities, so its timing is only near."""
        draft = Logic(self.target)
        draft.arrival, draft.is_rough = list(self.arrival), is_rough
        if not is_rough:
            draft.polarity, draft.both_ways = dict(self.polarity), set(self.both_ways)
            draft.read_by_luts = set(self.read_by_luts)
        return draft

    def fresh(self, arrival: float) -> Literal:
        self.arrival.append(arrival)
        return 2 * self.size - 2

    def given(self) -> Literal:
        """A net that comes from a port or a register, as it is."""
        literal = self.fresh(0.0)
        self.polarity[net_of(literal)] = 0
        return literal

    def table(self, function: int, inputs: Sequence[Literal], source: str) -> Literal:
        function, plain = truth.over_nets(function, inputs)
        inverted = function & 1
        function ^= truth.ones(len(plain)) * inverted
        if len(plain) <= 1:
            return (plain[0] if plain else FALSE) ^ inverted
        if (function, plain) not in self._tables:
            output = self.fresh(max(self.arrival[net_of(each)] for each in plain) + self.target.lut_delay)
            self.nodes.append(Table(plain, (output,), source, function))
            self._tables[function, plain] = output
        return self._tables[function, plain] ^ inverted

    def any_of(self, literals: Sequence[Literal], source: str) -> Literal:
        return TRUE if TRUE in literals else self._tree(literals, source, is_parity=False)

    def all_of(self, literals: Sequence[Literal], source: str) -> Literal:
        return self.any_of([literal ^ 1 for literal in literals], source) ^ 1

    def parity(self, literals: Sequence[Literal], source: str) -> Literal:
        return self._tree(literals, source, is_parity=True)

    def _tree(self, literals: Sequence[Literal], source: str, is_parity: bool) -> Literal:
        """Earliest inputs first. Only the first LUT has inputs to spare, unless all are full."""
        waiting = [literal for literal in literals if literal != FALSE]
        size = self.target.lut_size
        while len(waiting) > 1:
            waiting.sort(key=lambda literal: self.arrival[net_of(literal)])
            made, taken = list[Literal](), 0
            while len(waiting) - taken > 1 and (not made or len(waiting) - taken >= 2 * size):
                count = min(size if made else (len(waiting) - 2) % (size - 1) + 2, len(waiting) - taken)
                function = 0
                for variable in truth.variables(count):
                    function = function ^ variable if is_parity else function | variable
                made.append(self.table(function, waiting[taken : taken + count], source))
                taken += count
            waiting = made + waiting[taken:]
        return waiting[0] if waiting else FALSE
