"""Marking one submission. As a program, this marks each that comes on its standard input."""

import os
import pickle
import sys
from dataclasses import replace
from pathlib import Path

from ..circuit import Circuit
from ..diagnostics import InputError, Problem
from ..names import port_names
from ..readback import Gates, read_verilog
from .archives import unpacked
from .exercise import Exercise, WrongAnswer
from .limits import Limits, largest_weight, neuron_count
from .marks import Mark
from .ports import spec_ports, verilog_ports
from .reading import read_circuit, read_gates
from .spec_gates import gates_of
from .submissions import SPEC, Submission, suffix_of

_SHOWN_PROBLEMS = 3
_NO_NEURONS = "its outputs are right, but limits on neurons and weights cannot be checked in Verilog"


def mark(exercise: Exercise, submission: Submission, limits: Limits, allow_verilog: bool) -> Mark:
    found = Mark(submission.name, False, "")
    faults: list[str] = []
    try:
        with unpacked(submission) as submission:
            circuit, gates = _read(exercise, submission)
        wanted = exercise.fitted_to(gates, is_spec=circuit is not None)
        if circuit is not None:
            shapes = {port: wanted.inputs[name] for name, port in port_names(wanted).inputs.items()}
            in_its_order = [shapes[port] for port in gates.inputs if port in shapes]
            neurons, weight = neuron_count(circuit), largest_weight(circuit, in_its_order)
            found = replace(found, neurons=neurons, largest_weight=weight)
            faults = limits.breaches(neurons, weight)
        check, sentence = exercise.judge(wanted, gates, limits.seconds / 4)
    except WrongAnswer as error:
        return replace(found, reason="; ".join([str(error), *faults]))
    except InputError as error:
        causes = (_briefly(problem, submission) for problem in error.problems[:_SHOWN_PROBLEMS])
        return replace(found, reason=f"it cannot be read: {'; '.join(causes)}")
    if faults:
        return replace(found, reason=f"its outputs are right, but {'; '.join(faults)}", check=check)
    if found.neurons is None and limits.need_a_spec and not allow_verilog:
        return replace(found, reason=f"{_NO_NEURONS}; --allow-verilog waives them", check=check)
    return replace(found, passed=True, reason=sentence, check=check)


def _read(exercise: Exercise, submission: Submission) -> tuple[Circuit | None, Gates]:
    files, ports = submission.files(), port_names(exercise.circuit)
    any_case = exercise.table is not None  # as a table's header may have everywhere
    if suffix_of(files[0]) not in SPEC:
        named = [*ports.inputs.values(), *ports.outputs.values()]
        return None, verilog_ports(read_gates(submission, files, ports.module, named), ports, any_case)
    names = [exercise.circuit.name, *(path.stem for path in exercise.files[:1])]
    circuit = read_circuit(submission, files, [name.casefold() for name in names])
    if circuit.clocked and not ports.controls:
        raise WrongAnswer("it has delays, and the exercise has none")
    return circuit, gates_of(circuit, spec_ports(circuit, ports, any_case))


def _briefly(problem: Problem, submission: Submission) -> str:
    """Marks go to students, who should not see where the teacher keeps things."""
    file = None if problem.file is None else Path(problem.file)
    if file is not None and file.is_relative_to(submission.path.parent):
        file = file.relative_to(submission.path.parent)
    place = ", line ".join(str(each) for each in (file and file.as_posix(), problem.line) if each)
    message = problem.message.replace(f"{submission.path.parent}{os.sep}", "")
    return f"{place}: {message}" if place else message


def serve() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    exercise, limits, allow_verilog, expects_verilog = pickle.load(requests)
    if expects_verilog:  # where no cache can be written, each process compiles Yosys, on nobody's time
        read_verilog("module ready (output y); endmodule")
    reply = None
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        submission = pickle.load(requests)  # this ends the program if the grader has gone
        try:
            reply = mark(exercise, submission, limits, allow_verilog)
        except Exception as error:  # whatever one submission sets off, the others are still marked
            reply = Mark(submission.name, False, f"it could not be checked: {type(error).__name__}: {error}")


if __name__ == "__main__":
    serve()
