"""From a template to `Gates`: order the nodes, fold constants, and follow x and z to the outputs.

Each node gets a value, and a doubt: a literal that is 1 while Verilog's rules make the value x.
"""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from .gates import FALSE, INPUT, MAJORITY, STATE, TRUE, XOR, GateBuilder, Gates
from .template import ASYNCHRONOUS, CHOICE, LATCH, REGISTER, UNDRIVEN, UNKNOWN, WIRE, Template

_UNSEEN, _OPEN = -1, -2
_SHOWN_FAULTS = 20
_COMPLAINTS = {
    UNDRIVEN: "nothing drives {}",
    LATCH: "{} is a latch; assign it on every path through its always block",
    ASYNCHRONOUS: "{} has an asynchronous reset, and rst must act at the rising edge of clk",
    WIRE: "{} is in a loop that has no register",
}


class _Graph:
    """A template with its wires skipped."""

    def __init__(self, template: Template) -> None:
        self.template = template
        is_wire = template.kinds == WIRE
        is_wire[[literal >> 1 for word in template.inputs.values() for literal in word]] = False
        self.origin = np.where(is_wire, template.operands[:, 0], 2 * np.arange(len(template)))
        for _ in range(len(template).bit_length() + 1):
            if not len(moving := np.flatnonzero(is_wire[self.origin >> 1])):
                break
            self.origin[moving] = self.origin[self.origin[moving] >> 1] ^ self.origin[moving] & 1
        # A memoryview gives Python integers as fast as a list does, in a fraction of the memory.
        self.kinds = template.kinds.data
        self.operands = (self.origin[template.operands >> 1] ^ template.operands & 1).ravel().data

    def literals(self, word: Iterable[int]) -> list[int]:
        return [int(self.origin[literal >> 1]) ^ literal & 1 for literal in word]

    def reads(self, node: int) -> list[int]:
        return self.operands[3 * node : 3 * node + 3].tolist()

    def name(self, node: int) -> str:
        """The nearest named wire that this node drives."""
        nodes, readers = np.array([node]), self.template.operands >> 1
        for _ in range(8):
            names = (self.template.describe(each) for each in nodes[:8].tolist())
            if name := next(filter(None, names), None):
                return name
            nodes = np.flatnonzero(np.isin(readers, nodes).any(axis=1))
        return "a wire"


