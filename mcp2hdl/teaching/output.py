"""Writing a page or a picture where it cannot take the place of a spec."""

from pathlib import Path

from ..diagnostics import InputError, Problem
from ..files import located
from ..spec import Spec


def output_path(path: Path | str, spec: Spec, *suffixes: str) -> Path:
    path = Path(path)
    with located(path):
        if path.exists() and any(path.samefile(each) for each in spec.files if each.exists()):
            raise InputError(Problem("the spec is read from this file; choose another name", path))
        is_new_or_a_pipe = not path.suffix and not path.is_file()
    if path.suffix.lower() not in suffixes and not is_new_or_a_pipe:
        kind = suffixes[0][1:].upper()
        raise InputError(Problem(f"the result is {kind}; give a name that ends in {suffixes[0]}", path))
    return path
