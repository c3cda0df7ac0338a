"""Run a design's Verilog on inputs."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import ArrayLike

from ..circuit import BIT, Circuit
from ..diagnostics import HardwareError, InputError, Problem, counted
from ..files import real_path, replacing
from ..loading import Source, load
from ..options import Options
from ..progress import progress
from ..trace import Bits, Trace
from ..trace_files import format_csv, read_trace_chunks, write_vcd
from .arrays import as_rows, bits_of, values_of
from .model import RESET, UNDEFINED, input_width, stimulus_of, with_controls
from .simulators import Simulator, simulator_named
from .subject import subject_of


class Simulation:
    """A design that is compiled once and can be run many times, each from power-up.

    It is the Verilog file `verilog`, or else what the spec compiles to with `options`. A pipeline's latency
    is taken out, so that row t of the outputs belongs to row t of the inputs.
    """

    def __init__(
        self,
        source: Source,
        options: Options | None = None,
        *,
        simulator: str = "builtin",
        verilog: Path | str | None = None,
    ) -> None:
        make = simulator_named(simulator)
        self.circuit = load(source).circuit
        self._subject = subject_of(self.circuit, options, verilog)
        self._simulator: Simulator
        if self._subject.options.wrapped:
            from .wrapped import RowSimulator

            if simulator != "builtin":
                raise InputError("only the built-in simulator runs a table of inputs through a wrapper")
            self._simulator = RowSimulator(self._subject)
            self._subject = subject_of(self.circuit, None, None)
            return
        if verilog is not None and (faults := self._subject.faults()):
            raise HardwareError("\n  ".join([f"{verilog} cannot be simulated:", *faults]))
        self._simulator = make(self._subject)

    def run(self, inputs: Any, reset: ArrayLike | None = None) -> Any:
        """An array gives an array. A `Trace`, a mapping of names to values or a CSV file gives a `Trace`.

        An array has a row per tick, and a column for each bit of a bus and each number, in the spec's order.
        """
        circuit = self.circuit
        if reset is not None and isinstance(inputs, Trace | Path | str):
            raise InputError("a trace or a file brings its own reset")
        if isinstance(inputs, Path | str):
            return Trace.joined([outputs for _, outputs in self.stream(_read(circuit, inputs))])
        if isinstance(inputs, Mapping):
            inputs = Trace.from_values(circuit.inputs, inputs, reset)
        if isinstance(inputs, Trace):
            return next(self.stream([inputs]))[1]
        rows = as_rows(circuit.inputs, inputs)
        resets = None if reset is None else Trace.from_values({"rst": BIT}, {"rst": reset})["rst"]
        if resets is not None and len(resets) != len(rows):
            raise InputError(f"there are {counted(len(rows), 'row')} of inputs, and {len(resets):,} of reset")
        bits = np.empty((len(rows), sum(self._subject.output_widths.values())), np.uint8)
        done = 0
        for piece in self._outputs(self._stimuli(rows, resets), len(rows)):
            bits[done : done + len(piece)] = piece
            done += len(piece)
        return values_of(circuit.output_shapes, bits)

    def _stimuli(self, rows: np.ndarray, resets: np.ndarray | None) -> Iterator[Bits]:
        shapes, batch = self.circuit.inputs, self._simulator.batch
        only_bits = not any(shape.is_number for shape in shapes.values())
        for start in range(0, len(rows), batch):
            stimulus = bits_of(shapes, rows[start : start + batch], start, only_bits)
            if self._subject.ports.controls:
                stimulus = with_controls(stimulus.T).T
                stimulus[:, RESET] = 0 if resets is None else resets[start : start + batch]
            yield stimulus

    def stream(self, chunks: Iterable[Trace]) -> Iterator[tuple[Trace, Trace]]:
        """One run of any length in bounded memory: yields each chunk of inputs with its outputs."""
        waiting: deque[Trace] = deque()
        shapes, batch = self.circuit.output_shapes, self._simulator.batch

        def stimuli() -> Iterator[Bits]:
            for chunk in chunks:
                for name, shape in self.circuit.inputs.items():
                    if name not in chunk.shapes or chunk.shapes[name].width != shape.width:
                        raise InputError(
                            f"the inputs need a signal {name!r} of {counted(shape.width, 'bit')}"
                        )
                waiting.append(chunk)
                for start in range(0, len(chunk), batch):
                    yield stimulus_of(self.circuit, chunk.select(slice(start, start + batch))).T

        pieces, rows = [], 0
        empty = np.zeros((0, sum(shape.width for shape in shapes.values())), np.uint8)
        for piece in itertools.chain(self._outputs(stimuli()), [empty]):
            pieces.append(piece)
            rows += len(piece)
            while waiting and len(waiting[0]) <= rows:
                ready, *pieces = np.split(np.vstack(pieces), [len(waiting[0])])
                rows -= len(ready)
                yield waiting.popleft(), Trace.from_matrix(shapes, ready)

    def _outputs(self, stimuli: Iterable[Bits], total: int | None = None) -> Iterator[Bits]:
        latency = self._subject.latency
        flush = [with_controls(np.zeros((input_width(self.circuit), latency), np.uint8)).T] * (latency > 0)
        row = -latency
        with progress("simulating", total, "row") as bar:
            for piece in self._simulator.run(itertools.chain(stimuli, flush)):
                piece, row = piece[max(0, -row) :], row + len(piece)
                if piece.max(initial=0) == UNDEFINED:
                    seen = Trace.from_matrix(self.circuit.output_shapes, piece)
                    at = int(piece.max(axis=1).argmax())
                    name = next(name for name, bits in seen.bits.items() if UNDEFINED in bits[at])
                    raise HardwareError(f"the output {name} is x in row {row - len(piece) + at}")
                bar.update(len(piece))
                yield piece


def _read(circuit: Circuit, table: Path | str) -> Iterator[Trace]:
    return read_trace_chunks(table, circuit.inputs, True, ignore=circuit.outputs)


def simulate(
    source: Source,
    inputs: Any,
    options: Options | None = None,
    *,
    reset: ArrayLike | None = None,
    **settings: Any,
) -> Any:
    """Compile a spec and run its Verilog once. See `Simulation` for the settings and `run` for the inputs."""
    return Simulation(source, options, **settings).run(inputs, reset)


def simulate_table(
    source: Source,
    table: Path | str,
    output: Path | str | TextIO,
    options: Options | None = None,
    *,
    vcd: Path | str | None = None,
    simulator: str = "builtin",
    verilog: Path | str | None = None,
) -> None:
    """Stream a CSV file of inputs through a design, and write the CSV of outputs to a file or a stream."""
    spec = load(source)
    _refuse_to_overwrite([*spec.files, table, verilog], [output, vcd])
    chunks = _read(spec.circuit, table)
    first = next(chunks)  # a table that does not fit is refused before the design is compiled
    simulation = Simulation(spec, options, simulator=simulator, verilog=verilog)
    with ExitStack() as stack:
        if isinstance(output, Path | str):
            draft = stack.enter_context(replacing(Path(output)))
            output = stack.enter_context(draft.open("w", encoding="utf-8", newline=""))

        def written(file: TextIO) -> Iterator[Trace]:
            for inputs, outputs in simulation.stream(itertools.chain([first], chunks)):
                file.write(format_csv(outputs, header=inputs is first))
                file.flush()  # a full disk shows before the waveform takes its place
                yield inputs.beside(outputs)

        if vcd is None:
            deque(written(output), maxlen=0)
        else:
            write_vcd(vcd, written(output), spec.circuit.name, spec.circuit.clocked)


def _refuse_to_overwrite(read: Iterable[object], written: Iterable[object]) -> None:
    taken = {real_path(Path(path)) for path in read if isinstance(path, Path | str)}
    for path in (Path(each) for each in written if isinstance(each, Path | str)):
        if real_path(path) in taken:
            raise InputError(Problem("this run already uses this file; write to another", path))
        if path.suffix.lower() in (".toml", ".v", ".sv"):
            raise InputError(Problem("this is the name of a design; the result is a .csv or a .vcd", path))
        taken.add(real_path(path))
