"""From a table of data to a circuit."""

from typing import Any

from .classic import ClassicNeuron
from .course import learn
from .results import Learned, Score
from .settings import Settings
from .thresholds import fit_threshold, threshold_losses

__all__ = [
    "ClassicNeuron",
    "Learned",
    "Score",
    "Settings",
    "ThresholdClassifier",
    "fit_threshold",
    "learn",
    "threshold_losses",
]


def __getattr__(name: str) -> Any:
    if name != "ThresholdClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ..diagnostics import import_extra

    import_extra("sklearn", "learn")
    from .estimator import ThresholdClassifier

    return ThresholdClassifier
