"""Wire up the full adders of one sum: at each step, the adder or chain that can start soonest."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..netlist import Adder, Literal, Node, net_of
from ..targets import Style
from .logic import Bit, Logic, Place, Run
from .pieces import Counts
from .planning import ChainPlan
from .pools import ARRIVAL, LAST, Pools

_WORTH_A_LUT = 3.0  # nanoseconds


@dataclass(frozen=True)
class Reduction:
    """Add up a heap and a constant, with so many `adders` in each of the first columns.

    `tail` has, for each column, how many of those are LUTs that wait for all the others, or else places
    on `tail_chains`. Only their carries out of the columns in `cuts` take time. Where the sum `waits`, each
    column's latest bit is left to the tail.
    A half adder is best last, where it saves a LUT a pin, but first it leaves that pin to a late bit.
    """

    heap: Sequence[Sequence[Literal]]
    constant: int
    adders: Counts
    chains: Sequence[ChainPlan]
    tail: Counts = ()
    cuts: Counts = ()
    tail_chains: Sequence[ChainPlan] = ()
    waits: bool = False
    constant_first: bool = False


class Wiring:
    """One way to wire a reduction, which changes nothing until it is committed."""

    def __init__(self, logic: Logic, source: str, reduction: Reduction, polarities: Sequence[int]) -> None:
        self.logic, self.target, self.source = logic, logic.target, source
        self.pools = Pools(logic, len(reduction.adders))
        self.polarities, self._ripple = polarities, any(reduction.tail) and not reduction.tail_chains
        self._chain_waits = len(reduction.chains) == 1  # a lone chain is best used for the last addition
        self._nodes: list[Node] = []
        self._runs: list[Run] = []
        self._arrivals: list[float] = []
        self._chains = Counter(zip(reduction.chains, polarities, strict=False))
        self._late: list[tuple[int, Bit]] = []
        self._luts: Counter[tuple[int, int | None]] = (
            Counter()
        )  # by column, and the absorbing chain's polarity
        self._absorbable: dict[tuple[int, int], list[Bit]] = defaultdict(list)
        self._feeds: dict[tuple[int, int], list[Bit]] = defaultdict(list)
        self._read_by_luts: list[Bit] = []
        self._lay_out(reduction)
        if self.target.ends == "lodged":
            self._set_feeds_aside()
        while self._luts or self._chains:
            self._step()
        for column, bit in self._late:
            self.pools.put(column, bit)
        for chain, polarity in zip(reduction.tail_chains, polarities[len(reduction.chains) :], strict=True):
            self._chain(chain, polarity)
        self.tail = [
            [self._lut_adder(column, None, column not in reduction.cuts) for _ in range(count)]
            for column, count in enumerate(() if reduction.tail_chains else reduction.tail)
        ]

    @property
    def heap(self) -> list[list[Literal]]:
        """What is left in each column, and the carries out of the last."""
        return [[bit.literal for bit in pool] for pool in self.pools.columns]

    @property
    def finish(self) -> float:
        return max(self._arrivals, default=0)

    def commit(self) -> None:
        logic = self.logic
        logic.nodes += self._nodes
        logic.arrival += self._arrivals
        logic.read_by_luts.update(net_of(bit.literal) for bit in self._read_by_luts)
        logic.runs += self._runs
        logic.polarity.update(self.pools.polarity)
        logic.both_ways |= self.pools.inverted

    def _lay_out(self, reduction: Reduction) -> None:
        """Fill the pools, and count the adders that are on no chain."""
        heap, columns, carries = reduction.heap, len(reduction.adders), 0
        for column, adders in enumerate(reduction.adders):
            height, one = carries + sum(map(len, heap[column : column + 1])), reduction.constant >> column & 1
            self._luts[column, None] = adders - sum(reduction.tail[column : column + 1])
            carries = adders + (one and height % 2)
            if height == 2 * adders:
                self.pools.put(column, Bit(one, 0 if reduction.constant_first else LAST))
            elif one:
                self.pools.owe_one.add(column)
        for column, literals in enumerate(heap[:columns]):
            bits = sorted([Bit(each, self.logic.arrival[each >> 1]) for each in literals], key=ARRIVAL)
            if bits and reduction.waits and self._can_spare(reduction, column, len(bits)):
                self._late.append((column, bits.pop()))
            for bit in bits:
                self.pools.put(column, bit)
        for (chain, polarity), count in self._chains.items():
            self._hand_over(chain, polarity, -count)
        self._luts = +self._luts

    def _can_spare(self, reduction: Reduction, column: int, given: int) -> bool:
        """Whether the tail has room for a late bit, and some other bit comes to take a 1 that is owed."""
        has_others = given > 1 or self._luts[column - 1, None] > 0 or column not in self.pools.owe_one
        return has_others and 2 * reduction.tail[column] > (0, *reduction.tail)[column]

    def _set_feeds_aside(self) -> None:
        """Keep for each chain a carry in that some LUT reads, which can then share the cell that feeds it."""
        pools = self.pools
        for chain, polarity in self._chains.elements():
            for bit in pools.columns[chain.start]:
                if net_of(bit.literal) in self.logic.read_by_luts and pools.polarity_of(bit) != 1 - polarity:
                    pools.settle(chain.start, bit, polarity)
                    self._feeds[chain.start, polarity].append(bit)
                    break

    def _hand_over(self, chain: ChainPlan, polarity: int, count: int) -> None:
        """Give the adders of `count` such chains to LUTs; a negative count takes them."""
        for column, style in enumerate(chain.styles, chain.start):
            self._luts[column, None] += count * style.adders
            if column in chain.absorbing and count < 0:
                self._luts[column - 1, None] += count
                self._luts[column - 1, polarity] -= count

    def _step(self) -> None:
        lut = min(
            ((self.pools.ready_at(key[0], 3), key[0], key[1] is None, key) for key in self._luts),
            default=None,
            key=lambda each: each[:3],
        )
        chain = min(
            ((self._ready_at(*key), key[0].end - 1, key) for key in self._chains),
            default=None,
            key=lambda each: each[:2],
        )
        chain_is_first = chain and lut and chain[:2] < lut[:2] and not self._chain_waits
        if lut and lut[0] < float("inf") and not chain_is_first:
            _use_one(self._luts, lut[3])
            self._lut_adder(*lut[3])
            return
        assert chain is not None
        _use_one(self._chains, chain[2])
        if chain[0] < float("inf"):
            self._chain(*chain[2])
        else:  # the bits that each chain lacks are inside another
            self._hand_over(*chain[2], 1)
            if feeds := self._feeds[chain[2][0].start, chain[2][1]]:
                self.pools.put(chain[2][0].start, feeds.pop())

    def _ready_at(self, chain: ChainPlan, polarity: int) -> float:
        needs = chain.needs[0] - bool(self._feeds[chain.start, polarity]), *chain.needs[1:]
        start = max(self.pools.ready_at(column, count) for column, count in enumerate(needs, chain.start))
        for column in chain.absorbing:
            waiting = self._absorbable[column, polarity]
            start = max(start, waiting[0].arrival if waiting else float("inf"))
        return start

    def _adder(self, bits: Sequence[Bit], arrival: float) -> tuple[Literal, Literal]:
        total = 2 * (self.logic.size + len(self._arrivals))
        self._arrivals += arrival, arrival
        self._nodes.append(Adder(tuple(bit.literal for bit in bits), (total, total + 2), self.source))
        return total, total + 2

    def _lut_adder(
        self, column: int, absorbed_in: int | None, merges: bool = False
    ) -> tuple[Literal, Literal]:
        pools = self.pools
        if absorbed_in is not None:
            matching = pools.take_matching(column, 2, absorbed_in, others=1)
            bits = [*pools.take(column, 1), *matching]
        elif self.target.free_totals and self._chains:
            bits = pools.take_awkward(column, 3, self._room(column))
        else:
            bits = pools.take(column, 3)
        self._read_by_luts += bits
        start = _latest(bits)
        end = start if merges else start + self.target.lut_delay
        total, carry = self._adder(bits, end)
        pools.put(column, Bit(total, start + self.target.lut_delay))
        if absorbed_in is None:
            pools.put(column + 1, Bit(carry, end))
        else:
            self._absorbable[column + 1, absorbed_in].append(Bit(carry, start, tuple(bits), is_carry=True))
        return total, carry

    def _room(self, column: int) -> Counter[int | None]:
        room: Counter[int | None] = Counter()
        for (chain, polarity), count in self._chains.items():
            if chain.start <= column < chain.end:
                room[polarity] += count * chain.needs[column - chain.start]
        return room

    def _chain(self, chain: ChainPlan, polarity: int) -> None:
        target, pools, run = self.target, self.pools, Run(self.source, polarity)
        hidden: list[Bit] = []
        arrival, first_net = 0.0, len(self._arrivals)
        for column, (style, needs) in enumerate(zip(chain.styles, chain.needs, strict=True), chain.start):
            strict = style.matching + (column == chain.start and target.matching_carry_in)
            feeds = self._feeds[column, polarity] if column == chain.start else []
            fed = [feeds.pop()] if feeds else []
            matching = [
                *pools.take_matching(column, strict - len(fed), polarity, others=needs - strict),
                *fed,
            ]
            free = pools.take(column, needs - strict)
            if column in chain.absorbing:
                hidden = [self._absorbable[column, polarity].pop(0)]
            arrival = max(
                arrival + target.carry_delay, _latest([*matching, *free, *hidden]) + target.chain_delay
            )
            if column == chain.start:
                carry = run.carry_in = (matching if target.matching_carry_in else free).pop().literal
            pinned = (*matching, *(hidden[0].parts[1:] if column in chain.absorbing else ()))
            addends, hidden = self._hide([*hidden, *free, *matching], style)
            total, carry = self._adder([*addends, Bit(carry, 0)], 0)
            run.places.append(Place(addends, pinned, total, carry))
        self._runs.append(run)
        self._arrivals[first_net:] = [arrival] * (len(self._arrivals) - first_net)
        for column, literal in enumerate([*(place.total for place in run.places), carry], chain.start):
            if not target.free_totals:
                pools.polarity[net_of(literal)] = polarity
            # A carry that comes late is left for a rippling LUT, which can then be the chain's last cell.
            waits = literal == carry and self._ripple and target.ends == "lodged"
            pools.put(column, Bit(literal, arrival + waits * target.lut_delay))

    def _hide(self, bits: list[Bit], style: Style) -> tuple[tuple[Bit, Bit], list[Bit]]:
        """Add bits inside a place's LUT until two are left. Returns those, and the carries that are owed."""
        owed = []
        for _ in range(style.adders - 1):
            parts = tuple(bits[:3])
            total, carry = self._adder(parts, 0)
            bits[:3] = [Bit(total, 0, parts)]
            owed.append(Bit(carry, 0, parts, is_carry=True))
        return (bits[0], bits[1]), owed


