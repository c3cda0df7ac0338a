"""The little language of Digital's test cases: rows, loops and integer expressions."""

import operator
import re
from collections.abc import Callable, Iterator

from ...diagnostics import counted
from ..lines import Line
from .rows import MAX_ROWS
from .tokens import END, END_OF_LINE, Token, Tokens

_MAX_CELLS = 1 << 23
Cell = int | None
"""A number, or None for a don't-care."""
Variables = dict[str, int]
_Expression = Callable[[Variables], int]
_Rows = Iterator[tuple[list[Cell], Line]]
_Statement = Callable[[Variables], _Rows]

_TOKEN = re.compile(r"\w+|<<|>>|<=|>=|!=|\S")


def _wrapped(value: int) -> int:
    """Digital computes with Java's 64-bit integers."""
    return (value + (1 << 63)) % (1 << 64) - (1 << 63)


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_LEVELS: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"=": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"<<": lambda a, b: a << (b & 63), ">>": lambda a, b: a >> (b & 63)},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _divide, "%": lambda a, b: a - b * _divide(a, b)},
)
_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "~": operator.invert, "!": lambda a: int(not a)}
_NO_TABLE = {
    "c": "C is a clock pulse, so this tests a circuit with state, and is no truth table",
    "z": "Z is a floating wire, which neurons do not have",
}


def run_script(lines: list[Line], columns: int) -> _Rows:
    """The rows that the lines below the header stand for."""
    most = min(MAX_ROWS, _MAX_CELLS // columns)
    for count, (cells, line) in enumerate(_Parser(lines, most).block(END)({})):
        if len(cells) != columns:
            line.fail(f"this row has {counted(len(cells), 'cell')}, and the header has {columns}")
        if count == most:
            line.fail(f"there are more rows than the limit of {most:,}")
        yield cells, line


def _number(token: Token) -> int:
    text = token.text.lower()
    if not re.fullmatch(r"0x[0-9a-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9][0-9]{0,19}", text):
        token.fail(f"{token.text!r} is not a number that Digital reads")
    return int(text, 8 if re.match(r"0[0-7]", text) else 0)


class _Parser:
    def __init__(self, lines: list[Line], most_rows: int) -> None:
        self._tokens = Tokens(lines, _TOKEN)
        self._most_rows, self._steps = most_rows, 0

    def block(self, closer: str) -> _Statement:
        tokens, statements = self._tokens, []
        while tokens.next.text not in (END, "end"):
            if not tokens.skip(END_OF_LINE):
                statements.append(self._statement())
        if closer != END:
            tokens.expect("end")
        elif tokens.next.text != END:
            tokens.next.fail("there is no loop to end")
        tokens.expect(closer)
        return lambda variables: (row for statement in statements for row in statement(variables))

    def _statement(self) -> _Statement:
        tokens, start = self._tokens, self._tokens.next
        if start.text in ("init", "memory", "program", "declare", "resetRandom"):
            start.fail(f"'{start.text}' needs Digital's running circuit, so this is no truth table")
        if tokens.skip("let"):
            name = tokens.take().text
            tokens.expect("=")
            value = self._expression()
            tokens.expect(";")

            def let(variables: Variables) -> _Rows:
                variables[name] = value(variables)
                return iter(())

            return let
        if not tokens.skip("loop", "repeat", "while"):
            return self._row()
        tokens.expect("(")
        name = "n"
        if start.text == "loop":
            name = tokens.take().text
            tokens.expect(",")
        bound = self._expression()
        tokens.expect(")")
        with tokens.nested():
            body = self._row() if start.text == "repeat" else self.block(start.text)

        def loop(variables: Variables) -> _Rows:
            count = bound(variables)
            self._spend(count, start)
            inner = dict(variables)
            for inner[name] in range(count):
                yield from body(inner)

        def while_loop(variables: Variables) -> _Rows:
            while bound(variables):
                self._spend(1, start)
                yield from body(variables)

        return while_loop if start.text == "while" else loop

    def _spend(self, steps: int, token: Token) -> None:
        self._steps += max(steps, 0)
        if steps > self._most_rows or self._steps > 2 * self._most_rows:  # nested loops count each level
            token.fail(f"the loops run for more rows than the limit of {self._most_rows:,}")

    def _row(self) -> _Statement:
        line, pieces = self._tokens.next.line, []
        while not self._tokens.skip(END_OF_LINE):
            pieces.append(self._cells())
        return lambda variables: iter([([cell for piece in pieces for cell in piece(variables)], line)])

    def _cells(self) -> Callable[[Variables], list[Cell]]:
        tokens, start = self._tokens, self._tokens.next
        if start.text.lower() in _NO_TABLE:
            start.fail(_NO_TABLE[start.text.lower()])
        if tokens.skip("x", "X", "-"):
            if start.text == "-" and tokens.next.column == start.column + 1 and tokens.next.text.isdigit():
                start.fail("a negative number goes in brackets, as in (-1)")
            return lambda _: [None]
        if tokens.skip("bits"):
            tokens.expect("(")
            count = self._expression()({})
            if not 1 <= count <= 64:
                start.fail("bits takes from 1 to 64 bits")
            tokens.expect(",")
            value = self._expression()
            tokens.expect(")")
            return lambda variables: [*map(int, format(value(variables) % (1 << count), f"0{count}b"))]
        if start.text != "(" and not start.text[:1].isdigit():
            tokens.unexpected("a number, X, bits(...) or an expression in brackets")
        cell = self._term()
        return lambda variables: [cell(variables)]

    def _expression(self, level: int = 0) -> _Expression:
        if level == len(_LEVELS):
            return self._term()
        first, rest = self._expression(level + 1), []
        while self._tokens.next.text in _LEVELS[level]:
            sign = self._tokens.take()
            rest.append((sign, _LEVELS[level][sign.text], self._expression(level + 1)))

        def evaluate(variables: Variables) -> int:
            value = first(variables)
            for sign, apply, operand in rest:
                try:
                    value = _wrapped(apply(value, operand(variables)))
                except ZeroDivisionError:
                    sign.fail("this divides by zero")
            return value

        return evaluate if rest else first

    def _term(self) -> _Expression:
        tokens, start = self._tokens, self._tokens.next
        with tokens.nested():
            if tokens.skip(*_UNARY):
                operand = self._term()
                return lambda variables: _UNARY[start.text](operand(variables))
            if tokens.skip("("):
                inner = self._expression()
                tokens.expect(")")
                return inner
            if not re.fullmatch(r"\w+", start.text):
                tokens.unexpected("a number or a variable")
            if tokens.take().text[0].isdigit():
                number = _number(start)
                return lambda _: number
            if tokens.skip("("):
                return self._call(start)
        unknown = f"{start.text!r} is not a variable of a loop or a let"
        return lambda variables: variables[start.text] if start.text in variables else start.fail(unknown)

    def _call(self, name: Token) -> _Expression:
        arguments = [self._expression()]
        while self._tokens.skip(","):
            arguments.append(self._expression())
        self._tokens.expect(")")
        if (name.text, len(arguments)) == ("ite", 3):
            return lambda variables: arguments[1 if arguments[0](variables) else 2](variables)
        if (name.text, len(arguments)) != ("signExt", 2):
            name.fail("the functions of a truth table are ite(if, then, else) and signExt(bits, value)")

        def sign_extended(variables: Variables) -> int:
            bits, value = (argument(variables) for argument in arguments)
            if not 1 <= bits <= 64:
                name.fail("signExt takes from 1 to 64 bits")
            return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)

        return sign_extended
