"""Tables from pandas' data frames, and from whatever pandas can make one of."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..diagnostics import InputError, Problem
from . import cells
from .columns import Column, DataTable, Indices


def from_memory(data: Any, file: Path | None = None) -> DataTable:
    try:
        frame = pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError(Problem(f"this is not a table: {error}", file)) from error
    named = any(isinstance(name, str) for name in frame.columns)
    names = [str(name) for name in frame.columns] if named else None
    return table_of(frame, names, np.arange(1, len(frame) + 1), file, ".")


def table_of(
    frame: pd.DataFrame, names: list[str] | None, lines: Indices, file: Path | None, decimal: str
) -> DataTable:
    if frame.empty:
        raise InputError(Problem("the table is empty", file))
    columns = []
    for place, (_, series) in enumerate(frame.items()):
        key = names[place] if names and names[place] else place + 1
        if series.dtype.kind in "iuf":
            columns.append(Column(key, series.to_numpy(np.float64, na_value=np.nan), None, lines, file))
            continue
        indices, distinct = pd.factorize(series)
        texts = [*(_text(value, decimal) for value in distinct), ""]  # pandas' index of a gap is -1
        mark = cells.decimal_mark(texts) or decimal
        columns.append(Column(key, indices % len(texts), texts, lines, file, mark))
    while len(columns) > 1 and file and columns[-1].texts and columns[-1].missing.all():
        if isinstance(columns[-1].key, str) or any(columns[-1].texts) or not names:
            break
        columns.pop()  # a separator at the end of each line
    return DataTable(tuple(columns), tuple(names[: len(columns)]) if names else None, file)


def _text(value: object, decimal: str) -> str:
    text = cells.spelled(value).strip()
    return text.replace(".", decimal) if isinstance(value, float) else text
