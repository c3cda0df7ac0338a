"""Synthesis and place-and-route, with Yosys and nextpnr."""

from .figures import Report
from .reporting import report

__all__ = ["Report", "report"]
