"""An input of any size for each command, made from a seed, and the command and the call that work on it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.grading import comparator, hand_in
from benchmarks.workloads import random_network
from mcp2hdl import Circuit, Options, build, learn, save


@dataclass(frozen=True)
class Case:
    """`prepare` fills a folder, where `command` and `call` run. `sizes` are small, usual and large."""

    unit: str
    sizes: tuple[int, int, int]
    prepare: Callable[[Path, int], object]
    command: str
    call: str


def network(weights: int) -> Circuit:
    """Two layers of -1, 0 and 1, with about so many weights that are not 0."""
    hidden = max(2, round((weights / 3) ** 0.5))
    sizes = max(2, round(weights / 0.7 / hidden - hidden / 4)), hidden, max(1, hidden // 4)
    return random_network(f"speed{weights}", sizes, 0.7).circuit()


def _spec(folder: Path, weights: int) -> None:
    save(network(weights), folder / "net.toml")


def _built(folder: Path, weights: int) -> None:
    _spec(folder, weights)
    build(folder / "net.toml", folder, Options(), verify=False)


def _stimulus(folder: Path, rows: int) -> None:
    save(random_network("speed", (48, 16, 4), 0.7).circuit(), folder / "net.toml")
    values = np.random.default_rng(0).integers(0, 1 << 48, rows)
    pd.DataFrame({"x": values}).to_csv(folder / "in.csv", index=False)


def _tabulated(folder: Path, rows: int) -> None:
    save(random_network("speed", (rows.bit_length() - 1, 12, 4), 0.7).circuit(), folder / "net.toml")


def _data(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, 20))
    score = values @ rng.normal(size=20) + 2 * values[:, 0] * values[:, 1] + rng.normal(size=rows)
    table = pd.DataFrame(values.round(3)).add_prefix("column").assign(label=np.where(score > 0, "yes", "no"))
    table.to_csv(folder / "data.csv", index=False)


def _model(folder: Path, rows: int) -> None:
    _data(folder, 300)
    learn(folder / "data.csv", "label", folder / "model.toml", method="perceptron")
    _data(folder, rows)


def _netlist(folder: Path, gates: int) -> None:
    rng, names = np.random.default_rng(0), [f"i{index}" for index in range(8 + gates // 20)]
    lines, unread = [f"INPUT({name})" for name in names], {}
    for index in range(gates):
        first, second = rng.choice(names[-8 - gates // 10 :], 2, replace=False)
        lines.append(f"g{index} = {rng.choice(['NAND', 'NOR', 'AND', 'OR', 'XOR'])}({first}, {second})")
        names.append(f"g{index}")
        unread |= {names[-1]: True, first: False, second: False}
    lines += [f"OUTPUT({name})" for name, is_unread in unread.items() if is_unread]
    (folder / "logic.bench").write_text("\n".join(lines), encoding="utf-8")


def _graph(folder: Path, weights: int) -> None:
    from onnx import TensorProto, helper, numpy_helper, save_model

    rng, hidden = np.random.default_rng(0), round((weights / 4) ** 0.5)
    arrays = {
        "one": np.ones(()),
        "w1": rng.choice([-1, 1], (4 * hidden, hidden)),
        "w2": rng.choice([-1, 1], (hidden, 10)),
    }
    nodes = [
        helper.make_node("BipolarQuant", ["x", "one"], ["bits"], domain="qonnx.custom_op.general"),
        helper.make_node("MatMul", ["bits", "w1"], ["sums"]),
        helper.make_node("BipolarQuant", ["sums", "one"], ["h"], domain="qonnx.custom_op.general"),
        helper.make_node("MatMul", ["h", "w2"], ["y"]),
    ]
    x, y = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, [1, k]) for n, k in (("x", 4 * hidden), ("y", 10))
    )
    constants = [numpy_helper.from_array(array.astype(np.float32), name) for name, array in arrays.items()]
    save_model(helper.make_model(helper.make_graph(nodes, "net", [x], [y], constants)), folder / "net.onnx")


def _class(folder: Path, students: int) -> None:
    save(comparator(True), folder / "compare.toml")
    hand_in(folder / "class", [("spec", "verilog")[number % 2] for number in range(students)])


_WEIGHTS = 20, 5_000, 50_000
_ROUTED = 20, 150, 1_500
CASES = {
    "build": Case("weights", _WEIGHTS, _spec, "build net.toml", "build('net.toml')"),
    "build --target ecp5": Case(
        "weights", _WEIGHTS, _spec, "build net.toml --target ecp5", "build('net.toml', None, Options('ecp5'))"
    ),
    "verify": Case(
        "weights", _WEIGHTS, _built, "verify net.toml --verilog top.v", "verify('net.toml', verilog='top.v')"
    ),
    "sim": Case(
        "rows",
        (10, 100_000, 1_000_000),
        _stimulus,
        "sim net.toml --inputs in.csv",
        "simulate('net.toml', read_trace('in.csv', load('net.toml').circuit.inputs))",
    ),
    "table": Case("rows", (16, 8_192, 65_536), _tabulated, "table net.toml", "table('net.toml')"),
    "learn": Case(
        "rows",
        (100, 2_000, 20_000),
        _data,
        "learn data.csv --label label -o model.toml",
        "learn('data.csv', 'label', 'other.toml')",
    ),
    "predict": Case(
        "rows",
        (10, 20_000, 200_000),
        _model,
        "predict model.toml data.csv",
        "predict('model.toml', 'data.csv')",
    ),
    "score": Case(
        "rows", (10, 20_000, 200_000), _model, "score model.toml data.csv", "score('model.toml', 'data.csv')"
    ),
    "import a netlist": Case(
        "gates",
        (10, 500, 5_000),
        _netlist,
        "import logic.bench -o a.toml",
        "import_file('logic.bench', 'b.toml')",
    ),
    "import a network": Case(
        "weights",
        (100, 50_000, 500_000),
        _graph,
        "import net.onnx -o a.toml",
        "import_file('net.onnx', 'b.toml')",
    ),
    "report": Case(
        "weights", _ROUTED, _spec, "report net.toml --target ice40", "report('net.toml', Options('ice40'))"
    ),
    "bitstream": Case(
        "weights",
        _ROUTED,
        _spec,
        "bitstream net.toml --board icebreaker --uart",
        "bitstream('net.toml', 'icebreaker', None, Options(uart=True))",
    ),
    "explain": Case(
        "weights", _WEIGHTS, _spec, "explain net.toml -o a.html", "explain('net.toml', 'b.html')"
    ),
    "draw": Case("weights", _WEIGHTS, _spec, "draw net.toml -o a.svg", "draw('net.toml', 'b.svg')"),
    "grade": Case(
        "answers", (3, 30, 300), _class, "grade compare.toml class", "grade('compare.toml', 'class')"
    ),
}
