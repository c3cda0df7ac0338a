"""Saving a spec without losing anyone's work.

A saved spec ends in checksums of itself and of the files beside it. Those that still match can be replaced.
"""

import glob
import hashlib
import re
from collections.abc import Collection
from pathlib import Path

from ..circuit import Circuit
from ..diagnostics import InputError, Problem
from ..files import located, write_files
from .model import Spec
from .writing import SpecWriter

_STAMP = "# Saved by mcp2hdl, which will not replace a file that no longer has its checksum:"
_STAMPED = re.compile(rf"\n{_STAMP}(?:\n#(?: [0-9a-f]{{12}})+)+\n\Z")


def save(spec: Spec | Circuit, path: Path | str, *, force: bool = False, comment: str = "") -> Path:
    """Write a spec, with its parts and large arrays in files beside it. `comment` heads the file.

    Without `force`, this replaces only what `save` wrote and nobody has edited since.
    """
    path = Path(path)
    writer = SpecWriter(path.stem)
    spec = spec if isinstance(spec, Spec) else Spec(spec)
    text = writer.text(spec, comment or spec.description)
    sums = [_checksum(name, content) for name, content in [("", text), *writer.beside.items()]]
    sums += _left_over(path, writer.beside)
    rows = ["# " + " ".join(sums[start : start + 6]) for start in range(0, len(sums), 6)]
    # Files take their places in reverse, so the spec comes after what it names.
    contents = {path: "\n".join([text, _STAMP, *rows, ""])}
    contents.update((path.with_name(name), content) for name, content in writer.beside.items())
    if not force:
        _refuse_to_lose(path, contents)
    write_files(contents)
    return path


def check_replaceable(path: Path | str, *, force: bool = False) -> None:
    """Raise the `InputError` that `save` would for this path, before any long work is done."""
    if not force:
        _refuse_to_lose(Path(path), {Path(path): ""})


def _checksum(name: str, content: str) -> str:
    return hashlib.sha256(f"{name}\n{content}".encode(errors="replace")).hexdigest()[:12]


def _present_text(path: Path) -> str:
    with located(path):
        return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _left_over(spec: Path, rewritten: Collection[str]) -> list[str]:
    """Checksums of the files that an earlier save wrote and this one leaves: they stay replaceable."""
    if (stamp := _STAMPED.search(_present_text(spec))) is None:
        return []
    beside = sorted(spec.parent.glob(f"{glob.escape(spec.stem)}.*.*"))
    sums = (_checksum(path.name, _present_text(path)) for path in beside if path.name not in rewritten)
    return [each for each in sums if each in stamp[0]]


def _refuse_to_lose(spec: Path, contents: dict[Path, str]) -> None:
    earlier = _present_text(spec)
    stamp = _STAMPED.search(earlier)
    ours = set(stamp[0].split()) if stamp else set()
    problems = []
    for path, content in contents.items():
        present = earlier if path == spec else _present_text(path)
        name, body = ("", present[: stamp.start()]) if stamp and path == spec else (path.name, present)
        if present and present != content and _checksum(name, body) not in ours:
            message = "someone wrote or edited this file; choose another name, or replace it with --force"
            problems.append(Problem(message, path))
    if problems:
        raise InputError(*problems)
