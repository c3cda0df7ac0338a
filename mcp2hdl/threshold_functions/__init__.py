"""Which boolean functions one neuron can compute, and with what smallest weights."""

from .answers import Contradiction, Weights
from .solver import Rows, TableRows, separate
from .tables import decide, rows_of, smallest, table_of

__all__ = [
    "Contradiction",
    "Rows",
    "TableRows",
    "Weights",
    "decide",
    "rows_of",
    "separate",
    "smallest",
    "table_of",
]
