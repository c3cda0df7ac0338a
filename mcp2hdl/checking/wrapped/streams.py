"""The other ends of a design's two streams, which hold it to the rules of AXI4-Stream."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...trace import Bits
from .drivers import Plain
from .machine import Fault
from .script import Rows

Lanes = NDArray[np.bool_]

_TICKS_DRAWN_AT_ONCE = 64
_PATIENCE = 12
"""How many times its stated ticks a stream may take, with stalls on both sides."""


def as_beats(rows: Bits, width: int, filler: Bits | None = None) -> Bits:
    """From (row, bit, lane) to (row, beat, bit, lane). Bits above a row are 0, or from `filler`."""
    count, bits, lanes = rows.shape
    padded = np.zeros((count, bits + -bits % width, lanes), np.uint8)
    padded[:, :bits] = rows
    if filler is not None:
        padded[:, bits:] = filler[: -bits % width]
    return padded.reshape(count, -1, width, lanes)


class _Source:
    """Offers each lane its `beats`, indexed by beat, bit and lane. Where none is offered there is `noise`."""

    def __init__(self, beats: Bits, per_row: int, marks_last: Lanes, noise: Bits) -> None:
        self._beats, self._per_row, self._marks_last, self._noise = beats, per_row, marks_last, noise
        self.sent, self.valid = np.zeros(len(marks_last), np.intp), np.zeros(len(marks_last), bool)
        self._moved = True

    def offer(self, willing: Lanes) -> dict[str, Bits]:
        """The ports that change. A beat stays until it is taken."""
        starts = willing & ~self.valid & (self.sent < len(self._beats))
        if not (self._moved or starts.any()):
            return {}
        self.valid, self._moved = self.valid | starts, False
        data = self._beats[np.minimum(self.sent, len(self._beats) - 1), :, np.arange(len(starts))].T
        last = self._marks_last & (self.sent % self._per_row == self._per_row - 1)
        return {
            "s_axis_tdata": np.where(self.valid, data, self._noise),
            "s_axis_tlast": np.where(self.valid, last, self._noise[0]),
            "s_axis_tvalid": self.valid.view(np.uint8),
        }

    def move(self, takes: Lanes) -> None:
        if (enters := self.valid & takes).any():
            self.sent, self.valid, self._moved = self.sent + enters, self.valid & ~enters, True

    @property
    def whole_rows(self) -> NDArray[np.intp]:
        return self.sent // self._per_row


class _Sink:
    """Writes each lane's beats over `received`. A lane is `pending` while it has a beat waiting."""

    def __init__(self, received: Bits, per_result: int) -> None:
        self.received, self._per_result = received, per_result
        self.got, self.pending = np.zeros(received.shape[2], np.intp), np.zeros(received.shape[2], bool)
        self.is_done, self._before = False, np.zeros(0, np.uint8)

    def take(self, shown: dict[str, Bits], ready: Lanes, source: _Source) -> bool:
        """Returns whether lane 0 took the first beat of a result."""
        offers, ends, data = shown["m_axis_tvalid"][0], shown["m_axis_tlast"][0], shown["m_axis_tdata"]
        if not (offers | self.pending).any():
            return False
        offered, place = np.vstack([offers, ends, data]), self.got % self._per_result
        if self.pending.any() and (offered != self._before)[:, self.pending].any():
            raise Fault("a beat on m_axis changed or vanished before it was taken")
        if (offers & (self.got >= source.whole_rows * self._per_result)).any():
            raise Fault("m_axis offers a beat that no row has caused")
        if (offers & (ends != (place == self._per_result - 1))).any():
            raise Fault("m_axis_tlast must be 1 on the last beat of each result, and only there")
        leaves = ready & (offers == 1)
        self.received[self.got[leaves], :, leaves] = data[:, leaves].T
        self.got, self.pending, self._before = self.got + leaves, (offers == 1) & ~leaves, offered
        self.is_done = self.got.min() == len(self.received)
        return bool(leaves[0] and place[0] == 0)


