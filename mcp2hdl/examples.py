"""The example specs that come with the package."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .diagnostics import InputError, Problem, suggestion
from .files import located, read_text, write_files
from .spec import read_spec

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package, and a clone beside it.
FOLDER = _PACKAGE / "specs" if (_PACKAGE / "specs").is_dir() else _PACKAGE.parent / "specs"


def example_paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}


def list_examples() -> dict[str, str]:
    """Each example's name, and the first line of its comment."""
    return {name: read_text(path).partition("\n")[0].lstrip("# ") for name, path in example_paths().items()}


def copy_example(name: str, folder: Path | str = ".") -> list[Path]:
    """Copy an example and the files that it needs into a folder. Returns their paths, the spec first.

    Nothing is overwritten: if one of them is there with other content, nothing is copied.
    """
    examples = example_paths()
    if (source := examples.get(name.removesuffix(".toml"))) is None:
        hint = suggestion(name, examples) or "; `mcp2hdl examples` lists them"
        raise InputError(f"there is no example {name!r}{hint}")
    needed = read_spec(source, fit=_any_threshold).files
    copies = {Path(folder, path.relative_to(FOLDER)): path.read_bytes() for path in needed}
    missing, problems = {}, []
    for path, content in copies.items():
        with located(path):
            if not path.exists():
                missing[path] = content
            elif path.read_bytes() != content:
                problems.append(
                    Problem("this file exists and differs; move it, or choose another folder with -o", path)
                )
    if problems:
        raise InputError(*problems)
    write_files(missing)
    return list(copies)


def _any_threshold(data: Path, label: str | int, weights: Mapping[str, int], veto: Sequence[str]) -> int:
    """Which files a spec needs does not depend on what it learns from them."""
    return 0
