"""Whether a design will fit a board and meet its clock, as early as that can be told, and what would help."""

import math

import numpy as np

from ..circuit import Circuit
from ..circuit.flat import Fires, Stage
from ..diagnostics import InputError
from ..lower import area
from ..lower.cost import delay
from ..netlist import Hardware, Register, net_of
from ..options import Options
from ..targets import TARGETS
from ..wrappers import Design
from .catalogue import BOARDS, Model

_BLOCK_RAM_BITS = {"ice40": 4096, "ecp5": 18432}
_BLOCK_RAM_WIDTH = {"ice40": 16, "ecp5": 36}
_BITS_IN_A_LUT = 16
_CELLS_PER_WEIGHT = 0.4
"""For each weight that sets a neuron apart from all earlier ones. A full adder takes more than 1."""
_MOST_ROWS_COMPARED = 2048
_DOUBT = 1.6
"""An estimate of delay must be this far over before it stands in for place-and-route."""


def too_large(design: Design, board: Model, needs: str, short_of_memory: bool = False) -> InputError:
    options, remedies = design.options, []
    if design.schedule and _stored_bits(design) <= _memory_bits(board):
        widest = max(design.schedule.foldings, key=lambda each: each.neurons * each.inputs)
        # Once a tick's weights come from one block RAM, fewer of them free no others.
        if widest.weight_bits // widest.ticks > _BLOCK_RAM_WIDTH[board.device.family] * short_of_memory:
            neurons, inputs = (
                (1, widest.inputs // 2) if widest.neurons == 1 else (widest.neurons // 2, widest.inputs)
            )
            remedies += [f"fold it further, as with --fold {neurons}x{inputs}"] * (inputs > 0)
    elif not design.schedule and (fold := _fold_that_may_fit(design, board)):
        remedies.append(
            f"keep its weights in block RAM with --fold {fold}{' and no --pipeline' * options.pipelined}"
        )
    remedies += ["make fewer thresholds --writable"] * (len(design.thresholds) > 8)
    remedies += ["leave out --textbook"] * options.textbook
    if board.device.cells < BOARDS["ulx3s-85f"].device.cells:
        remedies.append("use a larger --board, such as ulx3s-85f")
    advice = ", or ".join(remedies) or "make the circuit smaller"
    return InputError(f"{design.circuit.name} does not fit the {board.name}: it needs {needs}; {advice}")


def too_slow(design: Design, board: Model, reaches: float, estimated: bool = False) -> InputError:
    stages = design.hardware.latency if design.hardware else 0
    remedy = f"try --pipeline {math.ceil(1.3 * max(1, stages) * board.megahertz / reaches) + 1}"
    if design.schedule:
        remedy = "try a --fold with fewer inputs in a tick, or another --seed"
    return InputError(
        f"{design.circuit.name} misses timing on the {board.name}: it reaches {'about ' * estimated}"
        f"{reaches:.1f} MHz, and the board's clock is {board.megahertz} MHz; {remedy}"
    )


def check_estimates(design: Design, board: Model) -> None:
    """Each estimate is low, so that what is refused here would not have fitted."""

    def check(cells: float, how: str) -> None:
        if cells > board.device.cells:
            raise too_large(
                design, board, f"{how} {int(cells):,} logic cells, and the chip has {board.device.cells:,}"
            )

    check(sum(each.shape.bits for each in design.thresholds), "over")
    if design.schedule:
        if _weight_bits(design) > _memory_bits(board) + _BITS_IN_A_LUT * board.device.cells:
            needs = f"{_weight_bits(design):,} bits of weights, and block RAM holds {_memory_bits(board):,}"
            raise too_large(design, board, needs)
        check(sum(each.neurons * each.inputs for each in design.schedule.foldings), "over")
        return
    check(_CELLS_PER_WEIGHT * _distinct_weights(design.circuit), "over")
    hardware = design.hardware
    assert hardware is not None
    if not design.options.textbook:
        check(area(hardware), "at least")
    if design.clocked and not hardware.latency:
        reaches = 1000 / (board.slowness * _longest_path(hardware))
        if design.streams and reaches * _DOUBT < board.megahertz:
            raise too_slow(design, board, reaches, estimated=True)


def _fold_that_may_fit(design: Design, board: Model) -> str | None:
    """None for a circuit that cannot be folded, or that would overflow the block RAM."""
    bits = max(shape.bits for shape in design.circuit.inputs.values()) if design.circuit.inputs else 1
    neurons, inputs = (1, 8) if board.device.cells < 2000 else (4, 16)
    fold = (neurons, inputs) if bits == 1 else (1, max(1, neurons * inputs // (2 * bits)))  # it multiplies
    try:
        folded = Design(design.circuit, Options(fold=fold))
    except InputError:
        return None
    return "{}x{}".format(*fold) if _stored_bits(folded) <= _memory_bits(board) else None


def _weight_bits(design: Design) -> int:
    return sum(each.weight_bits for each in design.schedule.foldings) if design.schedule else 0


def _stored_bits(design: Design) -> int:
    """Of weights and thresholds."""
    foldings = design.schedule.foldings if design.schedule else ()
    return sum(each.weight_bits + each.constant_bits for each in foldings)


def _memory_bits(board: Model) -> int:
    return board.device.block_rams * _BLOCK_RAM_BITS[board.device.family]


def _distinct_weights(circuit: Circuit) -> int:
    """The distances of the neurons in use, each from the nearest earlier one or its opposite."""
    flat, total = circuit.flat, 0
    needed, seen = np.zeros(flat.size, bool), np.zeros(flat.size, bool)
    needed[np.concatenate([*flat.outputs.values()])] = True
    for stage in reversed(flat.stages):
        signs = np.sign(stage.weights[_open_rows(stage, needed)][:_MOST_ROWS_COMPARED]).astype(np.float32)
        signs[:, stage.sources < 2] = 0
        needed[stage.sources[signs.any(axis=0)]] = True
        fresh = signs[:, ~seen[stage.sources]]  # a stage may share its sums with another on the same wires
        seen[stage.sources] = True
        sizes, both = abs(fresh).sum(axis=1), abs(fresh) @ abs(fresh).T
        apart = sizes[:, None] + sizes - both - (both + abs(fresh @ fresh.T)) / 2
        earlier = np.tri(len(fresh), k=-1, dtype=bool)
        total += int(
            np.where(earlier, apart, sizes[:, None]).clip(max=sizes[:, None]).min(axis=1, initial=2**24).sum()
        )
    return total


def _open_rows(stage: Stage, needed: np.ndarray) -> np.ndarray:
    """The rows that are read, but for neurons that are stuck or are little more than a gate."""
    if not isinstance(stage.reader, Fires):
        return np.full(len(stage.weights), needed[stage.outputs].any())
    ends = [pick(stage.weights, 0).sum(axis=1, keepdims=True) for pick in (np.minimum, np.maximum)]
    margin, limits = 2 * abs(stage.weights).max(axis=1, keepdims=True), stage.reader.thresholds
    within = (limits > ends[0] + margin) & (limits <= ends[1] - margin)
    return (within & needed[stage.outputs].reshape(limits.shape)).any(axis=1)


def _longest_path(hardware: Hardware) -> float:
    """In nanoseconds."""
    target, arrives = TARGETS[hardware.options.target], [0.0] * hardware.logic.size
    for node in hardware.logic.nodes:
        if not isinstance(node, Register):
            ready = max((arrives[net_of(each)] for each in node.inputs), default=0) + delay(target, node)
            for literal in node.outputs:
                arrives[net_of(literal)] = ready
    return max(arrives) + target.register_delay
