"""Written Verilog, read back as a flat graph of gates."""

from .gates import CONSTANT, FALSE, INPUT, MAJORITY, STATE, TRUE, XOR, Gates, Literals
from .primitives import models_for, primitive_models
from .reading import read_verilog

__all__ = [
    "CONSTANT",
    "FALSE",
    "INPUT",
    "MAJORITY",
    "STATE",
    "TRUE",
    "XOR",
    "Gates",
    "Literals",
    "models_for",
    "primitive_models",
    "read_verilog",
]
