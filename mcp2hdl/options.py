"""The options of the hardware, the same on each command that makes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import quote, unquote

from .diagnostics import InputError, suggestion

TARGET_NAMES = ("generic", "ice40", "ecp5", "xc7")
GOALS = ("area", "balanced", "speed")
MAX_EFFORT = 100
MAX_BEAT = 4096
MAX_PER_TICK = 16_384
DEFAULT_BAUD = 1_000_000

_HEADER_CHARACTERS = 4000
_RATE = re.compile(r"([0-9]+(?:\.[0-9]+)?)\s*MHz", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
    """How a circuit becomes hardware. None of these changes what it computes.

    target: the FPGA family whose primitives are used; "generic" gives portable Verilog.
    textbook: an adder and a comparator per neuron, written to be read.
    effort: how many steps the search for shared sums takes, as a multiple of the default.
    goal: what gives way when area and logic depth pull apart.
    stages, megahertz: pipeline to this many stages, or for this clock rate.
    clock_enable: add a port `ce`; while it is 0, no register changes.
    stream: AXI4-Stream ports. `beat` is their width in bits; without it a row is one beat.
    fold: (neurons, inputs) handled per tick, with the weights in block RAM, behind stream ports.
    writable: names of the neurons and layers whose thresholds are registers.
    uart: a serial link in place of the stream ports, at `baud` bits a second.
    clock: the rate of clk in MHz, for the UART and the constraint file.
    """

    target: str = "generic"
    textbook: bool = False
    effort: float = 1
    goal: str = "balanced"
    stages: int | None = None
    megahertz: float | None = None
    clock_enable: bool = False
    stream: bool = False
    beat: int | None = None
    fold: tuple[int, int] | None = None
    writable: tuple[str, ...] = ()
    uart: bool = False
    baud: int | None = None
    clock: float | None = None

    def __post_init__(self) -> None:
        writable = (self.writable,) if isinstance(self.writable, str) else tuple(self.writable)
        uart = self.uart or self.baud is not None
        stream = not uart and (self.stream or self.beat is not None or self.fold is not None)
        vars(self).update(writable=writable, uart=uart, stream=stream, fold=self.fold and tuple(self.fold))
        self._check_core()
        self._check_wrapper()

    def _check_core(self) -> None:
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
        for rate in self.megahertz, self.clock:
            if rate is not None and not 0 < rate <= 2000:
                raise InputError(f"a clock rate is above 0 and at most 2000 MHz, not {rate}")

    def _check_wrapper(self) -> None:
        if self.beat is not None and (self.beat % 8 or not 8 <= self.beat <= MAX_BEAT):
            raise InputError(f"a beat is whole bytes, from 8 to {MAX_BEAT} bits; {self.beat} is not")
        if self.fold is not None:
            if len(self.fold) != 2 or min(self.fold) < 1 or self.fold[0] * self.fold[1] > MAX_PER_TICK:
                raise InputError(f"fold to (neurons, inputs) that make 1 to {MAX_PER_TICK:,} weights a tick")
            if self.pipelined or self.textbook:
                other = "--textbook" if self.textbook else "--pipeline"
                raise InputError(f"a folded design has a pipelined datapath of its own; leave out {other}")
        if self.uart and (self.beat is not None or self.clock_enable):
            other = "--clock-enable" if self.clock_enable else "--beat"
            raise InputError(f"a UART takes bytes at a rate of its own; leave out {other}")
        if self.baud is not None and self.baud < 300:
            raise InputError(f"a UART runs at 300 baud or more, not {self.baud}")

    @property
    def pipelined(self) -> bool:
        return self.stages is not None or self.megahertz is not None

    @property
    def wrapped(self) -> bool:
        """Whether the top module is a wrapper, and not the circuit's own ports and logic."""
        return self.stream or self.uart or bool(self.writable)

    @property
    def bare(self) -> Self:
        """The same without any wrapper."""
        return replace(self, stream=False, beat=None, fold=None, writable=(), uart=False, baud=None)

    def __str__(self) -> str:
        """As on the command line. Names are percent-encoded, so that the text is safe in a comment."""
        pipeline = self.stages or (self.megahertz and f"{self.megahertz:.12g}MHz")
        given = {
            "textbook": self.textbook,
            "target": not self.textbook and self.target,
            "effort": self.effort != Options.effort and f"{self.effort:.12g}",
            "goal": self.goal != Options.goal and self.goal,
            "pipeline": pipeline,
            "clock-enable": self.clock_enable,
            "stream": self.stream,
            "beat": self.beat,
            "fold": self.fold and f"{self.fold[0]}x{self.fold[1]}",
            "uart": self.uart,
            "baud": self.baud,
            "clock": self.clock and f"{self.clock:.12g}MHz",
        }
        words = [f"--{key}" if value is True else f"--{key} {value}" for key, value in given.items() if value]
        return " ".join([*words, *(f"--writable {encoded(name)}" for name in self.writable)])

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The reverse of `str`."""
        given = [(key.replace("-", "_"), value) for key, value in re.findall(r"--(\S+) ?((?!--)\S*)", text)]
        kinds = {"effort": float, "beat": int, "baud": int}
        try:
            words = {key: kinds.get(key, str)(value) if value else True for key, value in given}
            return cls.from_words(words | {"writable": [unquote(v) for k, v in given if k == "writable"]})
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"these are not options of the hardware: {error}") from None

    @classmethod
    def stated_in(cls, verilog: str) -> Self | None:
        """Those in the header of a generated file, or None for a file from elsewhere."""
        line = re.search(r"(?m)^// Options: (--.*)$", verilog)
        try:
            return cls.from_text(line[1]) if line and line.start() < _HEADER_CHARACTERS else None
        except InputError:
            return None

    @classmethod
    def from_words(cls, words: Mapping[str, Any]) -> Self:
        """From the command line's values, where `pipeline`, `fold` and `clock` are still text."""
        given = {key: value for key, value in words.items() if value is not None}
        if (pipeline := given.pop("pipeline", None)) is not None:
            if re.fullmatch(r"[0-9]{1,9}", pipeline):
                given["stages"] = int(pipeline)
            else:
                given["megahertz"] = _megahertz(
                    pipeline, "--pipeline takes a number of stages, such as 4, or"
                )
        if "clock" in given:
            given["clock"] = _megahertz(given["clock"], "--clock takes")
        if "fold" in given:
            if not (sizes := re.fullmatch(r"([0-9]{1,9})[xX]([0-9]{1,9})", given["fold"])):
                raise InputError(f"--fold takes neurons x inputs, such as 4x16, not {given['fold']!r}")
            given["fold"] = int(sizes[1]), int(sizes[2])
        return cls(**given)


def encoded(name: str) -> str:
    """A user's name as one word that means nothing to Verilog's tools."""
    return quote(name, safe="[]").replace("-", "%2D")


def _megahertz(text: str, start_of_error: str) -> float:
    if rate := _RATE.fullmatch(text):
        return float(rate[1])
    raise InputError(f"{start_of_error} a clock rate, such as 200MHz, not {text!r}")
