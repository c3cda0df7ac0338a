"""The one reader of data tables. pandas is slow to import, so an array of numbers is read without it."""

import math
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from ..diagnostics import InputError, Problem
from ..files import located
from .columns import Column, DataTable

MAX_FILE_BYTES = 1_000_000_000


def read_table(data: Any, header: bool | None = None, names: Collection[str] = ()) -> DataTable:
    """Read a path, a data frame, a mapping of columns or an array with a row per example.

    Without `header`, the first row of a file is judged by its look, and by whether it has any of `names`.
    """
    if isinstance(data, DataTable):
        return data
    if not isinstance(data, str | os.PathLike):
        return _from_memory(data)
    path = Path(data)
    with located(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(Problem(f"a table has at most {MAX_FILE_BYTES:,} bytes", path))
        suffix = path.suffix.lower()
        if suffix == ".npy":
            return _from_memory(_array_file(path), path)
        if suffix in (".xls", ".ods", ".parquet"):
            raise InputError(Problem(f"{suffix} files are not read; save the table as .csv or .xlsx", path))
        from .text import from_file

        return from_file(path, header, names)


def _array_file(path: Path) -> np.ndarray:
    try:
        return np.array(np.lib.format.open_memmap(path, mode="r"))
    except ValueError as error:
        raise InputError(Problem(f"this is not a .npy file of numbers ({error})", path)) from error


def _from_memory(data: Any, file: Path | None = None) -> DataTable:
    if isinstance(data, np.ndarray) and data.ndim >= 2:
        data = data.reshape(len(data), math.prod(data.shape[1:]))
        if type(data) is np.ndarray and data.size and data.dtype.kind in "iuf":
            lines, numbers = np.arange(1, len(data) + 1), np.asfortranarray(data, np.float64).T
            columns = (Column(key, values, None, lines, file) for key, values in enumerate(numbers, 1))
            return DataTable(tuple(columns), None, file)
    from .frames import from_memory

    return from_memory(data, file)
