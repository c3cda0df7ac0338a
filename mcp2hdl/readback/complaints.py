"""Yosys's complaint about a text, as a located problem in words that a beginner can act on."""

import re
import unicodedata
from pathlib import Path

from ..diagnostics import Problem

_ERROR = re.compile(r"^(?:\S*design\.v:(\d+)\S* )?ERROR: ?(.*)", re.MULTILINE)
_TOKENS = {"ID": "name", "PRIMITIVE": "gate", "CONSTVAL": "number", "PACKAGESEP": "'::'"}
_GATE = re.compile(r"\b(n?and|x?n?or|not|buf)\b")
_ENDS_A_STATEMENT = re.compile(r"(;|\b(begin|end\w*))$")


def problem_in(said: str, verilog: str, file: Path | str) -> Problem:
    """`said` is all that Yosys printed."""
    found = _ERROR.search(said)
    if found is None:
        return Problem(
            "Yosys could not read this: " + (said.strip().splitlines() or ["it stopped"])[-1], file
        )
    message, line = re.sub(r"\S*design\.v:", "line ", found[2]).strip(), int(found[1] or 0)
    lines = verilog.split("\n")
    if "unexpected end of file" in message:  # for which Yosys gives line 1
        message, line = f"{message}; is an 'endmodule' missing?", verilog.rstrip().count("\n") + 1
    elif re.search(r"include file|\$readmem", message):
        message = message.rstrip(".!") + "; no other file is read, so put its content in this one"
    elif message.startswith("syntax error") and 0 < line <= len(lines):
        message = re.sub(r"TOK_(\w+)", lambda token: _TOKENS.get(token[1], f"'{token[1].lower()}'"), message)
        message += _likely_cause(message, [each.partition("//")[0].strip() for each in lines[:line]])
    return Problem(
        message, file, line or None, source_line=lines[line - 1] if 0 < line <= len(lines) else None
    )


def _likely_cause(message: str, code: list[str]) -> str:
    """`code` has each line up to that of the error, without its comment."""
    *earlier, line = code
    if "invalid token" in message and (odd := re.search(r"[^\x00-\x7f]", line)):
        return f"; it has a {unicodedata.name(odd[0], 'character').lower()}, which Verilog does not allow"
    if "unexpected gate" in message and (gate := _GATE.search(line)):
        return f"; {gate[0]!r} is a reserved word, and can be neither a name nor an operator"
    last = next((at for at in reversed(range(len(earlier))) if earlier[at]), None)
    keyword = re.search(r"unexpected '(\w+)'", message)
    starts_the_line = (
        line.startswith(keyword[1]) if keyword else "unexpected name" in message and "';'" in message
    )
    if last is not None and starts_the_line and not _ENDS_A_STATEMENT.search(earlier[last]):
        return f"; is a ';' missing at the end of line {last + 1}?"
    return "; is an 'end' or an 'endcase' missing?" if "unexpected 'endmodule'" in message else ""
