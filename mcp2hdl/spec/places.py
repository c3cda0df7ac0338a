"""Where each key of a TOML text stands. Parsers forget that, so errors look it up here."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import tomli

from ..diagnostics import Key, Problem

_TOKEN = re.compile(
    r"""(?:\s|\#[^\n]*)*+(
        \"\"\"(?:\\.|[^\\])*?\"{3,5} | '''.*?'{3,5} | "(?:\\.|[^"\\])*+" | '[^']*'
        | [][{}=,.] | [^][{}=,.\s\#"']+ | $
    )""",
    re.VERBOSE | re.DOTALL,
)
_REST_OF_SCALAR = re.compile(r"[^,\]}#\n]*")
_FLAT_ARRAY = re.compile(r"""[^][{}"'#]*+\]""")


class _Scanner:
    """Walks text that is known to be valid TOML, and notes the offset of each wanted key."""

    def __init__(self, text: str, wanted: set[Key]) -> None:
        self.text, self.wanted = text, wanted
        self.offsets: dict[Key, int] = {}
        self.token, self.start, self.end = "", 0, 0
        self.advance()
        table: Key = ()
        repeats: dict[Key, int] = {}
        while self.token:
            if self.token != "[":
                self.pair(table)
                continue
            self.advance()
            if repeated := self.token == "[":
                self.advance()
            table = self.key((), repeats)
            if repeated:
                repeats[table] = repeats.get(table, -1) + 1
                table = (*table, repeats[table])
                self.note(table, text.rfind("[[", 0, self.start))
                self.advance()
            self.advance()

    def advance(self) -> None:
        match = _TOKEN.match(self.text, self.end)
        self.token, (self.start, self.end) = (
            (match[1], match.span(1)) if match else ("", (self.end, self.end))
        )

    def note(self, key: Key, offset: int) -> None:
        if key in self.wanted:
            self.offsets.setdefault(key, offset)

    def key(self, key: Key, repeats: dict[Key, int]) -> Key:
        while True:
            key = (*key, tomli.loads(f"k={self.token}")["k"] if self.token[:1] in ("'", '"') else self.token)
            self.note(key, self.start)
            self.advance()
            if self.token != ".":
                return key
            key = (*key, repeats[key]) if key in repeats else key
            self.advance()

    def pair(self, table: Key) -> None:
        key = self.key(table, {})
        self.advance()
        self.value(key)

    def value(self, key: Key) -> None:
        opening = self.token
        if opening == "[" and key not in self.wanted and (flat := _FLAT_ARRAY.match(self.text, self.end)):
            self.end = flat.end()
        elif opening in ("[", "{"):
            self.advance()
            index = 0
            while self.token not in ("]", "}", ""):
                if opening == "{":
                    self.pair(key)
                else:
                    self.note((*key, index), self.start)
                    self.value((*key, index))
                if self.token == ",":
                    self.advance()
                index += 1
        else:
            self.note((*key, 0), self.start)  # one name stands for a list of one
            if opening[:1] not in ("'", '"') and (rest := _REST_OF_SCALAR.match(self.text, self.end)):
                self.end = rest.end()
        self.advance()


def offsets_of(text: str, keys: Iterable[Key]) -> list[int]:
    """For each key, where it stands, or else the nearest table around it."""
    chains = [[key[:length] for length in range(len(key), 0, -1)] for key in keys]
    found = _Scanner(text, {key for chain in chains for key in chain}).offsets if any(chains) else {}
    return [next((found[key] for key in chain if key in found), -1) for chain in chains]


def at_offset(problem: Problem, path: Path, text: str, offset: int) -> Problem:
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    line = text[start : end if end >= 0 else None]
    return replace(
        problem, file=path, line=text.count("\n", 0, start) + 1, column=offset - start + 1, source_line=line
    )


def placed(problems: Iterable[Problem], path: Path, text: str, most: int = 100) -> list[Problem]:
    """Give file, line and caret to the problems that have only a key, and sort them by line."""
    distinct = list(dict.fromkeys(problems))
    own = [problem for problem in distinct if problem.file is None]
    offsets = offsets_of(text, [problem.key for problem in own[:most]])
    return [
        *(
            at_offset(problem, path, text, offset) if offset >= 0 else replace(problem, file=path, key=())
            for offset, problem in sorted(zip(offsets, own, strict=False), key=lambda pair: pair[0])
        ),
        *(problem for problem in distinct if problem.file is not None),
        *(replace(problem, file=path) for problem in own[most:]),
    ]
