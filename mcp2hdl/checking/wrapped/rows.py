"""A table of inputs through a wrapper's ports, for `sim`."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...trace import Bits
from ...wrappers import Design
from ..subject import Subject
from .reading import driver_of
from .script import Rows

_LANES = 64


class RowSimulator:
    """A `Simulator` with no latency. Raises `Fault` if the Verilog breaks a rule of its ports."""

    batch = 16384

    def __init__(self, subject: Subject) -> None:
        self._design = design = Design(subject.circuit, subject.options)
        self._driver = driver_of(
            design, subject.verilog if subject.file else design.verilog, subject.file, _LANES
        )

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        if not self._design.circuit.clocked:
            for rows in batches:
                yield self._side_by_side(np.array_split(rows, _LANES))
        elif pieces := list(batches):
            # What follows a reset is a run of its own.
            rows = np.vstack(pieces)
            runs = np.split(rows, np.flatnonzero(rows[:, self._design.row_bits]) + 1)
            for start in range(0, len(runs), _LANES):
                yield self._side_by_side(runs[start : start + _LANES])

    def _side_by_side(self, runs: list[Bits]) -> Bits:
        design, longest = self._design, max(1, *map(len, runs))
        inputs = np.zeros((longest, design.row_bits, _LANES), np.uint8)
        for lane, run in enumerate(runs):
            inputs[: len(run), :, lane] = run[:, : design.row_bits]
        self._driver.power_up()
        results = self._driver.rows(Rows(inputs, np.zeros((longest, design.result_bits, _LANES), np.uint8)))
        return np.vstack([results[: len(run), :, lane] for lane, run in enumerate(runs)])
