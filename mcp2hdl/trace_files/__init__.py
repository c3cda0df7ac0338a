"""Traces as files: CSV in, and CSV or VCD out."""

from .reading import read_trace, read_trace_chunks
from .writing import format_csv, text_cell, write_vcd

__all__ = ["format_csv", "read_trace", "read_trace_chunks", "text_cell", "write_vcd"]
