"""Whatever a user gives as a spec, ready to use."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from .circuit import Circuit
from .diagnostics import InputError, Problem, suggestion
from .examples import example_paths
from .files import located
from .spec import Spec, read_spec

Source = Spec | Circuit | Path | str


def load(source: Source, *, may_read: Callable[[Path], bool] | None = None) -> Spec:
    """Read a spec file or an example, by its bare name, and fit the thresholds that name a data file.

    A `Spec` or a `Circuit` passes through. `may_read` is asked before each file is opened.
    """
    if isinstance(source, Spec):
        return source
    if isinstance(source, Circuit):
        return Spec(source)
    return read_spec(_find(Path(source)), may_read=may_read, fit=_fit)


def _find(path: Path) -> Path:
    """The user's own file comes first, so that an edited copy of an example is never passed over."""
    with_suffix = Path(f"{path}.toml")
    with located(path):
        for candidate in path, with_suffix:
            if candidate.exists() and not candidate.is_dir():
                return candidate
        examples = example_paths()
        if str(path) in examples:
            return examples[str(path)]
        if path.is_dir():
            raise InputError(Problem("this is a folder; give a spec file", path))
        hint = suggestion(path.name, (each.name for each in path.parent.glob("*.toml")))
    if path.stem in examples or not hint:
        hint = suggestion(path.stem, examples).replace("mean", "mean the example")
    raise InputError(Problem(f"there is no such file or example{hint}", path))


def _fit(data: Path, label: str | int, weights: Mapping[str, int], veto: Sequence[str]) -> int:
    from .learning import fit_threshold

    return fit_threshold(data, label, weights, veto)
