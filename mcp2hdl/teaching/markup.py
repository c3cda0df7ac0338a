"""SVG as text, in which users' names stay text."""

import unicodedata
from html import escape
from importlib.resources import files

from ..diagnostics import printable

_LONGEST_NAME = 26
_CHARACTER_WIDTH = 8.5


def web_source(name: str) -> str:
    return (files(__package__) / "web" / name).read_text(encoding="utf-8")


def plain(words: object) -> str:
    """XML has no way to hold a control character."""
    return escape(printable(words))


def tag(name: str, content: str = "", **attributes: object) -> str:
    """`kind` is the class, an underscore is a hyphen, a tuple is a list with spaces, and None is left out."""
    written = ""
    for key, value in attributes.items():
        if isinstance(value, float):
            value = f"{value:.1f}".removesuffix(".0")
        elif isinstance(value, tuple):
            value = " ".join(map(str, value))
        if value is not None:
            written += f' {"class" if key == "kind" else key.replace("_", "-")}="{plain(value)}"'
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def text(words: object, x: float, y: float, kind: str | None = None, **attributes: object) -> str:
    """Centred on y."""
    return tag("text", plain(words), x=x, y=y + 4.5, kind=kind, **attributes)


def shortened(name: str) -> str:
    """The end is kept too, since it tells the bits of a bus apart."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 9]}…{name[-8:]}"


def text_width(words: str) -> int:
    """In the diagrams' monospaced font."""
    return round(_CHARACTER_WIDTH * sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in words))


def signed(number: int) -> str:
    return str(number).replace("-", "\N{MINUS SIGN}")
