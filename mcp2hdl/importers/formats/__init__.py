"""Readers of truth tables, expressions and netlists. Each gives a `Logic`."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from ...collector import collector_paused
from ..lines import Line, Text
from ..source import Logic
from .bench import read_bench
from .blif import read_blif
from .digital_circuit import read_digital_circuit
from .expression import read_expressions
from .pla import read_pla
from .truth_table import read_truth_table

_BY_SUFFIX = {".pla": "pla", ".blif": "blif", ".eblif": "blif", ".bench": "bench", ".dig": "digital"}
_BY_SUFFIX |= {".csv": "table", ".tsv": "table", ".eqn": "expression", ".expr": "expression"}
_BY_CONTENT = {
    "pla": r"^\.(i|mv)\s",
    "blif": r"^\.(model|inputs|names)\b",
    "bench": r"(?i)^(INPUT|OUTPUT)\s*\(",
    "table": r"(?i)^(loop|repeat|while|bits) ?\(|^[|\s]*([-01xtf]+[\s,;|]+)+[-01xtf]+\s*\|?$"
    r"|^[0-9][\s0-9a-fx|]+$",
}
_NETLISTS = {"pla": read_pla, "blif": read_blif, "bench": read_bench, "expression": read_expressions}
_TABLES = {"table": read_truth_table, "digital": read_digital_circuit}
_OTHER_SUFFIXES = {
    **dict.fromkeys(
        (".v", ".sv"), "for Verilog, have Yosys write a netlist: synth -flatten; dffunmap; write_blif"
    ),
    ".aig": "for AIGER, have ABC write a netlist: read; write_blif",
    ".aag": "for AIGER, have Yosys write a netlist: read_aiger; techmap; write_blif",
    ".xlsx": "save the sheet as CSV",
    ".circ": "export the table from Logisim's Combinational Analysis window",
    ".toml": "this is a spec already; give it to `build`",
}


@collector_paused()
def read_logic(path: Path, kind: str | None, outputs: Sequence[str], bits: Mapping[str, int]) -> Logic:
    """Without a `kind`, the suffix decides, and failing that the first lines."""
    if kind is None and (advice := _OTHER_SUFFIXES.get(path.suffix.lower())):
        Line(path).fail(f"{path.suffix} files are not imported; {advice}")
    text = Text.read(path)
    kind = kind or _BY_SUFFIX.get(path.suffix.lower()) or _kind_by_content(text)
    if kind in _TABLES:
        return _TABLES[kind](text, outputs, bits)
    if bits:
        Line(path).fail("--bits is for the columns of a truth table")
    return _NETLISTS[kind](text).keeping(outputs)


def _kind_by_content(text: Text) -> str:
    head = list(islice((line.code[:1000] for line in text.lines() if line.code), 50))
    found = (kind for kind, sign in _BY_CONTENT.items() if any(re.search(sign, line) for line in head))
    return next(found, "expression")
