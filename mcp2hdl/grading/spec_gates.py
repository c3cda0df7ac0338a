"""A student's circuit as gates, so that it is checked just as Verilog is, and without waiting for Yosys."""

from collections import deque
from itertools import pairwise

from ..circuit import Circuit
from ..circuit.flat import Fires, Scores, Stage, Wires
from ..names import PortNames
from ..readback import FALSE, TRUE, Gates
from ..readback.simplify import simplify
from ..readback.template import REGISTER, Template, Word
from ..readback.words import Words, resized


def gates_of(circuit: Circuit, ports: PortNames) -> Gates:
    flat = circuit.flat
    words = Words(flat.size + len(ports.controls))

    def word(wires: Wires) -> Word:
        """Wire n is node n, but for the constant 1, which is node 0 inverted."""
        return [TRUE if wire == 1 else 2 * wire for wire in wires.tolist()]

    inputs = {ports.inputs[name]: word(wires) for name, wires in flat.inputs.items()}
    inputs |= {name: [2 * (flat.size + index)] for index, name in enumerate(ports.controls)}
    for stage in flat.stages:
        sums = [_sum(words, word(stage.sources), *row) for row in _rows(stage)]
        if isinstance(stage.reader, Fires):
            allowed = words.any_of(word(stage.reader.veto)) ^ 1
            results = [
                words.both(allowed, _reaches(words, total, threshold - least))
                for (total, least), row in zip(sums, stage.reader.thresholds.tolist(), strict=True)
                for threshold in row
            ]
        elif isinstance(stage.reader, Scores):
            results = [bit for each in sums for bit in _plus(words, *each, stage.reader.shape.bits)]
        else:
            results = _winner(words, sums, stage.reader.one_hot, len(stage.outputs))
        for net, literal in zip(word(stage.outputs), results, strict=True):
            words.drive(net, literal)
    registers = zip(word(flat.state), word(flat.next_state), flat.initial_state.tolist(), strict=True)
    for net, following, initial in registers:
        following = words.choose(inputs["rst"][0], initial, following)
        words.drive(net, words.node(REGISTER, following, inputs["clk"][0], initial))
    outputs = {ports.outputs[name]: word(wires) for name, wires in flat.outputs.items()}
    return simplify(ports.module, Template(*words.arrays(), inputs, outputs, [*inputs, *outputs]))


def _rows(stage: Stage) -> "zip[tuple[list[int], int]]":
    return zip(stage.weights.tolist(), stage.bias.tolist(), strict=True)


def _constant(value: int, width: int) -> Word:
    return [value >> place & 1 for place in range(width)]


def _sum(words: Words, sources: Word, weights: list[int], bias: int) -> tuple[Word, int]:
    """The sum is the word, which has no sign, plus the constant."""
    columns: list[deque[int]] = [deque() for _ in range(sum(map(abs, weights)).bit_length() + 1)]
    for source, weight in zip(sources, weights, strict=True):
        for place in range(weight.bit_length()):
            if abs(weight) >> place & 1:
                columns[place].append(source ^ (weight < 0))
    total = []
    for column, higher in pairwise(columns):
        while len(column) > 1:
            three = [column.popleft() if column else FALSE for _ in range(3)]
            column.append(words.xor(*three))
            higher.append(words.majority(*three))
        total.append(column[0] if column else FALSE)
    return total, bias + sum(weight for weight in weights if weight < 0)


def _reaches(words: Words, total: Word, threshold: int) -> int:
    if not 0 < threshold < 1 << len(total):
        return TRUE if threshold <= 0 else FALSE
    return words.at_least(total, _constant(threshold, len(total)), False)


def _plus(words: Words, total: Word, constant: int, width: int) -> Word:
    return words.add(resized(total, width), _constant(constant, width))[:width]


def _winner(words: Words, sums: list[tuple[Word, int]], one_hot: bool, width: int) -> Word:
    floor = min(least for _, least in sums)
    bits = max((1 << len(total)) + least - floor for total, least in sums).bit_length()
    best, result = _constant(0, bits), _constant(int(one_hot), width)
    for index, (total, least) in enumerate(sums):
        score = _plus(words, total, least - floor, bits)
        stays = words.at_least(best, score, False)
        best = words.pick(stays, best, score)
        result = words.pick(stays, result, _constant(1 << index if one_hot else index, width))
    return result
