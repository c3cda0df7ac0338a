"""A teacher's table: which of its columns are outputs, and the ports that a submission needs for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..circuit import Bus, Circuit, Delay, Element, Shape
from ..circuit.shapes import split_index
from ..diagnostics import InputError, Problem, log, suggestion
from ..files import read_text
from ..names import Namespace
from ..spec import Expectation
from ..spec.expect_tables import fit_problems, parse_table
from ..trace_files.cells import separator_of, split

SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Table:
    """`inputs` and `outputs` are just wide enough for the rows. With a column rst, rows are ticks."""

    rows: Expectation
    inputs: Mapping[str, Shape]
    outputs: Mapping[str, Shape]

    def stand_in(self, widths: Mapping[str, int]) -> Circuit:
        """A circuit that has only the ports. A table does not show how wide a number is, so `widths` may."""

        def fitted(name: str, shape: Shape) -> Shape:
            bits = widths.get(name, 0) // shape.count
            return Shape(shape.count, max(bits, shape.bits), shape.signed)

        inputs = {name: fitted(name, shape) for name, shape in self.inputs.items()}
        names = Namespace([*self.inputs, *self.outputs])
        elements: list[Element] = [Delay(names.claim("state"), "0")] if "rst" in self.rows.columns else []
        for name, least in self.outputs.items():
            shape, item = fitted(name, least), names.claim("item")
            elements.append(Bus(item, ["0"] * shape.bits, shape.bits <= 256, shape.signed))
            elements.append(Bus(name, [item] * shape.count))
        return Circuit(names.claim("exercise"), inputs, list(self.outputs), elements)


def read_table(path: Path, outputs: Sequence[str]) -> Table:
    text = read_text(path)
    rows, header = parse_table(text, path, None)
    if not rows.rows:
        raise InputError(Problem("there are no rows under the header", path, header))
    if unnamed := {position for position, heading in enumerate(rows.columns) if not heading}:
        # Row numbers, as pandas writes them.
        kept = ([cell for at, cell in enumerate(row) if at not in unnamed] for row in rows.rows)
        rows = replace(rows, columns=[*filter(None, rows.columns)], rows=list(kept))
    columns = {
        heading: [row[position] for row in rows.rows if position < len(row)]
        for position, heading in enumerate(rows.columns)
        if heading != "rst"
    }
    ports = _ports(columns)
    if strangers := [name for name in outputs if name not in ports]:
        message = f"there is no column {strangers[0]!r}{suggestion(strangers[0], ports)}"
        raise InputError(Problem(message, path, header))
    if not outputs:
        sides = text.split("\n")[header - 1].strip(" |").split("|")
        if len(sides) == 2:
            before_bar = [*filter(None, split(sides[0].removesuffix('"'), separator_of(sides[0])))]
            outputs = [_port(heading)[0] for heading in rows.columns[len(before_bar) :]]
        else:
            outputs = _likely_outputs(columns, ports)
            log.warning(f"{path}: taking {', '.join(outputs)} for the outputs; --outputs names others")
    inputs = {name: shape for name, shape in ports.items() if name not in outputs}
    table = Table(rows, inputs, {name: shape for name, shape in ports.items() if name in outputs})
    try:
        circuit = table.stand_in({})
    except InputError as error:
        raise InputError(*(Problem(each.message, path, header) for each in error.problems)) from None
    if problems := fit_problems(rows, circuit, header) or _contradictions(table):
        raise InputError(*problems)
    return table


def _contradictions(table: Table) -> list[Problem]:
    """No submission could pass a table that gives the same inputs two results."""
    rows = table.rows
    given = [at for at, heading in enumerate(rows.columns) if _port(heading)[0] in table.inputs]
    first: dict[tuple[int | None, ...], int] = {}
    for index, row in enumerate(() if "rst" in rows.columns else rows.rows):
        earlier = first.setdefault(tuple(row[at] for at in given), index)
        if any(len({one, other} - {None}) > 1 for one, other in zip(row, rows.rows[earlier], strict=True)):
            message = (
                f"line {rows.lines[earlier]} has the same inputs and other outputs; "
                "if the rows are clock ticks, add a column rst"
            )
            return [Problem(message, rows.file, rows.lines[index])]
    return []


def _port(heading: str) -> tuple[str, int]:
    indexed = split_index(heading)
    return (indexed[0], indexed[1]) if indexed and not indexed[3] else (heading, 0)


def _ports(columns: Mapping[str, Sequence[int | None]]) -> dict[str, Shape]:
    counts: dict[str, int] = {}
    values: dict[str, list[int]] = {}
    for heading, cells in columns.items():
        name, index = _port(heading)
        counts[name] = max(counts.get(name, 1), index + 1)
        values.setdefault(name, [0]).extend(cell for cell in set(cells) if cell is not None)
    return {name: Shape.holding(min(values[name]), max(values[name]), counts[name]) for name in counts}


def _likely_outputs(columns: Mapping[str, Sequence[int | None]], ports: Mapping[str, Shape]) -> list[str]:
    """What follows the columns that list each of their combinations once, or else the last column."""
    names = list(ports)
    for count in range(1, len(names) - 1):
        given = [heading for heading in columns if _port(heading)[0] in names[:count]]
        widths = [ports[_port(heading)[0]].bits for heading in given]
        rows = list(zip(*(columns[heading] for heading in given), strict=False))
        free = (sum(width for width, cell in zip(widths, row, strict=True) if cell is None) for row in rows)
        if len(set(rows)) == len(rows) and sum(1 << bits for bits in free) == 1 << sum(widths):
            return names[count:]
    return names[-1:]