def _use_one(counts: Counter[Any], key: object) -> None:
    counts[key] -= 1
    if not counts[key]:
        del counts[key]


def _latest(bits: Sequence[Bit]) -> float:
    return max([bit.arrival for bit in bits if bit.arrival < LAST], default=0)


def _timely(logic: Logic, source: str, reduction: Reduction) -> Reduction:
    """Put the half adders first where that saves much time."""
    if reduction.waits:
        return replace(reduction, constant_first=True)
    arrivals = [logic.arrival[net_of(literal)] for column in reduction.heap for literal in column]
    if max(arrivals, default=0) - min(arrivals, default=0) < 2 * _WORTH_A_LUT:
        return reduction
    ways = reduction, replace(reduction, constant_first=True)
    last, first = (Wiring(logic, source, way, [0] * len(way.chains)).finish for way in ways)
    return ways[last - first > _WORTH_A_LUT]


def reduce_columns(logic: Logic, source: str, reduction: Reduction) -> Wiring:
    """Try several polarities of the chains, and keep the wiring that needs the fewest inverters."""
    reduction = _timely(logic, source, reduction)
    rng, count = random.Random(logic.size), len(reduction.chains) + len(reduction.tail_chains)
    pools = Pools(logic, 0)
    given = Counter(pools.polarity_of(Bit(literal, 0)) for column in reduction.heap for literal in column)
    inverted = given[1] / max(1, given[0] + given[1])
    polarities = [round((index + 1) * inverted) - round(index * inverted) for index in range(count)]
    best = Wiring(logic, source, reduction, polarities)
    for _ in range(min(2 ** min(count, 5), 200 // max(1, count))):
        if logic.is_rough or not best.pools.inverted:
            break
        polarities = [each ^ (rng.random() < 1.5 / (count + 1)) for each in best.polarities]
        wiring = Wiring(logic, source, reduction, polarities)
        if len(wiring.pools.inverted) <= len(best.pools.inverted):
            best = wiring
    best.commit()
    return best
