"""What the teacher has set, and whether some gates do it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..checking import Counterexample, check_gates
from ..checking.machine import Machine
from ..checking.model import UNDEFINED, stimulus_of
from ..checking.subject import Subject
from ..circuit import Circuit
from ..diagnostics import InputError, counted, suggestion
from ..loading import Source, load
from ..names import port_names
from ..readback import Gates
from ..spec import Spec, unmet_expectations
from ..spec.expectations import Cases
from ..trace import Trace
from .ports import port_faults
from .tables import SUFFIXES, Table, read_table

_SHOWN_TICKS, _SHOWN_PORTS = 20, 12


class WrongAnswer(Exception):
    """The text says what a student would have to change."""


@dataclass(frozen=True)
class Exercise:
    """With a `table`, the circuit only stands in for its ports. `files` are the teacher's."""

    circuit: Circuit
    files: tuple[Path, ...]
    table: Table | None = None

    @classmethod
    def of(cls, solution: Source, outputs: Sequence[str]) -> "Exercise":
        if isinstance(solution, Path | str) and Path(solution).suffix.lower() in SUFFIXES:
            table = read_table(Path(solution), outputs)
            return cls(table.stand_in({}), (Path(solution),), table)
        spec = load(solution)
        if unmet := unmet_expectations(spec):
            raise InputError("the solution does not do what it says is expected:", *unmet)
        circuit = spec.circuit
        if strangers := [name for name in outputs if name not in circuit.outputs]:
            raise InputError(
                f"there is no output {strangers[0]!r}{suggestion(strangers[0], circuit.outputs)}"
            )
        if outputs:
            circuit = Circuit(circuit.name, circuit.inputs, outputs, circuit.elements, circuit.timing)
        return cls(circuit, spec.files)

    def fitted_to(self, gates: Gates, is_spec: bool) -> Circuit:
        """The circuit that these gates should match. Raises `WrongAnswer` unless they have its ports."""
        circuit, ports = self.circuit, port_names(self.circuit)
        if self.table is not None:
            found, named = {**gates.inputs, **gates.outputs}, {**ports.inputs, **ports.outputs}
            circuit = self.table.stand_in({name: len(found.get(port, ())) for name, port in named.items()})
        if faults := port_faults(Subject(circuit, gates=gates), gates, is_spec):
            raise WrongAnswer("; ".join(faults))
        return circuit

    def judge(self, circuit: Circuit, gates: Gates, seconds: float) -> tuple[str, str]:
        """How strong the check was, and a sentence on it. `circuit` is from `fitted_to`."""
        marked = port_names(circuit).outputs.values()
        gates = replace(
            gates,
            outputs={port: gates.outputs[port] for port in marked},
            undefined={port: gates.undefined[port] for port in marked},
        )
        subject = Subject(circuit, gates=gates)
        if faults := subject.faults():
            raise WrongAnswer("; ".join(faults))
        if self.table is not None:
            return "table", _run_table(self.table, subject)
        verdict = check_gates(Spec(circuit), gates, None, seconds=seconds)
        if not verdict.passed:
            found = verdict.counterexample
            raise WrongAnswer(_in_words(found) if found else "; ".join(verdict.faults))
        if verdict.strength == "sampled":
            return "sampled", f"right on {verdict.method}; not proved for the rest"
        return "proved", "right on every " + ("sequence of inputs" if circuit.clocked else "input")


def _run_table(table: Table, subject: Subject) -> str:
    circuit, machine = subject.circuit, Machine(subject)
    cases = Cases(table.rows, circuit.inputs, circuit.output_shapes, circuit.clocked)
    seen = np.vstack(list(machine.run([stimulus_of(circuit, cases.inputs).T])))
    outputs = Trace.from_matrix(circuit.output_shapes, (seen == 1).view(np.uint8))
    undefined = Trace.from_matrix(circuit.output_shapes, (seen == UNDEFINED).view(np.uint8))
    for row, sentence in cases.mismatches(outputs, 1, undefined):
        raise WrongAnswer(f"{sentence} (line {table.rows.lines[row]} of the table)")
    return f"right on all {counted(len(table.rows.rows), 'row')} of the table"


def _in_words(counterexample: Counterexample) -> str:
    found = counterexample.as_dict()
    ticks, resets = found["inputs"], found["rst"]
    faults = " and ".join(
        f"{name} should be {found['expected'][name]} but is {found['seen'][name]}"
        for name in counterexample.wrong[:_SHOWN_PORTS]
    )
    histories = {name: [tick[name] for tick in ticks] for name in ticks[0]}
    if resets and any(resets):
        histories = {"rst": resets, **histories}
    rest = ""
    if len(histories) > _SHOWN_PORTS:
        histories, rest = {name: values for name, values in histories.items() if any(values)}, "the rest 0"
    given = [f"{name} = {_history(values)}" for name, values in histories.items()] + [rest] * bool(rest)
    if resets is None:
        return f"with {', '.join(given)}, {faults}" if given else faults
    span = f"ticks 0 to {len(ticks) - 1}" if len(ticks) > 1 else "tick 0"
    return f"at tick {len(ticks) - 1}, {faults}" + (
        f", given {' and '.join(given)} on {span}" if given else ""
    )


def _history(values: Sequence[object]) -> str:
    if len(values) > _SHOWN_TICKS and all(value == values[0] for value in values):
        return f"{values[0]} throughout"
    return "... " * (len(values) > _SHOWN_TICKS) + " ".join(map(str, values[-_SHOWN_TICKS:]))
