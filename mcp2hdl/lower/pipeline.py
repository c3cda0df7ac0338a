"""Cut a flat netlist into stages that take equal time, each of which ends in registers.

State stays where it is. A register of state in stage s sees its inputs s ticks late, so it gets the reset
s ticks late too.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..diagnostics import InputError, log
from ..netlist import Literal, Netlist, Node, Register, Word, net_of
from ..options import Options
from ..targets import TARGETS
from .pipeline_retiming import fewest_flip_flops
from .pipeline_timing import Timing

_NAMED_IN_A_LOOP = 12
_WORST_WIRE = 0.35
"""In LUT delays: by how much the slowest of a stage's many wires exceeds the usual one, after routing."""


def pipeline(cells: Netlist, options: Options, delay: Callable[[Node], float]) -> tuple[Netlist, int]:
    """Returns the netlist and its latency. Raises `InputError` if a loop or a cell is too slow."""
    timing, target = Timing(cells, delay), TARGETS[options.target]
    overhead = round(1000 * (target.register_delay + _WORST_WIRE * target.lut_delay))
    slowest = max(timing.groups, key=timing.longest_path, default=[])
    shortest, longest = timing.longest_path(slowest), timing.longest_path(range(len(cells.nodes)))
    best_rate = f"about {1_000_000 // (shortest + overhead)} MHz"
    loop = _route(cells, timing, slowest) if len(slowest) > 1 else None

    def stages_for(period: int) -> int:
        return max(timing.earliest(period), default=0) + 1

    if options.megahertz is not None:
        allowed = int(1e6 / options.megahertz) - overhead
        if allowed < shortest:
            cause = f"the loop {loop} cannot be pipelined, and" if loop else "with one cell in each stage, it"
            raise InputError(
                f"the design cannot run at {options.megahertz:g} MHz on the target {options.target}: "
                f"{cause} reaches {best_rate}; ask for that rate or less"
            )
        count = stages_for(allowed)
    else:
        count = options.stages or 1
        if loop and count > 1 and shortest == longest:
            raise InputError(
                f"the loop {loop} cannot be pipelined, since it must close in one tick. It holds the longest "
                "path, so more stages would only add latency; leave out the pipeline, or ask for 1 stage"
            )
    periods = range(shortest, longest + 1)
    period = periods[bisect.bisect_left(periods, True, key=lambda each: stages_for(each) <= count)]
    if loop and options.megahertz is None and count > 1 and period == shortest:
        log.warning(f"the loop {loop} cannot be pipelined, and holds the clock rate to {best_rate}")
    return _with_registers(cells, fewest_flip_flops(cells, timing, period, count), count), count


def _route(cells: Netlist, timing: Timing, group: list[int]) -> str:
    """The neurons and delays on a short way round a group, through the end of its longest path."""
    members = set(group)
    length = timing.longest_path(group)
    start = group[
        bisect.bisect_left(range(len(group)), length, key=lambda n: timing.longest_path(group[: n + 1]))
    ]
    queue, leads_to = [start], dict[int, int]()
    for node in queue:
        for earlier in timing.before[node]:
            if earlier in members and earlier not in leads_to:
                leads_to[earlier] = node
                queue.append(earlier)
    way = [start, leads_to[start]]
    while way[-1] != start:
        way.append(leads_to[way[-1]])
    names = [name for name, _ in itertools.groupby(cells.nodes[node].source for node in way)]
    if len(names) > _NAMED_IN_A_LOOP:
        names[_NAMED_IN_A_LOOP - 2 : -1] = ["..."]
    return " -> ".join(names if len(names) > 1 else names * 2)


def _with_registers(cells: Netlist, stages: list[int], count: int) -> Netlist:
    origins = {net_of(each): (0, name) for name, word in cells.inputs.items() for each in word}
    for node, stage in zip(cells.nodes, stages, strict=True):
        origins.update((net_of(each), (stage, node.source)) for each in node.outputs)
    fresh = itertools.count(cells.size)
    copies: dict[int, list[Literal]] = {}
    nodes_in: dict[int, list[Node]] = defaultdict(list)
    registers_after: dict[int, list[Node]] = defaultdict(list)

    def seen_in(stage: int, literal: Literal) -> Literal:
        if net_of(literal) == 0:
            return literal
        born, source = origins[net_of(literal)]
        line = copies.setdefault(net_of(literal), [literal & ~1])
        while len(line) <= stage - born:
            held = 2 * next(fresh)
            registers_after[born + len(line) - 1].append(
                Register((line[-1],), (held,), source, pipeline=True)
            )
            line.append(held)
        return line[stage - born] | literal & 1

    for node, stage in zip(cells.nodes, stages, strict=True):
        late = node.rewired(partial(seen_in, stage))
        nodes_in[stage].append(replace(late, reset_delay=stage) if isinstance(late, Register) else late)
    outputs = {name: tuple(seen_in(count, each) for each in word) for name, word in cells.outputs.items()}
    nodes = tuple(node for stage in range(count) for node in (*nodes_in[stage], *registers_after[stage]))
    return replace(cells, size=next(fresh), outputs=outputs, nodes=nodes, wires=_named_wires(cells, copies))


def _named_wires(cells: Netlist, copies: dict[int, list[Literal]]) -> dict[str, Word]:
    """One name for each of the textbook's results, and one after it for each of its registers.

    The gateware makes a name with a dot legal and unique.
    """
    if not cells.wires:
        return {}
    results, ports = {node.outputs for node in cells.nodes}, set(cells.outputs.values())
    names = {word: name for name, word in reversed(list(cells.wires.items())) if word in results}
    for word, name in [*names.items(), *((word, name) for name, word in cells.inputs.items())]:
        if word in ports and word in results:
            names[word] = f"{name}.early"  # the port's name now belongs to the last register
        for bit, literal in enumerate(word):
            for ticks, held in enumerate(copies.get(net_of(literal), ())[1:], 1):
                names[held,] = f"{name}.q{ticks}" if len(word) == 1 else f"{name}.{bit}.q{ticks}"
    return {name: word for word, name in names.items()}
