"""The Verilog's gates and registers, ticking in the built-in engine."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from ..readback import Literals
from ..trace import Bits
from .engine import Engine, Packed, pack, unpack
from .feedback import Feedback, loop_of
from .model import RESET, UNDEFINED
from .subject import Subject

_SHORTEST_WINDOW = 64
_PYTHON_GATE = 40  # nanoseconds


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
        self._gates, self._given = gates, given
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
        given = np.vstack([stimulus, state]) if self._is_clocked else stimulus[: len(self._given)]
        result = unpack(self._engine.run(pack(given)), stimulus.shape[1])
        return self._outputs(result[: self._shown]), result[self._shown :]

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        """One run from power-up, a row per tick. Without a clock, rst and ce may be left out."""
        state, window = self.initial, _SHORTEST_WINDOW
        feedback = None
        for rows in batches:
            if not self._is_clocked:
                yield self._outputs(self._engine.run_rows(rows[:, : len(self._given)]).T).T
                continue
            pieces, done = [], 0
            while done < len(rows):
                some = rows[done : done + window]
                guess = feedback.states(state, some) if feedback else state[:, None].repeat(len(some), axis=1)
                bits, passes = self._settle(guess, some)
                pieces.append(self._outputs(bits[: self._shown]).T)
                state, done = bits[self._shown :, -1], done + window
                if passes > _SHORTEST_WINDOW // 2 and self._by_ticks_is_faster(passes, len(some)):
                    feedback = Feedback(self._gates, self._given[: rows.shape[1]], self._loop)
                window = min(self.batch, 2 * window) if passes < window * 0.9 else _SHORTEST_WINDOW
            yield np.vstack(pieces)

    @cached_property
    def _loop(self) -> list[int]:
        return loop_of(self._gates)

    def _by_ticks_is_faster(self, passes: int, ticks: int) -> bool:
        return (len(self._loop) + len(self.initial)) * _PYTHON_GATE * ticks < passes * self._engine.cost

    def _settle(self, guess: Bits, rows: Bits) -> tuple[Bits, int]:
        """Give each tick a lane, and feed each lane the state from the lane before until nothing changes.

        Only the first state of the guess must be right. It takes a pass for each stage of a pipeline, and
        at worst a pass for each tick.
        """
        given = pack(np.vstack([rows.T, guess]))
        state, first = given[-len(guess) :], guess[:, 0].astype(np.uint64)
        in_use = pack(np.ones((1, len(rows)), np.uint8))
        passes = 0
        while True:
            result, passes = self._engine.run(given), passes + 1
            later = _a_lane_later(result[self._shown :], first) & in_use
            if np.array_equal(later, state):
                return unpack(result, len(rows)), passes
            state[:] = later


def _a_lane_later(packed: Packed, first: Packed) -> Packed:
    later = packed << np.uint64(1)
    later[:, 0] |= first
    if packed.shape[1] > 1:
        later[:, 1:] |= packed[:, :-1] >> np.uint64(63)
    return later
