"""What the text of one cell means: a number, a category, or nothing."""

import re
import unicodedata
from collections.abc import Iterable

MISSING_WORDS = ("", "?", "NA", "N/A", "NaN", "null", "#N/A", "<NA>")
_MISSING = {word.casefold() for word in MISSING_WORDS}
_TRUTHS = dict.fromkeys(("yes", "y", "true", "t", "on"), 1.0) | dict.fromkeys(
    ("no", "n", "false", "f", "off"), 0.0
)


def _number_pattern(mark: str, separators: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{separators} '\u2019][0-9]{{3}})+|[0-9]+)"
    return re.compile(
        rf"[-+]?(?:(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity)"
    )


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_UNITS = re.compile(r"(?:^|(?<=^-))[$\u20ac\u00a3\u00a5] ?| ?[%$\u20ac\u00a3\u00a5]$")
_NOT_DIGITS = {".": str.maketrans("", "", ", '\u2019"), ",": str.maketrans(",", ".", ". '\u2019")}


def folded(text: str) -> str:
    """Without the differences that a person does not see or mean: case, spacing and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\u2212", "-").casefold().split())


def is_missing(text: str) -> bool:
    return folded(text) in _MISSING


def number(text: str, decimal: str = ".") -> float | None:
    """The number that a cell spells with this decimal mark, if any. "$5" is 5, and "5%" is 0.05."""
    text = folded(text)
    digits = _UNITS.sub("", text, count=1)
    if not _NUMBERS[decimal].fullmatch(digits):
        return None
    value = float(digits.translate(_NOT_DIGITS[decimal]))
    return float(f"{value / 100:.15g}") if text.endswith("%") else value


def is_number(text: str) -> bool:
    return number(text) is not None or number(text, ",") is not None


def truth(text: str) -> float | None:
    return _TRUTHS.get(folded(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that these cells prove: "1,5" proves a comma, and "1,500" or "7" proves nothing."""
    for text in texts:
        if "," in text or "." in text:
            fitting = [mark for mark in _NUMBERS if number(text, mark) is not None]
            if len(fitting) == 1:
                return fitting[0]
    return None


def spelled(value: object) -> str:
    """A value as a person would type it: 2.0 is "2"."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


def category_key(value: object, decimal: str = ".") -> str | float:
    """Equal for two spellings of one category: "Red" and "red. ", or "2" and 2.0."""
    text = spelled(value)
    as_number = number(text, decimal)
    return folded(text).removesuffix(".") if as_number is None or abs(as_number) >= 2**53 else as_number
