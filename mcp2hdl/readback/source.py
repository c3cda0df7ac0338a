"""Where the modules of a Verilog text begin and end."""

import re
from collections.abc import Iterator

_PIECE_CHARACTERS = 2_000_000
_TOKEN = re.compile(r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|\\\S+|module(?![\w$])')
_WITHOUT_PORTS = re.compile(r"module\s+([\w$]+)\s*(?:\(\s*\)\s*)?;")


def _modules(verilog: str) -> Iterator[tuple[int, int]]:
    start = 0
    for token in _TOKEN.finditer(verilog):
        if token[0] == "module":
            before = verilog[max(0, token.start() - 4) : token.start()]
            if re.search(r"(?<![\w$])end\Z", before):
                yield start, token.end()
            elif not re.search(r"[\w$]\Z", before):
                start = token.start()


def without_testbenches(verilog: str, top: str | None) -> str:
    """Blank each module that has no ports and that nothing refers to, since Yosys can read few of them."""
    if not _WITHOUT_PORTS.search(verilog):
        return verilog
    spans = list(_modules(verilog))
    for start, end in reversed(spans):
        if (header := _WITHOUT_PORTS.match(verilog, start)) and header[1] != top and len(spans) > 1:
            rest = verilog[:start] + "\n" * verilog.count("\n", start, end) + verilog[end:]
            if not re.search(rf"(?<![\w$]){re.escape(header[1])}\s*(#|[\w$]+\s*\()", rest):
                verilog = rest
    return verilog


def pieces(verilog: str) -> list[tuple[int, str]]:
    """A long text cut between modules, each piece with the number of lines before it.

    A WebAssembly Yosys has 4 GB, and takes some 80 bytes for each character that it reads.
    """
    if len(verilog) < 2 * _PIECE_CHARACTERS or "`" in verilog or "translate_o" in verilog:
        return [(0, verilog)]  # a directive acts on all that follows it
    found, start, lines = [], 0, 0
    for _, end in list(_modules(verilog))[:-1]:
        if end - start > _PIECE_CHARACTERS:
            found.append((lines, verilog[start:end]))
            start, lines = end, lines + verilog.count("\n", start, end)
    return [*found, (lines, verilog[start:])]
