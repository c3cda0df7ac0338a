"""The two answers to "can one neuron do this?"."""

from collections.abc import Sequence
from dataclasses import dataclass

Row = tuple[int, ...]


@dataclass(frozen=True)
class Weights:
    """Fires where `weights @ inputs >= threshold`.

    The sum of the weights' sizes is the least possible, unless the solver gave up and cleared `is_smallest`.
    """

    weights: tuple[int, ...]
    threshold: int
    is_smallest: bool = True

    def inequality(self, names: Sequence[str]) -> str:
        """Such as "3d + a - b >= 3", the heaviest input first."""
        text = ""
        for weight, name in sorted(zip(self.weights, names, strict=True), key=lambda term: -abs(term[0])):
            if weight:
                times = "" if name.isalpha() and len(name) == 1 else "*"
                factor = "" if abs(weight) == 1 else f"{abs(weight)}{times}"
                text += f" {'+' if weight > 0 else '-'} {factor}{name}"
        text = "-" + text[3:] if text.startswith(" -") else text[3:]
        return f"{text or 0} >= {self.threshold}"


@dataclass(frozen=True)
class Contradiction:
    """As many rows that must fire as rows that must not, with each input 1 equally often in both groups.

    Any weights give both groups the same total, so no threshold lies between them. A row may repeat.
    """

    firing: tuple[Row, ...]
    silent: tuple[Row, ...]
