"""Tidy Amaranth's RTLIL, so that Yosys writes Verilog that passes a strict lint.

Amaranth orders ports as it likes, strips the padding from operands, and leaves unread bits lying about.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

_MODULE = re.compile(r"^module .*?^end$", re.MULTILINE | re.DOTALL)
_WIRE = re.compile(r"^  wire width (\d+) (?:(input|output|inout) \d+ +)?(?:signed )? *(\S+)$", re.MULTILINE)
_PORT = re.compile(r"^(  wire width \d+ (?:input|output|inout)) \d+( +(?:signed )? *\\(\S+))$", re.MULTILINE)
_OPERATOR = re.compile(r"^  cell (\$\w+) \$(\d+)\n(.*?)^  end$", re.MULTILINE | re.DOTALL)
_CHUNK = re.compile(r"(\d+)'([01x]*)|([\\$]\S+)(?: \[(\d+)(?::(\d+))?\])?")

_SAME_WIDTH_AS_RESULT = {"$add", "$sub", "$mul", "$and", "$or", "$xor", "$not", "$neg"}
_SAME_WIDTH = {"$eq", "$ne", "$lt", "$le", "$gt", "$ge"}
_UNUSED_PER_LINE = 16


def tidy(rtlil: str, port_order: Sequence[str]) -> str:
    """The first module gets its ports in this order. Submodules are named TOP_sub, not TOP.sub."""
    modules = _MODULE.findall(rtlil)
    position = {name: index + 1 for index, name in enumerate(port_order)}
    modules[0] = _PORT.sub(lambda port: f"{port[1]} {position[port[3]]}{port[2]}", modules[0])
    text = "\n".join(_gather_unused(_OPERATOR.sub(_padded, module)) for module in modules)
    if len(modules) > 1:
        text = re.sub(r"(?m)^(module|  cell) \\\S+", lambda name: name[0].replace(".", "_"), text)
    # nextpnr spends a cell on bringing in a constant carry, and Amaranth has no way to say "any value".
    return text.replace("connect \\CIN 1'0", "connect \\CIN 1'x") + "\n"


def without_aliases(rtlil: str) -> str:
    """Drop each wire that only repeats others and is never read. Every port of a submodule leaves some."""

    def pruned(module: re.Match[str]) -> str:
        uses = Counter(re.findall(r"\\\S+", module[0]))
        inner = {name for _, direction, name in _WIRE.findall(module[0]) if not direction and uses[name] == 2}
        dead = inner.intersection(re.findall(r"(?m)^ {0,2}connect (\S+) ", module[0]))
        lines = re.compile(r"(?m)^(?:  attribute .*\n)*  wire .* (\S+)\n|^ {0,2}connect (\S+) .*\n")
        return lines.sub(lambda line: "" if (line[1] or line[2]) in dead else line[0], module[0])

    return _MODULE.sub(pruned, rtlil)


def _padded(cell: re.Match[str]) -> str:
    """Operands at full width. The number is padded too, since Yosys writes cells sorted by name."""
    kind, body = cell[1], cell[3]
    if kind in _SAME_WIDTH_AS_RESULT | _SAME_WIDTH:
        widths = {port: int(width) for port, width in re.findall(r"\\([ABY])_WIDTH (\d+)", body)}
        width = max(widths["A"], widths.get("B", 0), widths["Y"])
        signed = "A_SIGNED 1" in body
        for port in "AB":
            if widths.get(port, width) < width:
                operand = re.search(rf"connect \\{port} (.*)", body)
                assert operand is not None
                padding = " ".join([_top_bit(operand[1]) if signed else "1'0"] * (width - widths[port]))
                body = body.replace(operand[0], f"connect \\{port} {{ {padding} {operand[1]} }}")
                body = re.sub(rf"(\\{port}_WIDTH) \d+", rf"\1 {width}", body)
    return f"  cell {kind} ${int(cell[2]):09}\n{body}  end"


def _top_bit(sigspec: str) -> str:
    chunk = _CHUNK.search(sigspec)
    assert chunk is not None
    return f"1'{chunk[2][0]}" if chunk[1] else f"{chunk[3]} [{chunk[4]}]"


def _gather_unused(module: str) -> str:
    """Read every bit that nothing else does into a wire named `unused`, which lint takes as meant."""
    whole: Counter[str] = Counter()
    bits: Counter[tuple[str, int]] = Counter()
    for use in _uses(module):
        for _, _, name, high, low in _CHUNK.findall(use):
            if high:
                bits.update((name, bit) for bit in range(int(low or high), int(high) + 1))
            elif name:
                whole[name] += 1
    unused, names = [], set()
    for width, direction, name in _WIRE.findall(module):
        names.add(name)
        driven = direction != "input"
        if direction in ("input", "") and whole[name] <= driven:
            unused += [
                f"{name} [{bit}]" for bit in range(int(width)) if whole[name] + bits[name, bit] <= driven
            ]
    lines = []
    for start in range(0, len(unused), _UNUSED_PER_LINE):
        name = f"\\unused_{start // _UNUSED_PER_LINE}" if len(unused) > _UNUSED_PER_LINE else "\\unused_bits"
        while name in names or f" {name}\n" in module[: module.index("\n") + 1]:
            name += "_"
        group = unused[start : start + _UNUSED_PER_LINE]
        lines += [f"  wire width {len(group)} {name}", f"  connect {name} {{ {' '.join(reversed(group))} }}"]
    return "\n".join([module.removesuffix("end").rstrip(), *lines, "end"])


def _uses(module: str) -> Iterator[str]:
    """The signals of each connection. A process drives its outputs many times over, so those count once."""
    assigned: set[str] = set()
    for line in module.splitlines():
        if line.startswith("    connect "):
            yield line[line.index(" ", 12) :]
        elif line.startswith("connect ") or (words := line.split(maxsplit=2))[:1] == ["switch"]:
            yield line
        elif words[:1] == ["assign"]:
            if words[1] not in assigned:
                assigned.add(words[1])
                yield words[1]
            yield re.sub(r"^\[[\d:]+\] ", "", words[2])
