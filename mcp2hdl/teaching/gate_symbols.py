"""How each gate looks. A symbol is a box, with the heights of its input pins and its output pins."""

from collections.abc import Callable

from .gates import Gate
from .layout import Box
from .markup import shortened, signed, tag, text, text_width
from .symbols import frame

Pins = tuple[int, ...]
Symbol = tuple[Box, Pins, Pins]

_PITCH = 18
_STEP = 34
TIMES = "\N{MULTIPLICATION SIGN}"


def symbol(gate: Gate, live: bool) -> Symbol:
    return _DRAWERS.get(gate.kind, _block)(gate, live)


def _spread(count: int, height: int, pitch: int = _PITCH) -> Pins:
    return tuple((height - (count - 1) * pitch) // 2 + index * pitch for index in range(count))


def _value(wire: int, x: float, y: float, live: bool) -> str:
    return tag("g", text("", x, y, "value"), data_word=wire) if live else ""


def _symbol(width: int, height: int, body: str, ins: Pins, outs: Pins, link: str, kind: str) -> Symbol:
    return Box(width, height, body, ins + outs, {"kind": f"gate {kind}", "data_link": link}), ins, outs


def _not(gate: Gate, live: bool) -> Symbol:
    body = tag("path", kind="body", d="M0,0L26,14L0,28Z") + tag("circle", kind="body", cx=30, cy=14, r=4)
    return _symbol(34, 28, body + _value(gate.outputs[0], 8, 14, live), (14,), (14,), "sum", "not")


def _xor(gate: Gate, live: bool) -> Symbol:
    height = _PITCH * len(gate.inputs) + 6
    middle = height // 2
    outline = f"M6,0Q36,0 50,{middle}Q36,{height} 6,{height}Q16,{middle} 6,0Z"
    body = tag("path", kind="body", d=outline) + tag("path", kind="inner", d=f"M-2,0Q8,{middle} -2,{height}")
    body += _value(gate.outputs[0], 27, middle, live)
    return _symbol(50, height, body, _spread(len(gate.inputs), height), (middle,), "sum", "xor")


def _veto(gate: Gate, live: bool) -> Symbol:
    """AND, with the vetoes inverted."""
    height = _PITCH * len(gate.inputs) + 8
    ins, middle = _spread(len(gate.inputs), height), height // 2
    body = tag("path", kind="inner", d=f"M0,{ins[0]}H9")
    body += tag("path", kind="body", d=f"M9,0H30A22,{middle} 0 0 1 30,{height}H9Z")
    body += "".join(tag("circle", kind="body", cx=4.5, cy=y, r=4.5) for y in ins[1:])
    return _symbol(52, height, body + text("AND", 29, middle, "note"), ins, (middle,), "veto", "veto")


def _adder(gate: Gate, live: bool) -> Symbol:
    width, height = 84, 62
    size = "full" if len(gate.inputs) == 3 else "half"
    ins, outs = _spread(len(gate.inputs), height), (17, 45)
    worth = f"{TIMES}{gate.number}" if gate.number < 1000 else f"{TIMES}2^{gate.number.bit_length() - 1}"
    body = frame(width, height) + text(size, 27, 14, "strong") + text("adder", 27, 30, "note")
    body += text(worth, 27, 47, "note")
    for name, wire, y in zip("SC", gate.outputs, outs, strict=True):
        body += text(name, 62 if live else 74, y, "note") + _value(wire, 74, y, live)
    return _symbol(width, height, body, ins, outs, "sum", f"adder {size}")


def _comparator(gate: Gate, live: bool) -> Symbol:
    """From the lowest bit up, "at least so far" passes an AND where the threshold has a 1, else an OR."""
    name, bits = shortened(gate.label) or "comparator", len(gate.inputs)
    test = f"≥ {signed(gate.number)}"
    left = 18 + text_width(str(1 << bits - 1)) + 20 * live
    width = max(left + 92, text_width(name) + 16, text_width(test) + 16 + text_width("0" * (bits // 3 + 2)))
    ins = tuple(84 + _STEP * bit for bit in range(bits))
    height, middle = ins[-1] + 34, left + 32
    reachable = gate.number < 1 << bits
    pattern = min(max(gate.number, 0), (1 << bits) - 1)
    body = frame(width, height) + text(name, width / 2, 15, "strong") + text(test, width / 2, 34, "test")
    body += text(int(reachable), middle, 55, "note start")
    for bit, (wire, y) in enumerate(zip(gate.inputs, ins, strict=True)):
        one = pattern >> bit & 1
        onward = f"M{middle},{y + 10}v14" if bit < bits - 1 else f"M{middle},{y + 10}v12H{width}"
        body += tag("g", tag("path", d=f"M0,{y}H{left + 12}"), kind="wire", data_word=wire)
        body += text(f"{TIMES}{1 << bit}", 5, y - 10, "note begin") + _value(wire, left + 2, y - 10, live)
        step = tag("g", tag("path", d=onward), kind="wire")
        step += tag("rect", kind="chip", x=left + 12, y=y - 10, width=40, height=20, rx=4)
        step += text("AND" if one else "OR", middle, y, "note operator") + text(one, left + 72, y, "digit")
        body += tag("g", step, kind="step")
    body += tag("path", kind="inner", d=f"M{middle},63v11") + text("T", left + 72, 60, "note")
    return _symbol(width, height, body, ins, (ins[-1] + 22,), "compare", "comparator")


def _block(gate: Gate, live: bool) -> Symbol:
    sign = "+" if gate.number > 0 else signed(-1)[0]
    offset = f"binary {sign} {abs(gate.number)}" if gate.number else "binary"
    note = {"offset": offset, "delay": "flip-flop"}.get(gate.kind, gate.kind)
    name = shortened(gate.label) or "sum"
    width = max(text_width(name), text_width(note)) + 20
    height = _PITCH * max(len(gate.inputs), len(gate.outputs), 2 + live) + 12
    body = frame(width, height) + text(name, width / 2, 15, "strong") + text(note, width / 2, 33, "note")
    body += text("", width / 2, 51, "test") if live else ""
    ins, outs = _spread(len(gate.inputs), height), _spread(len(gate.outputs), height)
    return _symbol(width, height, body, ins, outs, "sum", gate.kind)


_DRAWERS: dict[str, Callable[[Gate, bool], Symbol]] = {
    "not": _not,
    "xor": _xor,
    "veto": _veto,
    "adder": _adder,
    "comparator": _comparator,
}
