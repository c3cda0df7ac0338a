"""The frozen model of a circuit, which every front end makes."""

from .elements import Bus, Delay, Element, Layer, Neuron, Part, Sum, Weighted, Winner
from .model import Circuit
from .shapes import BIT, Shape, Slice, integer_array

__all__ = [
    "BIT",
    "Bus",
    "Circuit",
    "Delay",
    "Element",
    "Layer",
    "Neuron",
    "Part",
    "Shape",
    "Slice",
    "Sum",
    "Weighted",
    "Winner",
    "integer_array",
]
