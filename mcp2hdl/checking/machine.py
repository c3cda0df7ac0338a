"""The Verilog's gates and registers, ticking in the built-in engine."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..readback import Literals
from ..trace import Bits
from .engine import Engine, Packed, pack, unpack
from .model import RESET, UNDEFINED
from .subject import Subject

_LONGEST_WINDOW = 8192


class Machine:
    """Gives the outputs, or else the `watched` literals. A bit that is x is `UNDEFINED`."""

    def __init__(self, subject: Subject, watched: Literals | None = None) -> None:
        gates, ports = subject.gates, subject.ports.outputs.values()
        doubts = []
        if watched is None:
            watched = np.concatenate([gates.outputs[port] for port in ports])
            doubts = [gates.undefined[port] for port in ports] if gates.may_be_undefined else []
        self.initial, self.width = gates.initial, len(watched)
        self._shown = self.width * (2 if doubts else 1)
        given = subject.stimulus_literals
        self._is_clocked = len(gates.state) > 0
        given = np.concatenate([given, gates.state]) if subject.ports.controls else given[:RESET]
        self._given = len(given)
        self._engine = Engine(gates, given, np.concatenate([watched, *doubts, gates.next_state]))
        self.batch = 64 * self._engine.words

    def start(self, lanes: int) -> Bits:
        return np.repeat(self.initial[:, None], lanes, axis=1)

    def _outputs(self, shown: Bits) -> Bits:
        if self._shown == self.width:
            return shown
        return np.where(shown[self.width :], np.uint8(UNDEFINED), shown[: self.width])

    def step(self, state: Bits, stimulus: Bits) -> tuple[Bits, Bits]:
        """The outputs and the next state of many lanes."""
        given = np.vstack([stimulus, state]) if self._is_clocked else stimulus[: self._given]
        result = unpack(self._engine.run(pack(given)), stimulus.shape[1])
        return self._outputs(result[: self._shown]), result[self._shown :]

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        """One run from power-up, a row per tick. Without a clock, rst and ce may be left out."""
        state, window = self.initial, 64
        for rows in batches:
            if not self._is_clocked:
                yield self._outputs(self._engine.run_rows(rows[:, : self._given]).T).T
                continue
            pieces, done = [], 0
            while done < len(rows):
                bits, passes = self._settle(state, rows[done : done + window])
                pieces.append(self._outputs(bits[: self._shown]).T)
                state, done = bits[self._shown :, -1], done + window
                window = min(_LONGEST_WINDOW, 2 * window) if passes < window * 0.9 else 64
            yield np.vstack(pieces)

    def _settle(self, start: Bits, rows: Bits) -> tuple[Bits, int]:
        """Give each tick a lane, and feed each lane the state from the lane before until nothing changes.

        That takes a pass for each stage of a pipeline, and at worst a pass for each tick.
        """
        given = pack(np.vstack([rows.T, np.repeat(start[:, None], len(rows), axis=1)]))
        state, first = given[-len(start) :], start.astype(np.uint64)
        passes = 0
        while True:
            result, passes = self._engine.run(given), passes + 1
            later = _a_lane_later(result[self._shown :], first)
            if passes == len(rows) or np.array_equal(later, state):
                return unpack(result, len(rows)), passes
            state[:] = later


def _a_lane_later(packed: Packed, first: Packed) -> Packed:
    later = packed << np.uint64(1)
    later[:, 0] |= first
    if packed.shape[1] > 1:
        later[:, 1:] |= packed[:, :-1] >> np.uint64(63)
    return later
