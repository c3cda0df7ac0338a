"""The test case inside one of Digital's .dig files. The circuit's pins say which columns are outputs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from ...diagnostics import counted
from ..source import Line, Logic
from .truth_table import read_truth_table


def read_digital_circuit(
    lines: list[Line], path: Path, outputs: Sequence[str], bits: Mapping[str, int]
) -> Logic:
    try:
        root = ElementTree.fromstring("\n".join(line.text or "" for line in lines))
    except ElementTree.ParseError as error:
        Line(path).fail(f"this is not a circuit of Digital's ({error})")
    tests = [each.text or "" for each in root.iterfind(".//testData/dataString")]
    if len(tests) != 1:
        Line(path).fail(
            f"the table comes from the circuit's one test case, and it has {counted(len(tests), 'test case')}"
        )
    first = next((index for index, line in enumerate(lines) if "<dataString>" in (line.text or "")), 0)
    table = [Line(path, first + number, text) for number, text in enumerate(tests[0].split("\n"), 1)]
    columns = next((line.code.split() for line in table if line.code), [])
    pins, widths = [], {}
    for element in root.iterfind(".//visualElement"):
        entries = element.iterfind("elementAttributes/entry")
        attributes = {entry[0].text: entry[1].text or "" for entry in entries if len(entry) == 2}
        kind, label = element.findtext("elementName"), attributes.get("Label", "")
        if kind in ("In", "Out") and label in columns and attributes.get("Bits", "1").isdecimal():
            widths[label] = int(attributes.get("Bits", "1")[:9])
            pins += [label] * (kind == "Out")
    return read_truth_table(table, path, outputs or pins, {**widths, **bits})
