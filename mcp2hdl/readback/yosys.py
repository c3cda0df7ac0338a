"""Parse Verilog with a WebAssembly Yosys that can see one empty folder and nothing else."""

import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .. import tools
from ..diagnostics import InputError, Problem, needs_extra
from ..progress import progress
from . import sensitivity
from .complaints import problem_in
from .source import pieces

Json = dict[str, Any]

_SECONDS, _SECONDS_PER_MEGABYTE = 300, 60
_MOST_THREADS = 4
_MOUNT = {"YOWASP_MOUNT": "/design=."}


class NeedsFullYosys(Exception):
    """The file uses what the Yosys of the base install leaves out. The text says what."""


def parse(verilog: str, library: str, file: Path | str) -> dict[str, Json]:
    """Each module by its name, with its default parameters."""
    if len(parts := pieces(verilog)) == 1:
        return _modules(verilog, library, file)

    def read(part: tuple[int, str]) -> dict[str, Json]:
        lines, text = part
        return _modules("\n" * lines + text, "" if lines else library, file)

    modules: dict[str, Json] = {}
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        with progress("reading the Verilog back", len(parts), "piece") as bar:
            for more in pool.map(read, parts):
                if twice := sorted(modules.keys() & more.keys()):
                    raise InputError(Problem(f"the module {twice[0]} is defined twice", file))
                modules |= more
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return modules


def elaborate(verilog: str, library: str, file: Path | str, top: str, reason: str) -> dict[str, Json]:
    """Like `parse`, with parameters applied and memories made of registers."""
    if not tools.available(tools.SANDBOXED_YOSYS):
        hint = needs_extra(tools.SANDBOXED_YOSYS, "fpga")
        raise InputError(Problem(f"this file {reason}, so it {hint}", file))
    if not re.fullmatch(r"[\w$]+", top, re.ASCII):
        raise InputError(Problem(f"give the module {top!r} a name of letters, digits and underscores", file))
    passes = f"hierarchy -top \\{top}; attrmap -remove wand -remove wor;"
    passes += " proc -norom -noopt; memory_collect; memory_map"
    return _modules(verilog, library, file, passes)


def _modules(verilog: str, library: str, file: Path | str, passes: str = "") -> dict[str, Json]:
    """Only the whole Yosys has `passes`."""
    tool, root = (tools.SANDBOXED_YOSYS, "/design/") if passes else (tools.BUILT_IN_YOSYS, "")
    seconds, problems = _SECONDS + _SECONDS_PER_MEGABYTE * len(verilog) // 10**6, []
    tree = "-dump_ast1 -no_dump_ptr" if sensitivity.has_lists(verilog) else ""
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as name:
        folder = Path(name)
        (folder / "design.v").write_bytes(verilog.encode())
        (folder / "library.v").write_bytes(library.encode())
        # SystemVerilog comes second, since it reserves words that Verilog may use as names.
        for language in "", "-sv":
            script = (
                f"read_verilog {language} {tree} -icells -mem2reg -noblackbox -nodisplay -nodpi"
                f" {root}design.v; {passes}; verilog_defines -reset; read_verilog {root}library.v;"
                f" proc -norom -noopt; write_json {root}design.json"
            )
            arguments = ["-Q" if tree else "-q", "-p", script]
            try:
                done = tools.run(tool, arguments, folder, seconds=seconds, check=False, environment=_MOUNT)
            except tools.ToolError:
                message = f"Yosys had not read this after {seconds} s; look for a loop that never ends"
                raise InputError(Problem(message, file)) from None
            if done.returncode == 0:
                text = (folder / "design.json").read_text("utf-8", "replace")
                modules = json.loads(text, object_hook=_lean)["modules"]
                if tree:
                    sensitivity.add_faults(modules, done.stdout)
                return modules
            problems.append(problem_in(done.stdout, verilog, file))
    raise InputError(max(problems, key=lambda problem: problem.line or sys.maxsize))


def _lean(item: Json) -> Json:
    """Without what is never read, which is half of the memory."""
    if isinstance(item.get("type"), str):
        item.pop("port_directions", None)
    elif isinstance(item.get("hide_name"), int):
        item["attributes"] = {key: value for key, value in item["attributes"].items() if key != "src"}
    return item
