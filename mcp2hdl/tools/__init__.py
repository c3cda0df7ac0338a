"""Running Yosys, nextpnr and simulators, each with a time limit."""

from .finding import SANDBOXED_YOSYS, available, command
from .process import DEFAULT_SECONDS, OnLine
from .running import BUILT_IN_YOSYS, ToolError, run, version, version_number, yosys

__all__ = [
    "BUILT_IN_YOSYS",
    "DEFAULT_SECONDS",
    "SANDBOXED_YOSYS",
    "OnLine",
    "ToolError",
    "available",
    "command",
    "run",
    "version",
    "version_number",
    "yosys",
]
