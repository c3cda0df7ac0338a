"""From a netlist to Amaranth, and through Amaranth to Verilog."""

from .core import Core
from .export import export
from .header import options_in

__all__ = ["Core", "export", "options_in"]
