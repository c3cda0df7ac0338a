"""Put LUTs into the cells at a chain's two ends, whose own LUTs would else do nothing.

This is for iCE40, where chains cannot be joined: the cell between two would need one net on both of its
carry inputs, and nextpnr's default router then never finishes.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain as concatenated

from .. import truth
from ..netlist import Chain, Literal, Netlist, Node, Table, net_of
from .flatten import levels

FEEDS_PER_NET = 4
"""nextpnr tells the first cells of chains apart by their two carry inputs, and x fits those in four ways."""


def lodge_luts(netlist: Netlist) -> Netlist:
    readers: dict[Literal, list[Node | None]] = defaultdict(list)
    for literal in concatenated(*netlist.outputs.values()):
        readers[literal].append(None)
    for node in netlist.nodes:
        for literal in node.inputs:
            readers[literal & ~1].append(node)
    lodged: set[Literal] = set()
    chains = {
        index: _ended_in_reader(node, readers, lodged)
        for index, node in enumerate(netlist.nodes)
        if isinstance(node, Chain)
    }
    guests = _match_guests(chains, readers, lodged, levels(netlist.nodes))
    flipped = {
        chain.outputs[-1] ^ 1 for chain in chains.values() if chain.has_carry_out and chain.outputs[-1] & 1
    }
    for index, (pin, guest) in guests.items():
        inputs = list(chains[index].inputs)
        inputs[0], inputs[pin] = inputs[pin], inputs[0]
        chains[index] = replace(chains[index], inputs=tuple(inputs), guest=guest)
    for index, chain in chains.items():
        if (pin := min(range(3), key=chain.inputs.__getitem__)) and chain.inputs[pin] < 2:
            inputs = list(chain.inputs)  # a constant carry in needs no cell at all
            inputs[0], inputs[pin] = inputs[pin], inputs[0]
            chains[index] = replace(chain, inputs=tuple(inputs))
    nodes = (chains.get(index, node) for index, node in enumerate(netlist.nodes))
    return replace(netlist, nodes=tuple(_with_wires_flipped(node, flipped) for node in nodes))


def _with_wires_flipped(node: Node, flipped: set[Literal]) -> Node:
    """A carry that leaves with no LUT of its own cannot be inverted, so its reader does that."""
    if isinstance(node, Chain) and node.has_carry_out:
        return replace(node, outputs=(*node.outputs[:-1], node.outputs[-1] & ~1))
    if isinstance(node, Table) and flipped.intersection(node.inputs):
        function, inputs = truth.over_nets(node.truth, [each ^ (each in flipped) for each in node.inputs])
        return replace(node, inputs=inputs, truth=function)
    return node


def _ended_in_reader(chain: Chain, readers: dict[Literal, list[Node | None]], lodged: set[Literal]) -> Chain:
    """The LUT after a chain can read its carry directly, if nothing else does."""
    carry = chain.outputs[-1]
    reader, *others = readers[carry & ~1]
    if chain.positions[-1].width or others or not isinstance(reader, Table) or reader.outputs[0] in lodged:
        return chain
    lodged.add(reader.outputs[0])
    return replace(chain, positions=chain.positions[:-1], has_carry_out=True)


def _match_guests(
    chains: dict[int, Chain],
    readers: dict[Literal, list[Node | None]],
    lodged: set[Literal],
    by_level: list[list[Node]],
) -> dict[int, tuple[int, Literal]]:
    """For each chain that can have one: which first input is fed in, and a small LUT that reads it.

    Yosys takes the guest and the feed for one box, so a guest later than its chain can seem a loop.
    """
    level = {net_of(node.outputs[0]): depth for depth, nodes in enumerate(by_level) for node in nodes}
    offers = {
        index: [
            (pin, reader.outputs[0])
            for pin in range(3)
            for reader in readers[chain.inputs[pin]][:64]
            if isinstance(reader, Table) and len(reader.inputs) <= 3 and reader.outputs[0] not in lodged
            if level[net_of(reader.outputs[0])] <= level[net_of(chain.outputs[0])]
        ]
        for index, chain in chains.items()
        if min(chain.inputs[:3]) > 1
    }
    wanted = Counter(guest for each in offers.values() for _, guest in each)
    fed: Counter[Literal] = Counter()
    guests = {}
    for index in sorted(offers, key=lambda index: len(offers[index])):
        inputs = chains[index].inputs
        free = [
            (pin, guest)
            for pin, guest in offers[index]
            if guest not in lodged and fed[inputs[pin]] < FEEDS_PER_NET
        ]
        if free:
            pin, guest = guests[index] = min(free, key=lambda offer: wanted[offer[1]])
            lodged.add(guest)
            fed[inputs[pin]] += 1
        wanted.subtract(guest for _, guest in offers[index])
    return guests
