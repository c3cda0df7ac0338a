"""What each of Yosys's own cells computes."""

import re
from collections.abc import Callable, Mapping

from .gates import FALSE, TRUE
from .template import ASYNCHRONOUS, LATCH, REGISTER, UNKNOWN, Word
from .words import Words, inverted, resized

WITHOUT_EFFECT = frozenset({"$print", "$check", "$assert", "$assume", "$cover", "$scopeinfo", "$specify2"})

_BITWISE: Mapping[str, tuple[str, Callable[..., int]]] = {
    "BUF": ("A", lambda g, a: a),
    "POS": ("A", lambda g, a: a),
    "NOT": ("A", lambda g, a: a ^ 1),
    "AND": ("AB", lambda g, a, b: g.both(a, b)),
    "NAND": ("AB", lambda g, a, b: g.both(a, b) ^ 1),
    "ANDNOT": ("AB", lambda g, a, b: g.both(a, b ^ 1)),
    "OR": ("AB", lambda g, a, b: g.either(a, b)),
    "NOR": ("AB", lambda g, a, b: g.either(a, b) ^ 1),
    "ORNOT": ("AB", lambda g, a, b: g.either(a, b ^ 1)),
    "XOR": ("AB", lambda g, a, b: g.xor(a, b)),
    "XNOR": ("AB", lambda g, a, b: g.xor(a, b) ^ 1),
    "BWMUX": ("SBA", lambda g, s, b, a: g.choose(s, b, a)),
    "NMUX": ("SBA", lambda g, s, b, a: g.choose(s, b, a) ^ 1),
    "AOI3": ("ABC", lambda g, a, b, c: g.either(g.both(a, b), c) ^ 1),
    "OAI3": ("ABC", lambda g, a, b, c: g.both(g.either(a, b), c) ^ 1),
    "AOI4": ("ABCD", lambda g, a, b, c, d: g.either(g.both(a, b), g.both(c, d)) ^ 1),
    "OAI4": ("ABCD", lambda g, a, b, c, d: g.both(g.either(a, b), g.either(c, d)) ^ 1),
}
_TESTS: Mapping[str, Callable[[Words, Word, Word, bool], int]] = {
    "REDUCE_AND": lambda g, a, b, signed: g.any_of(inverted(a)) ^ 1,
    "REDUCE_OR": lambda g, a, b, signed: g.any_of(a),
    "REDUCE_BOOL": lambda g, a, b, signed: g.any_of(a),
    "REDUCE_XOR": lambda g, a, b, signed: g.parity(a),
    "REDUCE_XNOR": lambda g, a, b, signed: g.parity(a) ^ 1,
    "LOGIC_NOT": lambda g, a, b, signed: g.any_of(a) ^ 1,
    "LOGIC_AND": lambda g, a, b, signed: g.both(g.any_of(a), g.any_of(b)),
    "LOGIC_OR": lambda g, a, b, signed: g.any_of(a + b),
    "EQ": lambda g, a, b, signed: g.any_of(list(map(g.xor, a, b))) ^ 1,
    "EQX": lambda g, a, b, signed: g.any_of(list(map(g.xor, a, b))) ^ 1,
    "NE": lambda g, a, b, signed: g.any_of(list(map(g.xor, a, b))),
    "NEX": lambda g, a, b, signed: g.any_of(list(map(g.xor, a, b))),
    "GE": lambda g, a, b, signed: g.at_least(a, b, signed),
    "LT": lambda g, a, b, signed: g.at_least(a, b, signed) ^ 1,
    "LE": lambda g, a, b, signed: g.at_least(b, a, signed),
    "GT": lambda g, a, b, signed: g.at_least(b, a, signed) ^ 1,
}
_ARITHMETIC: Mapping[str, Callable[[Words, Word, Word], Word]] = {
    "ADD": lambda g, a, b: g.add(a, b),
    "SUB": lambda g, a, b: g.subtract(a, b),
    "NEG": lambda g, a, b: g.subtract(b, a),
    "MUL": lambda g, a, b: g.multiply(a, b),
}
_SHIFTS = ("SHL", "SSHL", "SHR", "SSHR", "SHIFT", "SHIFTX")
_FLIP_FLOP = re.compile(r"(S?DFFC?E?|DLATCH)_([NP])(?:([NP])([01]))?([NP])?")


def operation(cell_type: str) -> str:
    """The word cell "$and" and the gate "$_AND_" are both "AND"."""
    return cell_type.strip("$_").upper()


