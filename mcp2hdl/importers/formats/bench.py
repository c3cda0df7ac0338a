"""ISCAS .bench netlists, with the flip-flops of ISCAS'89 and the LUTs and constants that ABC writes."""

import re
from functools import cache

import numpy as np

from ...diagnostics import counted, suggestion
from ...threshold_functions import rows_of
from ..lines import Line, Text
from ..source import MAX_GATES, Gate, Latch, Logic

_PORT = re.compile(r"(INPUT|OUTPUT)\s*\(\s*(\S+?)\s*\)", re.IGNORECASE)
_GATE = re.compile(r"([^\s=]+)\s*=\s*(\w+)(?:\s+0x([0-9a-fA-F]+))?\s*(?:\((.*)\))?")
_ANY_WIDTH = {
    "AND": ("and", False),
    "NAND": ("and", True),
    "OR": ("or", False),
    "NOR": ("or", True),
    "XOR": ("xor", False),
    "XNOR": ("xor", True),
    "NXOR": ("xor", True),
}
_COVERS: dict[str, tuple[int, tuple[str, ...]]] = {"GND": (0, ()), "VDD": (0, ("",))}
_COVERS |= {"BUF": (1, ("1",)), "BUFF": (1, ("1",)), "NOT": (1, ("0",)), "INV": (1, ("0",))}
_FLIP_FLOPS = {"DFF": 0, "DFF0": 0, "DFF1": 1}  # with the first value of each
_MAX_LUT_INPUTS = 15


def read_bench(text: Text) -> Logic:
    text.limit(r"\n[^#=\n]*=", MAX_GATES, "gates")
    logic = Logic(text.file)
    for line in text.lines():
        if port := _PORT.fullmatch(line.code):
            (logic.add_input if port[1].upper() == "INPUT" else logic.add_output)(port[2], line)
        elif gate := _GATE.fullmatch(line.code):
            inputs = tuple(name.strip() for name in gate[4].split(",")) if (gate[4] or "").strip() else ()
            logic.add(gate[1], _driver(gate[2].upper(), gate[3], inputs, line), line)
        elif line.code:
            line.fail("expected INPUT(a), OUTPUT(y) or a gate such as y = NAND(a, b)")
    logic.add_implied({"gnd": False, "vdd": True})
    return logic.finish()


@cache
def _cubes(size: int) -> np.ndarray:
    """Each row of a LUT, whose first input is the lowest bit."""
    return np.array([f"{row | 1 << size:b}"[:0:-1] for row in range(1 << size)], object)


def _driver(kind: str, table: str | None, inputs: tuple[str, ...], line: Line) -> Gate | Latch:
    if (kind == "LUT") != (table is not None):
        line.fail("a LUT, and no other gate, has a table: y = LUT 0x8 (a, b)")
    if table is not None:
        rows = int(table, 16)
        if len(inputs) > _MAX_LUT_INPUTS or rows >> (1 << len(inputs)):
            line.fail(
                f"the table does not fit {counted(len(inputs), 'input')}; a LUT has up to {_MAX_LUT_INPUTS}"
            )
        fires = rows_of(rows, len(inputs))
        return Gate(inputs, tuple(_cubes(len(inputs))[fires]))
    if kind in _ANY_WIDTH:
        if not inputs:
            line.fail(f"{kind} needs at least one input")
        return Gate.named(_ANY_WIDTH[kind][0], inputs, _ANY_WIDTH[kind][1])
    if kind == "DFFRSE":  # ABC's spelling of a plain flip-flop
        if inputs[1:] != ("gnd",) * 4:
            line.fail("a DFFRSE can be imported only as ABC writes it, with its last four inputs gnd")
        return Latch(inputs[0])
    if kind not in _FLIP_FLOPS and kind not in _COVERS:
        line.fail(f"there is no gate {kind}{suggestion(kind, [*_ANY_WIDTH, *_COVERS, 'DFF'])}")
    count, cubes = _COVERS.get(kind, (1, None))
    if len(inputs) != count:
        line.fail(f"{kind} takes {counted(count, 'input')}, and has {len(inputs)}")
    return Latch(inputs[0], _FLIP_FLOPS[kind]) if kind in _FLIP_FLOPS else Gate(inputs, cubes)