class _Pass:
    """Evaluates what the outputs need, lazily, so that a path which constants cut is never followed."""

    def __init__(self, graph: _Graph, doubted: Collection[int], tied: Mapping[str, int]) -> None:
        self.graph, self.doubted, self.build = graph, doubted, GateBuilder()
        self.values = [FALSE] + [_UNSEEN] * (len(graph.template) - 1)
        self.doubts: dict[int, int] = {}
        self.loops: set[int] = set()
        self.registers: list[int] = []
        self.inputs = {}
        for port, word in graph.template.inputs.items():
            self.inputs[port] = [tied[port] if port in tied else self.build.source(INPUT) for _ in word]
            for literal, value in zip(word, self.inputs[port], strict=True):
                self.values[literal >> 1] = value if literal > TRUE else FALSE
        self.outputs = {port: graph.literals(word) for port, word in graph.template.outputs.items()}
        for word in self.outputs.values():
            for literal in word:
                self.value(literal)
        for register in self.registers:  # grows as more are found
            for literal in graph.reads(register):
                self.value(literal)

    def doubt(self, literal: int) -> int:
        return self.doubts.get(literal >> 1, FALSE)

    def value(self, root: int) -> int:
        values, kinds, operands, doubts = self.values, self.graph.kinds, self.graph.operands, self.doubts
        gate = {XOR: self.build.xor, MAJORITY: self.build.majority, CHOICE: self.build.choose}
        stack = [root >> 1] if values[root >> 1] == _UNSEEN else []
        while stack:
            node = stack[-1]
            values[node], kind = _OPEN, kinds[node]
            if kind not in gate:
                self._source(stack.pop(), kind)
                continue
            a, b, c = operands[3 * node], operands[3 * node + 1], operands[3 * node + 2]
            if (first := values[a >> 1]) == _UNSEEN:
                stack.append(a >> 1)
                continue
            if kind == CHOICE and FALSE <= first <= TRUE and a >> 1 not in doubts:
                b = c = b if first ^ a & 1 else c
            if (second := values[b >> 1]) == _UNSEEN:
                stack.append(b >> 1)
                continue
            agree = first >= 0 and first ^ a & 1 == second ^ b & 1
            if agree and kind == MAJORITY and a >> 1 not in doubts and b >> 1 not in doubts:
                c = b
            if (third := values[c >> 1]) == _UNSEEN:
                stack.append(c >> 1)
                continue
            stack.pop()
            if first < 0 or second < 0 or third < 0:
                self.loops.add(node)
                values[node], doubts[node] = FALSE, TRUE
                continue
            first, second, third = first ^ a & 1, second ^ b & 1, third ^ c & 1
            values[node] = gate[kind](first, second, third)
            if doubts and (a >> 1 in doubts or b >> 1 in doubts or c >> 1 in doubts):
                given = [self.doubt(a), self.doubt(b), self.doubt(c)]
                if doubt := self._spread(kind, [first, second, third], given):
                    doubts[node] = doubt
        return values[root >> 1] ^ root & 1

    def _source(self, node: int, kind: int) -> None:
        if kind == REGISTER:
            self.registers.append(node)
            self.values[node] = self.build.source(STATE)
            if node in self.doubted:
                self.doubts[node] = self.build.source(STATE)
        else:
            self.values[node], self.doubts[node] = FALSE, TRUE

    def _spread(self, kind: int, values: list[int], doubts: list[int]) -> int:
        build = self.build
        if kind == XOR:
            return build.either(doubts[0], build.either(doubts[1], doubts[2]))
        if kind == CHOICE:
            differ = build.either(build.either(doubts[1], doubts[2]), build.xor(values[1], values[2]))
            return build.choose(doubts[0], differ, build.choose(values[0], doubts[1], doubts[2]))
        surely = build.majority(*map(build.both, values, (doubt ^ 1 for doubt in doubts)))
        return build.both(build.majority(*map(build.either, values, doubts)), surely ^ 1)

    def faults(self) -> list[str]:
        found = [(_COMPLAINTS[kind], node) for node, kind in self._sources_of_doubt() if kind != UNKNOWN]
        clock = self.inputs.get("clk", [None])[0]
        for register in self.registers:
            edge = self.graph.reads(register)[1]
            if self.value(edge) != clock or self.doubt(edge):
                falling = self.value(edge) ^ 1 == clock
                cause = (
                    "changes on the falling edge of clk" if falling else "is a register, not clocked by clk"
                )
                found.append((f"{{}} {cause}", register))
        faults = [complaint.format(self.graph.name(node)) for complaint, node in found[:_SHOWN_FAULTS]]
        return faults + [f"and {len(found) - len(faults):,} more"] * (len(found) > len(faults))

    def _sources_of_doubt(self) -> Iterable[tuple[int, int]]:
        pending = [literal >> 1 for word in self.outputs.values() for literal in word][::-1]
        seen = set()
        while pending:
            node = pending.pop()
            if node in self.doubts and node not in seen:
                seen.add(node)
                kind = WIRE if node in self.loops else self.graph.kinds[node]
                if kind >= WIRE:
                    yield node, kind
                else:
                    pending += (literal >> 1 for literal in self.graph.reads(node))


def simplify(module: str, template: Template) -> Gates:
    graph = _Graph(template)
    done = _Pass(graph, (), {})
    starts = {register: graph.reads(register)[2] for register in done.registers}
    initial = {register: done.value(start) for register, start in starts.items() if not done.doubt(start)}
    needs_reset = False
    if len(initial) < len(starts) and "rst" in template.inputs:
        reset = _Pass(graph, starts, {"rst": TRUE} | ({"ce": TRUE} if "ce" in template.inputs else {}))
        for register in starts.keys() - initial.keys():
            after = graph.reads(register)[0]
            if reset.value(after) <= TRUE and not reset.doubt(after):
                initial[register], needs_reset = reset.value(after), True
    if len(initial) < len(starts) or any(done.doubt(graph.reads(register)[0]) for register in starts):
        done = _Pass(graph, set(np.flatnonzero(template.kinds == REGISTER).tolist()), {})
    rows = [(done.values[r], done.value(graph.reads(r)[0]), initial.get(r, FALSE)) for r in done.registers]
    # A register that may hold x has a second one beside it, which holds its doubt.
    doubted = [register for register in done.registers if register in done.doubts]
    rows += [(done.doubts[r], done.doubt(graph.reads(r)[0]), r not in initial) for r in doubted]
    state, next_state, start = np.array(rows, np.int64).reshape(-1, 3).T
    faults = tuple(dict.fromkeys(template.faults + done.faults()))
    nodes, values = np.array(done.build.nodes, np.int64), np.array(done.values)[graph.origin >> 1]
    return Gates(
        module=module,
        kinds=nodes[:, 0].astype(np.uint8),
        operands=nodes[:, 1:],
        inputs={port: np.array(word, np.int64) for port, word in done.inputs.items()},
        outputs={port: np.array([*map(done.value, word)], np.int64) for port, word in done.outputs.items()},
        undefined={port: np.array([*map(done.doubt, word)], np.int64) for port, word in done.outputs.items()},
        state=state,
        next_state=next_state,
        initial=start.astype(np.uint8),
        needs_reset=needs_reset,
        faults=faults,
        template=template,
        literal_of=np.where(values < 0, -1, values ^ graph.origin & 1),
    )
