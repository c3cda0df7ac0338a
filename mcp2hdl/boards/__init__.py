"""Bitstreams for development boards, and the host's end of their serial link."""

from .host import Board
from .making import Bitstream, bitstream

__all__ = ["Bitstream", "Board", "bitstream"]
