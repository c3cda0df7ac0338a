"""Streams, registers, folding and a serial link around a compiled circuit."""

from .design import Design, to_verilog
from .top import Wrapper

__all__ = ["Design", "Wrapper", "to_verilog"]
