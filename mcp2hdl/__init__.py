"""Compile McCulloch-Pitts threshold neurons to small, proved Verilog."""

import importlib
from typing import Any

# Names load on first use, so that `mcp2hdl --help` does not wait for NumPy and Amaranth.
_EXPORTS = {
    "circuit": "Bus Circuit Delay Layer Neuron Part Shape Sum Winner",
    "diagnostics": "HardwareError InputError",
    "options": "Options",
    "trace": "Trace",
    "reference": "evaluate",
    "spec": "Expectation Spec save spec_schema unmet_expectations",
    "examples": "copy_example list_examples",
    "stuck": "stuck_neurons",
    "trace_files": "format_csv read_trace write_vcd",
    "loading": "load",
    "tabulation": "table",
    "gateware": "Core",
    "checking": "Simulation Verdict assert_matches simulate verify",
    "building": "build",
    "learning": "ClassicNeuron ThresholdClassifier learn",
    "prediction": "in_verilog predict score",
    "importers": "import_expression import_file",
    "fpga": "report",
    "boards": "Board bitstream",
    "wrappers": "Design to_verilog",
    "teaching": "draw explain",
    "grading": "Limits Mark format_marks grade",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
