"""Small pieces of logic that the wrappers share."""

from collections.abc import Sequence
from typing import Any

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring


def ceiling(total: int, each: int) -> int:
    return -(-total // each)


def named(m: Module, name: str, value: Value) -> Signal:
    """Amaranth writes an expression out at each use, and a signal only once."""
    signal = Signal(value.shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def moves(m: Module, name: str, link: Any) -> Signal:
    """1 on a tick where a beat passes along a stream."""
    return named(m, name, link.valid & link.ready)


def counter(
    m: Module, name: str, length: int, step: Value, restart: Value | None = None
) -> tuple[Value, Value]:
    """Counts `step`s from 0 to `length` - 1 and round. Returns the count, and whether it is at its last.

    A step with `restart` also goes to 0.
    """
    if length == 1:
        return Const(0, 1), Const(1, 1)
    count = Signal(range(length), name=name)
    last = named(m, f"{name}_last", count == length - 1)
    with m.If(step):
        m.d.sync += count.eq(Mux(last if restart is None else last | restart, 0, count + 1))
    return count, last


def choose(m: Module, name: str, index: Value, choices: Sequence[Value]) -> Value:
    """`choices[index]` by a balanced tree. An index past the end gives one of the choices."""
    for level in range((len(choices) - 1).bit_length()):
        pairs = zip(choices[::2], choices[1::2], strict=False)
        chosen = [
            named(m, f"{name}_{level}_{at}", Mux(index[level], odd, even))
            for at, (even, odd) in enumerate(pairs)
        ]
        choices = [*chosen, *choices[2 * len(chosen) :]]
    return choices[0]


class Stage(wiring.Component):
    """A component between the streams `i` and `o`, whose payloads are plain bits."""

    i: Any
    o: Any

    def __init__(self, taken: int, given: int, **members: wiring.Member) -> None:
        streams = {"i": wiring.In(stream.Signature(taken)), "o": wiring.Out(stream.Signature(given))}
        super().__init__(streams | members)


def in_series(m: Module, source: Any, stages: dict[str, Any], sink: Any) -> None:
    """Add the stages under their names, and lead the stream `source` through them to `sink`."""
    for name, stage in stages.items():
        m.submodules[name] = stage
        wiring.connect(m, source, stage.i)
        source = stage.o
    wiring.connect(m, source, sink)
