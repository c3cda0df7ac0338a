"""Located errors, collected and then reported together."""

import difflib
import importlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

Key = tuple[str | int, ...]

log = logging.getLogger("mcp2hdl")
"""Notes for the user. The command line prints them to standard error."""

_SHOWN_PROBLEMS = 50
_SHOWN_CHARACTERS = 100


@dataclass(frozen=True)
class Problem:
    """One fault in the user's input.

    `key` is the fault's place in a spec, such as ("neuron", "go", "veto", 0). Code that never sees
    the file gives only that, and the spec reader turns it into a line. Lines and columns count from 1.
    """

    message: str
    file: Path | str | None = None
    line: int | None = None
    column: int | None = None
    source_line: str | None = None
    key: Key = ()

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        if self.key and self.line is None:
            place += (": " if place else "") + ".".join(map(str, self.key))
        return (f"{place}: {self.message}" if place else self.message) + self._excerpt()

    def _excerpt(self) -> str:
        if self.source_line is None:
            return ""
        start = max(0, (self.column or 1) - _SHOWN_CHARACTERS + 20)
        shown = self.source_line[start : start + _SHOWN_CHARACTERS]
        excerpt = "\n    " + printable(shown).rstrip()
        return excerpt + ("\n    " + " " * (self.column - 1 - start) + "^" if self.column else "")


class InputError(ValueError):
    """Bad input, with every fault that was found. The command line exits 2."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = tuple(Problem(each) if isinstance(each, str) else each for each in problems)
        super().__init__(*self.problems)

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_SHOWN_PROBLEMS]]
        if hidden := len(self.problems) - len(lines):
            lines.append(f"and {hidden} more")
        return "\n".join(lines)


class HardwareError(Exception):
    """The hardware cannot be run, or gave an x or a wrong answer. The command line exits 1."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return "; did you mean 'x'?" for the nearest choice, or nothing where none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def printable(value: object) -> str:
    """As text, with a space for each line break or control character."""
    return "".join(char if char.isprintable() else " " for char in str(value))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def needs_extra(package: str, extra: str) -> str:
    remedy = f'run pip install ".[{extra}]" in a clone of mcp2hdl'
    return f"needs {package}, which comes with the '{extra}' extra: {remedy}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a heavy dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"this {needs_extra(module, extra)}") from error
