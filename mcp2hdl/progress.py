"""Progress bars on standard error."""

from typing import Any

from tqdm import tqdm


def progress(description: str, total: int | None = None, unit: str = "step") -> "tqdm[Any]":
    """Return a bar that shows only on a terminal, and only once the work has taken a second."""
    return tqdm(desc=description, total=total, unit=unit, delay=1, leave=False, disable=None)
