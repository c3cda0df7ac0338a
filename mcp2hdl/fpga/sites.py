"""An estimate of the LUT6 sites that a 7-series netlist takes. No vendor tool stands behind it.

Two LUTs share a site if they have a common input and at most five inputs in all. Each used place on a
carry chain has a site of its own: that of the LUT that selects for it, or else an empty one. LUTs with
no common input are never paired, and contention for a slice's output pins is ignored.
"""

import itertools
from collections import defaultdict

from .synthesis import Module, kind_of

_SHARED_INPUTS = 5
_MEMORY_SITES = {
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
}
"""Other memories in LUTs, and shift registers, take one."""


def _nets_read(module: Module) -> set[int | str]:
    nets = {bit for port in module["ports"].values() for bit in port["bits"]}
    for cell in module["cells"].values():
        directions = cell["port_directions"]
        nets.update(*(bits for pin, bits in cell["connections"].items() if directions[pin] == "input"))
    return nets


def _pairs(supports: dict[int, frozenset[int]], selecting: set[int]) -> int:
    """The size of a greedy matching, in which the LUTs with the fewest possible partners choose first."""
    sharers = defaultdict(list)
    for lut, support in supports.items():
        for net in support if len(support) <= _SHARED_INPUTS else ():
            sharers[net].append(lut)
    partners: dict[int, dict[int, None]] = defaultdict(dict)
    for luts in sharers.values():
        for one, other in itertools.combinations(luts, 2):
            fits = len(supports[one] | supports[other]) <= _SHARED_INPUTS
            if fits and not (one in selecting and other in selecting):
                partners[one][other] = partners[other][one] = None

    def choices(lut: int) -> int:
        return len(partners[lut])

    matched = 0
    for lut in sorted(partners, key=choices):
        if partners.get(lut):
            matched += 1
            for taken in lut, min(partners[lut], key=choices):
                for other in partners.pop(taken):
                    del partners[other][taken]
    return matched


def lut6_sites(module: Module) -> int:
    read = _nets_read(module)
    supports: dict[int, frozenset[int]] = {}
    whole_sites: set[int] = set()
    selects, memory_sites = [], 0
    for cell in module["cells"].values():
        pins = cell["connections"]
        if cell["type"] == "CARRY4":
            outputs = itertools.chain(enumerate(pins.get("O", ())), enumerate(pins.get("CO", ())))
            places = max((place + 1 for place, net in outputs if net in read), default=0)
            selects.extend(pins["S"][:places])
        elif cell["type"] == "LUT6_2":
            whole_sites.update(pins.get("O6") or pins["O5"])
        elif kind_of(cell["type"]) == "lut_memories":
            memory_sites += _MEMORY_SITES.get(cell["type"], 1)
        elif kind_of(cell["type"]) == "luts":
            nets = (bits[0] for pin, bits in pins.items() if pin != "O")
            supports[pins["O"][0]] = frozenset(net for net in nets if isinstance(net, int))
    selecting = {net for net in selects if net in supports or net in whole_sites}
    empty_sites = len(selects) - len(selecting)
    return len(supports) - _pairs(supports, selecting) + len(whole_sites) + empty_sites + memory_sites
