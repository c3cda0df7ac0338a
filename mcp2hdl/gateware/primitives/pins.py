"""What the emitters have in common."""

from collections.abc import Sequence

from amaranth import Value

from ... import truth
from ...netlist import Literal
from ..wires import Wires


def widened(function: int, size: int, to: int) -> int:
    """The same table with more inputs, which it ignores."""
    return function * (truth.ones(to) // truth.ones(size))


def tied(wires: Wires, names: Sequence[str], literals: Sequence[Literal], spare: Literal) -> dict[str, Value]:
    """An instance's input pins, with those that are left over tied to `spare`."""
    filled = [*literals, *[spare] * (len(names) - len(literals))]
    return {f"i_{name}": wires[literal] for name, literal in zip(names, filled, strict=True)}
