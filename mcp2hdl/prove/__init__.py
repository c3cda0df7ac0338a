"""Proofs that Verilog, as read back, equals a spec for all inputs."""

from .plain import plain_gates
from .proving import Proof, prove

__all__ = ["Proof", "plain_gates", "prove"]