def compute(g: Words, name: str, pins: Mapping[str, Word], numbers: Mapping[str, int]) -> Word | None:
    """The pin Y of a cell without state, or None for a cell that is not known."""
    a, b, width = pins.get("A", []), pins.get("B", []), len(pins["Y"])
    a_signed, b_signed = bool(numbers.get("A_SIGNED")), bool(numbers.get("B_SIGNED"))
    signed = a_signed and (b_signed or not b)
    if name in _BITWISE:
        read, gate = _BITWISE[name]
        columns = zip(*(resized(pins[pin], width, signed) for pin in read), strict=True)
        return [gate(g, *bits) for bits in columns]
    if name in _ARITHMETIC:
        return _ARITHMETIC[name](g, resized(a, width, signed), resized(b, width, signed))[:width]
    if name in ("MUX", "PMUX"):
        for index, select in enumerate(pins["S"]):
            a = g.pick(select, b[index * width : (index + 1) * width], a)
        return a
    if name == "LUT":
        table = [numbers["LUT"] >> row & 1 for row in range(1 << len(a))]
        for select in a:
            table = g.pick(select, table[1::2], table[::2])
        return table
    if name in _SHIFTS:
        return _shift(g, name, a, b, width, a_signed, b_signed)[:width]
    if name == "POW":
        power = g.power(resized(a, width, a_signed), b)
        return g.pick(b[-1], [g.node(UNKNOWN)] * width, power) if b_signed else power
    common = max(len(a), len(b), width if name in ("DIV", "MOD") else 1)
    a, b = resized(a, common, signed), resized(b, common, signed)
    if name in _TESTS:
        return resized([_TESTS[name](g, a, b, signed)], width)
    if name in ("DIV", "MOD"):
        result = g.divide(a, b, signed)[name == "MOD"][:width]
        return g.pick(g.any_of(b), result, [g.node(UNKNOWN)] * width)
    return None


def _shift(g: Words, name: str, a: Word, amount: Word, width: int, signed: bool, may_rise: bool) -> Word:
    fill = g.node(UNKNOWN) if name == "SHIFTX" else a[-1] if name == "SSHR" and signed else FALSE
    a = a + [fill] * (width - len(a)) if name == "SHIFTX" else resized(a, max(width, len(a)), signed)
    if name.endswith("SHL"):
        return g.shift_up(a, amount, fill)
    down = g.shift_down(a, amount, fill)
    if name.startswith("SHIFT") and may_rise:
        return g.pick(amount[-1], g.shift_up(a, g.negated_if(TRUE, amount), fill), down)
    return down


def store(
    g: Words, name: str, pins: Mapping[str, Word], numbers: Mapping[str, int], initial: Word
) -> Word | None:
    """The pin Q of a flip-flop or a latch, or None for a cell that is not known."""

    def active(pin: str, bit: int = 0) -> int:
        return pins[pin][bit] ^ (not numbers.get(f"{pin}_POLARITY", 1))

    if "DLATCH" in name:
        return [g.node(LATCH) for _ in initial]
    if match := _FLIP_FLOP.fullmatch(name):
        return [_flip_flop(g, match, {pin: word[0] for pin, word in pins.items()}, initial[0])]
    if name.removesuffix("E") not in ("DFF", "SDFF", "SDFFC", "ADFF", "ALDFF", "DFFSR"):
        return None
    held = []
    enable, reset = active("EN") if "EN" in pins else TRUE, active("SRST") if "SRST" in pins else FALSE
    for bit, (data, start) in enumerate(zip(pins["D"], initial, strict=True)):
        data = _next(g, name, data, pins["Q"][bit], enable, reset, numbers.get("SRST_VALUE", 0) >> bit & 1)
        forcing = [active(pin) for pin in ("ARST", "ALOAD") if pin in pins]
        forcing += [active(pin, bit) for pin in ("SET", "CLR") if pin in pins]
        register = g.node(REGISTER, data, active("CLK"), start)
        held.append(g.choose(g.any_of(forcing), g.node(ASYNCHRONOUS), register) if forcing else register)
    return held


def _next(g: Words, family: str, data: int, held: int, enable: int, reset: int, on_reset: int) -> int:
    if family == "SDFFCE":
        return g.choose(enable, g.choose(reset, on_reset, data), held)
    return g.choose(reset, on_reset, g.choose(enable, data, held))


def _flip_flop(g: Words, match: re.Match[str], pins: Mapping[str, int], initial: int) -> int:
    """A gate such as $_SDFFE_PN0P_, whose name has the polarities and the value on reset."""
    family, clock, reset, value, enable = match.groups()
    if reset and not family.startswith("S"):
        return g.node(ASYNCHRONOUS)
    enabled = pins["E"] ^ (enable == "N") if enable else TRUE
    resets = pins["R"] ^ (reset == "N") if reset else FALSE
    data = _next(g, family, pins["D"], pins["Q"], enabled, resets, int(value or 0))
    return g.node(REGISTER, data, pins["C"] ^ (clock == "N"), initial)
