"""The Verilog and the model side by side. Each search returns a run that fails, a row per tick, or None."""

import numpy as np
from numpy.typing import NDArray

from ..diagnostics import counted
from ..progress import progress
from ..trace import Bits
from .coverage import Tally
from .dice import Dice
from .directed import cost_of_a_vector
from .machine import Machine
from .model import ENABLE, RESET, Model, input_width, with_controls
from .subject import Subject
from .vectors import counting, every_vector, random_vectors, runs, sample

# Effort is counted in rough nanoseconds and never by the clock, so that a verdict is the same every time.
QUICK, THOROUGH = 150_000_000, 4_000_000_000
_BATCH_VALUES = 1 << 21
_SAMPLED, _POOL = (2048, 1 << 17), 1 << 14
_MOST_INPUTS, _MOST_INPUTS_WITH_STATE = 28, 18


class Comparison:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.width = subject, input_width(subject.circuit)
        self.model, self.machine = Model(subject.circuit, subject.latency), Machine(subject)
        self.tally = Tally(self.model.reference)
        self.vectors = 0
        flat, stored = subject.circuit.flat, len(self.model.initial) + len(self.machine.initial)
        self.cost = 2 * cost_of_a_vector(flat) + len(subject.gates) // 64 + 4 * stored
        self.cost_of_a_tick = 40_000 * len(flat.stages) + 100_000 + 20 * len(subject.gates)
        self.batch = max(64, min(1 << 15, _BATCH_VALUES // (flat.size + stored)))

    def first_failures(self, stimuli: Bits, counts: bool = False) -> NDArray[np.intp]:
        """For each lane, the first tick on which the outputs differ, or else the number of ticks."""
        ticks, _, lanes = stimuli.shape
        first = np.full(lanes, ticks)
        model_state, state = self.model.start(lanes), self.machine.start(lanes)
        for index, stimulus in enumerate(stimuli):
            wrong, model_state, state = self._step(model_state, state, stimulus, counts)
            first[wrong & (first == ticks)] = index
            if counts and wrong.any():
                break
        return first

    def _step(
        self, model_state: Bits, state: Bits, stimulus: Bits, counts: bool
    ) -> tuple[NDArray[np.bool_], Bits, Bits]:
        tick = self.model.step(model_state, stimulus)
        seen, state = self.machine.step(state, stimulus)
        if counts:
            self.vectors += stimulus.shape[1]
            self.tally.add(tick.wires)
        return (seen != tick.outputs).any(axis=0) & tick.due, tick.state, state

    def try_runs(self, stimuli: Bits) -> Bits | None:
        for start in range(0, stimuli.shape[2], self.batch):
            first = self.first_failures(stimuli[:, :, start : start + self.batch], counts=True)
            if first.min() < len(stimuli):
                return stimuli[: first.min() + 1, :, start + first.argmin()]
        return None

    def try_vectors(self, stimulus: Bits) -> Bits | None:
        """Each from the initial state, and held until it has come through any pipeline."""
        return self.try_runs(np.broadcast_to(stimulus, (self.subject.latency + 1, *stimulus.shape)))

    def exhaust(self, effort: int) -> tuple[Bits | None, str | None]:
        """Try everything, if the effort allows. Also returns what everything was, if it did."""
        if self.width > _MOST_INPUTS or (self.cost << self.width > effort and self.width > 10):
            return None, None
        if self.subject.ports.controls:
            in_flight = self.width * (self.subject.latency + 1)
            return self._explore(effort) if in_flight <= _MOST_INPUTS_WITH_STATE else (None, None)
        with progress("checking", 1 << self.width, "vector") as bar:
            for vectors in every_vector(self.width, self.batch):
                if (failure := self.try_vectors(with_controls(vectors))) is not None:
                    return failure, None
                bar.update(vectors.shape[1])
        return None, f"all {counted(1 << self.width, 'input')}"

    def _explore(self, effort: int) -> tuple[Bits | None, str | None]:
        """Every input in every pair of states that the two can reach, however the Verilog codes its own."""
        has_enable = "ce" in self.subject.ports.controls
        moves = counting(self.width + 2, 0 if has_enable else 2 << self.width, 4 << self.width)
        split, count = len(self.model.initial), moves.shape[1]
        pairs = [np.packbits(np.concatenate([self.model.initial, self.machine.initial, [0]])).tobytes()]
        reached_by: dict[bytes, tuple[bytes, int] | None] = {pairs[0]: None}
        done = 0
        while done < len(pairs):
            some = pairs[done : done + max(1, self.batch // count)]
            done += len(some)
            effort -= self.cost_of_a_tick + len(some) * count * (self.cost + 400)
            if effort < 0:
                return None, None
            packed = np.frombuffer(b"".join(some), np.uint8).reshape(len(some), -1)
            both = np.unpackbits(packed, axis=1, count=split + len(self.machine.initial)).T.repeat(
                count, axis=1
            )
            wrong, *after = self._step(both[:split], both[split:], np.tile(moves, len(some)), counts=True)
            if wrong.any():
                path, step = [], (some[wrong.argmax() // count], int(wrong.argmax()) % count)
                while True:
                    path.append(step[1])
                    if (before := reached_by[step[0]]) is None:
                        return moves[:, path[::-1]].T, None
                    step = before
            packed = np.packbits(np.vstack([*after, np.zeros_like(wrong)]).T, axis=1).copy(order="C")
            for lane, pair in enumerate(packed.view(f"V{packed.shape[1]}").ravel().tolist()):
                if pair not in reached_by:
                    reached_by[pair] = some[lane // count], lane % count
                    pairs.append(pair)
        return (
            None,
            f"all {counted(1 << self.width, 'input')} in all {counted(done, 'reachable state')}, with reset",
        )

    def sample(self, effort: int, seed: int = 0) -> Bits | None:
        dice, subject = Dice(seed), self.subject
        count = int(np.clip(effort // self.cost, *_SAMPLED))
        if thorough := effort > QUICK:
            count = max(count, min(_POOL, 4 * self.tally.coverage().thresholds))
        pool = sample(subject.circuit, min(count, _POOL), dice, thorough)
        if subject.ports.controls:
            if (
                failure := self.try_vectors(with_controls(pool[:, : 1 + count // (subject.latency + 1)]))
            ) is not None:
                return failure
            longest = int(np.clip(effort // self.cost_of_a_tick, 16, 1100))
            for ticks in (16, longest) if subject.circuit.clocked else (16,):
                ticks += 2 * subject.latency
                stimuli = runs(pool, subject.ports, ticks, max(64, count // ticks), dice)
                stimuli[-subject.latency - 1 :, ENABLE] = 1
                if (failure := self.try_runs(stimuli)) is not None:
                    return failure
            return None
        failure = self.try_vectors(with_controls(pool))
        while failure is None and (count := count - pool.shape[1]) > 0:
            pool = random_vectors(self.width, min(count, self.batch), dice)
            failure = self.try_vectors(with_controls(pool))
        return failure

    def replay(self, stimulus: Bits) -> Bits | None:
        """Try the columns of a stimulus: one after another if the circuit has state, else each alone."""
        if not self.subject.circuit.clocked:
            return self.try_vectors(stimulus)
        flush = np.repeat(stimulus[:, -1:], self.subject.latency, axis=1)
        flush[RESET] = 0
        return self.try_runs(np.hstack([stimulus, flush]).T[:, :, None])
