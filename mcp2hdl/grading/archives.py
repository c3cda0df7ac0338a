"""A submission that came as a zip file, as course sites hand them out."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..diagnostics import InputError, Problem
from ..files import real_path
from .submissions import MAX_ARCHIVE_BYTES, MOST_FILES, Submission, is_used


@contextmanager
def unpacked(submission: Submission) -> Iterator[Submission]:
    """The submission as it is, or else a folder of its name with what its zip file holds."""
    if (archive := submission.archive()) is None:
        yield submission
        return
    with tempfile.TemporaryDirectory(prefix="mcp2hdl-") as scratch:
        folder = real_path(Path(scratch)) / submission.path.name
        folder.mkdir()
        _extract(archive, folder)
        yield replace(submission, path=folder, shared=frozenset())


def _extract(archive: Path, folder: Path) -> None:
    """`zipfile` makes no links, keeps each path inside the folder, and stops at the size that is stated."""
    try:
        with zipfile.ZipFile(archive) as content:
            members = [each for each in content.infolist() if is_used(Path(each.filename))]
            if len(members) > MOST_FILES or sum(each.file_size for each in members) > MAX_ARCHIVE_BYTES:
                raise ValueError(f"it holds over {MOST_FILES:,} files or {MAX_ARCHIVE_BYTES:,} bytes")
            content.extractall(folder, members)
    except Exception as error:  # each decompressor has errors of its own
        cause = "it needs a password" if "password" in str(error) else getattr(error, "strerror", error)
        raise InputError(Problem(f"this cannot be unpacked: {cause or error}", archive)) from None
