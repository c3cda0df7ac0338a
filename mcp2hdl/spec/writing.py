"""A spec as the text of its files."""

import math
import re
from dataclasses import MISSING, fields
from typing import Any

import numpy as np

from ..circuit import BIT, Circuit, Element, Part, Shape
from ..names import legal
from ..trace import in_decimal
from .arrays import format_array
from .expectations import Expectation
from .model import FORMAT, Spec
from .toml_text import comment_lines, inline, key_text, table_lines

_MOST_INLINE = 600
_PLAIN_NAME = re.compile(r"\w[\w.\[\]]*")


def spec_texts(spec: Spec) -> dict[str, str]:
    """The text of a spec with every array inline, then that of each of its parts, by file name."""
    writer = SpecWriter(legal(spec.circuit.name), math.inf)
    return {f"{writer.stem}.toml": writer.text(spec, spec.description), **writer.beside}


class SpecWriter:
    """`beside` gathers the parts and large arrays, by file name. Each name starts with the spec's stem."""

    def __init__(self, stem: str, most_inline: float = _MOST_INLINE) -> None:
        self.stem, self.most_inline = stem, most_inline
        self.beside: dict[str, str] = {}
        self._taken: set[str] = set()
        self._part_files: dict[Circuit, str] = {}

    def text(self, spec: Spec, comment: str = "") -> str:
        circuit = spec.circuit
        top: dict[str, Any] = {"format": FORMAT, "name": circuit.name}
        if circuit.timing != "instant":
            top["timing"] = circuit.timing
        inputs = {name: _port(shape) for name, shape in circuit.inputs.items()}
        top["inputs"] = list(inputs) if set(circuit.inputs.values()) <= {BIT} else inputs
        top["outputs"] = circuit.outputs
        lines = [*comment_lines(comment), *table_lines("", top)]
        for element in circuit.elements:
            lines += table_lines(f"[{element.kind}.{key_text(element.name)}]", self.table(element))
        for expectation in spec.expectations:
            named = {"name": expectation.name} if expectation.name else {}
            lines += table_lines("[[expect]]", {**named, **_expected(expectation)})
        if spec.encoder is not None:
            table = dict(spec.encoder.to_table())
            rules = table.pop("inputs", {})
            lines += table_lines("[encoder]", table)
            lines += [
                "",
                "[encoder.inputs]",
                *(f"{key_text(port)} = {inline(rule)}" for port, rule in rules.items()),
            ]
        return "\n".join(lines) + "\n"

    def table(self, element: Element) -> dict[str, Any]:
        """The keys of an element. A subclass may change them."""
        table: dict[str, Any] = {}
        for field in fields(element)[1:]:
            key, value = field.name, getattr(element, field.name)
            if isinstance(value, np.ndarray):
                large = value.size > self.most_inline
                table[key] = self._array_file(element, key, value) if large else value.tolist()
            elif key == "circuit":
                table["spec"] = self._part_file(value)
            elif key == "sources":
                table["from"] = _one_or_list(value)
            elif isinstance(element, Part) and key == "inputs":
                table[key] = {port: _one_or_list(signals) for port, signals in value.items()}
            elif value != (field.default if field.default_factory is MISSING else field.default_factory()):
                table[key] = value
        if "threshold" in table:
            table["threshold"] = table.pop("threshold")  # it reads best after what it is compared with
        return table

    def _array_file(self, element: Element, key: str, array: np.ndarray) -> str:
        name = self._new_name(f"{legal(element.name)}.{key}", "csv")
        self.beside[name] = format_array(np.atleast_2d(array) if key == "weights" else array)
        return name

    def _part_file(self, circuit: Circuit) -> str:
        if circuit not in self._part_files:
            name = self._part_files[circuit] = self._new_name(legal(circuit.name), "toml")
            self.beside[name] = self.text(Spec(circuit))
        return self._part_files[circuit]

    def _new_name(self, middle: str, suffix: str) -> str:
        """Unlike any other in every letter case, since some file systems ignore it."""
        name, number = f"{self.stem}.{middle}.{suffix}", 1
        while name.lower() in self._taken:
            number += 1
            name = f"{self.stem}.{middle}.{number}.{suffix}"
        self._taken.add(name.lower())
        return name


def _one_or_list(references: tuple[str, ...]) -> str | tuple[str, ...]:
    return references[0] if len(references) == 1 else references


def _port(shape: Shape) -> int | dict[str, int]:
    if not shape.is_number:
        return shape.count
    signed, count = (
        {"signed": True} if shape.signed else {},
        {"count": shape.count} if shape.count > 1 else {},
    )
    return {"bits": shape.bits, **signed, **count}


def _expected(expectation: Expectation) -> dict[str, Any]:
    """A table where its header can hold the names as they are. A trace can hold any name."""
    rows = [["-" if value is None else value for value in row] for row in expectation.rows]
    if all(map(_PLAIN_NAME.fullmatch, expectation.columns)):
        return {
            "table": "".join(",".join(map(in_decimal, row)) + "\n" for row in [expectation.columns, *rows])
        }
    trace: dict[str, list[Any]] = {}
    for position, name in enumerate(expectation.columns):
        trace[f"{name}_out" if name in trace else name] = [row[position] for row in rows]
    return {"trace": trace}
