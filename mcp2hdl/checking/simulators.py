"""Four ways to run a design, all alike: batches of stimuli in, a row per tick, and batches of outputs out."""

import itertools
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .. import tools
from ..diagnostics import InputError, log, suggestion
from ..readback import models_for
from ..trace import Bits
from .harness import DONE, DRIVER, driver
from .machine import Machine
from .model import RESET, UNDEFINED, input_width, with_controls
from .subject import Subject

_SOURCES = ("design.v", "driver.v")


class Simulator(Protocol):
    batch: int

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        """From power-up. Without a clock, rst and ce may be left out."""


class Amaranth:
    """Runs the Component, not the Verilog."""

    batch = 64

    def __init__(self, subject: Subject) -> None:
        if subject.file is not None:
            raise InputError("Amaranth's simulator runs the Component and cannot run a Verilog file")
        self._subject = subject

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        from amaranth import Cat, ClockDomain, Module, sim

        from ..gateware import Core

        core, top, controls = Core(self._subject.hardware), Module(), self._subject.ports.controls
        top.submodules.core = core
        top.domains.sync = clock = ClockDomain()
        pins = {"rst": clock.rst, "ce": getattr(core, "ce", None)}
        given = Cat(*core.inputs.values(), *(pins[name] for name in controls[1:]))
        outputs = Cat(*core.outputs.values())
        waiting: list[Bits] = []
        seen = bytearray()

        async def bench(context: Any) -> None:
            while True:
                for row in np.packbits(waiting.pop(), axis=1, bitorder="little") if waiting else ():
                    context.set(given, int.from_bytes(row.tobytes(), "little") % (1 << len(given)))
                    seen.extend(context.get(outputs).to_bytes(len(outputs) // 8 + 1, "little"))
                    if controls:
                        context.set(clock.clk, 1)
                        context.set(clock.clk, 0)
                await context.delay(1e-9)

        simulator = sim.Simulator(top)
        simulator.add_testbench(bench)
        for rows in batches:
            waiting.append(rows)
            while waiting:
                simulator.advance()
            packed = np.array(seen, np.uint8).reshape(len(rows), -1)
            seen.clear()
            yield np.unpackbits(packed, axis=1, count=len(outputs), bitorder="little")


class _Outside:
    """A program that runs the Verilog under `harness.driver`, in a folder of its own."""

    batch: int
    name: str
    compiler: str

    def __init__(self, subject: Subject) -> None:
        tools.command(self.compiler)  # a missing program is named before the design is compiled
        self._subject, self._folder = subject, Path(tempfile.mkdtemp(prefix="mcp2hdl-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        module = subject.ports.module if subject.file is None else subject.gates.module
        texts = (
            subject.verilog + "\n",
            "`default_nettype wire\n" + models_for(subject.verilog) + driver(subject, module),
        )
        for name, text in zip(_SOURCES, texts, strict=True):
            (self._folder / name).write_bytes(text.encode())
        tool, *arguments = compiled(self.name, DRIVER, _SOURCES, self._folder)
        self._command = [*tools.command(tool), *arguments]

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        pipe, width = subprocess.PIPE, input_width(self._subject.circuit)
        with (
            tempfile.TemporaryDirectory(dir=self._folder) as folder,
            subprocess.Popen(
                self._command, bufsize=0, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
            ) as process,
        ):
            try:
                if self._subject.file is not None and self._subject.gates.needs_reset:
                    reset = with_controls(np.zeros((width, 1), np.uint8))
                    reset[RESET] = 1
                    self._exchange(process, Path(folder), reset.T)
                for rows in batches:
                    full = with_controls(rows.T).T if rows.shape[1] == width else rows
                    yield self._exchange(process, Path(folder), full)
            finally:
                process.kill()

    def _exchange(self, process: "subprocess.Popen[bytes]", folder: Path, rows: Bits) -> Bits:
        assert process.stdin and process.stdout
        (folder / "in.bin").write_bytes(np.packbits(rows, axis=1, bitorder="little")[:, ::-1].tobytes())
        with suppress(OSError):  # it has stopped, and its output says why
            process.stdin.write(b"%d\n" % len(rows))
        last = b""
        while DONE.encode() not in (line := process.stdout.readline()):
            if not line:
                raise tools.ToolError(
                    f"the simulation stopped early: {last.decode(errors='replace').strip()}"
                )
            last = line
        digits = np.frombuffer((folder / "out.txt").read_bytes(), np.uint8).reshape(len(rows), -1)
        return np.minimum(digits[:, ::-1] - ord("0"), UNDEFINED)


def compiled(simulator: str, top: str, sources: Sequence[str], folder: Path) -> list[str]:
    """Compile files of `folder` for "icarus" or "verilator". Returns a tool and arguments that run them."""
    if simulator == "icarus":
        arguments = ["-s", top, "-o", "design.vvp", *sources]
        if tools.run("iverilog", ["-g2005", *arguments], folder, check=False).returncode:
            tools.run("iverilog", ["-g2012", *arguments], folder)
        return ["vvp", "-n", str(folder / "design.vvp")]
    if " " in str(folder.resolve()):
        raise InputError(f"Verilator cannot build in {folder}; set TMPDIR to a path without spaces")
    log.info("compiling the design with Verilator")
    quiet = ["-Wno-fatal", "-Wno-lint", "-Wno-style"]
    tools.run(
        "verilator", ["--binary", "-j", "0", *quiet, "--top-module", top, "-o", "design", *sources], folder
    )
    return [str(folder / "obj_dir" / "design")]


class Icarus(_Outside):
    batch, name, compiler = 256, "icarus", "iverilog"


class Verilator(_Outside):
    batch, name, compiler = 16384, "verilator", "verilator"

    def run(self, batches: Iterable[Bits]) -> Iterator[Bits]:
        """Verilator has no x, so the built-in engine says where a file from elsewhere has one."""
        if self._subject.file is None or not self._subject.gates.may_be_undefined:
            yield from super().run(batches)
            return
        ours, theirs = itertools.tee(batches)
        for doubts, seen in zip(Machine(self._subject).run(ours), super().run(theirs), strict=True):
            yield np.where(doubts == UNDEFINED, doubts, seen)


SIMULATORS: Mapping[str, Callable[[Subject], Simulator]] = {
    "builtin": Machine,
    "amaranth": Amaranth,
    "icarus": Icarus,
    "verilator": Verilator,
}


def simulator_named(name: str) -> Callable[[Subject], Simulator]:
    if name not in SIMULATORS:
        hint = suggestion(name, SIMULATORS) or f"; choose from {', '.join(SIMULATORS)}"
        raise InputError(f"there is no simulator {name!r}{hint}")
    return SIMULATORS[name]
