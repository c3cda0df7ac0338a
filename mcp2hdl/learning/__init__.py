"""From a table of data to a circuit."""

from typing import Any

from .classic import ClassicNeuron
from .confusion import Score
from .course import learn
from .named_data import fit_threshold, threshold_losses
from .results import Learned
from .settings import Settings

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
