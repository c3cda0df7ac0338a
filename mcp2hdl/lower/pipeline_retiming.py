"""The stages that need the fewest flip-flops at a given period.

A net takes one flip-flop for each stage between its driver and its last reader. That count is a discrete
convex function of the nodes' stages. So, from the earliest schedule, it is enough to move the best set
of nodes one stage later until no set gains anything: the result is the least there is. The best set is
a minimum cut. Paths that a move would make too long are found as they arise, and join the cut's graph.
"""

from collections import defaultdict

from ..netlist import Netlist, net_of
from .pipeline_timing import Timing


class Closure:
    """The smallest set of the greatest gain, in which each member brings those that it `requires`.

    Gains flow along requirements to pay for losses. What can still be reached from unspent gain is the set.
    """

    def __init__(self, gains: list[int]) -> None:
        self.gains = gains
        self.required: list[list[int]] = [[] for _ in gains]
        self.received: list[dict[int, int]] = [{} for _ in gains]

    def add(self, gain: int) -> int:
        self.gains.append(gain)
        self.required.append([])
        self.received.append({})
        return len(self.gains) - 1

    def best(self) -> list[int]:
        """More requirements may be added afterwards, and the flow so far is kept."""
        while True:
            seen = [False] * len(self.gains)
            spent = [self._spend(start, seen) for start, gain in enumerate(self.gains) if gain > 0]
            if not any(spent):
                return [vertex for vertex, reached in enumerate(seen) if reached]

    def _spend(self, start: int, seen: list[bool]) -> bool:
        """Send units to the nearest losses, through vertices that no earlier search found to be of no use."""
        gains, received, required = self.gains, self.received, self.required
        initial = gains[start]
        while gains[start] and not seen[start]:
            queue, came_from = [start], {start: start}
            for vertex in queue:
                if gains[vertex] < 0:
                    break
                for other in (*required[vertex], *received[vertex]):
                    if other not in came_from and not seen[other]:
                        came_from[other] = vertex
                        queue.append(other)
            else:
                for vertex in queue:
                    seen[vertex] = True
                break
            gains[start] -= 1
            gains[vertex] += 1
            while vertex != start:
                sender = came_from[vertex]
                if vertex not in received[sender]:
                    received[vertex][sender] = received[vertex].get(sender, 0) + 1
                elif received[sender][vertex] > 1:
                    received[sender][vertex] -= 1
                else:
                    del received[sender][vertex]
                vertex = sender
        return gains[start] < initial


def fewest_flip_flops(cells: Netlist, timing: Timing, period: int, count: int) -> list[int]:
    """A stage below `count` for each node. Inputs arrive in stage 0, and outputs leave after the last."""
    stages, latest = timing.earliest(period), timing.latest(period, count)
    readers = defaultdict(list)
    for index, cell in enumerate(cells.nodes):
        for net in sorted({net_of(literal) for literal in cell.inputs} - {0}):
            readers[net].append(index)
    ports = {net_of(literal) for word in cells.outputs.values() for literal in word}
    live_outputs = [
        sum(net in readers or net in ports for net in map(net_of, n.outputs)) for n in cells.nodes
    ]
    inner_nets = [nodes for net, nodes in readers.items() if net not in ports]
    apart: set[tuple[int, int]] = set()
    while True:
        free = [stage < last for stage, last in zip(stages, latest, strict=True)]
        closure = Closure([gain * can_move for gain, can_move in zip(live_outputs, free, strict=True)])
        for node, stage in enumerate(stages):
            if free[node]:
                closure.required[node] += [each for each in timing.after[node] if stages[each] == stage]
        for start, end in sorted(apart):
            if free[start] and stages[end] == stages[start] + 1:
                closure.required[start].append(end)
        for nodes in inner_nets:
            last = max([stages[node] for node in nodes])
            movers = [node for node in nodes if free[node] and stages[node] == last]
            if len(movers) == 1:
                closure.gains[movers[0]] -= 1
            elif movers:
                flip_flop = closure.add(-1)
                for node in movers:
                    closure.required[node].append(flip_flop)
        while True:
            if not (moved := [node for node in closure.best() if node < len(stages)]):
                return stages
            later = stages.copy()
            for node in moved:
                later[node] += 1
            if not (long_paths := timing.long_paths(later, period)):
                break
            apart.update(long_paths)
            for start, end in long_paths:
                closure.required[start].append(end)
        stages = later
