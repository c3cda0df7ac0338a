"""Behaviour that a spec says its circuit has, and the check of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..circuit import BIT, Shape, Slice
from ..diagnostics import InputError, Problem, counted, suggestion
from ..reference import evaluate
from ..trace import Trace, in_decimal, to_bits
from ..trace_files.columns import Headings, coverage_faults
from .model import Spec

MAX_CASES = 1 << 20
_MAX_CASE_BITS = 1 << 28
_SHOWN_ROWS = 10


@dataclass(frozen=True)
class Expectation:
    """Rows of inputs and outputs; for a clocked circuit, a row per tick from the start.

    None is a don't-care: any value of an output, and every value of an input. `file` and `lines` say
    where the rows were written.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[int | None]]
    name: str = ""
    file: Path | None = field(default=None, compare=False)
    lines: Sequence[int] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        rows = tuple(tuple(None if value is None else int(value) for value in row) for row in self.rows)
        vars(self).update(columns=tuple(self.columns), rows=rows)


class Cases:
    """An expectation fitted to ports: `inputs` has every case, with the don't-cares written out.

    Raises `InputError` if it does not fit; a problem's key is then the row, or empty for the header.
    """

    def __init__(
        self,
        expectation: Expectation,
        inputs: Mapping[str, Shape],
        outputs: Mapping[str, Shape],
        clocked: bool,
    ) -> None:
        self.expectation, self.clocked = expectation, clocked
        driven = {"rst": BIT, **inputs} if clocked else dict(inputs)
        self._given, self._wanted = _split_columns(expectation.columns, driven, inputs, outputs)
        if problems := self._row_problems():
            raise InputError(*problems)
        cells = np.array(expectation.rows, object).reshape(len(expectation.rows), -1)
        self._free = np.equal(cells, np.array(None))
        self._values = np.where(self._free, 0, cells)
        self._shapes, self._driven = inputs, driven
        self._counts = self._cases_per_row()

    def _row_problems(self) -> list[Problem]:
        columns, problems = self.expectation.columns, []
        numbers = {n: piece.shape.as_one_number for n, piece in (self._given | self._wanted).items()}
        limits = [(numbers[n].lowest, numbers[n].highest) for n in range(len(columns))]
        for index, row in enumerate(self.expectation.rows):
            faults = []
            if len(row) != len(columns):
                faults.append(
                    f"this row has {counted(len(row), 'value')}, and the header has {len(columns):,}"
                )
            for position, value in enumerate(() if faults else row):
                if value is None and self.clocked and position in self._given:
                    faults.append(f"{columns[position]!r} needs a value on every tick")
                elif value is not None and not limits[position][0] <= value <= limits[position][1]:
                    faults.append(f"{columns[position]!r} must be {numbers[position].span}")
            problems += [Problem(fault, key=(index,)) for fault in faults]
        if not problems and all(row[n] is None for row in self.expectation.rows for n in self._wanted):
            problems.append(Problem("this expects nothing: give some row a value for an output"))
        return problems

    def _cases_per_row(self) -> NDArray[np.int64]:
        free_bits = np.zeros(len(self._free), np.int64)
        for position, piece in self._given.items():
            free_bits += self._free[:, position] * piece.shape.width
        counts = 1 << np.minimum(free_bits, 32)
        limit = min(MAX_CASES, _MAX_CASE_BITS // (1 + sum(shape.width for shape in self._driven.values())))
        if counts.sum() > limit:
            message = f"with every value for each '-' among its inputs, this is more than {limit:,} cases"
            raise InputError(Problem(message, key=(int(counts.argmax()),)))
        return counts

    @cached_property
    def _row_of_case(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self._counts)), self._counts)

    @cached_property
    def inputs(self) -> Trace:
        rows, counts = self._row_of_case, self._counts
        counter = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        bits = {name: np.zeros((len(rows), shape.width), np.uint8) for name, shape in self._driven.items()}
        for position, piece in reversed(self._given.items()):
            column, free = (
                to_bits(self._values[:, position], piece.shape.width)[rows],
                self._free[rows, position],
            )
            if free.any():
                column[free] = to_bits(counter[free], piece.shape.width)
                counter[free] >>= piece.shape.width
            bits[str(piece.signal)][:, piece.bits] = column
        reset = bits.pop("rst")[:, 0].astype(bool) if self.clocked and "rst" not in self._shapes else None
        return Trace(self._shapes, bits, len(rows), reset)

    def mismatches(
        self, outputs: Trace, most: int = _SHOWN_ROWS, undefined: Trace | None = None
    ) -> list[tuple[int, str]]:
        """The first rows that these outputs do not meet, each with a sentence on one of its cases.

        `undefined` has a 1 for each bit that is x, which meets only a don't-care.
        """
        rows, columns = self._row_of_case, self.expectation.columns
        seen = {position: outputs.numbers(piece) for position, piece in self._wanted.items()}
        if undefined is not None:
            for position, piece in self._wanted.items():
                seen[position] = np.where(undefined.numbers(piece), "x", seen[position].astype(object))
        wrong = {n: (seen[n] != self._values[rows, n]) & ~self._free[rows, n] for n in seen}
        failing = np.flatnonzero(np.any(list(wrong.values()), axis=0))
        found = []
        for case in failing[np.unique(rows[failing], return_index=True)[1][:most]].tolist():
            row = int(rows[case])
            faults = " and ".join(
                f"{columns[n]} should be {in_decimal(self._values[row, n])} "
                f"but is {in_decimal(seen[n][case])}"
                for n in seen
                if wrong[n][case]
            )
            found.append((row, f"{self._circumstances(case)}{faults}"))
        return found

    def _circumstances(self, case: int) -> str:
        one = self.inputs.select(slice(case, case + 1))
        given = [
            f"{self.expectation.columns[n]} = {in_decimal(one.numbers(piece)[0])}"
            for n, piece in self._given.items()
            if piece.signal in one.bits
        ]
        listed = ", ".join(given[:24]) + (", ..." if given[24:] else "")
        return (f"at tick {case}, " if self.clocked else "") + (f"with {listed}, " if given else "")


