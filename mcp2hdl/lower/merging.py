"""Fewer LUTs: drop those that nothing reads, and merge others into their readers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from .. import truth
from ..netlist import Literal, Node, Table, Word, net_of
from ..targets import Target
from .flatten import levels
from .logic import Logic

_MOST_READERS = 8


def lut(function: int, inputs: Word, output: Literal, source: str) -> Table:
    """With no literal inverted, and no input that plays no part."""
    function, inputs = truth.over_nets(function, inputs)
    return Table(inputs, (output & ~1,), source, function ^ truth.ones(len(inputs)) * (output & 1))


def swept(nodes: Sequence[Node], outputs: Iterable[Word]) -> tuple[list[Node], set[int]]:
    """The nodes that the outputs depend on, and the nets that are read."""
    driver = {net_of(literal): index for index, node in enumerate(nodes) for literal in node.outputs}
    waiting, read, live = list(chain(*outputs)), set(), set()
    while waiting:
        net = net_of(waiting.pop())
        read.add(net)
        if net in driver and driver[net] not in live:
            live.add(driver[net])
            waiting += nodes[driver[net]].inputs
    return [nodes[index] for index in sorted(live)], read


def merged_luts(nodes: Sequence[Node], ports: set[Literal], logic: Logic) -> list[Node]:
    """First as the comparisons were planned, then wherever a LUT has inputs to spare."""
    planned = swept(_as_planned(list(chain(*levels(nodes))), logic), [tuple(ports)])[0]
    return swept(_collapsed(list(chain(*levels(planned))), ports, logic.target), [tuple(ports)])[0]


def _as_planned(nodes: list[Node], logic: Logic) -> list[Node]:
    tables: dict[Literal, Table] = {}
    for node in nodes:
        if isinstance(node, Table):
            merged = node
            for literal in node.inputs:
                if net_of(literal) in logic.inside_luts and literal in tables and literal in merged.inputs:
                    merged = _merged(tables[literal], merged)
            tables[node.outputs[0]] = merged if len(merged.inputs) <= logic.target.lut_size else node
    for nets in logic.twins:
        twins = [tables[2 * net] for net in nets if 2 * net in tables]
        inputs = tuple(sorted({literal for twin in twins for literal in twin.inputs}))
        if len(inputs) < logic.target.lut_size:
            tables.update((twin.outputs[0], _widened(twin, inputs)) for twin in twins)
    return [tables.get(node.outputs[0], node) for node in nodes]


def _collapsed(nodes: list[Node], ports: set[Literal], target: Target) -> list[Node]:
    """Merge each LUT into its readers, where all of them are LUTs that it fits."""
    cells = dict(enumerate(nodes))
    readers: dict[Literal, set[int]] = defaultdict(set)
    twins = Counter(node.inputs for node in nodes)
    for index, node in cells.items():
        for literal in node.inputs:
            readers[literal & ~1].add(index)

    def merged_into(index: int, table: Table) -> Table | None:
        reader, is_paired = cells[index], target.paired_luts and twins[nodes[index].inputs] > 1
        size = len({*reader.inputs, *table.inputs}) - 1
        return (
            _merged(table, reader)
            if isinstance(reader, Table) and size <= target.lut_size - is_paired
            else None
        )

    for index in range(len(nodes)):
        table, output = cells[index], cells[index].outputs[0]
        if not isinstance(table, Table) or output in ports or len(readers[output]) > _MOST_READERS:
            continue
        grown = {reader: merged for reader in readers[output] if (merged := merged_into(reader, table))}
        if len(grown) < len(readers[output]):
            continue
        for changed in index, *grown:
            for literal in cells.pop(changed).inputs:
                readers[literal].discard(changed)
        for reader, merged in grown.items():
            cells[reader] = merged
            for literal in merged.inputs:
                readers[literal].add(reader)
    return [cells[index] for index in sorted(cells)]


def _widened(table: Table, inputs: Word) -> Table:
    variable = dict(zip(inputs, truth.variables(len(inputs)), strict=True))
    function = truth.compose(table.truth, tuple(variable[each] for each in table.inputs), len(inputs))
    return replace(table, inputs=inputs, truth=function)


def _merged(inner: Table, outer: Table) -> Table:
    """Twins keep the same inputs, so an input is not dropped here even if it plays no part."""
    inputs = tuple(sorted({*inner.inputs, *outer.inputs} - set(inner.outputs)))
    variable = dict(zip(inputs, truth.variables(len(inputs)), strict=True))
    variable[inner.outputs[0]] = _widened(inner, inputs).truth
    function = truth.compose(outer.truth, tuple(variable[each] for each in outer.inputs), len(inputs))
    return replace(outer, inputs=inputs, truth=function)
