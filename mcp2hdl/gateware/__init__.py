"""From a netlist to Amaranth, and through Amaranth to Verilog."""

from .core import Core
from .export import convert, export, to_verilog
from .header import options_in

__all__ = ["Core", "convert", "export", "options_in", "to_verilog"]
