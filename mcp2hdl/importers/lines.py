"""The lines of a text, which errors can point to."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, NoReturn

from ..diagnostics import InputError, Problem
from ..files import located, read_text

_MAX_FILE_BYTES = 64 << 20
_MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 2_000_000
TOO_LONG = f"the line has more characters than the limit of {MAX_LINE_LENGTH:,}"


class Line(NamedTuple):
    """Without a number, it stands for the whole file."""

    file: Path | str
    number: int | None = None
    text: str | None = None

    def problem(self, message: str, column: int | None = None) -> Problem:
        return Problem(message, self.file, self.number, column, self.text)

    def fail(self, message: str, column: int | None = None) -> NoReturn:
        raise InputError(self.problem(message, column))

    @property
    def code(self) -> str:
        """The text before any comment."""
        return (self.text or "").partition("#")[0].strip()


class Text(NamedTuple):
    file: Path | str
    content: str

    @classmethod
    def read(cls, path: Path) -> "Text":
        with located(path):
            if path.stat().st_size > _MAX_FILE_BYTES:
                Line(path).fail(f"the file is larger than the limit of {_MAX_FILE_BYTES >> 20} MB")
        if not (content := read_text(path)) or content.isspace():
            Line(path).fail("the file is empty")
        if content.count("\n") > _MAX_LINES:
            Line(path).fail(f"the file has more lines than the limit of {_MAX_LINES:,}")
        return cls(path, content)

    def lines(self) -> Iterator[Line]:
        for number, text in enumerate(self.content.split("\n"), 1):
            if len(text) > MAX_LINE_LENGTH:
                Line(self.file, number).fail(TOO_LONG)
            yield Line(self.file, number, text)

    def limit(self, pattern: str, most: int, things: str) -> None:
        """Refuse too many matches of a pattern, in far less time than parsing them takes."""
        if past := next(islice(re.finditer(pattern, self.content), most, None), None):
            line = Line(self.file, self.content.count("\n", 0, past.end()) + 1)
            line.fail(f"there are more {things} than the limit of {most:,}")
