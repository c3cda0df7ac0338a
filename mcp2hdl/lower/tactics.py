"""Settings for the search for shared sums. No one of them is best for every layer, so trials take turns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tactic:
    """Prices are in entries of a row.

    discount: what the area of building a block is divided by.
    two_bits, further_bit: what a row pays to add a block's first two bits, and each further one.
    base_price: what a further base must save, for each bit of its count.
    trim_base: count one input fewer than a power of two, which takes a bit fewer and no half adders.
    nesting: how many shared adders may follow one another.
    """

    discount: float
    two_bits: float
    further_bit: float
    base_price: float
    trim_base: bool = False
    nesting: int = 2


ONE_BASE, NO_BASE = 1000, 2000

TACTICS = (
    Tactic(1.25, 2.2, 0.6, 2),
    Tactic(1.25, 2.45, 0.5, 3, nesting=6),
    Tactic(1.4, 2.0, 0.7, 1.3, trim_base=True),
    Tactic(1.25, 2.2, 0.7, 2, trim_base=True, nesting=6),
    Tactic(1.25, 2.2, 0.6, ONE_BASE, nesting=6),
    Tactic(1.1, 2.45, 0.6, ONE_BASE, trim_base=True),
)

FAST_TACTICS = TACTICS[-1], Tactic(1.1, 2.45, 0.6, NO_BASE, nesting=1)
"""Tried as well where a layer is too slow."""