def _split_columns(
    columns: Sequence[str],
    driven: Mapping[str, Shape],
    needed: Mapping[str, Shape],
    outputs: Mapping[str, Shape],
) -> tuple[dict[int, Slice], dict[int, Slice]]:
    """Where an output names an input, the first column of that name is the input."""
    ins, outs = Headings(driven), Headings(outputs)
    given: dict[int, Slice] = {}
    wanted: dict[int, Slice] = {}
    faults, seen = [], set()
    for position, heading in enumerate(columns):
        try:
            is_output = heading in outputs and (heading in seen or heading not in driven)
            if not is_output and (piece := ins.find(heading)):
                given[position] = piece
            elif piece := outs.find(heading) or outs.find(heading.removesuffix("_out")):
                wanted[position] = piece
            else:
                faults.append(
                    f"no input or output is named {heading!r}{suggestion(heading, [*driven, *outputs])}"
                )
        except InputError as error:
            faults.append(str(error))
        seen.add(heading)
    if faults := faults or coverage_faults(driven, given.values(), needed, ()):
        raise InputError(*faults)
    return given, wanted


def unmet_expectations(spec: Spec) -> list[str]:
    """A sentence for each row that the circuit does not meet, up to ten for each table or trace."""
    circuit, sentences = spec.circuit, []
    for expectation in spec.expectations:
        cases = Cases(expectation, circuit.inputs, circuit.output_shapes, circuit.clocked)
        for row, sentence in cases.mismatches(evaluate(circuit, cases.inputs)):
            line = expectation.lines[row] if expectation.lines else None
            title = f"{expectation.name}: " if expectation.name else ""
            sentences.append(str(Problem(title + sentence, expectation.file, line)))
    return sentences
