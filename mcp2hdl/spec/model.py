"""A circuit, with what its spec says besides."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ..circuit import Circuit

if TYPE_CHECKING:
    from ..encoder import Encoder
    from .expectations import Expectation

FORMAT = 1


@dataclass(frozen=True)
class Spec:
    """A circuit, how raw data reaches it, and what it is expected to do.

    `files` are those it was read from: the spec itself, then its parts, weights and data. `description` is
    the comment at its top. `fitted` gives the data file and label column of each learned threshold.
    """

    circuit: Circuit
    encoder: "Encoder | None" = None
    expectations: "tuple[Expectation, ...]" = ()
    files: tuple[Path, ...] = field(default=(), compare=False)
    description: str = field(default="", compare=False)
    fitted: Mapping[str, tuple[Path, str | int]] = field(default_factory=dict, compare=False)

    def _repr_mimebundle_(self, **_: object) -> object:
        """Jupyter's picture of it. Drawing is far above this layer, so it is found by name."""
        return importlib.import_module("mcp2hdl.teaching").notebook_view(self)
