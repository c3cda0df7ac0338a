"""Simulating Verilog, and checking it against the reference model."""

from .counterexample import Counterexample
from .coverage import Coverage
from .harness import testbench
from .simulation import Simulation, simulate, simulate_table
from .verdict import Verdict, save_counterexample
from .verification import assert_matches, check_gates, check_hardware, verify

__all__ = [
    "Counterexample",
    "Coverage",
    "Simulation",
    "Verdict",
    "assert_matches",
    "check_gates",
    "check_hardware",
    "save_counterexample",
    "simulate",
    "simulate_table",
    "testbench",
    "verify",
]
