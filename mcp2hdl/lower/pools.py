"""The bits of a sum that wait to be added, by column, and the polarity in which each can be had."""

from bisect import insort
from collections import Counter
from operator import attrgetter

from ..netlist import net_of
from .logic import Bit, Logic

LAST = 1e9
"""The arrival of a constant, which is best added at the very end."""

ARRIVAL = attrgetter("arrival")
_LOOK_AHEAD = 24  # how far past the earliest bits to look for the right polarity
_SLACK = 2  # how many later bits an adder may wait for, to leave those of free polarity to others


class Pools:
    """`polarity` has what was settled here, and `inverted` the nets that would need an inverter."""

    def __init__(self, logic: Logic, columns: int) -> None:
        self.logic = logic
        self.columns: list[list[Bit]] = [[] for _ in range(columns + 1)]
        self.owe_one: set[int] = set()
        self.polarity: dict[int, int] = {}
        self.inverted: set[int] = set()

    def put(self, column: int, bit: Bit) -> None:
        if column in self.owe_one:  # x + 1 is (not x) + 2x, which needs no adder
            self.owe_one.remove(column)
            self.put(column + 1, bit)
            bit = Bit(bit.literal ^ 1, bit.arrival)
        insort(self.columns[column], bit, key=ARRIVAL)

    def ready_at(self, column: int, count: int) -> float:
        pool = self.columns[column]
        return 0 if not count else pool[count - 1].arrival if count <= len(pool) else float("inf")

    def polarity_of(self, bit: Bit) -> int | None:
        """The polarity in which the bit is on a wire, or None if either can be had."""
        net = bit.literal >> 1
        polarity = self.polarity.get(net, self.logic.polarity.get(net))
        if polarity is None or net in self.logic.both_ways or net in self.inverted:
            return None
        return polarity ^ bit.literal & 1

    def take(self, column: int, count: int) -> list[Bit]:
        pool = self.columns[column]
        taken, pool[:count] = pool[:count], []
        return taken

    def take_matching(self, column: int, count: int, polarity: int, others: int) -> list[Bit]:
        """Bits in this polarity, for an adder that takes some `others` too."""
        if not count:
            return []
        pool = self.columns[column]
        found = {bit: self.polarity_of(bit) for bit in pool[:_LOOK_AHEAD]}
        early = pool[: count + others + _SLACK]

        def preference(bit: Bit) -> tuple[bool, bool, bool, bool]:
            can_wait = bit.arrival >= LAST and len(pool) > count + others
            return can_wait, found[bit] == 1 - polarity, bit not in early, found[bit] is None

        taken = sorted(sorted(found, key=preference)[:count], key=ARRIVAL)
        for bit in taken:
            self.settle(column, bit, polarity)
        return taken

    def settle(self, column: int, bit: Bit, polarity: int) -> None:
        """Take a bit that must be on a wire in this polarity."""
        self.columns[column].remove(bit)
        net = net_of(bit.literal)
        if self.polarity_of(bit) == 1 - polarity:
            self.inverted.add(net)
        elif net and net not in self.logic.polarity:
            self.polarity.setdefault(net, polarity ^ bit.literal & 1)

    def take_awkward(self, column: int, count: int, room: Counter[int | None]) -> list[Bit]:
        """LUTs take any polarity, so give them first the bits that the column's chains have no room for."""
        pool = self.columns[column]
        found = {bit: self.polarity_of(bit) for bit in pool[: 4 * _LOOK_AHEAD]}
        surplus = Counter(found.values())
        surplus.subtract(room)
        taken = []
        for _ in range(count):
            awkward = (
                bit for bit in pool[:_LOOK_AHEAD] if found[bit] is not None and surplus[found[bit]] > 0
            )
            bit = next(awkward, pool[0])
            surplus[found[bit]] -= 1
            pool.remove(bit)
            taken.append(bit)
        return taken
