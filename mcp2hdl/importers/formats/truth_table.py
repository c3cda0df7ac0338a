"""Truth tables: CSV, Logisim's tables and test vectors, and Digital's tables and test cases."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence

from ...diagnostics import counted, log, suggestion
from ..lines import Text
from ..source import MAX_PORT_BITS, Logic, bits_of
from .rows import Row, add_on_and_off
from .table_layout import Column, Sheet, read_sheet

_MAX_BITS = 1 << 26
_WORDS = dict.fromkeys(("t", "true", "h", "high", "yes"), "1")
_WORDS |= dict.fromkeys(("f", "false", "l", "low", "no"), "0")
_ANY = ("-", "x", "?", "*", "d", "dc")
_NUMBER = re.compile(r"[-+]?(0x[0-9a-f]{1,64}|0b[01]{1,256}|0o[0-7]{1,86}|[0-9]{1,78})")
_FLOAT = re.compile(r"[01](\.0*)?(e\+0+)?")
_BINARY = re.compile(r"0b[01x]+")
_HINTS = {"c": "; a test with a clock pulse is no truth table", "z": "; neurons have no floating wires"}


def read_truth_table(text: Text, outputs: Sequence[str], bits: Mapping[str, int]) -> Logic:
    """`outputs` names the columns that are outputs, and `bits` gives the widths of columns of numbers."""
    sheet = read_sheet(text)
    names = [column.name for column in sheet.columns]
    for name in (*outputs, *bits):
        if name not in names:
            sheet.header.fail(f"there is no column {name!r}{suggestion(name, names)}")
    if len(set(names)) < len(names):
        sheet.header.fail(f"two columns are named {Counter(names).most_common(1)[0][0]!r}")
    for column in sheet.columns:
        column.width = bits.get(column.name, column.width)
        _spell_in_bits(column, sheet)
    if len(sheet.lines) * sum(len(column.cells[0]) for column in sheet.columns) > _MAX_BITS:
        sheet.header.fail(f"the table has more bits than the limit of {_MAX_BITS:,}")
    outputs = outputs or names[_first_output(sheet) :]
    given = [column for column in sheet.columns if column.name not in outputs]
    results = [column for column in sheet.columns if column.name in outputs]
    if not given:
        sheet.header.fail("every column is an output, so there are no inputs")
    logic = Logic(text.file, is_table=True)
    for column in given:
        logic.add_input(column.name, sheet.header, len(column.cells[0]))
    for column in results:
        logic.add_output(column.name, sheet.header, len(column.cells[0]))
    rows = list(map(Row, _joined(given), _joined(results), sheet.lines))
    nets = [net for column in results for net in bits_of(column.name, len(column.cells[0]))]
    for place, net in enumerate(nets):
        add_on_and_off(logic, net, rows, place, sheet.header)
    cubes, size = {row.inputs for row in rows}, len(rows[0].inputs)
    if sum(1 << cube.count("-") for cube in cubes) < 1 << size:
        log.warning("the table leaves out some of the 2^%d rows; there the outputs may be anything", size)
    return logic.finish()


def _joined(columns: Sequence[Column]) -> list[str]:
    return list(map("".join, zip(*(column.cells for column in columns), strict=True)))


def _first_output(sheet: Sheet) -> int:
    columns = sheet.columns
    count = _count_inputs(columns) if sheet.first_output is None and sheet.is_csv else sheet.first_output
    if count is None:
        sheet.header.fail(
            f'this table does not mark its outputs; name them, as in --outputs "{columns[-1].name}"'
        )
    if sheet.first_output is None and (count < len(columns) - 1 or not _is_complete(columns[:count])):
        names = ", ".join(column.name for column in columns[count:])
        log.warning("taking %s for the output columns; --outputs names others", names)
    return count


def _count_inputs(columns: Sequence[Column]) -> int | None:
    """The inputs end where they list every row once. Failing that, the last column is the output.

    It is in doubt if fewer inputs would tell the rows apart as well, or if the last columns list every row.
    """
    if len(columns) < 2:
        return None
    count = _fewest_to_tell_apart(columns)
    if _is_complete(columns[:count]):
        return count
    outputs_lead = _is_complete(columns[-_fewest_to_tell_apart(columns[::-1]) :])
    return None if count < len(columns) - 1 or (outputs_lead and len(columns[0].cells) > 2) else count


def _fewest_to_tell_apart(columns: Sequence[Column]) -> int:
    """How many of the first columns it takes for no two rows to be alike; all but one at the most."""

    def are_distinct(count: int) -> bool:
        return len(set(rows := _joined(columns[:count]))) == len(rows)

    return bisect_left(range(len(columns)), True, 1, len(columns) - 1, key=are_distinct)


def _is_complete(columns: Sequence[Column]) -> bool:
    rows = _joined(columns)
    return sum(1 << row.count("-") for row in set(rows)) == 1 << len(rows[0])


def _spell_in_bits(column: Column, sheet: Sheet) -> None:
    """Turn each cell into a character per bit, the lowest first."""
    distinct = list(dict.fromkeys(column.cells))
    width = _width(column, distinct, sheet) if column.width is None else column.width
    if not 1 <= width <= MAX_PORT_BITS:
        sheet.header.fail(f"a column has from 1 to {MAX_PORT_BITS:,} bits, and {column.name!r} has {width:,}")
    is_logisim = not sheet.is_csv and sheet.first_output is not None and column.width is not None
    spelt = {}
    for cell in distinct:
        if (bits := _bits(cell.lower(), width, is_logisim)) is None:
            wanted = "0, 1, or X or - for either" if width == 1 else f"a value of {width} bits"
            hint = _HINTS.get(cell.lower(), "")
            if _number(cell.lower()) is not None and column.width is None:
                hint = f"; for a column of numbers, give its width, as in --bits {column.name}=8"
            found = repr(cell) if cell else "an empty cell"
            sheet.lines[column.cells.index(cell)].fail(f"{column.name!r} takes {wanted}, not {found}{hint}")
        spelt[cell] = bits[::-1]
    column.cells = [spelt[cell] for cell in column.cells]


def _number(cell: str) -> int | None:
    cell = cell.removeprefix("(").removesuffix(")")  # Digital's mark of a computed value
    return int(cell, 10 if cell.lstrip("+-").isdigit() else 0) if _NUMBER.fullmatch(cell) else None


def _width(column: Column, cells: list[str], sheet: Sheet) -> int:
    stated = [cell.lower() for cell in cells if cell.lower() not in _ANY]
    are_bits = not "".join(stated).strip("01x-") and not all(cell.startswith("0x") for cell in stated)
    if are_bits and len(stated) > 1 and len({len(cell) for cell in stated}) == 1:
        return max(len(stated[0]), 1)
    if stated and all(_BINARY.fullmatch(cell) for cell in stated):
        return max(map(len, stated)) - 2
    numbers = [_number(cell) or 0 for cell in stated]
    if stated and stated[0].startswith("(") and min(numbers) < -2:
        sheet.header.fail(
            f"{column.name!r} has negative values; give its width, as in --bits {column.name}=8"
        )
    large = [number for number in numbers if number > 1]
    # In a CSV file, one stray number is more likely a slip than a bus.
    if len(large) < 1 + sheet.is_csv or min(numbers) < 0:
        return 1
    width = max(large).bit_length()
    log.warning("%r has %s, to hold %d; --bits gives it more", column.name, counted(width, "bit"), max(large))
    return width


def _bits(cell: str, width: int, is_logisim: bool) -> str | None:
    """The bits of one cell, the highest first."""
    if width == 1:
        cell = cell[0] if _FLOAT.fullmatch(cell) else _WORDS.get(cell, cell)
    if (
        len(cell) == width
        and not cell.strip("01x-")
        and not re.fullmatch(r"-1|0x[01]+", cell * (not is_logisim))
    ):
        return cell.replace("x", "-")
    if is_logisim and len(cell) == (width + 3) // 4 and re.fullmatch(r"[-0-9a-fx]+", cell):
        bits = "".join("----" if digit in "x-" else f"{int(digit, 16):04b}" for digit in cell)
        return None if "1" in bits[:-width] else bits[-width:]
    if cell in _ANY:
        return "-" * width
    if _BINARY.fullmatch(cell) and len(digits := cell[2:].lstrip("0")) <= width:
        return digits.replace("x", "-").rjust(width, "0")
    number = None if is_logisim else _number(cell)
    if number is not None and cell.startswith("("):  # Digital cuts a value to the width of its pin
        number %= 1 << width
    if number is None or not -(1 << width - 1) * (width > 1) <= number < 1 << width:
        return None
    return f"{number % (1 << width):0{width}b}"
