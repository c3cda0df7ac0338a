"""Checking a design that has streams, writable thresholds, folding or a UART, through its own ports."""

from .rows import RowSimulator
from .testbench import testbench
from .verification import check_design, check_subject

__all__ = ["RowSimulator", "check_design", "check_subject", "testbench"]
