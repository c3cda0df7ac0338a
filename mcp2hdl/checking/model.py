"""What the hardware's ports must do: the reference model, with a clock enable and a pipeline's delay.

A stimulus has a row for each input bit, then one for rst and one for ce, and a column for each lane. Lanes
are runs side by side, and a run of several ticks has an axis of ticks in front.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..circuit import Circuit
from ..reference import Reference
from ..trace import Bits, Trace

RESET, ENABLE = -2, -1
UNDEFINED = 2
"""Stands for x or z among the bits that the hardware gives."""
_LANES = 256


def input_width(circuit: Circuit) -> int:
    return sum(shape.width for shape in circuit.inputs.values())


def with_controls(inputs: Bits) -> Bits:
    """Add rows for rst, at 0, and ce, at 1."""
    return np.vstack([inputs, np.repeat(np.array([[0], [1]], np.uint8), inputs.shape[1], axis=1)])


def stimulus_of(circuit: Circuit, trace: Trace) -> Bits:
    """A column for each row of the trace."""
    stimulus = with_controls(Trace(circuit.inputs, trace.bits, len(trace)).matrix().T)
    if trace.reset is not None:
        stimulus[RESET] = trace.reset
    return stimulus


@dataclass(frozen=True, eq=False)
class Tick:
    """`due` is false in a lane whose pipeline has not filled yet."""

    outputs: Bits
    due: NDArray[np.bool_]
    state: Bits
    wires: Bits


class Model:
    def __init__(self, circuit: Circuit, latency: int = 0) -> None:
        self.reference, self.flat = Reference(circuit), circuit.flat
        self._outputs = np.concatenate(list(self.flat.outputs.values()))
        # The state is the circuit's, then for each stage of the pipeline the outputs and a 1 once filled.
        self._shown = np.append(self._outputs, 1)
        empty = np.zeros(latency * len(self._shown), np.uint8)
        self.initial = np.concatenate([self.flat.initial_state, empty])

    def start(self, lanes: int) -> Bits:
        return np.repeat(self.initial[:, None], lanes, axis=1)

    def step(self, state: Bits, stimulus: Bits) -> Tick:
        stored = len(self.flat.state)
        wires = self.reference.settle(stimulus[:RESET], state[:stored])
        line = np.vstack([wires[self._shown], state[stored:]])
        oldest = line[-len(self._shown) :]
        after = np.where(stimulus[RESET], self.flat.initial_state[:, None], wires[self.flat.next_state])
        after = np.where(stimulus[ENABLE], np.vstack([after, line[: -len(self._shown)]]), state)
        return Tick(oldest[:-1], oldest[-1] == 1, after, wires)

    def follow(
        self, run: Bits, watch: Callable[[Bits], None] | None = None
    ) -> tuple[Bits, NDArray[np.bool_]]:
        """The outputs and when they are due, for one run with a row per tick. `watch` sees the wires."""
        outputs, due = np.empty((len(run), len(self._outputs)), np.uint8), np.empty(len(run), bool)
        state, lanes = self.start(1), 1 if len(self.initial) else _LANES
        for start in range(0, len(run), lanes):
            rows = slice(start, start + lanes)
            tick = self.step(state if lanes == 1 else self.start(len(run[rows])), run[rows].T)
            outputs[rows], due[rows], state = tick.outputs.T, tick.due, tick.state
            if watch is not None:
                watch(tick.wires)
        return outputs, due
