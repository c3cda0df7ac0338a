"""An always block that misses a signal keeps its value in a simulator, though synthesis ignores the list."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

_LEVELS = re.compile(r"always\s*@\s*+\(?+\s*+(?!\*|posedge|negedge)")
_NODE = re.compile(r"^( +)AST_(\w+) <[^>:]*:((\d+)[^>]*)>(?: str='\\(\S+)')?(.*)", re.MULTILINE)


def has_lists(verilog: str) -> bool:
    return _LEVELS.search(verilog) is not None


def _unlisted(tree: str) -> Iterator[tuple[str, str, list[str]]]:
    """For each block with a list: its module's place, its line, and what it reads that is not on the list."""
    nodes, place = _NODE.findall(tree), ""
    for index, (indent, kind, where, line, _, _) in enumerate(nodes):
        place = where if kind == "MODULE" else place
        if kind != "ALWAYS" or nodes[index + 1][1] != "EDGE":
            continue
        known, read, in_list = set(), [], True
        for at in range(index + 1, len(nodes)):
            inner, kind, _, _, name, flags = nodes[at]
            if len(inner) <= len(indent):
                break
            in_list &= kind == "EDGE" or len(inner) > len(indent) + 2
            if kind == "WIRE" or (kind == "IDENTIFIER" and (in_list or "in_lvalue" in flags)):
                known.add(name)
            elif kind == "IDENTIFIER":
                read.append(name)
        yield place, line, [name for name in dict.fromkeys(read) if name not in known]


def add_faults(modules: Mapping[str, dict[str, Any]], tree: str) -> None:
    """Give each module its "faults", from the syntax tree that Yosys printed."""
    blocks = defaultdict(list)
    for place, line, names in _unlisted(tree):
        blocks[place].append((line, names))
    for module in modules.values():
        wires = module["netnames"].items()
        varying = {name for name, wire in wires if any(isinstance(bit, int) for bit in wire["bits"])}
        module["faults"] = [
            f"the always block on line {line} reads {missed} and does not wait for it, so it simulates"
            " as a latch; write always @*"
            for line, names in blocks[module["attributes"].get("src", "").rpartition(":")[2]]
            if (missed := ", ".join(name for name in names if name in varying))
        ]
