"""Put the files of a build in the place of the last one's, all together.

NAME.json has a checksum of each file, which tells a side file of an earlier build from a user's own.
"""

import hashlib
import itertools
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .diagnostics import log
from .files import located, write_files
from .gateware.header import STAMP
from .wrappers import Design

_ABANDONED_SECONDS = 30


def publish(folder: Path, design: Design, contents: Mapping[str, str | bytes]) -> tuple[Path, ...]:
    """Returns the files written.

    A constraint or JSON file that is the user's own is left as it is, and their Verilog is copied aside.
    """
    name = design.module
    files = {key: each.encode() if isinstance(each, str) else each for key, each in contents.items()}
    facts = design.facts() | {"files": {key: _checksum(each) for key, each in files.items()}}
    files[f"{name}.json"] = json.dumps(facts, indent=2).encode() + b"\n"
    with located(folder), _turn(folder, name):
        earlier = _earlier_facts(folder / f"{name}.json")
        ours = {
            path.name
            for path in folder.iterdir()
            if path.name in earlier.get("files", ())
            and path.is_file()
            and _checksum(path.read_bytes()) == earlier["files"][path.name]
        }
        ours |= {f"{name}.json"} if earlier else set()
        for key in [key for key in files if key.endswith((".json", ".sdc", ".xdc")) and key not in ours]:
            if (folder / key).is_file() and (folder / key).read_bytes() != files[key]:
                log.warning(
                    f"{folder / key} is not as a build left it, so it stays; remove it to get a new one"
                )
                del files[key]
        if earlier.get("design", design.circuit.name) != design.circuit.name:
            log.warning(
                f"this takes the place of the build of {earlier['design']!r}, whose module has the same name"
            )
        theirs = [folder / key for key in files if key.endswith(".v") and key not in ours]
        copies = dict(filter(None, map(_copy_aside, theirs)))
        write_files({folder / key: each for key, each in files.items()} | copies)
        for key in ours - files.keys() | {f"{name}_counterexample.{kind}" for kind in ("csv", "vcd")}:
            (folder / key).unlink(missing_ok=True)
    return tuple(folder / key for key in files)


def _copy_aside(path: Path) -> tuple[Path, bytes] | None:
    """A free name for a file that no build wrote, and its content."""
    content = path.read_bytes() if path.is_file() else b""
    if not content or STAMP.encode() in content.partition(b"\n")[0]:
        return None
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(name for name in names if not name.exists())
    log.warning(f"no build wrote {path}, so it is kept as {copy.name}")
    return copy, content


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _earlier_facts(path: Path) -> dict[str, Any]:
    try:
        facts = json.loads(path.read_bytes())
        return facts if facts["about"] == STAMP and isinstance(facts["files"], dict) else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


@contextmanager
def _turn(folder: Path, name: str) -> Iterator[None]:
    """Builds of one name write one after another. Only one process can make a folder, on any file system."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = folder / f".{name}.lock"
    while True:
        with suppress(FileExistsError):
            lock.mkdir()
            break
        with suppress(FileNotFoundError):
            if abs(time.time() - lock.stat().st_mtime) > _ABANDONED_SECONDS:
                lock.rmdir()
        time.sleep(0.02)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            lock.rmdir()
