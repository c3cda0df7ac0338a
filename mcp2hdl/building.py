"""The main job: a spec to checked Verilog on disk."""

from dataclasses import dataclass
from pathlib import Path

from . import checking
from .circuit import Circuit
from .diagnostics import log
from .files import write_files
from .gateware import export
from .loading import load
from .lower import lower
from .netlist import Hardware
from .options import Options
from .readback import primitive_models
from .spec import Spec


@dataclass(frozen=True)
class Build:
    """`files` starts with the design, and is empty if the check failed. `verdict` is None if none was asked for."""

    hardware: Hardware
    files: tuple[Path, ...]
    verdict: checking.Verdict | None

    @property
    def passed(self) -> bool:
        return self.verdict is None or self.verdict.passed


def build(
    spec: Spec | Circuit | Path | str,
    folder: Path | str | None = None,
    options: Options | None = None,
    *,
    verify: bool = True,
) -> Build:
    """Write NAME.v and its testbench into `folder`, which is build/NAME by default.

    The text is checked before it takes the place of an earlier build, so wrong Verilog is never left there.
    """
    spec = load(spec)
    hardware = lower(spec.circuit, options)
    name = hardware.ports.module
    folder = Path("build", name) if folder is None else Path(folder)
    for note in hardware.ports.changes(spec.circuit.name):
        log.warning(note)
    verilog = export(hardware)
    verdict = checking.check_hardware(spec, hardware, verilog) if verify else None
    if verdict is not None and not verdict.passed:
        checking.save_counterexample(verdict, folder)
        return Build(hardware, (), verdict)
    contents = {folder / f"{name}.v": verilog, folder / f"{name}_tb.v": checking.testbench(spec, hardware)}
    if models := primitive_models(hardware.options.target, verilog):
        contents[folder / f"{name}_cells.v"] = models
    write_files(contents)
    return Build(hardware, tuple(contents), verdict)
