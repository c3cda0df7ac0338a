"""Proofs that Verilog, as read back, equals a spec for all inputs."""

from .proving import Proof, prove

__all__ = ["Proof", "prove"]
