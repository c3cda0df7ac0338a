"""A submission's files as one circuit, or as one text of Verilog."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ..checking.subject import verilog_text
from ..circuit import Circuit
from ..diagnostics import InputError, Problem
from ..files import real_path
from ..loading import load
from ..readback import Gates, read_verilog
from .submissions import MAX_BYTES, Submission, undecided

_TESTBENCH = re.compile(r"(?i)(^|[_.-])(tb|test|testbench)($|[_.-])|_cells$")
_INCLUDE = re.compile(r'\s*`include\s*"([^"\0]+)"\s*(//.*)?')

SourceLine = tuple[Path, int, str]


def read_circuit(submission: Submission, files: list[Path], names: Collection[str]) -> Circuit:
    """Of several specs, the one with one of the exercise's names, or else the one that is no other's part."""
    files = [path for path in files if path.stem.casefold() in names] or files
    specs = {path: load(path, may_read=submission.may_read) for path in files}
    parts = {real_path(path) for spec in specs.values() for path in spec.files[1:]}
    outermost = [path for path in files if real_path(path) not in parts]
    if len(outermost) != 1:
        raise undecided(outermost)
    return specs[outermost[0]].circuit


def read_gates(submission: Submission, files: list[Path], top: str, ports: Collection[str]) -> Gates:
    """Yosys can open no file, so the design's files and those that they include are joined for it."""
    designs = [path for path in files if not _TESTBENCH.search(path.stem)] or files
    included = {
        each for path in designs for each in _included(submission, path, verilog_text(path).split("\n"))
    }
    seen: set[Path] = set()
    lines = [
        line
        for path in sorted(designs, key=lambda path: real_path(path) in included)
        for line in _lines(submission, path, seen)
    ]
    try:
        return read_verilog("\n".join(text for _, _, text in lines), top, designs[0], ports)
    except InputError as error:
        raise InputError(*(_at_its_source(problem, lines) for problem in error.problems)) from None


def _included(submission: Submission, path: Path, lines: list[str]) -> Iterator[Path]:
    """Only files of the submission. Yosys refuses any other, unless it stands in a comment."""
    for match in filter(None, map(_INCLUDE.fullmatch, lines)):
        target = path.parent / match[1].replace("\\", "/")
        is_own = submission.may_read(target) and target.is_file()
        if is_own and target.stat().st_size <= MAX_BYTES:
            yield real_path(target)


def _lines(submission: Submission, path: Path, seen: set[Path]) -> Iterator[SourceLine]:
    if real_path(path) in seen:
        return
    seen.add(real_path(path))
    for number, line in enumerate(verilog_text(path).split("\n"), 1):
        if target := next(_included(submission, path, [line]), None):
            yield from _lines(submission, target, seen)
        else:
            yield path, number, line


def _at_its_source(problem: Problem, lines: list[SourceLine]) -> Problem:
    if problem.line is None or not 0 < problem.line <= len(lines):
        return problem
    path, number, _ = lines[problem.line - 1]
    return replace(problem, file=path, line=number)
