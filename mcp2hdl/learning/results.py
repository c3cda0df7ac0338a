"""What learning gives back, and how it reads."""

from dataclasses import asdict, dataclass
from typing import Any

from ..diagnostics import counted
from ..encoder import Cuts
from ..spec import Spec
from .assembly import Frame
from .confusion import Score, aligned
from .model import Model
from .thresholds import Trial


@dataclass(frozen=True)
class Size:
    """One model of the sweep. `accuracy` is cross-validated on the training rows."""

    kind: str
    luts: int
    accuracy: float
    chosen: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """What a method makes of the training rows. `remarks` tell how it went."""

    model: Model
    frame: Frame
    trials: tuple[Trial, ...] = ()
    sweep: tuple[Size, ...] = ()
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Learned:
    """A learned spec and its report. `test` is None where no rows were held out."""

    spec: Spec
    method: str
    rule: str
    train: Score
    test: Score | None
    luts: int
    threshold: int | None
    trials: tuple[Trial, ...]
    sweep: tuple[Size, ...]
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        parts = []
        if self.method == "classic":
            rows = [(each.threshold, f"{each.loss:.10g}", f"{each.accuracy:.1%}") for each in self.trials]
            parts.append(aligned([("b", "loss", "accuracy"), *rows]))
        if self.sweep:
            sizes = [
                (each.kind, each.luts, f"{each.accuracy:.1%}", "chosen" * each.chosen) for each in self.sweep
            ]
            parts.append(aligned([("model", "LUTs", "cross-validated", ""), *sizes]))
        parts += ["\n".join(self.remarks), self.rule]
        held_out = self.test or "no rows, so the accuracy on new data is unknown"
        rules = self.spec.encoder.inputs.values() if self.spec.encoder else ()
        cuts = ", without the cuts (--raw-inputs puts them in)" * any(
            isinstance(each, Cuts) for each in rules
        )
        parts.append(
            f"Area: {counted(self.luts, 'LUT')}{cuts}\nTraining: {self.train.summary}\nHeld out: {held_out}"
        )
        return "\n\n".join(filter(None, parts))

    def as_dict(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "rule": self.rule,
            "luts": self.luts,
            "threshold": self.threshold,
            "train": self.train.as_dict(),
            "test": self.test and self.test.as_dict(),
            "thresholds": list(map(asdict, self.trials)),
            "sweep": list(map(asdict, self.sweep)),
        }
