"""Seeded faults in written Verilog, and the designs that they are put into."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.workloads import at_least, random_network
from mcp2hdl.circuit import Circuit, Delay, Layer, Neuron, Shape, Sum, Winner
from mcp2hdl.readback import Gates
from mcp2hdl.readback.hierarchy import Hierarchy
from mcp2hdl.readback.primitives import mentioned_in
from mcp2hdl.readback.simplify import simplify
from mcp2hdl.readback.yosys import parse

Edit = Callable[[str, random.Random], str | None]

_OTHER_OPERATORS = {
    "&": "|^",
    "|": "&^",
    "^": "&|",
    "+": "-|",
    "-": "+",
    "*": "+",
    "~": " ",
    ">=": [">"],
    ">": [">="],
}
_READ = r"(?<![\w'.$])[a-z]\w*(?:\[\d+\])?(?![\w\[])"
_EXPRESSION = r"(?<== ).*(?=;)"
_PIN = r"^    \.(?!carry|total|C?OU?T?\d?\(|S[01]\(|Z)\w+\((.*)\)"


def _replaced(
    text: str, places: Sequence[tuple[int, int]], new: Callable[[str], str], rng: random.Random
) -> str | None:
    if not places:
        return None
    start, end = rng.choice(places)
    return text[:start] + new(text[start:end]) + text[end:]


def _inside(
    text: str, pattern: str, lines: str = rf"^  (?:assign|reg|  \w+ <).*?({_EXPRESSION})|{_PIN}"
) -> list[tuple[int, int]]:
    """Where a pattern is found among the right-hand sides and the input pins."""
    spans = (
        line.span(line.lastindex or 0)
        for line in re.finditer(lines, text, re.MULTILINE)
        if "unused" not in line[0]
    )
    return [found.span() for span in spans for found in re.compile(pattern).finditer(text, *span)]


def _flipped(number: str, rng: random.Random) -> str:
    width, base, digits = re.split("'s?(.)", number)
    value = int(digits, {"h": 16, "d": 10, "b": 2}[base]) ^ 1 << rng.randrange(int(width))
    return f"{width}'{'s' * ('s' in number)}h{value:x}"


def _gate(text: str, rng: random.Random) -> str | None:
    places = _inside(text, r"(?<= )(?:[&|^+*-]|>=?)(?= )|~")
    return _replaced(text, places, lambda old: rng.choice(_OTHER_OPERATORS[old]), rng)


def _wire(text: str, rng: random.Random) -> str | None:
    """One operand of the top module reads a wire that is read near it."""
    places = _inside(text[: text.index("endmodule")], _READ)
    at = rng.randrange(len(places))
    start, end = rng.choice(places[max(0, at - 6) : at + 6])
    return _replaced(text, [places[at]], lambda _: text[start:end], rng)


def _constant(text: str, rng: random.Random) -> str | None:
    without_tables = re.sub(r"(?:\.\w*INIT\d?|LUT4 #)\(.*\)", lambda found: " " * len(found[0]), text)
    return _replaced(
        text, _inside(without_tables, r"\d+'s?[hdb][0-9a-f]+"), lambda old: _flipped(old, rng), rng
    )


def _table(text: str, rng: random.Random) -> str | None:
    places = _inside(text, r".+", r"(?:\.\w*INIT\d?|LUT4 #)\((\d+'\w+)\)")
    return _replaced(text, places, lambda old: _flipped(old, rng), rng)


def _register(text: str, rng: random.Random) -> str | None:
    """A register becomes a wire."""
    if not (found := list(re.finditer(r"always @\(posedge clk\)\s+(\w+) <= ", text))):
        return None
    gone = rng.choice(found)
    text = text.replace(gone[0], f"assign {gone[1]} = ", 1)
    return re.sub(rf"reg {gone[1]} = .*;", f"wire {gone[1]};", text, count=1)


EDITS: dict[str, Edit] = {
    "a gate": _gate,
    "a wire": _wire,
    "a constant": _constant,
    "a primitive's table": _table,
    "a missing register": _register,
}


def edited(verilog: str, count: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Different texts with one fault each, of every kind in turn that the design has room for."""
    seen = {verilog, None}
    for kind in list(EDITS) * 4 * count:
        if len(seen) - 2 < count and (text := EDITS[kind](verilog, rng)) not in seen:
            seen.add(text)
            yield kind, str(text)


def off_by_one(circuit: Circuit, attribute: str, rng: random.Random) -> Circuit:
    """The circuit with one entry of some layer's "weights", or of its thresholds or bias, moved by one."""
    elements = list(circuit.elements)
    at = rng.choice([at for at, each in enumerate(elements) if isinstance(each, Layer | Sum | Winner)])
    if attribute != "weights" and not isinstance(elements[at], Layer):
        attribute = "bias"
    values = np.array(getattr(elements[at], attribute))
    values.flat[rng.randrange(values.size)] += rng.choice((-1, 1))
    elements[at] = replace(elements[at], **{attribute: values})
    return Circuit(circuit.name, circuit.inputs, circuit.outputs, elements, circuit.timing)


def read_together(texts: Sequence[str]) -> Iterator[Gates]:
    """As `read_verilog` on each, in one run of Yosys. Every module's name must start with "top"."""
    joined = "".join(re.sub(r"\btop", f"copy{index}_top", text) for index, text in enumerate(texts))
    primitives = mentioned_in(joined)
    modules = parse(joined, "".join(each.with_parameters_as_ports() for each in primitives), "faults")
    design = Hierarchy(modules, primitives, "faults")
    return (simplify("top", design.template(f"copy{index}_top")) for index in range(len(texts)))


def small_designs() -> dict[str, Circuit]:
    """Few enough inputs to try them all, and most with too many for the prover's truth tables."""
    rng = np.random.default_rng(0)
    weighted = [
        Layer("y", "x", [[40, *rng.integers(-9, 10, 15)]], [[3, 12]], veto="v"),
        Neuron("z", {"x": 1}, threshold=14),
    ]
    numbers = {"x": Shape(4, 4, True)}
    scores = [Winner("y", "x", rng.integers(-2, 3, (3, 4)), [0, 1, 0]), Sum("s", "x", [[3, -2, 1, 1]], [-4])]
    machine = [
        Layer("h", ["x", "held"], rng.integers(-2, 3, (3, 5)), [0, 1, 0]),
        Delay("held", "h", 5),
        Layer("y", ["h", "x"], [[1, -1, 1, 1, 1]], [2]),
    ]
    return {
        "layers": random_network("layers", (16, 5, 2)).circuit(),
        "vetoed": Circuit("top", {"x": 16, "v": 1}, ["y", "z"], weighted),
        "winner": Circuit("top", numbers, ["y", "s"], scores),
        "clocked": Circuit("top", {"x": 2}, ["y"], machine),
    }


def wide_designs() -> dict[str, Circuit]:
    workloads = (
        at_least("4 of 128", 4, 128),
        random_network("weighted", (40, 1), largest=15),
        random_network("deep", (48, 8, 4, 1), 0.7),
    )
    return {workload.name: workload.circuit() for workload in workloads}
