"""The tools from PyPI are WebAssembly, which is compiled for the machine on first use."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from ..diagnostics import InputError, Problem, log
from .finding import command
from .process import DEFAULT_SECONDS, OnLine, run_process


class _NotCompiled(Exception):
    pass


def run_compiled(
    tool: str,
    words: list[str],
    folder: Path,
    seconds: float,
    environment: Mapping[str, str],
    hear: OnLine,
) -> int:
    """Like `run_process`. A tool that starts to compile itself is stopped, compiled and run again."""

    def until_it_compiles(line: str) -> None:
        if line.startswith("Preparing to run yowasp-"):
            raise _NotCompiled
        hear(line)

    words, variables = [*command(tool), *words], {"YOWASP_CACHE_DIR": str(_cache()), **environment}
    try:
        return run_process(words, folder, seconds, variables, until_it_compiles)
    except _NotCompiled:
        _compile(tool)
    return run_process(words, folder, seconds, variables, hear)


def _cache() -> Path:
    """Where the tools from PyPI keep their machine code."""
    ours = os.environ.get("MCP2HDL_CACHE")
    usual = Path(ours, "YoWASP") if ours else platformdirs.user_cache_dir("YoWASP", appauthor=False)
    return Path(os.environ.get("YOWASP_CACHE_DIR") or usual).absolute()


def _compile(tool: str) -> None:
    """By way of a draft. The tool itself writes over the file, which crashes another that is running it."""
    cache = _cache()
    try:
        cache.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(dir=cache, prefix=".draft-")
    except OSError as error:
        variable = "YOWASP_CACHE_DIR" if os.environ.get("YOWASP_CACHE_DIR") else "MCP2HDL_CACHE"
        remedy = f"set {variable} to a folder that can be written"
        raise InputError(Problem(f"{tool} cannot be kept here ({error.strerror}); {remedy}", cache)) from None
    log.info(f"compiling {tool} for this machine; that happens once, and can take 2 minutes")
    with drafts as name:
        words, variables = [*command(tool), "--version"], {"YOWASP_CACHE_DIR": name}
        run_process(words, Path(name), DEFAULT_SECONDS, variables, lambda line: None)
        for draft in [each for each in Path(name).rglob("*") if each.is_file()]:
            place = cache / draft.relative_to(name)
            with suppress(OSError):  # on Windows, another process may be running its own copy already
                place.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(place)
