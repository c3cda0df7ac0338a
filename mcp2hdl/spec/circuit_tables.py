"""From the tables of one spec to its circuit, with every fault on the way."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..circuit import BIT, Circuit, Element, Neuron, Shape
from ..circuit.loops import loops_by_name
from ..circuit.model import timing_problems
from ..circuit.wiring import Wiring
from ..diagnostics import InputError, Key, Problem
from .element_tables import KEYS, ElementTable, Fit, Surroundings
from .fields import TOP_KEYS, Fields, described
from .model import Spec

SECTIONS = (*TOP_KEYS, *KEYS, "expect", "encoder")


def read_circuit(
    top: Fields, default_name: str, around: Surroundings, fit: Fit | None, is_part: bool
) -> Spec | None:
    """The circuit as a spec, or None. It may be a stand-in, if `top.problems` has grown."""
    top.allow("a spec", SECTIONS, ("outputs",))
    name, timing = top.get("name", str, default_name), top.get("timing", str, "instant")
    # What a misspelt section declares must not be reported again wherever it is read.
    strangers = [value for key, value in top.table.items() if key not in SECTIONS]
    broken = {
        name for value in strangers if isinstance(value, list | dict) for name in value if type(name) is str
    }
    inputs, outputs = _inputs(top, broken), top.references("outputs")
    elements: list[Element] = []
    unchecked: list[tuple[Key, str]] = []
    learners = {}
    for table in _element_tables(top, broken):
        if (element := table.element(around)) is None:
            broken.add(str(table.key[1]))
            unchecked += table.named_signals()
            continue
        elements.append(element)
        if table.learns and (data := table.training_data(around)):
            learners[element.name] = data
    try:
        if broken or not outputs:
            wiring = Wiring(inputs, outputs, elements, broken)
            wiring.check_references(unchecked)
            said_already = ("outputs",) if top.table.get("outputs") != [] else None
            top.problems += [problem for problem in wiring.problems if problem.key != said_already]
            top.problems += [*timing_problems(timing), *loops_by_name(elements, timing)]
            return None
        circuit = Circuit(name, inputs, outputs, elements, timing, is_part=is_part)
        if learners and not top.problems:
            circuit = _fitted(circuit, learners, fit)
        return Spec(circuit, fitted=learners)
    except InputError as error:
        top.problems += error.problems
        return None


def _inputs(top: Fields, broken: set[str]) -> dict[str, Shape]:
    given, inputs = top.table.get("inputs", []), {}
    if not isinstance(given, dict):
        for index, name in enumerate(top.references("inputs")):
            if name in inputs:
                top.report(f"{name!r} is an input twice", "inputs", index)
            inputs[name] = BIT
        return inputs
    for name, value in given.items():
        fields = Fields(value if isinstance(value, dict) else {}, ("inputs", name), top.problems)
        fields.allow("a number input", ("bits", "signed", "count"))
        if type(value) is not int and not isinstance(value, dict):
            fields.report("an input has a width, as in x = 4, or is a number, as in x = { bits = 8 }")
        count = value if type(value) is int and fields.is_whole(value) else fields.get("count", int, 1)
        shape = Shape(count, fields.get("bits", int, 1), fields.get("signed", bool, False))
        if fields.faults:
            broken.add(name)
        else:
            inputs[name] = shape
    return inputs


def _element_tables(top: Fields, broken: set[str]) -> list[ElementTable]:
    tables = []
    for kind, section in top.table.items():
        if kind not in KEYS:
            continue
        if not isinstance(section, dict) or any(
            type(section.get(key, {})) is not dict for key in KEYS[kind][0]
        ):
            top.report(f"each {kind} is a table with its name in the heading, as in [{kind}.y]", kind)
            broken.update(top.references("outputs"))
            continue
        for name, table in section.items():
            if isinstance(table, dict):
                tables.append(ElementTable(table, (kind, name), top.problems))
            else:
                top.report(f"a {kind} is a table, as in [{kind}.y], not {described(table)}", kind, name)
                broken.add(name)
    return tables


def _fitted(circuit: Circuit, learners: dict[str, tuple[Path, Any]], fit: Fit | None) -> Circuit:
    elements, problems = [], []
    for element in circuit.elements:
        try:
            if isinstance(element, Neuron) and element.name in learners:
                if fit is None:
                    raise InputError("a threshold cannot be learned from data here; write it as a number")
                threshold = fit(*learners[element.name], *data_columns(element, circuit))
                element = replace(element, threshold=threshold)
        except InputError as error:
            key = (*element.key, "threshold")
            problems += [each if each.file else Problem(each.message, key=key) for each in error.problems]
        elements.append(element)
    if problems:
        raise InputError(*problems)
    return Circuit(circuit.name, circuit.inputs, circuit.outputs, elements, circuit.timing)


def data_columns(neuron: Neuron, circuit: Circuit) -> tuple[dict[str, int], list[str]]:
    """The neuron's weights and vetoes by the names of data columns: one for each item of a bus."""

    def items(reference: str) -> list[str]:
        piece = circuit.resolve(reference)
        if piece.shape.count == 1:
            return [reference]
        first = piece.start // piece.shape.bits
        return [f"{piece.signal}[{first + index}]" for index in range(piece.shape.count)]

    names = [name for reference in (*neuron.weights, *neuron.excite) for name in items(reference)]
    weights = dict.fromkeys(names, 0)
    for name, weight in zip(names, circuit.forms[neuron.name].weights[0].tolist(), strict=True):
        weights[name] += weight
    return weights, [name for reference in neuron.veto for name in items(reference)]
