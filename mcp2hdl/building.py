"""The main job: a spec to checked Verilog on disk."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import checking
from .checking import wrapped
from .diagnostics import InputError, Problem, log
from .loading import Source, load
from .options import Options
from .publishing import publish
from .readback import primitive_models
from .spec import Spec
from .stuck import stuck_notes
from .wrappers import Design
from .wrappers.description import clock_constraint

_SUFFIXES = ("", "_tb", "_cells")


@dataclass(frozen=True)
class Build:
    """`files` starts with the design, and is empty if the check failed. With no check, `verdict` is None."""

    design: Design
    files: tuple[Path, ...]
    verdict: checking.Verdict | None

    @property
    def passed(self) -> bool:
        return self.verdict is None or self.verdict.passed

    def __str__(self) -> str:
        checked = self.verdict if self.verdict is not None else f"{self.design.circuit.name}: not checked"
        return f"{checked}\n  " + (
            f"wrote {', '.join(map(str, self.files))}" if self.files else "nothing was built"
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            "design": self.design.circuit.name,
            "module": self.design.module,
            "passed": self.passed,
            "files": [str(path) for path in self.files],
            "latency": self.design.latency,
            "ticks_per_result": self.design.ticks_per_result,
            "check": None if self.verdict is None else self.verdict.as_dict(),
        }


def build(
    source: Source, folder: Path | str | None = None, options: Options | None = None, *, verify: bool = True
) -> Build:
    """Write NAME.v, its testbench and its side files into `folder`, which is build/NAME by default.

    The text is checked before it takes the place of an earlier build, so wrong Verilog is never left there.
    """
    return next(build_each([source], folder, options, verify=verify))


def build_each(
    sources: Sequence[Source],
    folder: Path | str | None = None,
    options: Options | None = None,
    *,
    verify: bool = True,
) -> Iterator[Build]:
    """Like `build`. Every spec is read, and its names are checked, before the first is built."""
    specs = [load(source) for source in sources]
    designs = [Design(spec.circuit, options) for spec in specs]
    folders = [Path("build", design.module) if folder is None else Path(folder) for design in designs]
    claimed: dict[str, int] = {}
    for index, (design, place) in enumerate(zip(designs, folders, strict=True)):
        check_folder(place)
        for suffix in _SUFFIXES:
            # Some file systems take no notice of case.
            path = place / f"{design.module}{suffix}.v"
            if (first := claimed.setdefault(str(path).lower(), index)) != index:
                one, other = (
                    specs[at].files[0] if specs[at].files else specs[at].circuit.name for at in (first, index)
                )
                raise InputError(
                    f"{one} and {other} would both write {path}; give one of them another `name`"
                )
    for spec, design, place in zip(specs, designs, folders, strict=True):
        verdict = examine(spec, design, place, verify)
        passed = verdict is None or verdict.passed
        yield Build(design, publish(place, design, contents(spec, design)) if passed else (), verdict)


def check_folder(folder: Path) -> None:
    """So that an hour's work does not end in this error."""
    for path in folder, *folder.parents:
        if os.path.isfile(path):  # noqa: PTH113  # Path.is_file raises on a name that is too long
            raise InputError(Problem("this is a file, and a folder is needed here", path))


def examine(spec: Spec, design: Design, folder: Path, verify: bool) -> checking.Verdict | None:
    """Tell the user what may surprise them, and check the Verilog. A counterexample goes into `folder`."""
    circuit, options = spec.circuit, design.options
    names = replace(design.names, inputs={}, outputs={}) if design.streams else design.names
    for note in names.changes(circuit.name):
        log.warning(note)
    for note in stuck_notes(circuit):
        log.warning(note)
    if options.clock_enable and not design.clocked:
        log.warning(f"{circuit.name} has no registers, so it gets no clock and no clock enable")
    if not verify:
        return None
    if design.hardware and not options.wrapped:
        verdict = checking.check_hardware(spec, design.hardware, design.verilog)
    else:
        verdict = wrapped.check_design(spec, design, design.verilog)
    checking.save_counterexample(verdict, folder)
    return verdict


def contents(spec: Spec, design: Design) -> dict[str, str | bytes]:
    """Each file by its name, the design first."""
    name, options, hardware = design.module, design.options, design.hardware
    bench = (
        checking.testbench(spec, hardware) if hardware and not options.wrapped else wrapped.testbench(design)
    )
    files: dict[str, str | bytes] = {f"{name}.v": design.verilog, f"{name}_tb.v": bench}
    if hardware and (models := primitive_models(options.target, design.verilog)):
        files[f"{name}_cells.v"] = models
    if design.clocked:
        files[f"{name}.{'xdc' if options.target == 'xc7' else 'sdc'}"] = clock_constraint(design)
    return files
