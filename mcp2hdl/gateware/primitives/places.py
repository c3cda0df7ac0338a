"""What the emitters have in common."""

from collections.abc import Iterator, Sequence
from itertools import islice

from amaranth import Value

from ... import truth
from ...netlist import Chain, Literal, Position, Word
from ..wires import Wires


def places(chain: Chain) -> Iterator[tuple[Position, Word, Literal | None]]:
    """Each position with its inputs, and its total if that is wanted."""
    inputs, totals = iter(chain.inputs[1:]), iter(chain.outputs)
    for position in chain.positions:
        yield position, tuple(islice(inputs, position.width)), next(totals) if position.has_total else None


def widened(function: int, size: int, to: int) -> int:
    """The same table with more inputs, which it ignores."""
    return function * (truth.ones(to) // truth.ones(size))


def tied(wires: Wires, names: Sequence[str], literals: Sequence[Literal], spare: Literal) -> dict[str, Value]:
    """An instance's input pins, with those that are left over tied to `spare`."""
    filled = [*literals, *[spare] * (len(names) - len(literals))]
    return {f"i_{name}": wires[literal] for name, literal in zip(names, filled, strict=True)}
