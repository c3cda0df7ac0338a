"""Raw rows to input bits, and outputs to labels."""

from .columns import Column, ColumnKey, DataTable, Label
from .model import Encoder
from .reading import read_table
from .rules import Categories, Cuts, FixedPoint, IsMissing, Rule

__all__ = [
    "Categories",
    "Column",
    "ColumnKey",
    "Cuts",
    "DataTable",
    "Encoder",
    "FixedPoint",
    "IsMissing",
    "Label",
    "Rule",
    "read_table",
]
