"""Markdown tables, and their places in the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mcp2hdl.diagnostics import InputError, Problem
from mcp2hdl.files import read_text, write_files

DOCS = Path(__file__).parent.parent / "docs"
MISSING = "none"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def shown(value: float | None, decimals: int = 0) -> str:
    return MISSING if value is None else f"{value:,.{decimals}f}"


def ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


def publish(tables: dict[str, str], page: Path | None) -> None:
    """Print each table. In `page`, it takes the place of the first table under the same heading."""
    print("\n".join(f"## {heading}\n\n{text}" for heading, text in tables.items()))
    if page is None:
        return
    content = read_text(page)
    for heading, text in tables.items():
        place = re.search(
            rf"^#+ {re.escape(heading)}\n(?:[^#|\n].*\n|\n)*?((?:\|.*\n)+)", content, re.MULTILINE
        )
        if place is None:
            raise InputError(Problem(f"there is no table under the heading {heading!r}", page))
        content = content[: place.start(1)] + text + content[place.end(1) :]
    write_files({page: content})
