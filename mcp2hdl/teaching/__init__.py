"""Circuits for people to look at: an interactive page, and diagrams."""

from .drawing import draw, notebook_view
from .page import explain

__all__ = ["draw", "explain", "notebook_view"]
