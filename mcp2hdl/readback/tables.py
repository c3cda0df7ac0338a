"""Small modules made again from their truth tables, so that a LUT's adders show as XOR and majority."""

import functools
import graphlib
import itertools
from collections.abc import Mapping

from ..truth import majority, ones, variables
from .gates import CONSTANT, FALSE, MAJORITY, TRUE, XOR
from .template import CHOICE, WIRE, Draft, Template, Word

_LUT_INPUTS = 6
_LUT_INPUTS_IN_A_CARRY_CELL = 4


@functools.lru_cache(maxsize=64)
def _in_order(template: Template) -> list[tuple[int, int, list[int]]] | None:
    """Each node, its kind and its operands, after those it reads; None if this is more than gates."""
    kinds, operands = template.kinds.tolist(), template.operands.tolist()
    reads: dict[int, list[int]] = {}
    pending = [literal >> 1 for word in template.outputs.values() for literal in word]
    while pending:
        if (node := pending.pop()) not in reads:
            if kinds[node] not in (CONSTANT, WIRE, XOR, MAJORITY, CHOICE):
                return None
            reads[node] = [literal >> 1 for literal in operands[node]] if node else []
            pending += reads[node]
    try:
        return [(n, kinds[n], operands[n]) for n in graphlib.TopologicalSorter(reads).static_order()]
    except graphlib.CycleError:
        return None


class _Decomposer:
    """Truth tables are integers, with a bit for each pattern of the variables."""

    def __init__(self, draft: Draft, inputs: Word) -> None:
        self.draft, self.variables = draft, inputs
        self.full, self.columns = ones(len(inputs)), variables(len(inputs))
        self.made = {0: FALSE} | dict(zip(self.columns, inputs, strict=True))

    def halves(self, truth: int, variable: int) -> tuple[int, int]:
        """The function with this variable at 0, and at 1."""
        low, high = truth & ~self.columns[variable], truth & self.columns[variable]
        return low | low << (1 << variable), high | high >> (1 << variable)

    def support(self, truth: int) -> list[int]:
        return [n for n in range(len(self.variables)) if len(set(self.halves(truth, n))) == 2]

    def literal(self, truth: int) -> int:
        if truth & 1:
            return self.literal(truth ^ self.full) ^ 1
        if truth not in self.made:
            self.made[truth] = self._decompose(truth)
        return self.made[truth]

    def _decompose(self, truth: int) -> int:
        halves = {n: self.halves(truth, n) for n in self.support(truth)}
        if linear := [n for n, (low, high) in halves.items() if low ^ high == self.full][-2:]:
            for n in linear:
                truth ^= self.columns[n]
            return self.draft.xor(self.literal(truth), *(self.variables[n] for n in linear))
        for n, (low, high) in halves.items():
            if {low, high} & {0, self.full}:
                return self._choice(n, low, high)
        for first, second in itertools.combinations(halves, 2):
            quarters = [each for half in halves[first] for each in self.halves(half, second)]
            for at in range(4):
                if (quarters[at], quarters[at ^ 3], quarters[at ^ 1]) == (0, self.full, quarters[at ^ 2]):
                    pair = self.variables[first] ^ at >> 1, self.variables[second] ^ at & 1
                    return self.draft.majority(*pair, self.literal(quarters[at ^ 1]))
        n = min(halves, key=lambda n: sum(len(self.support(half)) for half in halves[n]))
        return self._choice(n, *halves[n])

    def _choice(self, variable: int, low: int, high: int) -> int:
        return self.draft.choose(self.variables[variable], self.literal(high), self.literal(low))


def retabulated(template: Template, parameters: Mapping[str, Word]) -> Template | None:
    """The same function with these inputs constant, or None where the module is more than gates."""
    if template.faults or (order := _in_order(template)) is None:
        return None
    draft = Draft()
    free = {port: word for port, word in template.inputs.items() if port not in parameters}
    inputs = {port: [draft.node(WIRE) for _ in word] for port, word in free.items()}
    tables = _Decomposer(draft, [literal for word in inputs.values() for literal in word])
    truths = {0: 0} | dict(zip((bit >> 1 for w in free.values() for bit in w), tables.columns, strict=True))
    for port, value in parameters.items():
        bits = zip(template.inputs[port], value, strict=True)
        truths |= {bit >> 1: tables.full * (each == TRUE) for bit, each in bits}

    def truth_of(literal: int) -> int:
        return truths[literal >> 1] ^ tables.full * (literal & 1)

    for node, kind, operands in order:
        if node not in truths:
            a, b, c = map(truth_of, operands)
            is_choice, is_majority = kind == CHOICE, kind == MAJORITY
            truths[node] = a & b | ~a & c if is_choice else majority(a, b, c) if is_majority else a ^ b ^ c
    widest = _LUT_INPUTS if len(tables.variables) <= _LUT_INPUTS else _LUT_INPUTS_IN_A_CARRY_CELL

    @functools.cache
    def copy(literal: int) -> int:
        if len(tables.support(truth := truth_of(literal))) <= widest:
            return tables.literal(truth)
        kind, operands = int(template.kinds[literal >> 1]), template.operands[literal >> 1].tolist()
        return (copy(operands[0]) if kind == WIRE else draft.node(kind, *map(copy, operands))) ^ literal & 1

    outputs = {port: [copy(literal) for literal in word] for port, word in template.outputs.items()}
    return Template(*draft.arrays(), inputs, outputs, template.ports, inputs | outputs)
