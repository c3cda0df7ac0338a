"""Marking one submission. As a program, this marks each that comes on its standard input."""

import os
import pickle
import sys
from dataclasses import replace
from pathlib import Path

from ..circuit import Circuit
from ..diagnostics import InputError, Problem
from ..names import PortNames, port_names
from .exercise import Exercise, WrongAnswer
from .limits import Limits, largest_weight, neuron_count
from .marks import Mark
from .reading import read_circuit, read_gates
from .spec_gates import gates_of
from .submissions import SPEC, Submission

_SHOWN_PROBLEMS = 3
_NO_NEURONS = "its outputs are right, but limits on neurons and weights cannot be checked in Verilog"


def mark(exercise: Exercise, submission: Submission, limits: Limits, allow_verilog: bool) -> Mark:
    ports = port_names(exercise.circuit)
    found = Mark(submission.name, False, "")
    faults: list[str] = []
    try:
        files = submission.files()
        if files[0].suffix.lower() in SPEC:
            names = {exercise.circuit.name, *(path.stem for path in exercise.files[:1])}
            circuit = read_circuit(submission, files, {name.casefold() for name in names})
            own_ports = _ports(circuit, ports)
            gates = gates_of(circuit, own_ports)
            wanted = exercise.fitted_to(gates)
            shapes = {ports.inputs[name]: shape for name, shape in wanted.inputs.items()}
            size = (
                neuron_count(circuit),
                largest_weight(circuit, map(shapes.__getitem__, own_ports.inputs.values())),
            )
            found, faults = replace(found, neurons=size[0], largest_weight=size[1]), limits.breaches(*size)
        else:
            gates = read_gates(
                submission, files, ports.module, [*ports.inputs.values(), *ports.outputs.values()]
            )
            wanted = exercise.fitted_to(gates)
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


def _ports(circuit: Circuit, wanted: PortNames) -> PortNames:
    if circuit.clocked and not wanted.controls:
        raise WrongAnswer("it has delays, and the exercise has none")
    own = port_names(circuit, module=wanted.module)
    return replace(own, controls=wanted.controls)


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
    exercise, limits, allow_verilog = pickle.load(requests)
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
