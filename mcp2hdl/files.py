"""Reading text, and writing files so that a failure leaves the earlier ones whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .diagnostics import InputError, Problem


@contextmanager
def located(path: Path) -> Iterator[None]:
    """Turn the system's complaint about a file into an error that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(Problem(error.strerror or str(error), path)) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(Problem("this is not UTF-8 text; save the file as UTF-8", path, line)) from error


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def read_text(path: Path) -> str:
    with located(path):
        return path.read_text(encoding="utf-8-sig")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which takes the place of `path` only if the block ends well."""
    with located(path):
        if path.exists() and not path.is_file():
            if path.is_dir():
                raise InputError(Problem("this is a folder; give the name of a file", path))
            yield path  # a pipe or a device has no earlier content, and must not be replaced
            return
        target = real_path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".draft-") as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write every file in full before any of them takes its place."""
    with ExitStack() as stack:
        for path, content in contents.items():
            draft = stack.enter_context(replacing(path))
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
