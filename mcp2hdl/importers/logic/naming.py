"""Turn a network into a circuit, with the source's ports, and its names where a neuron equals a net."""

from collections.abc import Iterator, Mapping
from itertools import count

from ...circuit import Bus, Circuit, Delay, Element, Neuron
from ...threshold_functions import Weights
from ..source import Logic, bits_of
from .network import Network
from .unit import Unit


def to_circuit(design: str, logic: Logic, network: Network, nets: Mapping[str, int]) -> Circuit:
    """The roots are the outputs and then what the latches read. `nets` has each net's graph literal."""
    signals = {2 * node: net for node, net in enumerate(logic.source_nets, 1)}
    sources = set(signals.values())
    taken = {*nets, *logic.inputs, *logic.outputs}
    fresh = (name for name in (f"n{number}" for number in count(1)) if name not in taken)
    # Each neuron is built the way up that a port or a named net needs; its readers can take either.
    named: dict[int, tuple[int, str]] = {}
    copies: dict[str, int] = {}
    for net, literal in zip(logic.target_nets, network.roots, strict=True):
        if literal >> 1 in network.units and literal >> 1 not in named and net not in copies:
            named[literal >> 1] = literal, net
        elif net not in sources and named.get(literal >> 1, (0, None))[1] != net:
            copies.setdefault(net, literal)
    named |= _inner_names(network, nets, set(logic.target_nets), fresh, named)
    signals |= dict(named.values())

    def neuron(name: str, unit: Unit) -> Neuron:
        upright = [named.get(node, (2 * node,))[0] for node in unit.nodes]
        flipped = Unit.over(upright, unit.weights)
        weights = {
            signals[literal]: weight for literal, (_, weight) in zip(upright, flipped.terms, strict=True)
        }
        return Neuron(name, weights, threshold=flipped.threshold)

    def unit_of(literal: int) -> Unit:
        unit = network.units.get(literal >> 1) or Unit.over([literal & ~1], Weights((1,), 1))
        return unit.inverted() if literal & 1 else unit

    elements: list[Element] = [*_delays(logic, signals, network.roots, taken)]
    elements += [neuron(named[node][1], unit_of(named[node][0])) for node in sorted(network.units)]
    for net, literal in copies.items():
        elements.append(Bus(net, signals[literal]) if literal in signals else neuron(net, unit_of(literal)))
        signals.setdefault(literal, net)
    elements += [Bus(port, bits_of(port, width)) for port, width in logic.outputs.items() if width > 1]
    return Circuit(design, logic.inputs, list(logic.outputs), elements)


def _delays(logic: Logic, signals: Mapping[int, str], roots: list[int], taken: set[str]) -> Iterator[Delay]:
    """A ring of latches with no neuron in it has no width to go by, so one of them picks a bit."""
    read = {
        net: signals.get(root)
        for net, root in zip(logic.latches, roots[len(logic.output_nets) :], strict=True)
    }
    walks: dict[str, str] = {}
    closing = set()
    for start in read:
        net: str | None = start
        while net in read and net not in walks:
            walks[net], net = start, read[net]
        if net in read and walks[net] == start:
            closing.add(net)
    for net, latch in logic.latches.items():
        picked = (f"{latch.input}[{'0' * zeros}]" for zeros in count(1))
        source = next(each for each in picked if each not in taken) if net in closing else latch.input
        yield Delay(net, source, latch.initial)


def _inner_names(
    network: Network,
    nets: Mapping[str, int],
    ports: set[str],
    fresh: Iterator[str],
    named: Mapping[int, object],
) -> dict[int, tuple[int, str]]:
    plain = {
        literal: net for net, literal in reversed([*nets.items()]) if "#" not in net and net not in ports
    }
    names = {}
    for node in sorted(network.units.keys() - named.keys()):
        origin = network.origins.get(node, -1)
        inverted = origin not in plain and origin ^ 1 in plain
        name = plain.get(origin ^ inverted) or next(fresh)
        names[node] = 2 * node + inverted, name
    return names
