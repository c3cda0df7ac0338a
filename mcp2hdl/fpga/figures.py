"""What a design takes on a chip."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..diagnostics import counted

_AREA_UNITS = {
    "ice40": "logic cells",
    "ecp5": "LUT4 places, carry cells included",
    "xc7": "LUT6 sites, an estimate with no vendor tool behind it",
}


@dataclass(frozen=True)
class Report:
    """What a design takes on one family. docs/report.md explains each figure.

    Where `megahertz` is None, `no_clock_rate` says why. `clock` is the rate that the options gave, if any.
    """

    name: str
    family: str
    area: int
    luts: int
    flip_flops: int
    carry_cells: int
    block_rams: int
    logic_depth: int | None
    primitives: Mapping[str, int]
    recipe: str
    tools: Mapping[str, str]
    latency: int = 0
    ticks_per_result: int = 1
    clock: float | None = None
    device: str | None = None
    device_cells: int | None = None
    fits: bool | None = None
    seed: int | None = None
    megahertz: float | None = None
    no_clock_rate: str | None = None

    @property
    def results_per_second(self) -> float | None:
        """At the given clock, or else at the highest rate. None at a clock that the design cannot follow."""
        rate = self.clock or self.megahertz
        if rate is None or rate > (self.megahertz or rate):
            return None
        return rate * 1e6 / self.ticks_per_result

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"results_per_second": self.results_per_second}

    def __str__(self) -> str:
        share = f" ({self.area / self.device_cells:.1%} of the {self.device})" if self.device_cells else ""
        rows = {
            "design": self.name,
            "family": self.family,
            "area": f"{self.area:,} {_AREA_UNITS[self.family]}{share}",
            "LUTs": f"{self.luts:,}",
            "flip-flops": f"{self.flip_flops:,}",
            "carry cells": f"{self.carry_cells:,}",
            "block RAMs": f"{self.block_rams:,}" if self.block_rams else None,
            "logic depth": "none: a loop" if self.logic_depth is None else counted(self.logic_depth, "LUT"),
            "latency": counted(self.latency, "tick"),
            "clock rate": f"none: {self.no_clock_rate}",
        }
        if self.megahertz is not None:
            rows["clock rate"] = f"{self.megahertz:.1f} MHz, with a register on each port (seed {self.seed})"
        every = "tick" if self.ticks_per_result == 1 else counted(self.ticks_per_result, "tick")
        rows["results"] = f"one every {every}"
        if self.results_per_second is not None:
            rate = self.clock or self.megahertz
            rows["results"] = (
                f"{self.results_per_second:,.0f} per second at {rate:.1f} MHz, one every {every}"
            )
        return "\n".join(f"{label:<13}{value}" for label, value in rows.items() if value is not None)
