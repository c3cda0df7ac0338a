"""What a check has shown."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from ..diagnostics import InputError, counted, log
from .counterexample import Counterexample
from .coverage import Coverage

Strength = Literal["proved", "exhaustive", "sampled", "refuted", "unknown"]
_SHOWN_NAMES = 10


@dataclass(frozen=True)
class Verdict:
    """Prints as a sentence, and is true if it passed.

    strength: "proved", "exhaustive" and "sampled" pass. "refuted" comes with `faults` or a `counterexample`.
        "unknown" means that a proof was demanded and none was found.
    subject: what was run, such as "the Verilog".
    method: the proof, or the vectors.
    no_proof: why there is no proof, where one was tried.
    """

    design: str
    strength: Strength
    subject: str = "the Verilog"
    method: str = ""
    vectors: int = 0
    no_proof: str | None = None
    faults: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    coverage: Coverage | None = None
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.strength in ("proved", "exhaustive", "sampled")

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        headline = {
            "proved": f"{self.subject} equals the spec for all inputs ({self.method})",
            "exhaustive": f"{self.subject} matches the spec on {self.method}",
            "sampled": f"{self.subject} matches the spec on {self.method}",
            "unknown": f"{self.subject} matches the spec on {self.method}, but a proof was asked for",
            "refuted": self.method or f"{self.subject} does not match the spec",
        }[self.strength]
        details = [*self.faults, *str(self.counterexample or "").splitlines()]
        if self.no_proof:
            details.append(f"no proof: {self.no_proof}")
        details += [*self._coverage_lines(), *self.notes]
        return "\n  ".join([f"{self.design}: {self.strength}: {headline}", *details])

    def _coverage_lines(self) -> list[str]:
        coverage, lines = self.coverage, []
        if coverage and coverage.thresholds and self.strength in ("sampled", "unknown"):
            total = counted(coverage.thresholds, "threshold")
            lines.append(f"{coverage.at_edge:,} of {total} seen both just met and just missed")
        if coverage and coverage.one_sided and self.strength != "proved":
            names, hidden = coverage.one_sided[:_SHOWN_NAMES], len(coverage.one_sided) - _SHOWN_NAMES
            more = f" and {hidden:,} more" if hidden > 0 else ""
            lines.append(f"never seen on both sides of the threshold: {', '.join(names)}{more}")
        return lines

    def as_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return {
            "design": self.design,
            "verdict": self.strength,
            "passed": self.passed,
            "subject": self.subject,
            "method": self.method,
            "vectors": self.vectors,
            "no_proof": self.no_proof,
            "faults": list(self.faults),
            "counterexample": self.counterexample and self.counterexample.as_dict(),
            "coverage": self.coverage and asdict(self.coverage),
            "notes": list(self.notes),
        }


def save_counterexample(verdict: Verdict, folder: Path | str) -> tuple[Path, ...]:
    """Write the CSV and the VCD of a verdict's counterexample, if it has one, and say where they are."""
    if verdict.counterexample is None:
        return ()
    try:
        table, waves = verdict.counterexample.save(folder)
    except InputError as error:  # the verdict still stands
        log.warning(f"the counterexample was not saved: {error}")
        return ()
    log.info(f"the counterexample is in {table}, which sim replays, and in {waves}")
    return table, waves
