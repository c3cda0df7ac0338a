"""From a netlist to Amaranth, and through Amaranth to Verilog."""

from .core import Core
from .export import export

__all__ = ["Core", "export"]
