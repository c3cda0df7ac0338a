"""The things that a circuit is made of. Each is a table in a spec, and has the same name there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from ..diagnostics import InputError, Key, Problem
from .shapes import Integers, integer_array

if TYPE_CHECKING:
    from .model import Circuit

References = str | Sequence[str]

MAX_VALUE_BITS = 1024
TOO_LARGE = f"a number in a circuit has at most {MAX_VALUE_BITS:,} bits"


def _references(given: References) -> tuple[str, ...]:
    """As in a spec, one may stand alone, and the constants may be numbers."""
    return tuple(map(str, [given] if isinstance(given, str | int) else given))


def _values(given: Any) -> Integers:
    array = integer_array(given)
    if array.dtype == object and max(int(value).bit_length() for value in array.flat) > MAX_VALUE_BITS:
        raise InputError(TOO_LARGE)
    return array


@dataclass(frozen=True, eq=False)
class Element:
    name: str
    kind: ClassVar[str]

    @property
    def key(self) -> Key:
        return (self.kind, self.name)

    def references(self) -> Iterator[tuple[Key, str]]:
        """Each signal that this reads, with the place in a spec that names it."""
        for attribute, key in ("sources", "from"), ("excite", "excite"), ("veto", "veto"):
            for index, reference in enumerate(getattr(self, attribute, ())):
                yield (*self.key, key, index), reference

    def __post_init__(self) -> None:
        for attribute in "sources", "excite", "veto":
            if (value := getattr(self, attribute, None)) is not None:
                self._set(attribute, _references(value))
        for attribute in "weights", "threshold", "thresholds", "bias", "init":
            value = getattr(self, attribute, None)
            try:
                if isinstance(value, Mapping):
                    self._set(attribute, MappingProxyType({k: _values(v) for k, v in value.items()}))
                elif value is not None:
                    array = _values(value)
                    self._set(attribute, array.item() if array.ndim == 0 else array)
            except InputError as error:
                raise InputError(Problem(str(error), key=(*self.key, attribute))) from None

    def __getstate__(self) -> dict[str, Any]:
        """Read-only mappings cannot be pickled."""
        return {key: dict(each) if isinstance(each, Mapping) else each for key, each in vars(self).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def _set(self, attribute: str, value: object) -> None:
        object.__setattr__(self, attribute, value)


@dataclass(frozen=True, eq=False)
class Neuron(Element):
    """Fires when the weighted sum reaches the threshold and no veto is 1.

    `weights` maps a signal to one weight for all its items, or to a weight for each.
    """

    kind = "neuron"
    weights: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    threshold: int
    excite: References = ()
    veto: References = ()

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Mapping):
            message = "a neuron's weights go by name, as in {'a': 2, 'x': [1, 0, -1]}"
            raise InputError(Problem(message, key=(*self.key, "weights")))
        super().__post_init__()

    def references(self) -> Iterator[tuple[Key, str]]:
        for reference in self.weights:
            yield (*self.key, "weights", reference), reference
        yield from super().references()


@dataclass(frozen=True, eq=False)
class Layer(Element):
    """A row of weights per neuron, with a column per item of `sources`.

    `thresholds` is one for all, one per neuron, or a row of k per neuron: then neuron n gives the bits
    n*k to n*k+k-1, or with `count` one number that says how many it met. A veto silences every neuron.
    """

    kind = "layer"
    sources: References
    weights: Any
    thresholds: Any
    veto: References = ()
    count: bool = False


@dataclass(frozen=True, eq=False)
class Sum(Element):
    """A number per row, `weights @ sources + bias`, just wide enough for every value that it can take."""

    kind = "sum"
    sources: References
    weights: Any
    bias: Any = 0


@dataclass(frozen=True, eq=False)
class Winner(Element):
    """The index of the highest of the scores `weights @ sources + bias`; the lowest index on a tie.

    Without weights, each item of `sources` is a score. With `one_hot` the result is a bit per score.
    """

    kind = "winner"
    sources: References
    weights: Any = None
    bias: Any = 0
    one_hot: bool = False


@dataclass(frozen=True, eq=False)
class Bus(Element):
    """Signals side by side, the first in the lowest bits. With `number`, their bits make one number."""

    kind = "bus"
    sources: References
    number: bool = False
    signed: bool = False


@dataclass(frozen=True, eq=False)
class Delay(Element):
    """What `sources` held one tick ago; `init` at the start and after a reset."""

    kind = "delay"
    sources: References
    init: int = 0


@dataclass(frozen=True, eq=False)
class Part(Element):
    """Copies of another circuit. Its output `out` is the signal "NAME.out", with copy 0 lowest.

    `inputs` gives each of its inputs a signal: as wide as the port for all copies alike, or
    `repeat` times as wide for a piece each. `chain` feeds an input from an output of the copy before;
    `inputs` then feeds the first copy alone.
    """

    kind = "part"
    circuit: "Circuit"
    inputs: Mapping[str, References]
    repeat: int = 1
    chain: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._set("inputs", MappingProxyType({port: _references(to) for port, to in self.inputs.items()}))
        self._set("chain", MappingProxyType(dict(self.chain)))

    def references(self) -> Iterator[tuple[Key, str]]:
        for port, references in self.inputs.items():
            for index, reference in enumerate(references):
                yield (*self.key, "inputs", port, index), reference

    def signal(self, output: str) -> str:
        return f"{self.name}.{output}"

    def copy_name(self, copy: int) -> str:
        return self.name if self.repeat == 1 else f"{self.name}[{copy}]"


Weighted = Neuron | Layer | Sum | Winner
