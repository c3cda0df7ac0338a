"""Claims about sums, each believed only once it has been shown, and what follows from them."""

import heapq
from collections import defaultdict
from collections.abc import Container, Iterator

from .forms import Equation, Form
from .graph import Graph
from .rewriting import rewritten


def made_exact(fact: Equation, lowest: int, highest: int) -> Equation | None:
    """The two sides differ by a multiple of the modulus. Given the terms' range, there may be only one."""
    if not fact.modulus:
        return fact
    least, most = (
        -((highest - fact.bits.lowest) // fact.modulus),
        (fact.bits.highest - lowest) // fact.modulus,
    )
    return Equation(fact.bits.shifted(-least * fact.modulus), fact.terms) if least == most else None


class Facts:
    """True equations over one graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # By its latest node: a form that is always 0, and the weights in it of the bits that it defines.
        self._zeros: dict[int, list[tuple[Form, dict[int, int]]]] = defaultdict(list)

    def admit(self, claim: Equation) -> bool:
        """Check a claim against the graph's adders. Those that it builds on must have come first."""
        modulus, zero = claim.modulus, claim.bits.plus(claim.terms, -1)
        if modulus < 0 or modulus & modulus - 1:
            return False
        left = rewritten(self.graph, zero, claim.terms.terms, modulus)
        if left.terms or (left.constant % modulus if modulus else left.constant):
            return False
        if exact := self.exact(claim):
            zero = exact.bits.plus(exact.terms, -1)
            defined = {node: zero.terms[node] for node in claim.bits.terms if node not in claim.terms.terms}
            if defined:
                self._zeros[max(defined)].append((zero, defined))
        return True

    def exact(self, fact: Equation) -> Equation | None:
        """The same without a modulus, if the range of its terms allows. Shared sums hide that range."""
        lowest, highest = fact.terms.lowest, fact.terms.highest
        form = fact.terms.shifted(0)
        steps = self._substitutions(form, ())
        own_lowest, own_highest = lowest, highest
        while not (exact := made_exact(fact, lowest, highest)):
            if (step := next(steps, None)) is None:
                return None
            zero, times = step
            own_lowest, own_highest = own_lowest + times * zero.constant, own_highest + times * zero.constant
            for node, weight in zero.terms.items():
                after = form.terms.get(node, 0)
                before = after - times * weight
                own_lowest += min(after, 0) - min(before, 0)
                own_highest += max(after, 0) - max(before, 0)
            lowest, highest = max(lowest, own_lowest), min(highest, own_highest)
        return exact

    def expanded(self, fact: Equation, stop: Container[int]) -> Equation:
        """With the bits of earlier sums replaced by what they add up, down to the nodes in `stop`."""
        form = fact.terms.shifted(0)
        for _ in self._substitutions(form, stop):
            pass
        return Equation(fact.bits, form, fact.modulus)

    def _substitutions(self, form: Form, stop: Container[int]) -> Iterator[tuple[Form, int]]:
        """Add multiples of 0 to the form, latest sum first, and yield each."""
        zeros, terms = self._zeros, form.terms
        queued = {node for node in terms if node in zeros}
        waiting = sorted(-node for node in queued)
        while waiting:
            if (node := -heapq.heappop(waiting)) in stop:
                continue
            for zero, defined in zeros[node]:
                times = -terms.get(node, 0) // defined[node]
                if times and all(terms.get(bit) == -times * weight for bit, weight in defined.items()):
                    form.add_multiple(zero, times)
                    for each in zero.terms:
                        if each in zeros and each not in queued:
                            queued.add(each)
                            heapq.heappush(waiting, -each)
                    yield zero, times
