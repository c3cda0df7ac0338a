"""What each submission got, and the teacher's CSV of it."""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..diagnostics import InputError, Problem, printable
from ..files import located, write_files
from ..trace_files import text_cell

_COLUMNS = ("submission", "result", "reason", "check", "neurons", "largest_weight")
_LONGEST_REASON = 1000


def one_line(text: str) -> str:
    """A student's text can hold anything, such as codes that would steer the teacher's terminal."""
    line = " ".join(printable(text).split())
    return line if len(line) <= _LONGEST_REASON else line[:_LONGEST_REASON] + "..."


@dataclass(frozen=True)
class Mark:
    """`check` is "proved", "sampled" or "table" where the behaviour is right. Only a spec has a size."""

    submission: str
    passed: bool
    reason: str
    check: str = ""
    neurons: int | None = None
    largest_weight: int | None = None

    def __post_init__(self) -> None:
        vars(self).update(submission=one_line(self.submission), reason=one_line(self.reason))

    @property
    def result(self) -> str:
        return "pass" if self.passed else "fail"

    def __str__(self) -> str:
        return f"{self.submission}: {self.result}: {self.reason}"

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def format_marks(marks: Iterable[Mark]) -> str:
    """A CSV with a row for each, in which a spreadsheet finds no formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for mark in marks:
        cells = (getattr(mark, column) for column in _COLUMNS)
        # Where the comma is the decimal sign, a spreadsheet starts a new cell at each semicolon.
        writer.writerow(";".join(map(text_cell, c.split(";"))) if isinstance(c, str) else c for c in cells)
    return text.getvalue()


def check_marks_file(path: Path) -> None:
    """Earlier marks may be replaced. A solution, a submission or a sheet with the teacher's notes may not."""
    with located(path):
        if path.is_dir():
            raise InputError(Problem("this is a folder; give the name of a file", path))
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if file.readline(200).strip() not in ("", ",".join(_COLUMNS)):
                    raise InputError(Problem("this file holds more than marks; choose another name", path))


def save_marks(marks: Iterable[Mark], path: Path) -> None:
    text = format_marks(marks)
    # Excel reads a name with an accent rightly only after a byte-order mark.
    write_files({path: text.encode("ascii" if text.isascii() else "utf-8-sig")})
