"""The options of the hardware, the same on each command that makes it."""

from dataclasses import dataclass

from .diagnostics import InputError, suggestion

TARGET_NAMES = ("generic", "ice40", "ecp5", "xc7")
GOALS = ("area", "balanced", "speed")
MAX_EFFORT = 100


@dataclass(frozen=True)
class Options:
    """How a circuit becomes hardware. None of these changes what it computes.

    target: the FPGA family whose primitives are used; "generic" gives portable Verilog.
    textbook: an adder and a comparator per neuron, written to be read.
    effort: how many steps the search for shared sums takes, as a multiple of the default.
    goal: what gives way when area and logic depth pull apart.
    stages, megahertz: pipeline to this many stages, or for this clock rate.
    clock_enable: add a port `ce`; while it is 0, no register changes.
    """

    target: str = "generic"
    textbook: bool = False
    effort: float = 1
    goal: str = "balanced"
    stages: int | None = None
    megahertz: float | None = None
    clock_enable: bool = False

    def __post_init__(self) -> None:
        for kind, value, choices in ("target", self.target, TARGET_NAMES), ("goal", self.goal, GOALS):
            if value not in choices:
                hint = suggestion(value, choices) or f"; choose from {', '.join(choices)}"
                raise InputError(f"there is no {kind} {value!r}{hint}")
        if not 0 <= self.effort <= MAX_EFFORT:
            raise InputError(f"effort must be from 0 to {MAX_EFFORT}, not {self.effort}")
        if self.textbook and self.target != "generic":
            raise InputError("textbook Verilog is portable and uses no primitives; leave out the target")
        if self.stages is not None and self.megahertz is not None:
            raise InputError("pipeline to a number of stages or for a clock rate, not both")
        if self.stages is not None and not 1 <= self.stages <= 1000:
            raise InputError(f"a pipeline has from 1 to 1000 stages, not {self.stages}")
        if self.megahertz is not None and not 0 < self.megahertz <= 2000:
            raise InputError(f"a clock rate is above 0 and at most 2000 MHz, not {self.megahertz}")

    @property
    def pipelined(self) -> bool:
        return self.stages is not None or self.megahertz is not None
