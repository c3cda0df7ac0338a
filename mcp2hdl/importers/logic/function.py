"""What an output is as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...threshold_functions import Contradiction, Weights


@dataclass
class Function:
    """Must be 1 where the literal `on` is, and 0 where `off` is. `support` lists the input nodes.

    `tables` are those of `on` and `off`, where the support is small. `answer` is None where the
    search gave up.
    """

    on: int
    off: int
    support: list[int]
    tables: tuple[int, int] | None = None
    answer: Weights | Contradiction | None = None

    @property
    def literals(self) -> list[int]:
        return [2 * node for node in self.support]


def ends(functions: Iterable[Function]) -> list[int]:
    """The `on` and then the `off` of each."""
    return [literal for each in functions for literal in (each.on, each.off)]
