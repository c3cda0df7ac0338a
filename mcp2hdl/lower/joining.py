"""Start each carry chain on a cell, and let the cell that ends one chain start the next."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from ..netlist import FALSE, Chain, Netlist, Node, Position, Register, Word, net_of
from ..targets import Target
from .flatten import dependencies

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
    deadline = stretch * max((max(stage.to_go.values(), default=0) for stage in stages), default=0)
    return replace(netlist, nodes=tuple(node for stage in stages for node in stage.joined(deadline)))


@dataclass(eq=False)
class _Run:
    """`carry` is when the last carry seems to arrive."""

    carry: float = 0
    length: int = 0
    chains: list[Chain] = field(default_factory=list)


class _Stage:
    """`to_go` is the delay from a net to the stage's end, and `from_start` that from a chain's start."""

    def __init__(self, nodes: list[Node], target: Target) -> None:
        self.nodes, self.target = nodes, target
        self.arrival: dict[int, float] = defaultdict(float)
        self.to_go: dict[int, float] = defaultdict(float)
        self.from_start: dict[int, float] = {}
        for index, node in reversed(list(enumerate(nodes))):
            if isinstance(node, Chain):
                delay = 0.0
                for _, pins, total in reversed(list(node.places())):
                    after = 0 if total is None else self.to_go[net_of(total)] + target.chain_delay
                    delay = max(delay + target.carry_delay, after)
                    self._need(pins, delay)
                self._need(node.inputs[:1], delay)
                self.from_start[index] = delay
            elif not isinstance(node, Register):
                self._need(node.inputs, self.to_go[net_of(node.outputs[0])] + target.lut_delay)

    def joined(self, deadline: float) -> Iterator[Node]:
        """A run is open until something reads it, so that none waits for itself."""
        runs: list[_Run] = []
        run_of: dict[int, _Run] = {}
        for index, node in self._as_they_are_ready():
            read = {run_of.get(net_of(literal)) for literal in node.inputs}
            for run in [run for age, run in enumerate(reversed(runs)) if run in read or age >= _OPEN_RUNS]:
                runs.remove(run)
                yield _joined(run.chains, self.target)
            if isinstance(node, Chain):
                start = self._latest(node.inputs[: 1 + node.positions[0].width])
                run = _run_for(node, runs, max(start, deadline - self.from_start[index]))
                run_of.update((net_of(literal), run) for literal in node.outputs)
                self._append(run, node, start)
            else:
                if not isinstance(node, Register):
                    self.arrival[net_of(node.outputs[0])] = self._latest(node.inputs) + self.target.lut_delay
                yield node
        yield from (_joined(run.chains, self.target) for run in runs)

    def _as_they_are_ready(self) -> Iterator[tuple[int, Node]]:
        nodes, order = self.nodes, dependencies(self.nodes)
        order.prepare()
        ready: list[tuple[float, int]] = []
        while order.is_active():
            for index in order.get_ready():
                heapq.heappush(ready, (self._latest(nodes[index].inputs), index))
            index = heapq.heappop(ready)[1]
            yield index, nodes[index]
            order.done(index)

    def _append(self, run: _Run, chain: Chain, start: float) -> None:
        run.chains.append(chain)
        run.length += len(chain.positions)
        run.carry = max(run.carry, start)
        for _, pins, total in chain.places():
            run.carry = max(run.carry + self.target.carry_delay, self._latest(pins))
            if total is not None:
                self.arrival[net_of(total)] = run.carry + self.target.chain_delay

    def _latest(self, literals: Word) -> float:
        return max((self.arrival[net_of(literal)] for literal in literals), default=0)

    def _need(self, literals: Word, delay: float) -> None:
        for net in map(net_of, literals):
            self.to_go[net] = max(self.to_go[net], delay)


def _run_for(chain: Chain, runs: list[_Run], latest: float) -> _Run:
    """The newest run that will do, since neighbours read the same bits. Runs like to end on a whole cell."""
    for run in reversed(runs):
        has_room = run.length + len(chain.positions) <= _LONGEST_RUN * (1.25 if run.length % 2 else 1)
        if has_room and run.carry <= latest and not run.chains[-1].positions[-1].width:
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
