"""TOML laid out for people: inline tables, and a matrix with a row on each line."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..diagnostics import printable

_WIDTH = 100
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def quoted(text: str) -> str:
    """JSON's escapes are TOML's, but for the control character that JSON lets through."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def key_text(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else quoted(key)


def comment_lines(text: str) -> list[str]:
    return [f"# {printable(line)}".rstrip() for line in text.splitlines()]


def inline(value: Any) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{key_text(key)} = {inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline, value))}]"
    return inline(value.tolist()) if hasattr(value, "tolist") else str(value).lower()


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(each, list | tuple | Mapping) for each in value)


def _pair(key: str, value: Any) -> list[str]:
    line = f"{key} = {inline(value)}"
    is_block = isinstance(value, str) and value.endswith("\n") and "'''" not in value
    if is_block and value.replace("\n", "").isprintable():
        return [f"{key} = '''\n{value}'''"]
    if isinstance(value, Mapping) and len(line) > _WIDTH:
        return [
            each for inner, item in value.items() for each in _pair(f"{key}.{key_text(inner)}", item)
        ] or [line]
    if _is_nested(value) and len(value) > 1:
        return [f"{key} = [", *(f"    {inline(item)}," for item in value), "]"]
    if isinstance(value, list | tuple) and len(line) > _WIDTH:
        rows = ["   "]
        for item in map(inline, value):
            if len(rows[-1]) + len(item) + 2 > _WIDTH and rows[-1].strip():
                rows.append("   ")
            rows[-1] += f" {item},"
        return [f"{key} = [", *rows, "]"]
    return [line]


def table_lines(heading: str, table: Mapping[str, Any]) -> list[str]:
    pairs = [line for key, value in table.items() for line in _pair(key_text(key), value)]
    return ["", heading, *pairs] if heading else pairs
