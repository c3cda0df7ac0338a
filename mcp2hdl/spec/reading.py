"""Reading a spec, and the files that it names."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli

from ..circuit import Circuit
from ..circuit.forms import MAX_WEIGHTS
from ..circuit.model import MAX_NESTING
from ..circuit.shapes import Integers
from ..diagnostics import InputError, Problem, suggestion
from ..files import located, read_text, real_path
from .arrays import read_array
from .circuit_tables import read_circuit
from .element_tables import Fit
from .expect_tables import read_expectations
from .fields import Fields
from .model import FORMAT, Spec
from .places import at_offset, placed

if TYPE_CHECKING:
    from ..encoder import Encoder

MAX_SPEC_BYTES = 100_000_000
MAX_FILE_BYTES = 500_000_000

_NOT_SPECS = {
    **dict.fromkeys((".v", ".sv"), "give the spec here, and the Verilog with --verilog"),
    **dict.fromkeys((".csv", ".tsv"), "`import` makes one from a truth table, and `learn` from data"),
    **dict.fromkeys((".pla", ".blif", ".bench"), "`import` makes one from it"),
}

MayRead = Callable[[Path], bool]


def read_spec(path: Path | str, *, may_read: MayRead | None = None, fit: Fit | None = None) -> Spec:
    """Read a spec, or raise `InputError` with all of its faults.

    `may_read` is asked before each file is opened. `fit` finds the thresholds that name a data file;
    `mcp2hdl.load` supplies it.
    """
    reader = _Reader(may_read or (lambda _: True), fit)
    spec = reader.spec(reader.allowed(Path(path), str(path)))
    return replace(spec, files=tuple(reader.files))


@dataclass
class _Reader:
    """The surroundings of whichever spec is being read: the last in `open_specs`."""

    may_read: MayRead
    fit: Fit | None
    open_specs: list[Path] = field(default_factory=list)
    parts: dict[Path, Circuit | InputError] = field(default_factory=dict)
    files: dict[Path, None] = field(default_factory=dict)
    numbers: int = 0

    def allowed(self, path: Path, name: str) -> Path:
        if "\0" in name:
            raise InputError(f"{name!r} is not the name of a file")
        if not self.may_read(path):
            raise InputError(f"{name!r} is not among the files that this spec may read")
        return path

    def file(self, name: str) -> Path:
        path = self.allowed(self.open_specs[-1].parent / name.replace("\\", "/"), name)
        try:
            if not path.is_file():
                files = path.parent.iterdir() if name == path.name else []
                beside = [each.name for each in files if self.may_read(each)]
                raise InputError(f"there is no file {name!r} beside the spec{suggestion(name, beside)}")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(f"{name!r} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        except OSError as error:
            raise InputError(f"{name[:100]!r} cannot be read: {error.strerror}") from None
        self.files[path] = None
        return path

    def array(self, name: str, columns: Sequence[str]) -> Integers:
        path = self.file(name)
        if self.numbers <= MAX_WEIGHTS:
            array = read_array(path, columns)
            self.numbers += array.size
        if self.numbers > MAX_WEIGHTS:
            raise InputError(f"with this the files hold more numbers than the limit of {MAX_WEIGHTS:,}")
        return array

    def part(self, name: str) -> Circuit:
        path = self.file(name)
        real, around = real_path(path), [real_path(each) for each in self.open_specs]
        if real in around:
            route = " -> ".join(each.name for each in [*self.open_specs[around.index(real) :], path])
            raise InputError(f"a part cannot include itself: {route}")
        if len(around) > MAX_NESTING:
            raise InputError(f"parts are nested more than {MAX_NESTING} deep")
        if real not in self.parts:
            try:
                self.parts[real] = self.spec(path).circuit
            except InputError as error:
                self.parts[real] = error
        if isinstance(found := self.parts[real], InputError):
            raise InputError(*found.problems)
        return found

    def spec(self, path: Path) -> Spec:
        with located(path):
            if path.stat().st_size > MAX_SPEC_BYTES or path.is_char_device():
                raise InputError(Problem(f"a spec is a file of at most {MAX_SPEC_BYTES:,} bytes", path))
        text = read_text(path)
        top = Fields(_parsed(text, path), (), [])
        self.files[path] = None
        self.open_specs.append(path)
        try:
            spec = self._from_tables(top, path, text)
        finally:
            self.open_specs.pop()
        if spec is None or top.problems:
            raise InputError(*placed(top.problems, path, text))
        return spec

    def _from_tables(self, top: Fields, path: Path, text: str) -> Spec | None:
        if (version := top.get("format", int, FORMAT)) != FORMAT:
            remedy = "; install a newer mcp2hdl" if version > FORMAT else ""
            top.report(f"this mcp2hdl reads specs of format {FORMAT} only{remedy}", "format")
            return None
        spec = read_circuit(top, path.stem, self, self.fit, len(self.open_specs) > 1)
        expectations = read_expectations(top, spec.circuit if spec else None, self, path, text)
        if spec is None:
            return None
        encoder = _encoder(top, spec.circuit)
        return replace(spec, encoder=encoder, expectations=expectations, description=_opening_comment(text))


def _opening_comment(text: str) -> str:
    lines = itertools.takewhile(lambda line: line.startswith("#"), text.lstrip().split("\n", 100)[:100])
    return "\n".join(line.lstrip("#").removeprefix(" ") for line in lines if not line.startswith("#:schema"))


def _parsed(text: str, path: Path) -> dict[str, Any]:
    if not text or text.isspace():
        raise InputError(Problem("the file is empty; was it saved?", path))
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        cause = error.msg[0].lower() + error.msg[1:]
        found = text[error.pos : error.pos + 1]
        if path.suffix.lower() in _NOT_SPECS:
            raise InputError(
                Problem(f"this is not a spec; {_NOT_SPECS[path.suffix.lower()]}", path)
            ) from None
        if found and found in "\u201c\u201d\u2018\u2019\xa0":
            cause += "; a word processor put this character here: use plain quotes and spaces"
        elif text.startswith("```", error.pos):
            cause += "; delete the lines of ``` that came along with the copied text"
        elif text.startswith("{\\rtf"):
            cause += "; it is rich text: save it as plain text (in TextEdit, Format > Make Plain Text)"
        elif cause == "invalid value" and found.isalpha():
            cause += '; names go in quotes, as in "x", and true and false are in lower case'
        elif found == "[" and "after a key" in cause:
            cause += '; a key with brackets goes in quotes, as in "x[0]" = 1'
        elif "overwrite" in cause or "twice" in cause:
            cause += "; each key and each [table] may stand only once"
        raise InputError(at_offset(Problem(f"this is not TOML: {cause}"), path, text, error.pos)) from None
    except (RecursionError, ValueError):
        raise InputError(Problem("a value is nested too deeply, or a number is too long", path)) from None


def _encoder(top: Fields, circuit: Circuit) -> "Encoder | None":
    if "encoder" not in top.table or (table := top.get("encoder", dict, {})) is not top.table["encoder"]:
        return None
    from ..encoder import Encoder

    try:
        return Encoder.from_table(table, circuit)
    except InputError as error:
        for problem in error.problems:
            top.report(problem.message, "encoder", *problem.key[problem.key[:1] == ("encoder",) :])
        return None
