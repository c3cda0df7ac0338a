"""The states of a machine that never forgets, such as a counter, a tick at a time.

Only gates between registers need that, and a few of them run faster as plain Python than as NumPy calls.
"""

from typing import Any

import numpy as np

from ..readback import XOR, Gates, Literals
from ..trace import Bits
from .engine import Engine, needed_by


class Feedback:
    """`given` are the nodes that the columns of a row drive."""

    def __init__(self, gates: Gates, given: Literals, loop: list[int]) -> None:
        state = (gates.state >> 1).tolist()
        read = np.concatenate([gates.operands[loop].ravel(), gates.next_state]) >> 1
        outside = np.setdiff1d(read, [0, *state, *loop])
        self._engine = Engine(gates, given, np.append(2 * outside, 0))

        def value(literal: int) -> str:
            if literal < 2:
                return str(literal)
            return f"(n{literal >> 1} ^ 1)" if literal & 1 else f"n{literal >> 1}"

        held = "".join(f"n{node}, " for node in state)
        lines = [f"seen += {held}"]
        for node in loop:
            a, b, c = map(value, gates.operands[node].tolist())
            lines.append(
                f"n{node} = "
                + (f"{a} ^ {b} ^ {c}" if gates.kinds[node] == XOR else f"{b} | {c} if {a} else {b} & {c}")
            )
        lines.append(f"{held} = " + "".join(f"{value(literal)}, " for literal in gates.next_state.tolist()))
        columns = "".join(f"n{node}, " for node in outside.tolist())
        head = f"def ticks(rows, seen, {held}):\n for {columns}_, in rows:"
        names: dict[str, Any] = {}
        exec("\n  ".join([head, *lines]), names)  # made of node numbers alone, with no text of the user's
        self._ticks = names["ticks"]

    def states(self, start: Bits, rows: Bits) -> Bits:
        """The state before each row, a column each."""
        seen: list[int] = []
        self._ticks(self._engine.run_rows(rows).tolist(), seen, *start.tolist())
        return np.frombuffer(bytes(seen), np.uint8).reshape(len(rows), -1).T


def loop_of(gates: Gates) -> list[int]:
    """The gates that read the state and that the next state needs, in order."""
    reads_state = bytearray(len(gates))
    for node in (gates.state >> 1).tolist():
        reads_state[node] = True
    nodes = needed_by(gates, gates.next_state)
    for node, (a, b, c) in zip(nodes, (gates.operands[nodes] >> 1).tolist(), strict=True):
        reads_state[node] = reads_state[a] | reads_state[b] | reads_state[c]
    return [node for node in nodes if reads_state[node]]
