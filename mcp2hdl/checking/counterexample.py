"""A run on which the hardware and the spec differ."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..circuit import BIT
from ..diagnostics import counted
from ..files import replacing
from ..trace import Bits, Trace
from ..trace_files import format_csv, write_vcd
from .model import ENABLE, RESET, UNDEFINED, Model
from .subject import Subject

_SHOWN_TICKS, _SHOWN_PORTS = 12, 40


def _value(trace: Trace, name: str, row: int) -> Any:
    """A number or a list of them, or binary digits, highest first, if one of them is x."""
    bits = trace.bits[name][row]
    if (bits == UNDEFINED).any():
        return "".join("01x"[bit] for bit in reversed(bits))
    return trace.select(np.array([row]))[name].tolist()[0]


def _listed(trace: Trace, row: int) -> str:
    values = {"rst": int(trace.reset[row])} if trace.reset is not None else {}
    values |= {name: _value(trace, name, row) for name in trace.shapes}
    pairs = [f"{name} = {value}" for name, value in values.items()]
    if len(pairs) > _SHOWN_PORTS:
        pairs = [f"{name} = {value}" for name, value in values.items() if value != 0] + ["the rest 0"]
    return ", ".join(pairs) or "none"


@dataclass(frozen=True, eq=False)
class Counterexample:
    """A row per tick from power-up, of which the last is wrong. An x among the `seen` bits is a 2.

    `neuron` is the first that differs, where the Verilog has a wire for it.
    """

    module: str
    inputs: Trace
    expected: Trace
    seen: Trace
    neuron: str | None = None

    @property
    def wrong(self) -> list[str]:
        """The outputs that differ on the last tick."""
        return [
            name for name, bits in self.seen.bits.items() if (bits[-1] != self.expected.bits[name][-1]).any()
        ]

    def __str__(self) -> str:
        last = len(self.inputs) - 1
        if self.inputs.reset is None:
            lines = [f"inputs: {_listed(self.inputs, last)}"]
        else:
            first = max(0, last + 1 - _SHOWN_TICKS)
            lines = [f"after {counted(first, 'earlier tick')}:"] * (first > 0)
            lines += [f"inputs at tick {row}: {_listed(self.inputs, row)}" for row in range(first, last + 1)]
        for name in self.wrong[:_SHOWN_PORTS]:
            expected, seen = _value(self.expected, name, last), _value(self.seen, name, last)
            lines.append(f"output {name}: expected {expected}, saw {seen}{self._differing_bits(name)}")
        return "\n".join(lines + [f"the first neuron that differs is {self.neuron}"] * bool(self.neuron))

    def _differing_bits(self, name: str) -> str:
        shape, bits = (
            self.seen.shapes[name],
            np.flatnonzero(self.seen.bits[name][-1] != self.expected.bits[name][-1]),
        )
        if shape.is_number or shape.width == 1:
            return ""
        return f" (at {', '.join(f'{name}[{bit}]' for bit in bits[:8])}{', ...' * (len(bits) > 8)})"

    def as_dict(self) -> dict[str, Any]:
        rows, reset = range(len(self.inputs)), self.inputs.reset
        return {
            "inputs": [{name: _value(self.inputs, name, row) for name in self.inputs.shapes} for row in rows],
            "rst": None if reset is None else reset.astype(int).tolist(),
            "expected": {name: _value(self.expected, name, rows[-1]) for name in self.expected.shapes},
            "seen": {name: _value(self.seen, name, rows[-1]) for name in self.seen.shapes},
            "neuron": self.neuron,
        }

    def save(self, folder: Path | str) -> tuple[Path, Path]:
        """Write a table that `sim` replays, and a waveform with each output beside what was expected."""
        table, waves = (Path(folder, f"{self.module}_counterexample.{kind}") for kind in ("csv", "vcd"))
        shown = self.inputs
        for name, shape in self.seen.shapes.items():
            undefined = self.seen.bits[name] == UNDEFINED
            bits = {name: self.seen.bits[name] * ~undefined, f"{name}_expected": self.expected.bits[name]}
            bits |= {f"{name}_is_x": undefined.view(np.uint8)} if undefined.any() else {}
            shown = shown.beside(Trace(dict.fromkeys(bits, shape), bits, len(shown)))
        with replacing(table) as draft:  # so that the two are never of different runs
            draft.write_bytes(format_csv(self.inputs).encode())
            write_vcd(waves, shown, self.module, self.inputs.reset is not None)
        return table, waves


def counterexample(subject: Subject, run: Bits, seen: Bits, neuron: str | None) -> Counterexample:
    circuit = subject.circuit
    inputs = Trace.from_matrix(
        circuit.inputs, run[:, :RESET], run[:, RESET] if subject.ports.controls else None
    )
    if not run[:, ENABLE].all():
        inputs = inputs.beside(Trace.from_matrix({"ce": BIT}, run[:, ENABLE:]))
    expected, due = Model(circuit, subject.latency).follow(run)
    expected[~due] = seen[~due] & 1  # nothing is expected of a pipeline that is still filling
    wanted, given = (Trace.from_matrix(circuit.output_shapes, bits) for bits in (expected, seen))
    return Counterexample(subject.ports.module, inputs, wanted, given, neuron)
