"""Lines of text as cells, and cells as whole numbers."""

import csv
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial

import numpy as np

from ..circuit.shapes import Integers
from ..diagnostics import InputError

SEPARATORS = (",", ";", "\t", " ")
BIT_WORDS = {"true": 1, "false": 0, "yes": 1, "no": 0}
_PREFIXED = re.compile(r"[+-]?0(x[0-9a-f]+(_[0-9a-f]+)*|b[01]+(_[01]+)*)")
_VERILOG = re.compile(r"([0-9]{0,7})'(?:b([01][01_]*)|d([0-9][0-9_]{0,999})|h([0-9a-f][0-9a-f_]*))")
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,2})?")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?]|#{2,}(?=[,;\t]))\"?([,;\t]|\s*$)")
_ONLY_INTEGERS = re.compile(r"[-0-9,; \t\n]*")
_LONGEST_CELL = 100_000


def is_blank(line: str) -> bool:
    """Empty rows, comments, and the fences and rules of Markdown hold nothing."""
    start = line.lstrip(' \t\r\n,;"\xa0')
    if start[:1] == "#":
        return not _SPREADSHEET_ERROR.match(start)
    if start.startswith("```"):
        return True
    return not start or (("---" in start or "~~~" in start) and not start.strip(" \t\r\n-~|:+"))


def separator_of(row: str) -> str:
    """That of a row of numbers. Beside a semicolon or a tab, a comma is a decimal sign."""
    return next((each for each in (";", "\t", ",") if each in row.strip()), " ")


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, without the empty ones at its end. A bar is no cell."""
    if separator == " " and '"' not in line:
        return line.replace("|", " ").split()
    try:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error as error:
        raise InputError(f"this is not a row of a table: {error}") from None
    while cells and not cells[-1]:
        cells.pop()
    return [cell for cell in cells if cell != "|"]


def whole_number(cell: str, separator: str = ",") -> int:
    """Decimal, 0x, 0b, as in Verilog, or a word for a bit. Nothing is rounded or guessed at."""
    if len(cell) < 1000 and cell.isascii() and cell.isdigit() and cell[0] != "0":
        return int(cell)
    text = cell.lower().replace("\N{MINUS SIGN}", "-")
    if text in BIT_WORDS:
        return BIT_WORDS[text]
    if not text:
        raise InputError("the cell is empty")
    if len(text) > _LONGEST_CELL:
        raise InputError(f"a cell has at most {_LONGEST_CELL:,} characters")
    if _PREFIXED.fullmatch(text):
        return int(text, 0)
    if literal := _VERILOG.fullmatch(text):
        digits, base = next(pair for pair in zip(literal.groups()[1:], (2, 10, 16), strict=True) if pair[0])
        number = int(digits.replace("_", ""), base)
        if literal[1] and number.bit_length() > int(literal[1]):
            raise InputError(f"{cell:.40} does not fit its own width")
        return number
    if re.fullmatch(r"0+1[01]+", text):
        raise InputError(f"{cell:.40} could be binary or decimal; start it with 0b, or without the zeros")
    if separator != ",":
        if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}[.,]000", text):
            raise InputError(f"{cell} could be {cell[:-4]} or {cell[:-4]}000; write it as one of those")
        if separator != " " and not re.fullmatch(r".*,(?!000)[0-9]{3}", text):
            text = text.replace(",", ".")
    if not _DECIMAL.fullmatch(text) or (value := Decimal(text)) != value.to_integral_value():
        hint = f"; if it is hexadecimal, write 0x{cell}" if re.fullmatch(r"[0-9a-f]{1,16}", text) else ""
        raise InputError(f"{cell[:40]!r} is not a whole number{hint}")
    mantissa, _, exponent = text.partition("e")
    if exponent and int(exponent) > max(10, len(mantissa.partition(".")[2])):
        raise InputError(f"{cell} has lost digits, as in a spreadsheet; write the number in full")
    return int(value)


def _single_digits(text: str, rows: int, separator: str) -> Integers | None:
    """Most tables hold only bits, and then every second character is a value."""
    data = np.frombuffer(text.removesuffix("\n").encode() + b"\n", np.uint8)
    if len(data) % (2 * rows):
        return None
    grid = data.reshape(rows, -1)
    digits = grid[:, ::2] - np.uint8(ord("0"))
    fits = (
        digits.max() <= 9 and (grid[:, 1:-1:2] == ord(separator)).all() and (grid[:, -1] == ord("\n")).all()
    )
    return digits.astype(np.int64, order="F") if fits else None


def plain_numbers(lines: Sequence[str], separator: str) -> Integers | None:
    """A block of nothing but decimal numbers, read at C's speed. None sends it cell by cell."""
    text = "\n" + "".join(lines)
    if (digits := _single_digits(text[1:], len(lines), separator)) is not None:
        return digits
    zero_led = (f"{before}0{digit}" for before in {separator, "\n", " "} for digit in "01")
    if any(each in text for each in zero_led) or (separator != "," and re.search(r"\.000\b", text)):
        return None
    load = partial(np.loadtxt, lines, delimiter=separator.strip(" ") or None, comments=None, ndmin=2)
    try:
        values = load()
        if (abs(values) < 1e10).all():
            return values.astype(np.int64) if (values == np.rint(values)).all() else None
        if not _ONLY_INTEGERS.fullmatch(text):
            return None
        exact = load(dtype=object, converters=int)  # a wide bus, whose digits a float would lose
    except ValueError:
        return None
    return exact.astype(np.int64) if (abs(values) < 2.0**61).all() else exact
