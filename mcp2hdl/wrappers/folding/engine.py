"""The hardware of one folded layer."""

from typing import Any

from amaranth import Cat, Module, Mux, Shape, Signal, Value
from amaranth.lib import memory, wiring

from ..parts import Stage, counter, moves, named
from .datapath import held, rom, tree
from .readers import compared, searched
from .schedule import Folding


class Replay(Stage):
    """Gives each row of `words` beats `times` over. It holds two rows, so one arrives while one is read.

    The payload comes a tick after its beat, straight from the memory, and stays until the next beat.
    """

    def __init__(self, width: int, words: int, times: int) -> None:
        super().__init__(width, width)
        self._words, self._times = words, times

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.submodules.rows = rows = memory.Memory(shape=len(i.payload), depth=2 * self._words, init=[])
        write, read = rows.write_port(), rows.read_port()
        # The lowest bit of each count is a bank, and the two differ by the number of whole rows held.
        stored = Signal(2)
        finished = Signal(2)
        writes, reads = moves(m, "writes", i), moves(m, "reads", o)
        written, fills = counter(m, "written", self._words, writes)
        given, ends = counter(m, "given", self._words, reads)
        _, last_time = counter(m, "repeats", self._times, reads & ends)
        with m.If(writes & fills):
            m.d.sync += stored.eq(stored + 1)
        with m.If(reads & ends & last_time):
            m.d.sync += finished.eq(finished + 1)
        m.d.comb += [
            i.ready.eq((stored ^ finished) != 2),
            o.valid.eq(stored != finished),
            write.en.eq(writes),
            write.addr.eq(Cat(stored[0], written)),
            write.data.eq(i.payload),
            read.en.eq(reads),
            read.addr.eq(Cat(finished[0], given)),
            o.payload.eq(read.data),
        ]
        return m


class Engine(Stage):
    """Takes a `Replay`'s words, and gives the results of one group of neurons a beat.

    `registers` has the layer's writable thresholds side by side, if it has any.
    """

    registers: Signal

    def __init__(self, folding: Folding) -> None:
        layer, self._folding = folding.layer, folding
        width = sum(each.shape.bits for each in layer.registers.values())
        members = {"registers": wiring.In(width)} if width else {}
        super().__init__(folding.inputs * layer.item.bits, folding.neurons * layer.result.width, **members)

    def elaborate(self, platform: Any) -> Module:
        m, i, o, folding = Module(), self.i, self.o, self._folding
        advance = named(m, "advance", ~o.valid | o.ready)
        m.d.comb += i.ready.eq(advance)
        reads = moves(m, "reads", i)
        address, _ = counter(m, "address", folding.ticks, reads)
        width = folding.neurons * folding.inputs * folding.coding[2]
        parts = self._partial_sums(m, rom(m, "weights", width, folding.weight_words, address, reads), advance)
        holding = Signal(folding.tree_depth)
        starts = Signal(init=1)
        adds = named(m, "adds", advance & holding[-1])
        _, completes = counter(m, "word", folding.words, adds)
        shape = Shape(folding.layer.sum_shape.bits, folding.layer.sum_shape.signed)
        sums = [Signal(shape, name=f"sum_{lane}", reset_less=True) for lane in range(folding.neurons)]
        with m.If(adds):
            m.d.sync += starts.eq(completes)
            m.d.sync += [
                total.eq(Mux(starts, 0, total) + part) for total, part in zip(sums, parts, strict=True)
            ]
        finishes = named(m, "finishes", adds & completes)
        summed = Signal(max(1, folding.search_steps))
        with m.If(advance):
            m.d.sync += [holding.eq(Cat(i.valid, holding)), Cat(summed, o.valid).eq(Cat(finishes, summed))]
        moves_on = [finishes, *(named(m, f"compares_{at}", advance & bit) for at, bit in enumerate(summed))]
        if folding.search_steps:
            results = searched(m, folding, sums, moves_on[:-1])
        else:
            results = compared(
                m, folding, sums, finishes, self.registers if folding.layer.registers else None
            )
        m.d.comb += o.payload.eq(held(m, "held", Cat(results), moves_on[-1]))
        return m

    def _partial_sums(self, m: Module, codes: Value, advance: Value) -> list[Value]:
        """For each neuron, step * sum(code * item) + base * sum(item). All share the second sum."""
        folding, item = self._folding, self._folding.layer.item
        base, step, bits = folding.coding
        items = [self.i.payload.word_select(at, item.bits) for at in range(folding.inputs)]
        items = [each.as_signed() if item.signed else each for each in items]

        def product(lane: int, at: int) -> Value:
            code, value = codes.word_select(lane * folding.inputs + at, bits), items[at]
            if not item.is_number:
                return code & value.replicate(bits)
            return Mux(code, value, 0) if bits == 1 else code * value

        shared: Any = named(m, "shared", tree(m, "items", items, advance) * base) if base else 0
        parts: list[Value] = []
        for lane in range(folding.neurons):
            dot = tree(m, f"dot_{lane}", [product(lane, at) for at in range(folding.inputs)], advance)
            scaled = dot if step == 1 else dot * step
            parts.append(held(m, f"part_{lane}", scaled + shared if base else scaled, advance))
        return parts


class Best(Stage):
    """Takes `count` scores, one a beat, and gives the index of the highest; the lowest index on a tie."""

    def __init__(self, score: Shape, count: int, width: int, one_hot: bool) -> None:
        super().__init__(score.width, width)
        self._score, self._count, self._one_hot = score, count, one_hot

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        score = i.payload.as_signed() if self._score.signed else i.payload
        step = moves(m, "step", i)
        index, last = counter(m, "index", self._count, step)
        highest = Signal(self._score, reset_less=True)
        winner = Signal(len(index), reset_less=True)
        with m.If(step & ((index == 0) | (score > highest))):
            m.d.sync += [highest.eq(score), winner.eq(index)]
        m.d.sync += o.valid.eq(step & last | ~i.ready)
        shown = Cat(winner == each for each in range(self._count)) if self._one_hot else winner
        m.d.comb += [i.ready.eq(~o.valid | o.ready), o.payload.eq(shown)]
        return m
