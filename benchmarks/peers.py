"""Other ways to get Verilog for a workload: by hand, or with alkaid or da4ml.

Each returns one text whose top module is `top`, with the ports `x` and `y`. One with registers also has
`clk`, and an `rst` that it ignores, so that the same check serves every design.
"""

import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.workloads import Workload

Generator = Callable[[Workload], str]


def _module(workload: Workload, clocked: bool, body: list[str]) -> str:
    ports = ["input clk", "input rst"] * clocked
    ports += [f"input [{workload.inputs - 1}:0] x", f"output [{workload.outputs - 1}:0] y"]
    return "\n".join([f"module top({', '.join(ports)});", *(f"  {line}" for line in body), "endmodule\n"])


def plain(workload: Workload, registered: bool = False) -> str:
    """What a careful engineer writes: per neuron, one unsigned sum of exact width and one comparison.

    A negative weight counts its input's complement. `registered` puts a register on the input and after
    each layer.
    """
    body, bus = [], "x"

    def hold(width: int) -> str:
        if not registered:
            return bus
        body.extend([f"reg [{width - 1}:0] {bus}_held;", f"always @(posedge clk) {bus}_held <= {bus};"])
        return f"{bus}_held"

    for number, (weights, thresholds) in enumerate(workload.layers):
        read, bus = hold(weights.shape[1]), f"layer{number}"
        body.append(f"wire [{len(weights) - 1}:0] {bus};")
        bounds = np.maximum(0, thresholds - np.minimum(weights, 0).sum(axis=1))
        for row, bound in enumerate(bounds):
            bits = int(abs(weights[row]).sum()).bit_length() or 1
            addends = []
            for column in np.flatnonzero(weights[row]):
                size = abs(weights[row, column])
                active = ("" if weights[row, column] > 0 else "!") + f"{read}[{column}]"
                addends.append(
                    "{" + active + "}" if size == 1 else f"({active} ? {bits}'d{size} : {bits}'d0)"
                )
            body.append(f"wire [{bits - 1}:0] {bus}_sum{row} = {' + '.join(addends) or '0'};")
            body.append(f"assign {bus}[{row}] = {bus}_sum{row} >= {bound};")
    last = hold(workload.outputs)
    return _module(workload, registered, [*body, f"assign y = {last};"])


def _forward(workload: Workload, array_type: Any, **options: Any) -> tuple[Any, Any]:
    zeros = np.zeros(workload.inputs, int)
    inputs = values = array_type.from_kif(zeros, zeros + 1, zeros, **options)
    for weights, thresholds in workload.layers:
        values = (values @ weights.T) >= thresholds
    return inputs, values


def _gathered(workload: Workload, project: Path, clocked: bool) -> str:
    """The project's sources as one text, under a `top` with our ports."""
    unused = "peer_wrapper", "lookup_table"  # Yosys stops at the second, whose default file does not exist
    sources = [path for path in sorted(project.glob("src/**/*.v")) if path.stem not in unused]
    text = "\n".join(path.read_text(encoding="utf-8") for path in sources)
    tables: dict[str, str] = {}  # alkaid names them at random, which would defeat the cache of results
    text = re.sub(r"\btable_[0-9a-f_]{36}\b", lambda m: tables.setdefault(m[0], f"table_{len(tables)}"), text)
    instance = f"peer core({'.clk(clk), ' * clocked}.model_inp(x), .model_out(y));"
    return text + "\n" + _module(workload, clocked, [instance])


def alkaid(
    workload: Workload, *, fuse: bool = True, xls: bool = False, stages: int = 0, **solver_options: Any
) -> str:
    """With `stages`, alkaid's own pipelining, which also registers the input: the latency is stages + 1."""
    from alkaid.codegen import RTLModel
    from alkaid.trace import FVArray, trace

    logic = trace(*_forward(workload, FVArray, solver_options=solver_options))
    with tempfile.TemporaryDirectory() as folder:
        RTLModel(logic, folder, "peer", n_stages=stages or -1, ternary_fuse=fuse).write(xls_opt=xls)
        return _gathered(workload, Path(folder), stages > 0)


def da4ml(workload: Workload) -> str:
    from da4ml.codegen import RTLModel
    from da4ml.trace import FixedVariableArray, comb_trace

    logic = comb_trace(*_forward(workload, FixedVariableArray))
    with tempfile.TemporaryDirectory() as folder:
        RTLModel(logic, "peer", folder).write()
        return _gathered(workload, Path(folder), False)


_FOR_ANY: dict[str, Generator] = {
    "plain": plain,
    "alkaid unfused": partial(alkaid, binary_lut=False, fuse=False),
    "alkaid xls": partial(alkaid, binary_lut=False, xls=True),
    "alkaid unfused xls": partial(alkaid, binary_lut=False, fuse=False, xls=True),
    "da4ml": da4ml,
}
_FOR_WEIGHTS: dict[str, Generator] = {"alkaid lut4 xls": partial(alkaid, binary_lut_width=4, xls=True)}
_FOR_ONE_NEURON: dict[str, Generator] = {
    "alkaid lut4 unfused": partial(alkaid, binary_lut_width=4, fuse=False),
    "alkaid lut6 unfused": partial(alkaid, binary_lut_width=6, fuse=False),
    "alkaid lut6 xls": partial(alkaid, binary_lut_width=6, xls=True),
}


def peers_for(workload: Workload) -> dict[str, Generator]:
    """alkaid's tables share nothing between neurons, so they win only on one neuron or larger weights."""
    if workload.is_one_neuron:
        return _FOR_ANY | _FOR_WEIGHTS | _FOR_ONE_NEURON
    is_weighted = any(abs(weights).max() > 1 for weights, _ in workload.layers)
    return _FOR_ANY | _FOR_WEIGHTS if is_weighted else _FOR_ANY
