"""The `[encoder]` table of a spec. Every later release must read what this one writes."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from ..circuit import Circuit, Shape
from ..diagnostics import InputError, Key, Problem, counted, suggestion
from .cells import category_key
from .rules import ALL, MAX_BITS, ROUNDINGS, TESTS, Categories, Cuts, FixedPoint, IsMissing, Rule

Check = Callable[[Any], bool]


def _is_number(value: Any) -> bool:
    return (type(value) is float and not math.isnan(value)) or (type(value) is int and abs(value) < 2**63)


def _is_finite(value: Any) -> bool:
    return _is_number(value) and math.isfinite(value)


def _is_whole(value: Any) -> bool:
    return type(value) is int


def _is_column(value: Any) -> bool:
    return isinstance(value, str) or (_is_whole(value) and value >= 1)


def _is_label(value: Any) -> bool:
    return isinstance(value, str | int) or _is_finite(value)


def _list_of(check: Check) -> Check:
    return lambda value: isinstance(value, list) and bool(value) and all(map(check, value))


def _is_cuts(value: Any) -> bool:
    rows = _list_of(_list_of(_is_number))(value) and len(set(map(len, value))) == 1
    return rows or _is_number(value) or _list_of(_is_number)(value)


_COLUMN = (_is_column, "a column's name, or its position from 1")
_TOP: dict[str, tuple[Check, str]] = {
    "labels": (_list_of(_is_label), "a list of words or numbers"),
    "output": (lambda value: isinstance(value, str), "the name of an output"),
    "label_column": _COLUMN,
    "table_width": (lambda value: _is_whole(value) and value >= 1, "a number of columns"),
    "losses": (_list_of(lambda v: _list_of(_is_finite)(v) and len(v) == 2), "a list of [threshold, loss]"),
    "inputs": (lambda value: isinstance(value, Mapping), "a table with a rule for each input"),
}
_RULE: dict[str, tuple[Check, str]] = {
    "column": _COLUMN,
    "columns": (lambda value: value == ALL or _list_of(_is_column)(value), f'a list of columns, or "{ALL}"'),
    **dict.fromkeys(TESTS, (_is_cuts, "a number, a list of numbers, or lists of one length")),
    "is": (lambda value: _is_label(value) or _list_of(_is_label)(value), "a category, or a list of them"),
    "is_missing": (lambda value: value is True, "true"),
    "values": (_list_of(_is_whole), "a list of whole numbers"),
    "step": (lambda value: _is_finite(value) and value != 0, "a number other than 0"),
    "offset": (_is_finite, "a number"),
    "rounding": (lambda value: value in list(ROUNDINGS), f"one of {', '.join(ROUNDINGS)}"),
    "limits": (lambda v: _list_of(_is_whole)(v) and len(v) == 2 and v[0] <= v[1], "[lowest, highest]"),
    "missing": (_is_number, "a number"),
    "float32": (lambda value: isinstance(value, bool), "true or false"),
}


def _fail(message: str, *key: str | int) -> NoReturn:
    raise InputError(Problem(message, key=key))


def _check_keys(table: Any, known: Mapping[str, tuple[Check, str]], key: Key) -> None:
    if not isinstance(table, Mapping):
        _fail("this must be a table of keys and values", *key)
    problems = []
    for name, value in table.items():
        if name not in known:
            problems.append(Problem(f"there is no key {name!r}{suggestion(name, known)}", key=(*key, name)))
        elif not known[name][0](value):
            problems.append(Problem(f"`{name}` must be {known[name][1]}", key=(*key, name)))
    if problems:
        raise InputError(*problems)


def parse(table: Mapping[str, Any], circuit: Circuit) -> dict[str, Any]:
    """The arguments of an `Encoder`."""
    _check_keys(table, _TOP, ("encoder",))
    rules, problems = {}, _label_problems(table, circuit)
    for port, entry in table.get("inputs", {}).items():
        key = ("encoder", "inputs", port)
        try:
            if port not in circuit.inputs:
                _fail(f"there is no input {port!r}{suggestion(port, circuit.inputs)}", *key)
            _check_keys(entry, _RULE, key)
            rules[port] = _rule(port, dict(entry), key)
            _check_fit(rules[port], circuit.inputs[port], key)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    labels, losses = tuple(table.get("labels", ())), tuple(map(tuple, table.get("losses", ())))
    return {**table, "inputs": rules, "labels": labels or None, "losses": losses or None}


def _label_problems(table: Mapping[str, Any], circuit: Circuit) -> list[Problem]:
    output = table.get("output", circuit.outputs[0])
    if output not in circuit.outputs:
        message = f"there is no output {output!r}{suggestion(output, circuit.outputs)}"
        return [Problem(message, key=("encoder", "output"))]
    if (labels := table.get("labels")) is None:
        return []
    shape = circuit.output_shapes[output]
    least, most = (shape.count, shape.count) if shape.count > 1 else (2, shape.highest + 1)
    if not least <= len(labels) <= most:
        wanted = counted(most, "label") if least == most else f"from {least} to {most} labels"
        return [
            Problem(f"the output {output!r} takes {wanted}, not {len(labels)}", key=("encoder", "labels"))
        ]
    return []


def _listed(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


def _rule(port: str, entry: dict[str, Any], key: Key) -> Rule:
    for group in ("column", "columns"), (*TESTS, "is", "is_missing"):
        if len(given := [name for name in group if name in entry]) > 1:
            _fail(f"give `{given[0]}` or `{given[1]}`, not both", *key, given[1])
    listed = entry.pop("columns", [entry.pop("column", port)])
    arguments: dict[str, Any] = {"columns": None if listed == ALL else tuple(listed)}
    test = given[0] if given else "step"
    kind: type[Rule] = FixedPoint
    if test in TESTS:
        kind, cuts = Cuts, _listed(entry.pop(test))
        arguments |= {"test": test, "cuts": tuple(map(tuple, cuts)) if type(cuts[0]) is list else (cuts,)}
    elif test == "is":
        kind, arguments["categories"] = Categories, _listed(entry.pop(test))
        if len(set(map(category_key, arguments["categories"]))) < len(arguments["categories"]):
            _fail("a category is listed twice", *key, test)
    elif entry.pop("is_missing", False):
        kind = IsMissing
    for name, value in entry.items():
        if name not in (each.name for each in dataclasses.fields(kind)):
            _fail(f"`{name}` does not go with `{test}`", *key, name)
        arguments[name] = tuple(value) if isinstance(value, list) else value
    return kind(**arguments)


def _check_fit(rule: Rule, shape: Shape, key: Key) -> None:
    each = rule.items_per_column(shape)
    columns = max(1, shape.count // each) if rule.columns is None else len(rule.columns)
    if each * columns != shape.count:
        item = "number" if shape.is_number else "bit"
        _fail(f"the rule gives {counted(each * columns, item)}, and the input has {shape.count}", *key)
    if shape.bits > MAX_BITS:
        _fail(f"a number that comes from data has at most {MAX_BITS} bits", *key)
    reached: tuple[int, ...] = (0, 1)
    if isinstance(rule, Cuts):
        count = len(rule.cuts[0])
        if len(rule.cuts) not in (1, columns):
            _fail(
                f"there are {len(rule.cuts)} lists of cuts for {counted(columns, 'column')}", *key, rule.test
            )
        if rule.values is not None and len(rule.values) != count + 1:
            _fail(f"{counted(count, 'cut')} must have {count + 1} values", *key, "values")
        reached = rule.values or (0, count if rule.counts(shape) else 1)
    elif isinstance(rule, FixedPoint):
        reached = rule.limits or (0,)
    for value in reached:
        if not shape.lowest <= value <= shape.highest:
            _fail(f"the rule can give {value}, and the input is from {shape.lowest} to {shape.highest}", *key)


def _bare(values: tuple[Any, ...]) -> Any:
    return values[0] if len(values) == 1 else list(values)


def rule_table(rule: Rule) -> dict[str, Any]:
    table: dict[str, Any]
    if rule.columns is None:
        table = {"columns": ALL}
    else:
        table = {"column" if len(rule.columns) == 1 else "columns": _bare(rule.columns)}
    if isinstance(rule, Cuts):
        table[rule.test] = _bare(rule.cuts[0]) if len(rule.cuts) == 1 else list(map(list, rule.cuts))
    elif isinstance(rule, Categories):
        table["is"] = _bare(rule.categories)
    elif isinstance(rule, IsMissing):
        table["is_missing"] = True
    for each in sorted(dataclasses.fields(rule), key=lambda each: bool(each.kw_only)):
        if each.default is not dataclasses.MISSING and (value := getattr(rule, each.name)) != each.default:
            table[each.name] = list(value) if isinstance(value, tuple) else value
    return table
