"""Boolean expressions, in the notations of programmers, of logic textbooks and of ABC's .eqn files."""

import re
from dataclasses import replace

from ...diagnostics import log
from ..lines import Text
from ..source import Gate, Logic
from .tokens import END, END_OF_LINE, Token, Tokens

_NAME = r"[^\W\d]\w*(?:\[[0-9]+\])?"
_ABC_NAME = r"(?:[^\W\d]|[$\[\\])(?:[\w$.?:\[\]/\\]|<[0-9]+>)*"
_SIGNS = r"\w+|&&|\|\||<->|<=>|->|=>|==|!=|~\^|\S"
_MAX_NAMES = 1_000_000
_NOT = ("!", "~", "¬", "not")
_CONSTANTS = {"0": (), "false": (), "1": ("",), "true": ("",)}
# From the loosest to the tightest: each sign's kind of gate, and whether that is inverted.
_LEVELS: tuple[dict[str, tuple[str, bool]], ...] = (
    dict.fromkeys(("<->", "<=>", "↔", "≡", "iff"), ("xor", True)),
    dict.fromkeys(("->", "=>", "→", "implies"), ("implies", False)),
    dict.fromkeys(("|", "||", "+", "\N{LOGICAL OR}", "or"), ("or", False)) | {"nor": ("or", True)},
    dict.fromkeys(("^", "⊕", "⊻", "xor"), ("xor", False)) | dict.fromkeys(("~^", "⊙", "xnor"), ("xor", True)),
    dict.fromkeys(("&", "&&", "*", "·", "⋅", "∧", "and"), ("and", False)) | {"nand": ("and", True)},
    {"==": ("xor", True), "!=": ("xor", False)},
)
_AND_LEVEL = 4
_WORDS = {*_NOT, *_CONSTANTS, *(sign for level in _LEVELS for sign in level)}
_DEFAULT_OUTPUTS = ("y", "out", "result")


def read_expressions(text: Text) -> Logic:
    """Statements `name = expression`, one a line or ended by semicolons; or one bare expression."""
    text.limit(r"\w+", _MAX_NAMES, "names")
    parser = _Parser(text)
    parser.parse()
    logic, lists = parser.logic, parser.lists
    inputs = lists.get("INORDER") or [
        each for name, each in parser.read.items() if name not in parser.defined
    ]
    for token in inputs:
        logic.add_input(token.text, token.line)
    for token in lists.get("OUTORDER") or parser.defined.values():
        logic.add_output(token.text, token.line)
    for token in inputs:
        if len(token.text) > 1 and all(letter in logic.inputs for letter in token.text):
            log.warning("%r is one input; for an AND, write %s", token.text, " ".join(token.text))
    return logic.finish()


class _Parser:
    def __init__(self, text: Text) -> None:
        self.logic = Logic(text.file)
        self.read: dict[str, Token] = {}
        self.defined: dict[str, Token] = {}
        self.lists: dict[str, list[Token]] = {}
        self._is_from_abc = bool(re.search(r"(?m)^[ \t]*INORDER", text.content))
        self._name_pattern = re.compile(_ABC_NAME if self._is_from_abc else _NAME)
        self._tokens = Tokens(text.lines(), re.compile(f"{self._name_pattern.pattern}|{_SIGNS}"))
        self._held: Token | None = None
        self._brackets = 0

    def parse(self) -> None:
        tokens, bare = self._tokens, []
        while tokens.next.text != END:
            if tokens.skip(END_OF_LINE, ";"):
                continue
            first = tokens.next
            self._held = tokens.take() if self._is_name(first) else None
            if self._held and tokens.skip("="):
                self._held = None
                self._define(first)
            else:
                bare.append((first, self._level(0)))
            if tokens.next.text not in (END_OF_LINE, ";", END):
                tokens.unexpected("an operator")
        for first, net in bare:
            if len(bare) > 1 or self.defined:
                first.fail("with several expressions, give each a name, as in 'y = a & b'")
            name = next((each for each in _DEFAULT_OUTPUTS if each not in self.read), "y_")
            self._name(first._replace(text=name), net)

    def _define(self, target: Token) -> None:
        if target.text not in ("INORDER", "OUTORDER"):
            self._name(target, self._level(0))
            return
        names = self.lists.setdefault(target.text, [])
        while self._peek().text not in (";", END):
            if not self._is_name(self._tokens.next):
                self._tokens.unexpected("a name")
            names.append(self._tokens.take())

    def _name(self, target: Token, net: str) -> None:
        is_new = net.startswith("#")
        self.logic.add(target.text, self.logic.gates[net] if is_new else Gate((net,), ("1",)), target.line)
        self.defined[target.text] = target

    def _is_name(self, token: Token) -> bool:
        return bool(self._name_pattern.fullmatch(token.text)) and token.text.lower() not in _WORDS

    def _peek(self) -> Token:
        while (self._brackets or self._is_from_abc) and self._tokens.skip(END_OF_LINE):
            pass
        return self._tokens.next

    def _operator(self, level: int) -> tuple[str, bool] | None:
        token = self._peek()
        if operator := _LEVELS[level].get(token.text.lower()):
            self._tokens.take()
            self._tokens.skip(END_OF_LINE)
            return operator
        starts_a_term = self._is_name(token) or token.text.lower() in ("(", *_NOT)
        return ("and", False) if level == _AND_LEVEL and starts_a_term else None

    def _level(self, level: int) -> str:
        if level == len(_LEVELS):
            return self._term()
        operands, pending = [self._level(level + 1)], None
        while operator := self._operator(level):
            if pending and (operator != pending or pending[1]):
                operands = [self._gate(pending, operands)]
            pending = operator
            operands.append(self._level(level + 1))
        return self._gate(pending, operands) if pending else operands[0]

    def _gate(self, operator: tuple[str, bool], operands: list[str]) -> str:
        kind, inverted = operator
        gate = Gate.named("and" if kind == "implies" else kind, operands, inverted)
        if kind == "implies":  # a -> b -> c is a -> (b -> c), which fails for 1, 1, 0 alone
            gate = replace(gate, cubes=("1" * (len(operands) - 1) + "0",), inverted=True)
        return self.logic.add_unnamed(gate, self._tokens.next.line)

    def _term(self) -> str:
        tokens, inverted = self._tokens, False
        while not self._held and self._peek().text.lower() in _NOT:
            inverted = not inverted
            tokens.take()
        if self._held or self._is_name(tokens.next):
            token, self._held = self._held or tokens.take(), None
            net = self.read.setdefault(token.text, token).text
        elif tokens.next.text.lower() in _CONSTANTS:
            net = self.logic.add_unnamed(Gate((), _CONSTANTS[tokens.take().text.lower()]), tokens.next.line)
        elif tokens.skip("("):
            self._brackets += 1
            with tokens.nested():
                net = self._level(0)
            self._brackets -= 1
            tokens.expect(")")
        else:
            tokens.unexpected("a name, 0, 1 or a bracket")
        while tokens.skip("'", "\N{RIGHT SINGLE QUOTATION MARK}", "\N{PRIME}"):
            inverted = not inverted
        return self.logic.add_unnamed(Gate((net,), ("0",)), tokens.next.line) if inverted else net
