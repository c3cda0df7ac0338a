"""The statements of a BLIF file, gathered into its models."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from ...diagnostics import counted, suggestion
from ...files import real_path
from ..folders import file_within
from ..lines import MAX_LINE_LENGTH, TOO_LONG, Line, Text
from ..source import MAX_GATES, MAX_PORT_BITS, Gate

# Timing, area and annotations, from the 1992 specification, SIS, ABC and Yosys.
_IGNORED = frozenset(
    """
    .area .delay .wire_load_slope .wire .input_arrival .default_input_arrival .output_required
    .default_output_required .input_drive .default_input_drive .output_load .default_output_load
    .max_input_load .default_max_input_load .input_required .output_arrival .and_gate_delay .cycle
    .clock_event .latch_order .code .attr .attrib .param .cname .no_merge
    """.split()  # noqa: SIM905
)
_IMPLIED = {"$false": (), "$undef": (), "$true": ("",)}
_FROM_A_LIBRARY = "names a cell of a library that is not in the file; in ABC, run `unmap` before `write_blif`"


@dataclass
class Model:
    """`gates` are (net, gate, line). `latches` and `parts` are their statements, as (words, line)."""

    name: str
    line: Line
    inputs: list[tuple[str, Line]] = field(default_factory=list)
    outputs: list[tuple[str, Line]] = field(default_factory=list)
    clocks: list[str] = field(default_factory=list)
    gates: list[tuple[str, Gate, Line]] = field(default_factory=list)
    latches: list[tuple[list[str], Line]] = field(default_factory=list)
    parts: list[tuple[list[str], Line]] = field(default_factory=list)
    dont_cares: "Model | None" = None
    is_black_box: bool = False
    has_state_table: bool = False


def read_models(text: Text) -> dict[str, Model]:
    """The models of a file, and then those of the files that it names with .search."""
    models: dict[str, Model] = {}
    files = [Path(text.file)]
    for file in files:
        for model in _models(Text.read(file) if models else text, files):
            if model.name in models:
                model.line.fail(f"there are two models named {model.name!r}")
            if model.has_state_table and not model.gates and not model.parts:
                model.line.fail("this model has a state table and no logic; give its states codes first")
            _add_implied(model)
            models[model.name] = model
        if not models:
            Line(file).fail("there is no model here; a BLIF file has .inputs, .outputs and .names")
    return models


def _add_implied(model: Model) -> None:
    """Add the constants that Yosys may leave out. A model that lists no ports has its loose ends for them."""
    driven = {net: line for net, _, line in model.gates}
    read = {net: line for _, gate, line in model.gates for net in gate.inputs}
    for words, line in model.latches:
        read[words[0]] = line
        driven.update(dict.fromkeys(words[1:2], line))
    pins = {pin.partition("=")[2] for words, _ in model.parts for pin in words}
    for net, cubes in _IMPLIED.items():
        if (net in read or net in pins) and net not in driven and net not in dict(model.inputs):
            model.gates.append((net, Gate((), cubes), model.line))
    if not (model.inputs or model.outputs or model.parts):
        model.inputs = [
            (net, line) for net, line in read.items() if net not in driven and net not in _IMPLIED
        ]
        model.outputs = [(net, line) for net, line in driven.items() if net not in read]


def _statements(text: Text) -> Iterator[tuple[list[str], Line, list[Line]]]:
    """Each keyword's words and line, with the lines up to the next keyword."""
    statement: tuple[list[str], Line, list[Line]] | None = None
    held: list[Line] = []
    length = 0
    for line in chain(text.lines(), [Line(text.file, text="")]):
        held.append(line)
        length = len(line.text or "") + length * (len(held) > 1)
        if length > MAX_LINE_LENGTH:
            held[0].fail(TOO_LONG)
        if line.code.endswith("\\"):
            continue
        if len(held) > 1:
            line = Line(text.file, held[0].number, " ".join(each.code.removesuffix("\\") for each in held))
        held = []
        if line.code.startswith("."):
            if statement:
                yield statement
            statement = line.code.split(), line, []
        elif line.code and statement:
            statement[2].append(line)
        elif line.code:
            line.fail("expected a keyword such as .model; a comment starts with #")
    if statement:
        yield statement


def _models(text: Text, files: list[Path]) -> list[Model]:
    text.limit(r"\n\.(?:names|latch|subckt)\b", MAX_GATES, "gates")
    path = Path(text.file)
    models: list[Model] = []
    model, in_state_table = None, False
    for (keyword, *words), line, rows in _statements(text):
        keyword = keyword.lower()
        if in_state_table or keyword == ".start_kiss":
            in_state_table = keyword != ".end_kiss"
            if model:
                model.has_state_table = True
            continue
        if rows and keyword != ".names":
            rows[0].fail(f"a row of a table belongs after .names, and this follows {keyword}")
        if keyword == ".search":
            if not words or not (other := file_within(files[0].parent, path.parent / " ".join(words))):
                line.fail(".search takes a file in the folder of the imported file, or below it")
            if real_path(other) not in map(real_path, files):
                files.append(other)
        elif keyword == ".end":
            model = None
        elif keyword not in _IGNORED:
            if model is None or keyword == ".model":
                model = Model(" ".join(words) if keyword == ".model" and words else path.stem, line)
                models.append(model)
            if keyword == ".exdc":
                model = models[-1].dont_cares = Model(model.name, line)
            elif keyword != ".model":
                _add(model, keyword, words, line, rows)
            if len(model.inputs) + len(model.outputs) > MAX_PORT_BITS:
                line.fail(f"the model has more ports than the limit of {MAX_PORT_BITS:,}")
    return models


def _add(model: Model, keyword: str, words: list[str], line: Line, rows: list[Line]) -> None:
    if keyword in (".inputs", ".input"):
        model.inputs += [(word, line) for word in words]
    elif keyword in (".outputs", ".output"):
        model.outputs += [(word, line) for word in words]
    elif keyword == ".clock":
        model.clocks += words
    elif keyword == ".blackbox":
        model.is_black_box = True
    elif keyword in (".gate", ".mlatch"):
        line.fail(f"{keyword} {_FROM_A_LIBRARY}")
    elif keyword not in (".names", ".latch", ".subckt", ".conn", ".barbuf"):
        known = (".model", ".inputs", ".outputs", ".names", ".latch", ".subckt", ".end")
        line.fail(f"BLIF has no keyword {keyword}{suggestion(keyword, known)}")
    elif not words:
        line.fail(f"{keyword} is followed by names")
    elif keyword == ".names":
        model.gates.append((words[-1], _cover(tuple(words[:-1]), rows), line))
    elif keyword == ".latch":
        model.latches.append((words, line))
    elif keyword == ".subckt":
        model.parts.append((words, line))
    elif len(words) == 2:
        model.gates.append((words[1], Gate((words[0],), ("1",)), line))
    else:
        line.fail(f"{keyword} joins two nets")


def _cover(inputs: tuple[str, ...], rows: list[Line]) -> Gate:
    cubes, values = [], set()
    for line in rows:
        *pieces, value = line.code.split()
        cubes.append("".join(pieces))
        values.add(value)
        if len(cubes[-1]) != len(inputs) or cubes[-1].strip("01-") or value not in ("0", "1"):
            line.fail(
                f"expected {counted(len(inputs), 'input')} of 0, 1 or -, a space, and an output of 0 or 1"
            )
        if len(values) > 1:
            line.fail("the rows of one .names all end in 1, or all in 0")
    return Gate(inputs, tuple(cubes), inverted=values == {"0"})
