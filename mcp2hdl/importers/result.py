"""What an import gives back."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..diagnostics import counted
from ..spec import Spec
from ..threshold_functions import Contradiction, Weights

_SHOWN_FINDINGS = 3
_SHOWN_INPUTS = 40
_SHOWN_ROWS = 16


@dataclass(frozen=True)
class Check:
    """How the spec compared with its source. `strength` is "exhaustive", "sampled" or "failed"."""

    strength: str
    rows: int
    detail: str

    @property
    def passed(self) -> bool:
        return self.strength != "failed"

    def __str__(self) -> str:
        return f"{self.strength}: {self.detail}"


@dataclass(frozen=True)
class Finding:
    """Whether one neuron over `inputs` can make an output. No `answer` means that the search gave up."""

    output: str
    inputs: tuple[str, ...]
    answer: Weights | Contradiction | None

    def __str__(self) -> str:
        if self.answer is None:
            return f"{self.output}: too large to tell whether one neuron would do"
        if isinstance(self.answer, Weights):
            caveat = "" if self.answer.is_smallest else " (smaller weights may exist)"
            return f"{self.output} is one neuron: {self.answer.inequality(self.inputs)}{caveat}"
        firing, silent = self.answer.firing, self.answer.silent
        if len(self.inputs) > _SHOWN_INPUTS or 2 * len(firing) > _SHOWN_ROWS:
            reason = f"{2 * len(firing)} rows contradict each other (see --json)"
            return f"{self.output} cannot be one neuron: {reason}"
        rows = [(self.inputs, self.output), *((row, "1") for row in firing), *((row, "0") for row in silent)]
        table = [
            "    "
            + " ".join(f"{cell:>{len(name)}}" for cell, name in zip(row, self.inputs, strict=True))
            + f" | {value}"
            for row, value in rows
        ]
        return "\n".join(
            [
                f"{self.output} cannot be one neuron, because of these rows:",
                *table,
                f"  Each input is 1 as often in the first {len(firing)} rows as in the last {len(silent)},",
                "  so with any weights both groups have the same total. The first cannot all",
                "  reach a threshold while the last all stay below it.",
            ]
        )

    def as_dict(self) -> dict[str, Any]:
        one_neuron = self.answer and isinstance(self.answer, Weights)
        answer = asdict(self.answer) if self.answer else {}
        return {"output": self.output, "inputs": self.inputs, "one_neuron": one_neuron, **answer}


@dataclass(frozen=True)
class Imported:
    """The spec and what is known of it. `path` is where it was saved; one that fails its check is not."""

    spec: Spec
    check: Check
    summary: str
    figures: Mapping[str, Any]
    findings: tuple[Finding, ...] = ()
    path: Path | None = field(default=None, kw_only=True)

    def report(self, every_output: bool = False) -> str:
        shown = self.findings if every_output else self.findings[:_SHOWN_FINDINGS]
        lines = [*map(str, shown)]
        if rest := self.findings[len(shown) :]:
            single = sum(isinstance(finding.answer, Weights) for finding in rest)
            lines.append(
                f"{counted(len(rest), 'more output')}, {single:,} of one neuron (--explain shows all)"
            )
        return "\n".join([*lines, self.summary, str(self.check)])

    def __str__(self) -> str:
        return self.report()

    def as_dict(self) -> dict[str, Any]:
        facts = {"spec": self.path and str(self.path), **self.figures, "check": asdict(self.check)}
        return facts | (
            {"outputs": [finding.as_dict() for finding in self.findings]} if self.findings else {}
        )
