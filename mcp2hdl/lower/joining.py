"""Start each carry chain on a cell, and let the cell that ends one chain start the next."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from ..netlist import FALSE, Chain, Netlist, Node, Position, Register, net_of
from ..targets import Target
from .cost import delay

_LONGEST_RUN = 40  # places, so that a run is easy to put beside the cells that it reads
_OPEN_RUNS = 8


def join_chains(netlist: Netlist, target: Target, stretch: float) -> Netlist:
    """The longest path may grow to `stretch` times its length.

    No carry passes from one chain to the next, but timing analysis does not know that, and follows a run
    from end to end. So a chain is joined only to a run that it has the time to wait for.
    """
    stages = [
        _Stage(list(nodes), target)
        for _, nodes in groupby(netlist.nodes, key=lambda node: isinstance(node, Register) and node.pipeline)
    ]
    deadline = stretch * max((max(stage.to_go) for stage in stages), default=0)
    return replace(netlist, nodes=tuple(node for stage in stages for node in stage.joined(deadline)))


@dataclass(eq=False)
class _Run:
    """`start` is when a further chain would seem to start."""

    start: float = 0
    length: int = 0
    chains: list[Chain] = field(default_factory=list)


class _Stage:
    """`to_go` is the delay from each node's inputs to the end of the stage."""

    def __init__(self, nodes: list[Node], target: Target) -> None:
        self.nodes, self.target = nodes, target
        driver = {
            net_of(literal): index
            for index, node in enumerate(nodes)
            if not isinstance(node, Register)
            for literal in node.outputs
        }
        self.drivers = [
            {driver[net] for each in node.inputs if (net := each >> 1) in driver} for node in nodes
        ]
        self.readers: dict[int, list[int]] = defaultdict(list)
        for index, drivers in enumerate(self.drivers):
            for each in drivers:
                self.readers[each].append(index)
        self.to_go = [0.0] * len(nodes)
        for index in reversed(range(len(nodes))):
            after = max((self.to_go[reader] for reader in self.readers[index]), default=0)
            self.to_go[index] = delay(target, nodes[index]) + after

    def joined(self, deadline: float) -> Iterator[Node]:
        """Take the nodes as they become ready. A run is open until something reads it, so none waits for itself."""
        target, missing = self.target, [len(drivers) for drivers in self.drivers]
        arrival = [0.0] * len(self.nodes)
        ready = [(0.0, index) for index, count in enumerate(missing) if not count]
        runs: list[_Run] = []
        run_of: dict[int, _Run] = {}
        while ready:
            start, index = heapq.heappop(ready)
            node = self.nodes[index]
            read = {run_of.get(each) for each in self.drivers[index]}
            for run in [run for age, run in enumerate(reversed(runs)) if run in read or age >= _OPEN_RUNS]:
                runs.remove(run)
                yield _joined(run.chains, target)
            if isinstance(node, Chain):
                latest = (
                    start + max(0, deadline - self.to_go[index] - start) / 2
                )  # later chains need time too
                run = run_of[index] = _run_for(node, runs, latest)
                start = max(start, run.start)
                run.chains.append(node)
                run.length += len(node.positions)
                run.start = start + target.carry_delay * len(node.positions)
            else:
                yield node
            for reader in self.readers[index]:
                arrival[reader] = max(arrival[reader], start + delay(target, node))
                missing[reader] -= 1
                if not missing[reader]:
                    heapq.heappush(ready, (arrival[reader], reader))
        yield from (_joined(run.chains, target) for run in runs)


def _run_for(chain: Chain, runs: list[_Run], latest: float) -> _Run:
    """The newest run that will do, since neighbours read the same bits. It ends, if it can, on a whole primitive."""
    for run in reversed(runs):
        has_room = run.length + len(chain.positions) <= _LONGEST_RUN * (1.25 if run.length % 2 else 1)
        if has_room and run.start <= latest and not run.chains[-1].positions[-1].width:
            return run
    runs.append(_Run())
    return runs[-1]


def _joined(chains: Sequence[Chain], target: Target) -> Chain:
    inputs, positions = [FALSE], list[Position]()
    for chain in chains:
        carry_in = chain.inputs[0]
        inverted = carry_in > 1 and carry_in & 1
        feed = Position(1, 0, 0b01 if inverted else 0b10, has_total=bool(positions))
        positions[-1:] = [feed, *chain.positions]
        inputs += [carry_in ^ inverted, *chain.inputs[1:]]
    outputs = tuple(literal for chain in chains for literal in chain.outputs)
    # nextpnr ends every chain with a primitive of its own, which can bring the last carry out.
    spare = not positions[-1].width and len(positions) % target.places_per_cell == 1
    return Chain(tuple(inputs), outputs, chains[0].source, tuple(positions[: len(positions) - spare]), spare)
