"""The compiler's netlist as a graph, with where to look for each neuron. None of it is trusted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from ..circuit.flat import Fires, Scores, Stage
from ..names import legal
from ..netlist import Adder, Hardware, Operation, Register, Table, Terms
from ..readback import FALSE, MAJORITY, XOR, Gates
from .deciding import Deadline
from .facts import Facts
from .forms import Equation, Form
from .graph import Graph, Word
from .operations import operate

_MOST_IN_A_LAST_STEP = 100_000
_TRIES = 4


class Hints:
    """A guide for `Matcher`. `literals` has what each net became."""

    is_complete = True

    def __init__(self, hardware: Hardware, deadline: Deadline) -> None:
        self.hardware, self.logic, self.graph = hardware, hardware.logic, Graph()
        graph, logic = self.graph, self.logic
        stored = [node.outputs for node in logic.nodes if isinstance(node, Register)]
        self.literals = {0: FALSE}
        self.literals.update(
            (bit >> 1, graph.free()) for word in (*logic.inputs.values(), *stored) for bit in word
        )
        claims, counted = [], set[int]()
        for node in logic.nodes:
            if isinstance(node, Register):
                continue
            inputs = self.word(node.inputs)
            if isinstance(node, Adder):
                outputs = [graph.unmerged(XOR, *inputs), graph.unmerged(MAJORITY, *inputs)]
            elif isinstance(node, Table):
                outputs = [graph.unmerged(XOR, FALSE, FALSE, graph.table(node.truth, inputs))]
            else:
                assert isinstance(node, Operation)
                outputs, claim = operate(graph, node, inputs)
                claims += [(node.source, claim)] if claim else []
            if isinstance(node, Adder) or (isinstance(node, Operation) and claim):
                counted.update(literal >> 1 for literal in outputs)
            for net, literal in zip(node.outputs, outputs, strict=True):
                self.literals[net >> 1] = literal ^ net & 1
        for each in logic.claims:
            terms = self._form(each.terms).shifted(each.constant)
            claims.append((each.source, Equation(self._form(each.bits), terms, each.modulus or 0)))
        self._facts = Facts(graph)
        self._by_source: dict[str, list[Equation]] = defaultdict(list)
        self._by_bit: dict[int, list[Equation]] = defaultdict(list)
        for source, claim in claims:
            deadline.check()
            if self._facts.admit(claim):
                self._by_source[source].append(claim)
                for bit in counted.intersection(claim.bits.terms):
                    self._by_bit[bit].append(claim)

    def word(self, literals: Word) -> list[int]:
        return [self.literals[each >> 1] ^ each & 1 for each in literals]

    def _form(self, terms: Terms) -> Form:
        return Form([(self.literals[each >> 1] ^ each & 1, weight) for each, weight in terms])

    def candidates(self, stage: Stage, bits: range) -> Iterator[list[int]]:
        reader = stage.reader
        kind = "fires" if isinstance(reader, Fires) else "scores" if isinstance(reader, Scores) else "wins"
        made = self.logic.results[stage.name, kind][bits.start : bits.stop]
        if len(needed := [each for each in made if each is not None]) == len(bits):
            yield self.word(needed)

    def facts(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Iterator[Equation]:
        """Those about the bits that the result is made from, and then about the bits that they add up."""
        own, tried = self._by_source.get(name, []), set()
        if len(own) > 1 and self.logic.claims:  # a word, and then a comparator for each threshold on it
            tried.add(own[0])
            yield self._facts.expanded(own[0], sources)
        cone = self.graph.small_cone(result, _Either(self._by_bit, sources), _MOST_IN_A_LAST_STEP)
        waiting = [cone[1] if cone else []]
        for nodes in waiting:
            holders = [self._by_bit[node] for node in nodes if node in self._by_bit and node not in sources]
            near = [
                claim
                for claim in min(holders, key=len, default=own[-1:])
                if claim not in tried and all(claim in each for each in holders)
            ]
            for claim in sorted(near, key=lambda claim: claim not in own)[:_TRIES]:
                tried.add(claim)
                yield self._facts.expanded(claim, sources)
                if len(waiting) < _TRIES:
                    waiting.append(list(claim.terms.terms))
        yield from (self._facts.expanded(claim, sources) for claim in own[-_TRIES:] if claim not in tried)

    def score(self, name: str, result: Word, form: Form, sources: Collection[int]) -> Equation | None:
        claims = self._by_source.get(name)
        return self._facts.expanded(claims[-1], sources) if claims else None

    def wires_in(self, gates: Gates) -> dict[int, int]:
        """The node of `gates` that each node here is said to be."""
        found: dict[int, int] = {}

        def note(word: Word, named: Word | None) -> None:
            if named is not None and len(named) == len(word):
                for literal, other in zip(self.word(word), named, strict=True):
                    if other >= 0:
                        found.setdefault(literal >> 1, other >> 1)

        find = _finder(gates)
        for name, word in self.logic.wires.items():
            note(word, find(name) or find(legal(name)))
        for net in () if self.logic.wires else self.literals:
            note([2 * net], find(self.hardware.wire_name(net)))
        for name, word in self.logic.outputs.items():
            note(word, gates.outputs[self.hardware.ports.outputs[name]].tolist())
        return found


class _Either:
    def __init__(self, first: Collection[int], second: Collection[int]) -> None:
        self.first, self.second = first, second

    def __contains__(self, node: object) -> bool:
        return node in self.first or node in self.second


def _finder(gates: Gates) -> Callable[[str], list[int] | None]:
    """Look a wire up in the top module, or in the blocks that a very large design is cut into."""
    blocks = {
        name: f"{label}.{name}"
        for label, (inner, _) in gates.template.instances.items()
        if label.startswith("block")
        for name in inner.wires
    }

    def find(name: str) -> list[int] | None:
        found = gates.wire(name)
        found = gates.wire(blocks[name]) if found is None and name in blocks else found
        return None if found is None else found.tolist()

    return find
