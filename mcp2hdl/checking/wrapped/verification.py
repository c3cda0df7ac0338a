"""Check a wrapped design: its core by the usual proof, and the whole by simulation through its ports."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from ... import tools
from ...diagnostics import InputError, counted, log
from ...progress import progress
from ...readback import models_for
from ...spec import Spec, unmet_expectations
from ...trace import Bits, Trace
from ...wrappers import Design
from ...wrappers.core import STEPS
from ..counterexample import Counterexample
from ..simulators import compiled
from ..subject import Subject
from ..verdict import Verdict
from ..verification import PROOF_SECONDS, check_hardware
from .machine import Fault
from .reading import driver_of
from .script import Reset, Rows, Script, Write
from .testbench import testbench

_TICKS, _ROWS = 1500, (3, 128)
_UART_TICKS, _LONG = 5000, 30_000
_NO_PROOF = "a wrapper is simulated, not proved"


def check_subject(spec: Spec, subject: Subject, seconds: float, simulator: str) -> Verdict:
    design = Design(spec.circuit, subject.options)
    verilog = subject.verilog if subject.file else design.verilog
    return check_design(spec, design, verilog, file=subject.file, seconds=seconds, simulator=simulator)


def check_design(
    spec: Spec,
    design: Design,
    verilog: str,
    *,
    file: Path | None = None,
    seconds: float = PROOF_SECONDS,
    simulator: str = "builtin",
) -> Verdict:
    """The verdict is never stronger than "sampled", since no wrapper is proved."""
    if simulator == "amaranth":
        raise InputError("a wrapper is checked as Verilog; choose the simulator builtin, icarus or verilator")
    verdict = Verdict(spec.circuit.name, "refuted", file.name if file else "the Verilog")
    if unmet := unmet_expectations(spec):
        return replace(verdict, method="the spec does not do what it says is expected", faults=tuple(unmet))
    try:
        if simulator != "builtin":
            return _by_testbench(verdict, design, verilog, simulator)
        verdict = _simulated(verdict, design, verilog, file)
    except Fault as fault:
        return replace(verdict, faults=fault.args)
    core = design.hardware
    if not verdict.passed or core is None or STEPS in core.cells.inputs:
        return verdict
    inner = check_hardware(Spec(core.circuit), core, verilog, seconds=seconds)
    if not inner.passed:
        return replace(
            verdict, strength="refuted", method="", no_proof=None, faults=tuple(str(inner).split("\n  "))
        )
    return replace(
        verdict, notes=(f"its core, the module {core.ports.module}, is {inner.strength}: {inner.method}",)
    )


def _simulated(verdict: Verdict, design: Design, verilog: str, file: Path | None) -> Verdict:
    lanes, ticks = (64, _UART_TICKS) if design.options.uart else (256, _TICKS)
    rows = int(np.clip(ticks // design.ticks_per_result, *_ROWS)) - 2 * (design.ticks_per_result > ticks)
    driver, script = driver_of(design, verilog, file, lanes), Script(design, lanes, rows)
    if design.latency > _LONG:
        log.info(f"a row takes {design.latency:,} ticks to come out, so simulating the design takes minutes")
    count, after = 0, ""
    with progress("simulating the wrapper") as bar:
        for step in script:
            if isinstance(step, Write):
                driver.write(step)
                after = "thresholds were written"
            elif isinstance(step, Reset):
                driver.reset()
                after = "a reset"
            else:
                results = driver.rows(step)
                if (results != step.expected).any():
                    return _refuted(verdict, design, step, results, after)
                count += 0 if step.cut else len(results) * lanes
            bar.update()
    return replace(
        verdict,
        strength="sampled",
        method=_method(design, count),
        vectors=count,
        no_proof=_NO_PROOF,
        coverage=script.tally.coverage(),
    )


def _method(design: Design, count: int) -> str:
    options = design.options
    done = {
        "random stalls": options.stream,
        "lost bytes": options.uart,
        "written thresholds": design.thresholds,
    }
    extras = ", ".join(what for what, applies in done.items() if applies)
    return f"{counted(count, 'row')} through its ports, with {extras} and a reset"


def _refuted(verdict: Verdict, design: Design, step: Rows, results: Bits, after: str) -> Verdict:
    row, lane = np.argwhere((results != step.expected).any(axis=1))[0].tolist()
    circuit, rows = design.circuit, slice(0 if design.circuit.clocked else row, row + 1)
    resets = np.zeros(row + 1, bool) if circuit.clocked else None
    found = Counterexample(
        design.module,
        Trace.from_matrix(circuit.inputs, step.inputs[rows, :, lane], resets),
        Trace.from_matrix(circuit.output_shapes, step.expected[rows, :, lane]),
        Trace.from_matrix(circuit.output_shapes, results[rows, :, lane]),
    )
    if after or step.beats or step.cut:  # the rows alone would not show it again
        return replace(verdict, faults=(f"after {after or 'other rows'}:", *str(found).splitlines()))
    return replace(verdict, counterexample=found)


def _by_testbench(verdict: Verdict, design: Design, verilog: str, simulator: str) -> Verdict:
    bench = testbench(design)
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as name:
        folder = Path(name)
        for stem, text in {"design": verilog, "bench": bench + models_for(verilog)}.items():
            (folder / f"{stem}.v").write_bytes(text.encode())
        tool, *arguments = compiled(simulator, f"{design.module}_tb", ["bench.v", "design.v"], folder)
        said = tools.run(tool, arguments, folder, check=False).stdout
    verdict = replace(verdict, subject=f"{verdict.subject} in {simulator.title()}")
    if "PASS: " not in said:
        raise Fault(*said.splitlines()[:12])
    count = int(said.partition("PASS: ")[2].split()[0].replace(",", ""))
    return replace(
        verdict, strength="sampled", method=_method(design, count), vectors=count, no_proof=_NO_PROOF
    )
