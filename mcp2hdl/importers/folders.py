"""One file may name another only within its own folder."""

import os
from pathlib import Path

from ..files import real_path


def file_within(folder: Path, file: Path) -> Path | None:
    """`file`, unless it leads out of `folder` by any way, or is a device or a pipe. It may be missing."""
    if "\0" in str(file) or not real_path(file).is_relative_to(real_path(folder)):
        return None
    return file if os.path.isfile(file) or not os.path.lexists(file) else None  # noqa: PTH113