class Stream(Plain):
    """Each lane stalls in its own way, but for lane 0, which shows the latency and the throughput."""

    def reset(self) -> None:
        shown = self._tick({"rst": 1, "s_axis_tvalid": 1, "m_axis_tready": self._noise(1)})
        if shown["s_axis_tready"].any() or shown["m_axis_tvalid"].any():
            raise Fault("s_axis_tready and m_axis_tvalid must be 0 during a reset")

    def rows(self, step: Rows) -> Bits:
        design, lanes = self.design, np.arange(self.machine.lanes)
        beats = as_beats(step.inputs, design.taken, self._noise(design.taken))[:, : step.beats]
        expected = as_beats(step.expected, design.given)
        marks_last = (lanes % 2 == 0) | bool(step.beats)
        source = _Source(np.concatenate(beats), beats.shape[1], marks_last, self._noise(design.taken))
        sink = _Sink(np.concatenate(expected), expected.shape[1])
        stated = len(step.inputs) * design.ticks_per_result + design.latency
        times = self._run(source, sink, stated, stated * 2 // 3 if step.cut else _PATIENCE * (stated + 8))
        if not step.cut and not sink.is_done:
            given = sink.got.min() // expected.shape[1]
            raise Fault(f"the stream stopped with {given} of {len(step.inputs)} results given")
        if not step.cut and not step.beats:
            self._check_times(times)
        results = sink.received.reshape(len(step.inputs), -1, len(lanes))
        if results[:, design.result_bits :].any():
            raise Fault("the bits of m_axis_tdata above a result must be 0")
        return results[:, : design.result_bits]

    def _run(self, source: _Source, sink: _Sink, stated: int, most: int) -> list[int]:
        """Returns the ticks from lane 0's first whole row to the start of each of its results."""
        design, machine, lanes = self.design, self.machine, np.arange(self.machine.lanes)
        is_eager, is_undammed = lanes % 8 != 3, lanes % 8 != 5  # others wait for tvalid, or a full design
        dam_breaks = min(stated, 4 * design.latency + 2 * design.ticks_per_result)
        times, entered, quiet = list[int](), None, 0
        machine.drive(self._quiet())
        for tick, (offers, wants, enable) in zip(range(most), self._coins(), strict=False):
            ready = wants & (sink.pending | is_eager) & (is_undammed | (tick >= dam_breaks))
            machine.drive(source.offer(offers) | {"m_axis_tready": ready, "ce": enable})
            shown = machine.outputs()
            if (shown["s_axis_tready"] | shown["m_axis_tvalid"]).max() > 1:
                raise Fault("s_axis_tready or m_axis_tvalid is x")
            if sink.take(shown, ready & enable, source) and entered is not None:
                times.append(tick - entered)
            source.move(enable & (shown["s_axis_tready"][0] == 1))
            if entered is None and source.whole_rows[0]:
                entered = tick
            machine.tick()
            quiet += sink.is_done
            if quiet > min(design.latency, 64):
                break
        return times

    def _coins(self) -> Iterator[Lanes]:
        """For each tick: whether each lane offers a beat, whether it wants one, and its clock enable."""
        lanes, stalls = self.machine.lanes, [1, 1, 0.8, 0.4]
        enables = [1, 0.8] if self.design.options.clock_enable else [1.0]
        chances = np.array([self.dice.choice(each, lanes) for each in (stalls, stalls, enables)])
        chances[:, 0] = 1
        while True:
            yield from self.dice.uniform(_TICKS_DRAWN_AT_ONCE, 3, lanes) < chances

    def _check_times(self, times: list[int]) -> None:
        design = self.design
        if times[0] != design.latency:
            raise Fault(f"the latency is {times[0]} ticks, and the header says {design.latency}")
        if times[-1] > design.latency + (len(times) - 1) * design.ticks_per_result:
            raise Fault(f"results come more slowly than one every {design.ticks_per_result} ticks")
