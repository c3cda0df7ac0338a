"""Marking a class's specs and Verilog files against a teacher's spec or table."""

from collections.abc import Sequence
from pathlib import Path

from ..diagnostics import InputError
from ..loading import Source
from .exercise import Exercise
from .limits import Limits
from .marks import Mark, check_marks_file, format_marks, save_marks
from .submissions import find_submissions
from .supervision import mark_all

__all__ = ["Limits", "Mark", "format_marks", "grade"]


def grade(
    solution: Source,
    folder: Path | str,
    output: Path | str | None = None,
    *,
    limits: Limits | None = None,
    outputs: Sequence[str] = (),
    allow_verilog: bool = False,
) -> list[Mark]:
    """Mark each file and subfolder of `folder`, or one file, and save the marks as the CSV file `output`.

    solution: a spec, or a table in a .csv, .tsv or .txt file.
    outputs: the ports or columns that are marked, where those are not all of the solution's outputs.
    allow_verilog: pass Verilog that behaves rightly although there are limits on neurons or weights.
    """
    limits = limits or Limits()
    exercise = Exercise.of(solution, [outputs] if isinstance(outputs, str) else outputs)
    private = list(exercise.files)
    if output is not None:
        check_marks_file(Path(output))
        private.append(Path(output))
    if not (submissions := find_submissions(Path(folder), private)):
        raise InputError(f"{folder}: there are no submissions here; each is a file or a folder in this one")
    marks = mark_all(exercise, submissions, limits, allow_verilog)
    if output is not None:
        save_marks(marks, Path(output))
    return marks
