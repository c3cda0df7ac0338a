"""A network too large to unroll, as a chain of small engines with their weights in block RAM."""

from .schedule import Schedule, schedule

__all__ = ["Schedule", "schedule"]
