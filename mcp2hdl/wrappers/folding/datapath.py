"""The pieces that a folded layer is made of."""

from collections.abc import Sequence

from amaranth import Const, Module, Signal, Value
from amaranth.lib import memory

from ..parts import named
from .schedule import ADDERS_PER_TICK


def rom(m: Module, name: str, width: int, words: Sequence[int], address: Value, enable: Value) -> Value:
    """The word comes a tick after `enable`, and stays until the next."""
    if len(set(words)) == 1:
        return Const(words[0], width)
    m.submodules[name] = table = memory.Memory(shape=width, depth=len(words), init=words)
    port = table.read_port()
    m.d.comb += [port.addr.eq(address), port.en.eq(enable)]
    return named(m, f"{name}_word", port.data)


def held(m: Module, name: str, value: Value, enable: Value) -> Signal:
    signal = Signal(value.shape(), name=name, reset_less=True)
    with m.If(enable):
        m.d.sync += signal.eq(value)
    return signal


def tree(m: Module, name: str, terms: Sequence[Value], advance: Value | None) -> Value:
    """The sum of the terms. With `advance`, there is a register after every few levels."""
    for level in range(1, (len(terms) - 1).bit_length() + 1):
        terms = [sum(terms[at + 1 : at + 2], terms[at]) for at in range(0, len(terms), 2)]
        if advance is not None and level % ADDERS_PER_TICK == 0:
            terms = [held(m, f"{name}_{level}_{at}", term, advance) for at, term in enumerate(terms)]
    return terms[0]
