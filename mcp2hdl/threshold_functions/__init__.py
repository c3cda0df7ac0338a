"""Which boolean functions one neuron can compute, and with what smallest weights."""

from .answers import Contradiction, Weights
from .catalogue import bit_rows, can_help, helper_for
from .solver import Rows, TableRows, separate
from .tables import decide, rows_of, smallest, smallest_for, table_of

__all__ = [
    "Contradiction",
    "Rows",
    "TableRows",
    "Weights",
    "bit_rows",
    "can_help",
    "decide",
    "helper_for",
    "rows_of",
    "separate",
    "smallest",
    "smallest_for",
    "table_of",
]
