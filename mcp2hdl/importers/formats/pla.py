"""Berkeley PLA files, as Espresso reads them."""

import re
from collections.abc import Iterator

from ...diagnostics import counted, log, suggestion
from ..lines import Line, Text
from ..source import MAX_CUBES, MAX_PORT_BITS, Gate, Logic
from .rows import MAX_ROWS, Row, add_on_and_off

_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_MEANING = str.maketrans("2xX", "---"), str.maketrans("2xX43", "---1~")
# These steer Espresso's search, and say nothing about the function.
_HINTS = (".phase", ".pair")
_SYMBOLIC = (".symbolic", ".symbolic-output", ".kiss", ".label", ".s", ".r")


def read_pla(text: Text) -> Logic:
    text.limit(r"\n[-012]", MAX_ROWS, "rows")
    keywords, body = _keywords_and_body(text)
    inputs, outputs = _sizes(keywords, Line(text.file))
    kind = " ".join(keywords[".type"].code.lower().split()[1:]) if ".type" in keywords else "fd"
    if kind not in _TYPES:
        keywords[".type"].fail(f"the type is one of {', '.join(_TYPES)}")
    rows = list(_rows(body, inputs, outputs, kind))
    if len(rows) * outputs > MAX_CUBES:
        Line(text.file).fail(f"the rows times the outputs are more than the limit of {MAX_CUBES:,}")
    if ".p" in keywords and keywords[".p"].code.split()[1:] != [str(len(rows))]:
        mismatch = f"the file says {keywords['.p'].code!r}, and has {counted(len(rows), 'row')}"
        if ".e" not in keywords:
            keywords[".p"].fail(f"{mismatch} and no .e; is it cut short?")
        log.warning("%s: %s", text.file, mismatch)
    if re.search(r"#\.phase 1*0", text.content):
        log.warning("%s: Espresso has inverted the outputs with a 0 in #.phase, and they stay so", text.file)
    logic = Logic(text.file, is_table=True)
    for name in _labels(keywords.get(".ilb"), inputs, "x"):
        logic.add_input(name, keywords.get(".ilb", Line(text.file)))
    line = keywords.get(".ob", Line(text.file))
    for column, name in enumerate(_labels(keywords.get(".ob"), outputs, "z")):
        logic.add_output(name, line)
        _add_output(logic, name, rows, column, kind, line)
    return logic.finish()


def _keywords_and_body(text: Text) -> tuple[dict[str, Line], list[Line]]:
    keywords: dict[str, Line] = {}
    body: list[Line] = []
    for line in _with_labels_joined(text.lines()):
        keyword = line.code.split()[0].lower()
        if keyword in (".e", ".end"):
            return keywords | {".e": line}, body
        if keyword in keywords:
            line.fail(f"{keyword} is given twice, first on line {keywords[keyword].number}")
        if keyword == ".type" and body:
            line.fail("the type comes before the rows; Espresso would not apply it to those above")
        if keyword.startswith("."):
            _check_keyword(keyword, line)
            keywords[keyword] = line
        elif keywords:  # Espresso takes what comes before the sizes for a title
            body.append(line)
    return keywords, body


def _with_labels_joined(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines that say something. A list of labels may go on over several."""
    held = None
    for line in lines:
        if held and re.match(r"[^\W\d]", line.code) and not re.fullmatch(r"[-01xX~|\s]+", line.code):
            held = Line(held.file, held.number, f"{held.code.removesuffix(chr(92))} {line.code}")
        elif line.code:
            if held:
                yield held
            held = line if line.code.lower().startswith((".ilb", ".ob")) else None
            if not held:
                yield line
    if held:
        yield held


def _check_keyword(keyword: str, line: Line) -> None:
    known = (".i", ".o", ".mv", ".p", ".ilb", ".ob", ".type", ".model", ".name", *_HINTS)
    if keyword in _SYMBOLIC:
        line.fail(f"{keyword} is for symbolic variables, which have no bits yet; encode them first")
    if keyword not in known:
        # Espresso passes over what it does not know, but a misspelt .type would change the function.
        if hint := suggestion(keyword, known):
            line.fail(f"a PLA file has no keyword {keyword}{hint}")
        log.warning("%s:%s: ignoring the unknown keyword %s", line.file, line.number, keyword)


def _numbers(line: Line, count: int) -> list[int]:
    words = line.code.split()[1:]
    if len(words) != count or not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
        line.fail(f"expected {counted(count, 'whole number')} here")
    if max(map(int, words)) > MAX_PORT_BITS:
        line.fail(f"this is more than the limit of {MAX_PORT_BITS:,}")
    return [int(word) for word in words]


def _sizes(keywords: dict[str, Line], file: Line) -> tuple[int, int]:
    if line := keywords.get(".mv"):
        if len(line.code.split()) > 4:
            line.fail("multiple-valued inputs have no bits yet; encode them first")
        variables, binary, outputs = _numbers(line, 3)
        if variables != binary + 1:
            line.fail("expected .mv, the number of inputs plus 1, that of inputs, and that of outputs")
        return binary, outputs
    if ".i" not in keywords or ".o" not in keywords:
        file.fail("a PLA file starts with its numbers of inputs and outputs, as in '.i 3' and '.o 1'")
    return _numbers(keywords[".i"], 1)[0], _numbers(keywords[".o"], 1)[0]


def _labels(line: Line | None, count: int, prefix: str) -> list[str]:
    if line is None:
        return [f"{prefix}{index}" for index in range(count)]
    labels = line.code.split()[1:]
    if len(labels) != count:
        line.fail(f"expected {counted(count, 'name')}, and found {len(labels)}")
    return labels


def _rows(body: list[Line], inputs: int, outputs: int, kind: str) -> Iterator[Row]:
    """A row may go on over several lines, but must end where a line does."""
    size = f"a row has {counted(inputs, 'input')} and {counted(outputs, 'output')}"
    text, first = "", None
    for line in body:
        first = first or line
        text += "".join(line.code.replace("|", " ").split())
        if len(text) > inputs + outputs:
            first.fail(f"{size}, and this one does not")
        if len(text) == inputs + outputs:
            if "r" in kind and "3" in text[inputs:]:
                first.fail(f"programs differ on an output of 3 in the type {kind}; write 0 or ~")
            row = Row(text[:inputs].translate(_MEANING[0]), text[inputs:].translate(_MEANING[1]), first)
            if wrong := row.inputs.strip("01-") or row.outputs.strip("01-~"):
                first.fail(
                    f"{wrong[0]!r} has no meaning here: an input is 0, 1 or -, and an output may be ~ too"
                )
            yield row
            text, first = "", None
    if first:
        first.fail(f"{size}, and this one is cut short")


def _add_output(logic: Logic, name: str, rows: list[Row], column: int, kind: str, line: Line) -> None:
    inputs = tuple(logic.inputs)

    def cubes(marks: str) -> tuple[str, ...]:
        return tuple(row.inputs for row in rows if row.outputs[column] in marks)

    if kind in ("fr", "fdr"):
        add_on_and_off(logic, name, rows, column, line)
        return
    stated = "1" if "f" in kind else "0"
    if name in logic.inputs and cubes("1") == logic.rows_of(name).cubes:
        return  # ABC gives an output that is just an input the input's name
    logic.add(name, Gate(inputs, cubes(stated), inverted=stated == "0"), line)
    if "d" in kind and cubes("-"):
        # Where a row states a value and another leaves it free, the value suits both readings.
        either = tuple(logic.add_unnamed(Gate(inputs, cubes(mark)), line) for mark in ("-", stated))
        logic.free[name] = logic.add_unnamed(Gate(either, ("10",)), line)
