"""What a user can choose about training."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..diagnostics import InputError, suggestion
from ..options import Options

METHODS = ("integer", "ternary", "perceptron", "classic")
MAX_HIDDEN = 512


@dataclass(frozen=True)
class Settings:
    """
    method: "integer" has small weights on bits and short numbers, and "ternary" -1, 0 and 1 on bits;
        "perceptron" and "classic" are the two textbook procedures.
    hidden: neurons in a trained hidden layer; 0 for none; "auto" to add hidden neurons where they pay.
    class_weight: "balanced", or a weight for each label that does not count as 1.
    max_luts: give the most accurate model that fits this many LUTs of `target`.
    raw_inputs: put the cuts into the hardware, behind fixed-point inputs.
    input_bits: the width of those inputs; by default 8, and more for a column that needs it.
    """

    method: str = "integer"
    hidden: int | str = "auto"
    class_weight: str | Mapping[Any, float] | None = None
    max_luts: int | None = None
    raw_inputs: bool = False
    input_bits: int | None = None
    target: str = "generic"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            hint = suggestion(str(self.method), METHODS) or f"; choose from {', '.join(METHODS)}"
            raise InputError(f"there is no method {self.method!r}{hint}")
        for name, free, lowest, highest in (
            ("hidden", "auto", 0, MAX_HIDDEN),
            ("max_luts", None, 1, 10**9),
            ("input_bits", None, 2, 24),
            ("seed", 0, 0, 2**32 - 1),
        ):
            value = getattr(self, name)
            if value != free and not (isinstance(value, Integral) and lowest <= int(value) <= highest):
                raise InputError(f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r}")
        if not isinstance(self.class_weight, Mapping) and self.class_weight not in (None, "balanced"):
            raise InputError(f"class_weight is 'balanced' or a weight per label, not {self.class_weight!r}")
        if self.method in ("classic", "perceptron") and (self.hidden not in ("auto", 0) or self.max_luts):
            raise InputError(f"the {self.method} method has one fixed size; leave out hidden and max_luts")
        Options(target=self.target)
