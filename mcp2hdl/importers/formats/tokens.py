"""A cursor over the words and signs of some lines, for the formats that have expressions."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

from ..lines import Line

END_OF_LINE, END = "\n", ""
_MAX_NESTING = 60


class Token(NamedTuple):
    text: str
    line: Line
    column: int

    def fail(self, message: str) -> NoReturn:
        self.line.fail(message, self.column)


class Tokens:
    def __init__(self, lines: Iterable[Line], pattern: re.Pattern[str]) -> None:
        self._tokens = self._split(lines, pattern)
        self._depth = 0
        self.next = next(self._tokens)

    @staticmethod
    def _split(lines: Iterable[Line], pattern: re.Pattern[str]) -> Iterator[Token]:
        last = Token(END, Line(""), 1)
        for line in lines:
            if code := (line.text or "").partition("#")[0].rstrip():
                yield from (Token(match[0], line, match.start() + 1) for match in pattern.finditer(code))
                yield (last := Token(END_OF_LINE, line, len(code) + 1))
        while True:
            yield last._replace(text=END)

    def take(self) -> Token:
        taken, self.next = self.next, next(self._tokens)
        return taken

    def skip(self, *texts: str) -> bool:
        """Take the next token if it is one of these."""
        return self.next.text in texts and bool(self.take())

    def expect(self, text: str) -> None:
        if not self.skip(text):
            self.unexpected("the end of the line" if text == END_OF_LINE else repr(text))

    def unexpected(self, wanted: str) -> NoReturn:
        found = {END_OF_LINE: "the line ends", END: "the text ends"}.get(self.next.text)
        self.next.fail(f"expected {wanted}, but {found or f'found {self.next.text!r}'}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth >= _MAX_NESTING:
            self.next.fail(f"this is nested deeper than the limit of {_MAX_NESTING}")
        self._depth += 1
        yield
        self._depth -= 1
