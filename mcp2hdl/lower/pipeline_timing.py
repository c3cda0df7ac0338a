"""Stages for a netlist's nodes, such that no path within a stage is longer than a period.

Times are whole picoseconds. A register of state is a node like any other, which starts paths afresh; so
all the nodes of a loop have one stage.
"""

from collections.abc import Callable, Iterable, Sequence

from ..netlist import Netlist, Node, Register, net_of


class Timing:
    """Nodes go by their index. `before` and `after` have each one's drivers and readers."""

    def __init__(self, cells: Netlist, delay: Callable[[Node], float]) -> None:
        nodes = cells.nodes
        self.driver = {net_of(each): index for index, node in enumerate(nodes) for each in node.outputs}
        self.is_state = [isinstance(node, Register) for node in nodes]
        self.delay = [0 if isinstance(node, Register) else round(1000 * delay(node)) for node in nodes]
        self.before: list[list[int]] = []
        self.after: list[list[int]] = [[] for _ in nodes]
        for index, node in enumerate(nodes):
            nets = map(net_of, node.inputs)
            self.before.append(sorted({self.driver[net] for net in nets if net in self.driver}))
            for earlier in self.before[-1]:
                self.after[earlier].append(index)
        self.groups = self._loops() if any(self.is_state) else [[index] for index in range(len(nodes))]
        """Each loop as one list and each other node alone, drivers first."""

    def _loops(self) -> list[list[int]]:
        """The strongly connected components, by Kosaraju's two searches."""
        seen, finished = [False] * len(self.after), []
        stack = [(-1, iter(range(len(seen))))]
        while stack:
            for reader in stack[-1][1]:
                if not seen[reader]:
                    seen[reader] = True
                    stack.append((reader, iter(self.after[reader])))
                    break
            else:
                finished.append(stack.pop()[0])
        groups = []
        for root in reversed(finished[:-1]):
            if seen[root]:
                seen[root], group = False, [root]
                for node in group:
                    for earlier in self.before[node]:
                        if seen[earlier]:
                            seen[earlier] = False
                            group.append(earlier)
                groups.append(sorted(group))
        return groups

    def _pack(self, groups: Iterable[Sequence[int]], feeders: list[list[int]], period: int) -> list[int]:
        stages, arrival = [0] * len(feeders), [0] * len(feeders)
        for group in groups:
            first = max([stages[each] for node in group for each in feeders[node]], default=0)
            for stage in first, first + 1:
                for node in group:
                    stages[node] = stage
                    if not self.is_state[node]:
                        times = [arrival[each] for each in feeders[node] if stages[each] == stage]
                        arrival[node] = self.delay[node] + max(times, default=0)
                if max([arrival[node] for node in group]) <= period:
                    break
        return stages

    def earliest(self, period: int) -> list[int]:
        """The first stage, from 0, that each node can have. The period must hold every group."""
        return self._pack(self.groups, self.before, period)

    def latest(self, period: int, stages: int) -> list[int]:
        backwards = (group[::-1] for group in reversed(self.groups))
        return [stages - 1 - each for each in self._pack(backwards, self.after, period)]

    def longest_path(self, nodes: Iterable[int]) -> int:
        """Among these nodes, which are in the netlist's order."""
        arrival: dict[int, int] = {}
        for node in nodes:
            if not self.is_state[node]:
                times = [arrival.get(each, 0) for each in self.before[node]]
                arrival[node] = self.delay[node] + max(times, default=0)
        return max(arrival.values(), default=0)

    def long_paths(self, stages: list[int], period: int) -> list[tuple[int, int]]:
        """The ends of paths that lie within a stage and only just exceed the period. None if it is met."""
        arrival, came_from, found = [0] * len(stages), [-1] * len(stages), []
        for node, stage in enumerate(stages):
            if self.is_state[node]:
                continue
            times = [(arrival[each], each) for each in self.before[node] if stages[each] == stage]
            time, came_from[node] = max(times, default=(0, -1))
            arrival[node] = time + self.delay[node]
            for time, start in times if arrival[node] > period else ():
                if time + self.delay[node] > period:
                    length = self.delay[node] + self.delay[start]
                    while length <= period:
                        start = came_from[start]
                        length += self.delay[start]
                    found.append((start, node))
        return found
