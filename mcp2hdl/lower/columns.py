"""Wire up the full adders of one sum, column by column, earliest bits first."""

import random
from bisect import insort
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from ..netlist import Adder, Literal, Node, net_of
from ..targets import Style
from .logic import Bit, Logic, Place, Run
from .planning import ChainPlan

_ARRIVAL = attrgetter("arrival")
_LOOK_AHEAD = 40  # how far past the earliest bits to look for the right polarity
_SLACK = 2  # how many later bits an adder may wait for, to leave those of free polarity to others
_NEVER = 1e9


def adders_needed(heights: Sequence[int], constant: int, columns: int) -> tuple[tuple[int, ...], int]:
    """The full adders that leave one bit in each of the first columns, and the carries out of those."""
    adders, carries = [], 0
    for column in range(columns):
        height = carries + (heights[column] if column < len(heights) else 0)
        adders.append(height // 2)
        carries = (height + (constant >> column & 1)) // 2
    return tuple(adders), carries


class Attempt:
    """One wiring of a heap, which changes nothing until it is committed.

    `totals` has the bit left in each reduced column, and `carries` what the last of them passed on.
    """

    def __init__(
        self, logic: Logic, source: str, chains: Sequence[ChainPlan], polarities: Sequence[int]
    ) -> None:
        self.logic, self.target, self.source = logic, logic.target, source
        self.chains = chains
        self.runs = [Run(source, polarity) for polarity in polarities]
        self.nodes: list[Node] = []
        self.arrivals: list[float] = []
        self.polarity: dict[int, int] = {}
        self.inverted: set[int] = set()
        self.totals: list[Literal] = []
        self.carries: list[Bit] = []
        self._carry: dict[int, Bit] = {}  # on its way along each chain
        self._debts: dict[int, list[Bit]] = {}  # what each chain's next place computes in its LUT
        self._matching: dict[int, tuple[Bit, ...]] = {}

    def wire(self, heap: Sequence[Sequence[Literal]], constant: int, columns: int) -> "Attempt":
        for column in range(columns):
            given = heap[column] if column < len(heap) else ()
            pool = sorted(
                [*(Bit(each, self.logic.arrival[net_of(each)]) for each in given), *self.carries],
                key=_ARRIVAL,
            )
            self.carries = []
            self._reduce(column, pool, constant >> column & 1)
        return self

    def commit(self) -> None:
        logic = self.logic
        logic.nodes += self.nodes
        logic.arrival += self.arrivals
        logic.runs += self.runs
        logic.polarity.update(self.polarity)
        logic.both_ways |= self.inverted

    def _reduce(self, column: int, pool: list[Bit], one: int) -> None:
        here = [index for index, chain in enumerate(self.chains) if chain.start <= column < chain.end]
        hosts = [index for index, chain in enumerate(self.chains) if column + 1 in chain.absorbing]
        height = len(pool) + sum(len(self._debts.get(index, ())) + (index in self._carry) for index in here)
        if height % 2 == 0:
            pool.append(Bit(one, _NEVER))
        elif one and not pool:
            raise _NoBitOnAWire(here[0])
        elif one:  # x + 1 is (not x) + 2x, which needs no adder
            self.carries.append(pool[0])
            pool[0] = Bit(pool[0].literal ^ 1, pool[0].arrival)
        styles = {index: self.chains[index].styles[column - self.chains[index].start] for index in here}
        in_luts = height // 2 - sum(style.adders for style in styles.values())
        room: Counter[int] = Counter()
        for index, style in styles.items():
            room[self.runs[index].polarity] += style.matching + (index not in self._carry)
        owed: dict[int, list[Bit]] = {}
        for count in range(in_luts):
            if len(pool) < 3:
                raise _NoBitOnAWire(here[0])
            if count < len(hosts):
                owed[hosts[count]] = [self._adder_for_chain(pool, hosts[count])]
            else:
                total, carry = self._adder(self._take_awkward(pool, room), self.target.lut_delay)
                insort(pool, total, key=_ARRIVAL)
                self.carries.append(carry)
        for index, style in styles.items():
            self._place(pool, index, style, is_last=column + 1 == self.chains[index].end)
        for index, debts in owed.items():
            self._debts[index], self._matching[index] = debts, debts[0].parts[1:]
        self.totals.append(pool[0].literal)

    def _adder(self, bits: Sequence[Bit], delay: float) -> tuple[Bit, Bit]:
        arrival = max(bit.arrival for bit in bits if bit.arrival < _NEVER) + delay
        total = 2 * (self.logic.size + len(self.arrivals))
        self.arrivals += arrival, arrival
        self.nodes.append(Adder(tuple(bit.literal for bit in bits), (total, total + 2), self.source))
        return Bit(total, arrival), Bit(total + 2, arrival)

    def _adder_for_chain(self, pool: list[Bit], host: int) -> Bit:
        """An adder whose total is a LUT, and whose carry a place on the host chain computes."""
        matching = self._take_matching(pool, 2, self.runs[host].polarity, spare=1)
        parts = (pool.pop(0), *matching)
        total, carry = self._adder(parts, self.target.lut_delay)
        insort(pool, total, key=_ARRIVAL)
        return Bit(carry.literal, carry.arrival - self.target.lut_delay, parts, is_carry=True)

    def _place(self, pool: list[Bit], index: int, style: Style, is_last: bool) -> None:
        target, run = self.target, self.runs[index]
        hidden = self._debts.pop(index, [])
        starts = index not in self._carry
        wanted = 2 * style.adders - len(hidden) + starts
        if len(pool) < wanted:
            raise _NoBitOnAWire(index)
        strict = style.matching + (starts and target.matching_carry_in)
        matching = self._take_matching(pool, strict, run.polarity, spare=wanted - strict)
        free = [pool.pop(0) for _ in range(wanted - strict)]
        if starts:
            self._carry[index] = (matching if target.matching_carry_in else free).pop()
            run.carry_in = self._carry[index].literal
        addends, debts = [*hidden, *free, *matching], []
        while len(addends) > 2:
            parts = tuple(addends[:3])
            total, carry = self._adder(parts, 0)
            addends[:3] = [Bit(total.literal, total.arrival, parts)]
            debts.append(Bit(carry.literal, carry.arrival, parts, is_carry=True))
        self._debts[index] = debts
        total, carry = self._adder([*addends, self._carry.pop(index)], target.chain_delay)
        matching += self._matching.pop(index, ())
        run.places.append(Place((addends[0], addends[1]), tuple(matching), total.literal, carry.literal))
        if not target.free_totals:
            self.polarity[net_of(total.literal)] = self.polarity[net_of(carry.literal)] = run.polarity
        insort(pool, total, key=_ARRIVAL)
        if is_last:
            self.carries.append(carry)
        else:
            self._carry[index] = Bit(carry.literal, carry.arrival - target.chain_delay + target.carry_delay)

    def _polarity_of(self, bit: Bit) -> int | None:
        """The polarity in which the bit is on a wire, or None if either can be had."""
        net = bit.literal >> 1
        polarity = self.polarity.get(net, self.logic.polarity.get(net))
        if polarity is None or net in self.logic.both_ways or net in self.inverted:
            return None
        return polarity ^ bit.literal & 1

    def _take_matching(self, pool: list[Bit], count: int, polarity: int, spare: int) -> list[Bit]:
        """Of the bits that the adder takes anyway, those that can be had both ways go last."""
        if not count:
            return []
        found = {bit: self._polarity_of(bit) for bit in pool[:_LOOK_AHEAD]}
        early = set(pool[: count + spare + _SLACK])

        def preference(bit: Bit) -> tuple[bool, bool, bool, bool]:
            is_constant = bit.arrival >= _NEVER and len(pool) > count + spare
            return is_constant, found[bit] == 1 - polarity, bit not in early, found[bit] is None

        taken = sorted(sorted(found, key=preference)[:count], key=_ARRIVAL)
        for bit in taken:
            pool.remove(bit)
            net = net_of(bit.literal)
            if found[bit] == 1 - polarity:
                self.inverted.add(net)
            elif net and net not in self.logic.polarity:
                self.polarity.setdefault(net, polarity ^ bit.literal & 1)
        return taken

    def _take_awkward(self, pool: list[Bit], room: Counter[int]) -> list[Bit]:
        """LUTs take any polarity, so give them first the bits that the column's chains have no room for."""
        if not self.target.free_totals or len(pool) > _LOOK_AHEAD:
            return [pool.pop(0) for _ in range(3)]
        found = {bit: self._polarity_of(bit) for bit in pool}
        surplus = Counter(found.values())
        surplus.subtract(room)
        taken = []
        for _ in range(3):
            bit = next((bit for bit in pool if found[bit] is not None and surplus[found[bit]] > 0), pool[0])
            surplus[found[bit]] -= 1
            pool.remove(bit)
            taken.append(bit)
        return taken


class _NoBitOnAWire(Exception):
    """The rest of a column is still inside later chains. Holds a chain to do without."""


def reduce_columns(
    logic: Logic,
    source: str,
    heap: Sequence[Sequence[Literal]],
    constant: int,
    columns: int,
    chains: Sequence[ChainPlan],
) -> Attempt:
    """Try several polarities of the chains, and keep the wiring that needs the fewest inverters."""
    rng = random.Random(len(logic.nodes))
    polarities = [index % 2 for index in range(len(chains))]
    try:
        best = Attempt(logic, source, chains, polarities).wire(heap, constant, columns)
    except _NoBitOnAWire as stuck:
        others = [chain for index, chain in enumerate(chains) if index != stuck.args[0]]
        return reduce_columns(logic, source, heap, constant, columns, others)
    for _ in range(min(2 ** min(len(chains), 5), 400 // max(1, len(chains)))):
        if not best.inverted:
            break
        polarities = [run.polarity ^ (rng.random() < 1.5 / (len(chains) + 1)) for run in best.runs]
        attempt = Attempt(logic, source, chains, polarities).wire(heap, constant, columns)
        if len(attempt.inverted) <= len(best.inverted):
            best = attempt
    best.commit()
    return best
