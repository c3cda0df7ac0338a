"""Taking values of the right type out of a TOML table, and noting each fault."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

from ..circuit.elements import MAX_VALUE_BITS, TOO_LARGE
from ..diagnostics import Key, Problem, suggestion

T = TypeVar("T")

TOP_KEYS = ("format", "name", "timing", "inputs", "outputs")
_TYPE_WORDS = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table"}
_INHIBIT = (
    "`inhibit` has two meanings, so choose one: a weight of -1, as in weights = { x = -1 }, which other "
    'inputs can outvote; or veto = ["x"], which always stops the neuron'
)
_OTHER_WORDS = dict.fromkeys(("source", "sources", "input", "inputs"), "from")
_OTHER_WORDS |= {"file": "spec", "theta": "threshold", "initial": "init", "test": "expect", "tests": "expect"}


def described(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    return f"the text {value[:40]!r}" if isinstance(value, str) else str(value).lower()


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a bare add.sum as a table in a table; here it is one name."""
    for name, value in table.items():
        if isinstance(value, dict) and value and len(prefix) < 200:
            yield from dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


class Fields:
    """One table of a spec. A value that is wrong is noted in `problems`, and a default stands in for it."""

    def __init__(self, table: Mapping[str, Any], key: Key, problems: list[Problem]) -> None:
        self.table, self.key, self.problems = table, key, problems
        self.faults = 0

    def report(self, message: str, *key: str | int) -> None:
        self.problems.append(Problem(message, key=(*self.key, *key)))
        self.faults += 1

    def allow(self, what: str, known: Collection[str], required: Collection[str] = ()) -> None:
        hints = ""
        for name in [name for name in self.table if name not in known]:
            hint = suggestion(name, known)
            if not hint and _OTHER_WORDS.get(name) in known:
                hint = f"; did you mean {_OTHER_WORDS[name]!r}?"
            if not hint and name in TOP_KEYS:
                hint = "; move it to the top of the file, above the first [table]"
            hints += hint
            message = f"{what} has no key {name!r}{hint or '; its keys are ' + ', '.join(known)}"
            self.report(_INHIBIT if name.lower().startswith("inhibit") else message, name)
        for name in required:
            if name not in self.table and f"mean {name!r}" not in hints:
                self.report(f"{what} needs `{name}`")

    def get(self, name: str, kind: type[T], default: T) -> T:
        value = self.table.get(name, default)
        if type(value) is kind and kind is not int:
            return value
        if kind is int and self.is_whole(value, name):
            return int(value)  # type: ignore[return-value]
        if kind is not int:
            self.report(f"`{name}` is {_TYPE_WORDS[kind]}, not {described(value)}", name)
        return default

    def is_whole(self, value: object, *key: str | int) -> bool:
        if type(value) is int and value.bit_length() > MAX_VALUE_BITS:
            self.report(TOO_LARGE, *key)
            return False
        if type(value) is int or (type(value) is float and abs(value) <= 2**53 and value.is_integer()):
            return True
        hint = ""
        if isinstance(value, float) and abs(value) <= 2**53 and key[0] in ("threshold", "thresholds"):
            hint = f"; sums are whole, so {math.ceil(value)} does the same"
        elif isinstance(value, float) and abs(value) <= 2**53 and key[0] == "weights":
            hint = "; multiply the weights and the threshold by one factor"
        self.report(f"this must be a whole number, not {described(value)}{hint}", *key)
        return False

    def numbers(self, value: Any, *key: str | int) -> bool:
        """Whether this is a whole number, a list of them, or a list of such lists."""
        if not isinstance(value, list):
            return self.is_whole(value, *key)
        if set(map(type, value)) <= {int}:
            return True
        if len(key) > 3:
            self.report("these lists are nested too deeply", *key)
            return False
        before = self.faults
        for index, item in enumerate(value):
            fine = self.faults - before < 10 and self.numbers(item, *key, index)
            if fine and (size := _length(item)) != (first := _length(value[0])):
                self.report(f"this row has {size}, and the first has {first}", *key, index)
        return self.faults == before

    def names(self, value: Any, *key: str | int) -> list[str]:
        """One name or a list of them. The constants may go without quotes."""
        names = []
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(item, str) or (type(item) is int and item in (0, 1)):
                names.append(str(item))
            else:
                self.report(f"this must be a name in quotes, not {described(item)}", *key, index)
        return names

    def references(self, name: str) -> list[str]:
        return self.names(self.table[name], name) if name in self.table else []


def _length(item: object) -> str:
    return f"a length of {len(item):,}" if isinstance(item, list) else "no brackets"
