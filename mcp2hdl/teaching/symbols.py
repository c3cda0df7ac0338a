"""The boxes that diagrams are made of.

The page brings a picture to life by its attributes: an element with `data-word` is lit while those wires
are not 0, and the text of class "value" in it shows their number.
"""

from collections.abc import Iterable, Sequence

from .layout import Box
from .markup import plain, shortened, tag, text, text_width
from .units import Item

_LINE = 18


def watching(item: Item) -> dict[str, object]:
    return {"data_word": item.wires, "data_signed": 1 if item.signed else None}


def frame(width: int, height: int, radius: int = 6) -> str:
    return tag("rect", kind="body", width=width, height=height, rx=radius)


def terminal(item: Item, kind: str, live: bool, among: Iterable[Item] = (), **attributes: object) -> Box:
    """An input, an output or a named wire, as wide as any `among`; if `live`, with room for its value."""
    name = shortened(item.name)
    room = text_width(str((1 << len(item.wires)) - 1) + "-" * item.signed) + 10 if live else 0
    width = max(text_width(shortened(each.name)) for each in (item, *among)) + room + 22
    body = frame(width, 28, 14 if kind == "output" else 6) + text(name, (width - room) / 2, 14)
    body += text("", width - 10, 14, "value end") if live else ""
    body += tag("title", plain(item.name)) if name != item.name else ""
    rank = {"input": "source", "output": "sink"}.get(kind, "")
    return Box(width, 28, body, (14,), {"kind": f"node {kind}", **watching(item), **attributes}, rank)


def soma(name: str, test: str, room: int, delayed: bool, **attributes: object) -> Box:
    """A neuron's body, with space for `room` characters in its test. A second outline stands for a tick."""
    path, _, own = name.rpartition(".") if "." in name.strip(".") else ("", "", name)
    path, own = shortened(path), shortened(own)
    width = max(58, text_width(own) + 30, text_width(path) + 36, text_width("0" * room) + 28)
    height = 72 if path else 58
    x, y = width / 2, height / 2
    body = tag("ellipse", kind="body", cx=x, cy=y, rx=x, ry=y)
    body += tag("ellipse", kind="inner", cx=x, cy=y, rx=x - 4, ry=y - 4) if delayed else ""
    lines = [(path, "note"), (own, "strong"), (test, "test")][not path :]
    top = y - _LINE * (len(lines) - 1) / 2
    body += "".join(text(words, x, top + _LINE * line, kind) for line, (words, kind) in enumerate(lines))
    return Box(width, height, body + tag("title", plain(name)), (), {"kind": "node soma", **attributes})


def weight(words: str, **attributes: object) -> Box:
    width = max(28, text_width(words) + 12)
    return Box(width, 20, frame(width, 20, 10) + text(words, width / 2, 10), (10,), attributes)


def block(name: str, notes: Sequence[str], kind: str, last: str = "", **attributes: object) -> Box:
    """A name over some lines of small print. `last` is the class of a line that the page fills in."""
    name = shortened(name)
    width = max(text_width(name), *(round(text_width(note) * 0.86) for note in notes), 30) + 24
    height = _LINE * (1 + len(notes) + bool(last)) + 14
    body = frame(width, height) + text(name, width / 2, 16, "strong")
    body += "".join(text(note, width / 2, 16 + _LINE * line, "note") for line, note in enumerate(notes, 1))
    body += text("", width / 2, height - 16, last) if last else ""
    return Box(width, height, body, (height // 2,), {"kind": f"node {kind}", **attributes})
