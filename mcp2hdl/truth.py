"""Small truth tables as integers: bit i is the value where input 0 is the lowest bit of i."""

from collections.abc import Sequence
from functools import cache


def ones(size: int) -> int:
    """The table of `size` inputs that is always 1."""
    return (1 << (1 << size)) - 1


@cache
def variables(size: int) -> tuple[int, ...]:
    """The table of each input itself."""
    return tuple(ones(size) // ((1 << (1 << index)) + 1) << (1 << index) for index in range(size))


def majority(a: int, b: int, c: int) -> int:
    return a & b | c & (a | b)


MAJORITY = majority(*variables(3))
PARITY = variables(3)[0] ^ variables(3)[1] ^ variables(3)[2]


def halves(truth: int, size: int) -> tuple[int, int]:
    """The tables of one input fewer, where the last input is 0 and where it is 1."""
    return truth & ones(size - 1), truth >> (1 << size - 1)


@cache
def compose(truth: int, arguments: tuple[int, ...], size: int) -> int:
    """Apply a table to arguments that are tables of `size` inputs."""
    if not arguments:
        return ones(size) * truth
    low, high = (compose(half, arguments[:-1], size) for half in halves(truth, len(arguments)))
    return low & ~arguments[-1] | high & arguments[-1]


def over_nets(truth: int, literals: Sequence[int]) -> tuple[int, tuple[int, ...]]:
    """The same function over distinct, uninverted literals, each of which matters."""
    plain = sorted({literal & ~1 for literal in literals} - {0})
    size = len(plain)
    table_of = {0: 0, **dict(zip(plain, variables(size), strict=True))}
    truth = compose(truth, tuple(table_of[each & ~1] ^ ones(size) * (each & 1) for each in literals), size)
    truth, kept = _without_idle_inputs(truth, size)
    return truth, tuple(plain[index] for index in kept)


@cache
def _without_idle_inputs(truth: int, size: int) -> tuple[int, tuple[int, ...]]:
    kept = tuple(i for i, each in enumerate(variables(size)) if (truth & each) >> (1 << i) != truth & ~each)
    table_of = dict(zip(kept, variables(len(kept)), strict=True))
    return compose(truth, tuple(table_of.get(index, 0) for index in range(size)), len(kept)), kept
