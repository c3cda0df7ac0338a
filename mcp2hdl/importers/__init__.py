"""Specs from truth tables, expressions, netlists and trained networks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..diagnostics import InputError, Problem, import_extra, suggestion
from ..files import real_path
from ..spec import check_replaceable, save
from .formats import read_logic
from .formats.expression import read_expressions
from .lines import Text
from .logic import import_logic
from .result import Check, Finding, Imported

__all__ = ["Check", "Finding", "Imported", "import_expression", "import_file", "looks_like_expression"]

FORMATS = ("expression", "table", "digital", "pla", "blif", "bench", "onnx")


def import_file(
    file: Path | str,
    output: Path | str | None = None,
    *,
    format: str | None = None,
    outputs: Sequence[str] = (),
    bits: Mapping[str, int] | None = None,
    input_format: str | None = None,
    scores: bool = False,
    force: bool = False,
) -> Imported:
    """Make a spec from a file, check it against that file, and save it as `output` if it passes.

    format: one of `FORMATS`, where the file's suffix and first lines do not tell.
    outputs: the columns of a truth table that are outputs, the outputs of a netlist to keep, or
        the tensor at which a network is to end.
    bits: the width of each column of a truth table that holds numbers.
    input_format: a fixed-point format, such as "Q6.10", for a network that does not quantise its input.
    scores: give a network's integer scores, and not the winning class.
    force: replace a file at `output` that a person wrote or edited.
    """
    path, outputs = Path(file), [outputs] if isinstance(outputs, str) else outputs
    if format not in (None, *FORMATS):
        raise InputError(f"the format is one of {', '.join(FORMATS)}{suggestion(str(format), FORMATS)}")
    name = _design_name(output, force, path.stem)
    if output is not None and real_path(Path(output)) == real_path(path):
        raise InputError(Problem("the spec would replace its own source; give it another name", path))
    if format == "onnx" or (format is None and path.suffix.lower() in (".onnx", ".qonnx")):
        if bits:
            raise InputError(Problem("--bits is for truth tables, and this is a network", path))
        import_extra("onnx", "onnx")
        from .networks import import_network

        imported = import_network(path, name, outputs, input_format, scores)
    elif input_format or scores:
        raise InputError(Problem("--input-format and --scores are for ONNX networks", path))
    else:
        imported = import_logic(read_logic(path, format, outputs, bits or {}), name)
    return _saved(imported, output, force, path.name)


def import_expression(
    text: str, output: Path | str | None = None, *, outputs: Sequence[str] = (), force: bool = False
) -> Imported:
    """Like `import_file`, for an expression such as "y = a & (b | !c)", or several split by semicolons."""
    name, logic = _design_name(output, force, "expression"), read_expressions(Text("expression", text))
    return _saved(import_logic(logic.keeping(outputs), name), output, force, " ".join(text.split()))


def looks_like_expression(text: str) -> bool:
    """Whether a word on the command line has an operator in it, and cannot be meant for a file."""
    try:
        return (
            not re.search(r"[./\\]", text) and not re.fullmatch(r"[-\w]*", text) and not Path(text).exists()
        )
    except OSError:  # too long for a file's name
        return True


def _design_name(output: Path | str | None, force: bool, default: str) -> str:
    if output is None:
        return default
    check_replaceable(output, force=force)
    return Path(output).stem


def _saved(imported: Imported, output: Path | str | None, force: bool, origin: str) -> Imported:
    if output is None or not imported.check.passed:
        return imported
    comment = f"Imported from {origin}\n{imported.summary}"
    return replace(imported, path=save(imported.spec, output, force=force, comment=comment))
