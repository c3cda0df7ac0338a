"""The stream stages from the beats of rows to the beats of their results, around a core or folded."""

from typing import Any

from amaranth import Cat, Module, Shape, Signal
from amaranth.lib import wiring

from .beats import Gather, Pad, Pick, Skid, Split
from .core import Feed
from .folding import Schedule
from .folding.engine import Best, Engine, Replay
from .parts import Stage, ceiling, in_series
from .registers import each_value
from .thresholds import Threshold

UNROLLED_DELAY = 2
"""The ticks that `Unrolled` adds to its core's latency: a register on each side."""


class Rows(Stage):
    """`i_last` may end a row early, and `o_last` marks the last beat of each result."""

    i_last: Signal
    o_last: Signal

    def __init__(self, taken: int, given: int, **members: wiring.Member) -> None:
        super().__init__(taken, given, i_last=wiring.In(1), o_last=wiring.Out(1), **members)

    def _through(self, m: Module, stages: dict[str, Any]) -> Module:
        in_series(m, wiring.flipped(self.i), stages, wiring.flipped(self.o))
        first, *_, last = stages.values()
        m.d.comb += [first.last.eq(self.i_last), self.o_last.eq(last.last)]
        return m


class Unrolled(Rows):
    """The core is outside. It takes `row`, with the controls of `Feed`, and gives `results`."""

    row: Signal
    results: Signal
    advance: Signal
    steps: Signal

    def __init__(self, taken: int, given: int, row: int, results: int, latency: int) -> None:
        controls = {"advance": wiring.Out(1), "steps": wiring.Out(latency + 1)}
        super().__init__(taken, given, row=wiring.Out(row), results=wiring.In(results), **controls)

    def elaborate(self, platform: Any) -> Module:
        m, taken, given = Module(), len(self.i.payload), len(self.o.payload)
        beats, results = ceiling(len(self.row), taken), len(self.results)
        feed = Feed(beats * taken, results, len(self.steps) - 1)
        m.d.comb += [
            self.row.eq(feed.i.payload),
            feed.results.eq(self.results),
            self.advance.eq(feed.advance),
            self.steps.eq(feed.steps),
        ]
        stages = {
            "pad": Pad(taken, beats * taken, beats, framed=True),
            "gather": Gather(taken, beats),
            "feed": feed,
            "skid": Skid(results),
            "split": Split(results, given, ceiling(results, given), ceiling(results, given)),
        }
        return self._through(m, stages)


class Folded(Rows):
    """`values` is that of the `Registers`, if there are any."""

    values: Signal

    def __init__(self, schedule: Schedule, thresholds: tuple[Threshold, ...]) -> None:
        members = {"values": wiring.In(sum(each.shape.bits for each in thresholds))} if thresholds else {}
        super().__init__(schedule.taken, schedule.given, **members)
        self._schedule, self._thresholds = schedule, thresholds

    def elaborate(self, platform: Any) -> Module:
        m, schedule, stages = Module(), self._schedule, dict[str, Any]()
        values = each_value(self.values, self._thresholds) if self._thresholds else {}
        for index, folding in enumerate(schedule.foldings):
            name, layer = f"layer{index}", folding.layer
            stages |= schedule.before(index).stages(name, framed=index == 0)
            stages[f"{name}_replay"] = Replay(folding.inputs * layer.item.bits, folding.words, folding.groups)
            stages[name] = engine = Engine(folding)
            if layer.registers:
                m.d.comb += engine.registers.eq(Cat(values[each] for each in layer.registers.values()))
            if contest := schedule.contest(index):
                score = Shape(layer.result.bits, layer.result.signed)
                stages |= contest.stages(f"{name}_scores")
                stages[f"{name}_best"] = Best(score, len(layer.weights), layer.output_bits, layer.one_hot)
        stages["skid"] = Skid(len([*stages.values()][-1].o.payload))
        stages |= (last := schedule.before(len(schedule.foldings))).stages("result")
        if schedule.rewires:
            beats = ceiling(len(schedule.outputs), schedule.given)
            stages["pick"] = Pick(last.given, schedule.outputs)
            stages["split"] = Split(len(schedule.outputs), schedule.given, beats, beats)
        return self._through(m, stages)
