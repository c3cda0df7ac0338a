"""Yosys's modules as templates: each is compiled once, and its instances are stamped out with NumPy."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..diagnostics import InputError, Problem, suggestion
from . import cells
from .gates import FALSE, TRUE
from .primitives import POWER_UP, Primitive, as_number
from .tables import retabulated
from .template import UNDRIVEN, UNKNOWN, WIRE, Template, Word
from .words import Words
from .yosys import Json, NeedsFullYosys

MAX_NODES = 50_000_000
MAX_NESTING = 100
_HELPER_NODES = 200

Stamps = dict[Template, list[tuple[str, Mapping[str, Word]]]]


def _number(value: Any) -> int:
    """Yosys writes a parameter as binary digits, or as text, with a space added where that is unclear."""
    if isinstance(value, str) and (not value or value.strip("01xz")):
        return as_number(value.removesuffix(" "))
    return int(value.replace("x", "0").replace("z", "0"), 2) if isinstance(value, str) else int(value)


class Hierarchy:
    """The modules of one file, and the primitives that they may use."""

    def __init__(
        self, modules: Mapping[str, Json], primitives: Sequence[Primitive], file: Path | str
    ) -> None:
        self.modules, self.primitives, self.file = modules, primitives, file
        self._templates: dict[str, Template] = {}
        self._variants: dict[tuple[Any, ...], tuple[Template, Mapping[str, Word]]] = {}
        self._open: list[str] = []

    def error(self, message: str, cell: Json) -> InputError:
        line = cell.get("attributes", {}).get("src", "").partition(":")[2].partition(".")[0]
        return InputError(Problem(message, self.file, int(line) or None if line.isdigit() else None))

    def template(self, name: str) -> Template:
        if name not in self._templates:
            if name in self._open or len(self._open) > MAX_NESTING:
                raise self.error(f"the module {name} contains itself, or nests too deep", self.modules[name])
            self._open.append(name)
            self._templates[name] = _Module(self, name).template()
            self._open.pop()
        return self._templates[name]

    def variant(self, cell: Json) -> tuple[Template, Mapping[str, Word]]:
        """The template of an instance, and the constants that its parameters put on it."""
        key = (cell["type"], "Z" in cell["connections"], *cell["parameters"].items())
        if key not in self._variants:
            module = self.modules.get(cell["type"])
            is_stub = module is None or "blackbox" in module["attributes"]
            self._variants[key] = self._primitive(cell) if is_stub else (self._defined(cell), {})
        return self._variants[key]

    def _defined(self, cell: Json) -> Template:
        if cell["parameters"]:
            raise NeedsFullYosys(f"sets parameters of the module {cell['type']}")
        template = self.template(cell["type"])
        # An adder is found however it is written. A module that compares is a neuron, and keeps its wires.
        compares = any(each["type"] == "$ge" for each in self.modules[cell["type"]]["cells"].values())
        is_helper = sum(map(len, template.inputs.values())) <= 3 and len(template) <= _HELPER_NODES
        return (
            is_helper and not compares and not template.instances and retabulated(template, {})
        ) or template

    def _primitive(self, cell: Json) -> tuple[Template, Mapping[str, Word]]:
        named = [each for each in self.primitives if each.name == cell["type"]]
        if not named:
            if cell["type"].startswith("$array:"):
                raise NeedsFullYosys("has an array of instances")
            hint = suggestion(cell["type"], self.modules) or "; put every module in the one file"
            raise self.error(f"the module {cell['type']} is not defined{hint}", cell)
        pins = cell["connections"].keys()
        primitive = max(named, key=lambda each: len(pins & self.modules[each.alias]["ports"].keys()))
        template, values = self.template(primitive.alias), dict(primitive.defaults)
        positions = {f"${index + 1}": name for index, name in enumerate(values)}
        for name, value in cell["parameters"].items():
            if (name := positions.get(name, name)) not in values:
                raise self.error(f"{primitive.name} has no parameter {name}{suggestion(name, values)}", cell)
            values[name] = _number(value)
        tied = {
            name: [value >> bit & 1 for bit in range(len(template.inputs[name]))]
            for name, value in values.items()
        }
        is_table = tied or sum(map(len, template.inputs.values())) <= 3
        small = retabulated(template, tied) if is_table else None
        return (template, tied) if small is None else (small, {})


class _Module:
    """Compiles one module. Yosys numbers its nets from 2, and each net is the node of that number."""

    def __init__(self, hierarchy: Hierarchy, name: str) -> None:
        self.hierarchy, self.name, self.json = hierarchy, name, hierarchy.modules[name]
        nets = (bit for wire in self.json["netnames"].values() for bit in wire["bits"])
        self.draft = Words(1 + max((bit for bit in nets if isinstance(bit, int)), default=1))
        self.constants = {"0": FALSE, "1": TRUE} | dict.fromkeys("xz", self.draft.node(UNKNOWN))
        self.clashes: list[int] = []
        self.wires: dict[str, Word] = {}
        self.initial: dict[int, int] = {}
        for name, wire in self.json["netnames"].items():
            if not wire["hide_name"]:
                self.wires[name] = self.word(wire["bits"])
            if "wand" in wire["attributes"] or "wor" in wire["attributes"]:
                raise NeedsFullYosys("has a wand or a wor")
            if "init" in wire["attributes"]:
                given = zip(self.word(wire["bits"]), reversed(wire["attributes"]["init"]), strict=False)
                self.initial |= {net: int(digit) for net, digit in given if digit in "01"}

    def word(self, bits: Sequence[int | str]) -> Word:
        return [self.constants[bit] if isinstance(bit, str) else 2 * bit for bit in bits]

    def drive(self, nets: Word, values: Word) -> None:
        self.clashes += [net for net, bit in zip(nets, values, strict=True) if not self.draft.drive(net, bit)]

    def template(self) -> Template:
        if self.json.get("memories"):
            raise NeedsFullYosys("has a memory")
        ports: dict[str, dict[str, Word]] = {"input": {}, "output": {}, "inout": {}}
        for name, port in self.json["ports"].items():
            ports[port["direction"]][name] = self.word(port["bits"])
        for word in ports["input"].values():
            self.drive(word, [FALSE] * len(word))
        stamps: Stamps = {}
        for name, cell in self.json["cells"].items():
            pins = {pin: self.word(bits) for pin, bits in cell["connections"].items()}
            if (
                cell["type"] in self.hierarchy.modules
                or not cell["type"].startswith("$")
                or ":" in cell["type"]
            ):
                inner, tied = self.hierarchy.variant(cell)
                stamps.setdefault(inner, []).append((name, self._connected(inner, pins | dict(tied), cell)))
            elif cell["type"] not in cells.WITHOUT_EFFECT:
                self._add_cell(cell, pins)
        order = list(self.json["ports"])
        template = Template(*self.draft.arrays(), ports["input"], ports["output"], order, self.wires)
        self._stamp(template, stamps)
        template.faults += self.json.get("faults", [])
        template.faults += [f"the port {name} of {self.name} is an inout" for name in ports["inout"]]
        for net in list(dict.fromkeys(self.clashes))[:10]:
            name = template.describe(net >> 1) or "a wire"
            template.faults.append(f"{name} in the module {self.name} has more than one driver")
        return template

    def _add_cell(self, cell: Json, pins: Mapping[str, Word]) -> None:
        operation, result, driven = cells.operation(cell["type"]), None, pins.get("Y", pins.get("Q", []))
        numbers = {name: _number(value) for name, value in cell["parameters"].items()}
        try:
            if "Y" in pins:
                result = cells.compute(self.draft, operation, pins, numbers)
            elif "Q" in pins:
                unset = self.wires[POWER_UP][0] if self._is_primitive() else self.constants["x"]
                initial = [self.initial.get(net, unset) for net in driven]
                result = cells.store(self.draft, operation, pins, numbers, initial)
        except (KeyError, IndexError) as error:
            raise self.hierarchy.error(f"a pin of this {cell['type']} is not connected", cell) from error
        if result and operation == "PMUX" and "parallel_case" in cell["attributes"]:
            # Synthesis takes the author's word that no two items match at once, and a simulator does not.
            result = self.draft.pick(
                self.draft.several_of(pins["S"]), [self.constants["x"]] * len(result), result
            )
        if result is None or len(result) != len(driven):
            raise self.hierarchy.error(f"this makes a {cell['type']} cell, which cannot be checked", cell)
        self.drive(driven, result)
        self._limit(len(self.draft.kinds))

    def _is_primitive(self) -> bool:
        return any(self.name == each.alias for each in self.hierarchy.primitives)

    def _limit(self, nodes: int) -> None:
        if nodes > MAX_NODES:
            raise self.hierarchy.error(f"{self.name} has over {MAX_NODES:,} gates and wires", self.json)

    def _connected(self, inner: Template, pins: dict[str, Word], cell: Json) -> dict[str, Word]:
        """Every port of an instance at its full width. Open pins get nets of their own."""
        if "$1" in pins:
            positions = {f"${index + 1}": port for index, port in enumerate(inner.ports)}
            pins = {positions.get(pin, pin): word for pin, word in pins.items()}
        if "wildcard_port_conns" in cell["attributes"]:
            pins = {port: self.wires[port] for port in inner.ports if port in self.wires} | pins
        for pin in pins:
            if pin not in inner.ports:
                raise self.hierarchy.error(
                    f"{cell['type']} has no port {pin}{suggestion(pin, inner.ports)}", cell
                )
        for port, word in inner.inputs.items():
            if len(given := pins.get(port, [])) != len(word):
                fill = self._extension(given) if given else self.draft.node(UNDRIVEN)
                pins[port] = (given + [fill] * len(word))[: len(word)]
        for port, word in inner.outputs.items():
            if len(given := pins.get(port, [])) != len(word):
                is_signed = (
                    self.hierarchy.modules.get(cell["type"], {}).get("ports", {}).get(port, {}).get("signed")
                )
                spare = given[len(word) :]
                self.drive(spare, [given[len(word) - 1] if is_signed else FALSE for _ in spare])
                pins[port] = given[: len(word)] + [self.draft.node(UNDRIVEN) for _ in word[len(given) :]]
        return pins

    def _extension(self, word: Word) -> int:
        wires = self.json["netnames"].values()
        return word[-1] if any(w.get("signed") and self.word(w["bits"]) == word for w in wires) else FALSE

    def _stamp(self, template: Template, stamps: Stamps) -> None:
        self._limit(len(template) + sum(len(inner) * len(each) for inner, each in stamps.items()))
        kinds, operands, size = [template.kinds], [template.operands], len(template)
        for inner, instances in stamps.items():
            offsets = size + len(inner) * np.arange(len(instances))
            size += len(inner) * len(instances)
            moves = 2 * offsets[:, None]
            copies = inner.operands + moves[:, :, None] * (inner.operands > TRUE)
            for port, word in inner.inputs.items():
                copies[:, np.array(word) >> 1, 0] = [pins[port] for _, pins in instances]
            for port, word in inner.outputs.items():
                nets = np.array([pins[port] for _, pins in instances]).ravel() >> 1
                taken = np.ones(len(nets), bool)
                taken[np.unique(nets, return_index=True)[1]] = False
                taken |= template.kinds[nets] != UNDRIVEN
                self.clashes += (2 * nets[taken]).tolist()
                template.kinds[nets[~taken]] = WIRE
                template.operands[nets[~taken], 0] = (word + moves * (np.array(word) > TRUE)).ravel()[~taken]
            kinds.append(np.tile(inner.kinds, len(instances)))
            operands.append(copies.reshape(-1, 3))
            places = zip(instances, offsets.tolist(), strict=True)
            template.instances |= {name: (inner, offset) for (name, _), offset in places}
            template.faults += inner.faults
        template.kinds, template.operands = np.concatenate(kinds), np.concatenate(operands)
