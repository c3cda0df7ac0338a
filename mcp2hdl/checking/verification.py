"""Check Verilog against a spec, as strongly as is asked and as can be had."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..diagnostics import InputError, counted
from ..loading import Source, load
from ..netlist import Hardware
from ..options import Options
from ..progress import progress
from ..readback import Gates
from ..spec import Spec, unmet_expectations
from ..trace import Bits
from .comparison import QUICK, THOROUGH, Comparison
from .counterexample import counterexample
from .coverage import Tally
from .harness import rows_within
from .locating import first_wrong_neuron
from .machine import Machine
from .model import Model, stimulus_of
from .shrinking import shrunk
from .simulators import simulator_named
from .subject import Subject, subject_of
from .vectors import one_run
from .verdict import Strength, Verdict

PROOF_SECONDS, _BRIEF_SECONDS = 120, 10
# What the verdict calls each outside simulator's subject, and the work and the ticks that it gets.
_OUTSIDE = {
    "amaranth": ("the Component in Amaranth's simulator (not the Verilog file)", 1_000_000, (32, 1024)),
    "icarus": ("{} in Icarus", 6_000_000, (64, 4096)),
    "verilator": ("{} in Verilator", 1_000_000_000, (1024, 16384)),
}


def verify(
    source: Source,
    options: Options | None = None,
    *,
    verilog: Path | str | None = None,
    prove: bool = False,
    seconds: float = PROOF_SECONDS,
    simulator: str = "builtin",
) -> Verdict:
    """Check the Verilog file `verilog` against a spec, or else what the spec compiles to with `options`.

    With `prove`, only a proof passes; `seconds` limits the search for one.
    """
    simulator_named(simulator)
    if not seconds > 0:
        raise InputError(f"the time for a proof must be above 0 seconds, not {seconds}")
    spec = load(source)
    subject = subject_of(spec.circuit, options, verilog)
    if subject.options.wrapped:
        from .wrapped import check_subject

        verdict = check_subject(spec, subject, seconds, simulator)
    else:
        verdict = _check(spec, subject, prove, seconds, simulator)
    return replace(verdict, strength="unknown") if prove and verdict.strength == "sampled" else verdict


def assert_matches(source: Source, verilog: Path | str | None = None, **settings: Any) -> Verdict:
    """For a test suite: raise `AssertionError`, with the verdict, unless `verify` passes.

    Unless `prove` is given, it tries briefly for a proof, and without one is content with vectors.
    """
    __tracebackhide__ = True
    brief: dict[str, Any] = {} if "prove" in settings else {"prove": True, "seconds": _BRIEF_SECONDS}
    verdict = verify(source, verilog=verilog, **brief | settings)
    if brief and verdict.strength == "unknown":
        verdict = replace(verdict, strength="sampled")
    if not verdict.passed:
        raise AssertionError(str(verdict))
    return verdict


def check_hardware(
    spec: Spec, hardware: Hardware, verilog: str, *, prove: bool = True, seconds: float = PROOF_SECONDS
) -> Verdict:
    """Check the text that was written for this hardware: by a proof, or where none is found by vectors."""
    return _check(spec, Subject(spec.circuit, hardware=hardware, verilog=verilog), prove, seconds)


def check_gates(
    spec: Spec, gates: Gates, hardware: Hardware | None, *, prove: bool = True, seconds: float = PROOF_SECONDS
) -> Verdict:
    """Like `check_hardware`, for Verilog that has been read back already."""
    return _check(spec, Subject(spec.circuit, hardware=hardware, gates=gates), prove, seconds)


def _check(spec: Spec, subject: Subject, prove: bool, seconds: float, simulator: str = "builtin") -> Verdict:
    verdict = Verdict(spec.circuit.name, "refuted", subject.file.name if subject.file else "the Verilog")
    if unmet := unmet_expectations(spec):
        return replace(verdict, method="the spec does not do what it says is expected", faults=tuple(unmet))
    if (simulator != "amaranth" or prove or subject.file) and (faults := subject.faults()):
        return replace(verdict, faults=tuple(faults))
    verdict = replace(verdict, notes=tuple(_conditions(subject)))
    if simulator == "builtin":
        return _search(verdict, subject, prove, seconds)
    simulated = _simulate(verdict, subject, simulator)
    if not (prove and simulated.passed):
        return simulated
    also = f"{simulated.subject} matches the spec on {simulated.method}"
    return _search(replace(verdict, notes=(*verdict.notes, also)), subject, prove, seconds)


def _conditions(subject: Subject) -> Iterator[str]:
    if subject.file and subject.latency:
        yield f"the outputs are taken {counted(subject.latency, 'tick')} late, as a pipeline's"
    if subject.file and subject.gates.needs_reset:
        yield "a register has no initial value, so the ticks count from the first reset"


def _search(verdict: Verdict, subject: Subject, prove: bool, seconds: float) -> Verdict:
    comparison, no_proof = Comparison(subject), None

    def passed(strength: Strength, method: str) -> Verdict:
        vectors, coverage = comparison.vectors, comparison.tally.coverage()
        return replace(verdict, strength=strength, method=method, vectors=vectors, coverage=coverage)

    for seed, effort in enumerate((QUICK, THOROUGH) if prove else (THOROUGH // 4,)):
        failure, everything = comparison.exhaust(effort)
        if failure is None and everything:
            return (
                passed("proved", f"exhaustive: {everything}") if prove else passed("exhaustive", everything)
            )
        if failure is None:
            failure = comparison.sample(min(effort, THOROUGH // 8), seed)
        if failure is None and prove and effort == QUICK:
            is_proved, reason, failure = _prove(comparison, seconds)
            if is_proved:
                return passed("proved", reason)
            no_proof = reason
        if failure is not None:
            return _refuted(replace(verdict, vectors=comparison.vectors), comparison, failure)
    return replace(passed("sampled", _sampled(subject, comparison.vectors)), no_proof=no_proof)


def _prove(comparison: Comparison, seconds: float) -> tuple[bool, str, Bits | None]:
    """Whether there is a proof, its method or else the obstacle, and a failing run that has been replayed."""
    from ..prove import prove

    subject = comparison.subject
    if subject.gates.may_be_undefined:
        return False, "an output may be x, as far as the structure of the Verilog shows", None
    if subject.latency and subject.latency != subject.hardware.latency:
        return False, "the compiler would give this pipeline another latency", None
    proof = prove(subject.circuit, subject.gates, subject.hints, seconds)
    failure = comparison.replay(stimulus_of(subject.circuit, proof.candidates)) if proof.candidates else None
    if proof.status == "refuted":
        return False, "the prover found a difference that does not show from the initial state", failure
    return proof.status == "proved" and failure is None, proof.reason, failure


def _sampled(subject: Subject, count: int) -> str:
    if subject.ports.controls:
        return f"{counted(count, 'tick')} of random and directed inputs, with resets"
    return counted(count, "random and directed vector")


def _refuted(verdict: Verdict, comparison: Comparison, run: Bits) -> Verdict:
    subject, run = comparison.subject, shrunk(comparison, run)
    found = counterexample(
        subject, run, next(comparison.machine.run([run])), first_wrong_neuron(subject, run)
    )
    return replace(verdict, counterexample=found)


def _simulate(verdict: Verdict, subject: Subject, name: str) -> Verdict:
    """An outside simulator takes one run, as the testbench does."""
    description, work, limits = _OUTSIDE[name]
    simulator, model = simulator_named(name)(subject), Model(subject.circuit, subject.latency)
    run, is_all = one_run(subject.circuit, subject.ports, subject.latency, rows_within(subject, work, limits))
    tally, pieces = Tally(model.reference), []
    expected, due = model.follow(run, tally.add)
    with progress("simulating", len(run), "tick") as bar:
        for piece in simulator.run(np.split(run, range(simulator.batch, len(run), simulator.batch))):
            pieces.append(piece)
            bar.update(len(piece))
    seen = np.vstack(pieces)
    verdict = replace(verdict, subject=description.format(verdict.subject), vectors=int(due.sum()))
    if (wrong := (seen != expected).any(axis=1) & due).any():
        ticks = slice(0 if subject.ports.controls else int(wrong.argmax()), int(wrong.argmax()) + 1)
        if name != "amaranth" and np.array_equal(
            next(Machine(subject).run([run[ticks]]))[-1], seen[ticks][-1]
        ):
            return _refuted(verdict, Comparison(subject), run[ticks])
        return replace(verdict, counterexample=counterexample(subject, run[ticks], seen[ticks], None))
    method = f"all {counted(len(run), 'input')}" if is_all else _sampled(subject, verdict.vectors)
    return replace(
        verdict, strength="exhaustive" if is_all else "sampled", method=method, coverage=tally.coverage()
    )
