"""The test case inside one of Digital's .dig files. The circuit's pins say which columns are outputs."""

from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from ...diagnostics import counted
from ..lines import Line, Text
from ..source import Logic
from .truth_table import read_truth_table


def read_digital_circuit(text: Text, outputs: Sequence[str], bits: Mapping[str, int]) -> Logic:
    file = Line(text.file)
    try:
        root = ElementTree.fromstring(text.content)
    except ElementTree.ParseError as error:
        file.fail(f"this is not a circuit of Digital's ({error})")
    tests = [each.text or "" for each in root.iterfind(".//testData/dataString")]
    if len(tests) != 1:
        file.fail(
            f"the table comes from the circuit's one test case, and it has {counted(len(tests), 'test case')}"
        )
    # Empty lines in front give the test's lines their numbers in the file.
    table = Text(text.file, "\n" * text.content.partition("<dataString>")[0].count("\n") + tests[0])
    columns = next((line.code.split() for line in table.lines() if line.code), [])
    pins, widths = [], {}
    for element in root.iterfind(".//visualElement"):
        entries = element.iterfind("elementAttributes/entry")
        attributes = {entry[0].text: entry[1].text or "" for entry in entries if len(entry) == 2}
        kind, label = element.findtext("elementName"), attributes.get("Label", "")
        if kind in ("In", "Out") and label in columns and attributes.get("Bits", "1").isdecimal():
            widths[label] = int(attributes.get("Bits", "1")[:9])
            pins += [label] * (kind == "Out")
    return read_truth_table(table, outputs or pins, {**widths, **bits})
