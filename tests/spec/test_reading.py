import itertools
from pathlib import Path

import numpy as np
import pytest

from mcp2hdl import InputError, Shape, Trace, evaluate, load, table

MOVIE = """\
format = 1                # optional; absent means 1
name = "movie"            # optional; the file's stem by default
inputs = ["rain", "scifi", "sick", "nolan"]
outputs = ["go"]

[neuron.go]
weights = { scifi = 1, nolan = 1, rain = -1 }   # or excite = ["scifi", "nolan"], each of weight 1
veto = ["sick"]
threshold = 1
"""
LAYERS = """\
inputs = { x = 64 }
outputs = ["y"]

[layer.h]
from = "x"
weights = "h.SUFFIX"
thresholds = "t.SUFFIX"

[layer.y]
from = "h"
weights = [[1, 0, -1], [0, 1, 1]]
thresholds = [1, 2]
"""
LATCH = """\
inputs = ["set", "clear"]
outputs = ["q"]
delay.held = { from = "q", init = 0 }
neuron.q = { excite = ["set", "held"], veto = ["clear"], threshold = 1 }
"""


@pytest.fixture
def written(tmp_path):
    def write(text, name="design.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


def run(path, reset=None, **values):
    circuit = load(path).circuit
    outputs = evaluate(circuit, Trace.from_values(circuit.inputs, values, reset))
    return {name: outputs[name].tolist() for name in outputs.shapes}


def test_a_neuron_with_weights_and_a_veto(written):
    rows = itertools.product((0, 1), repeat=4)
    wanted = [int(scifi + nolan - rain >= 1 and not sick) for rain, scifi, sick, nolan in rows]
    assert table(written(MOVIE))["go"].tolist() == wanted


@pytest.mark.parametrize("suffix", ["csv", "npy"])
def test_layers_from_files_beside_the_spec(suffix, written):
    rng = np.random.default_rng(1)
    weights, thresholds, x = rng.integers(-2, 3, (3, 64)), np.array([-2, 0, 3]), rng.integers(0, 2, (99, 64))
    path = written(LAYERS.replace("SUFFIX", suffix), "a folder/net.toml")
    for stem, array in ("h", weights), ("t", thresholds):
        file = path.with_name(f"{stem}.{suffix}")
        np.save(file, array) if suffix == "npy" else np.savetxt(file, array, delimiter=",")
    y = (x @ weights.T >= thresholds) @ np.array([[1, 0, -1], [0, 1, 1]]).T >= [1, 2]
    assert run(path, x=x) == {"y": (y @ [1, 2]).tolist()}
    assert load(path).circuit.name == "net"
    assert [each.name for each in load(path).files] == ["net.toml", f"h.{suffix}", f"t.{suffix}"]


def test_a_row_shows_the_outputs_before_the_edge_and_reset_acts_on_state_only(written):
    outputs = run(written(LATCH), set=[0, 1, 0, 0, 0, 1, 0], clear=[0] * 7, reset=[0, 0, 0, 1, 0, 1, 0])
    assert outputs == {"q": [0, 1, 1, 1, 0, 1, 0]}


def test_a_part_keeps_its_own_timing(written):
    invert = 'inputs = ["a"]\noutputs = ["y"]\nneuron.y = { veto = "a", threshold = 0 }\n'
    written(invert, "fast.toml")
    written(f'timing = "unit-delay"\n{invert}', "slow.toml")
    parts = "".join(f'part.{n} = {{ spec = "{n}.toml", inputs.a = "a" }}\n' for n in ("fast", "slow"))
    for timing in "instant", "unit-delay":
        path = written(f'timing = "{timing}"\ninputs = ["a"]\noutputs = ["fast.y", "slow.y"]\n{parts}')
        assert run(path, a=[0, 1, 0]) == {"fast.y": [1, 0, 1], "slow.y": [0, 1, 0]}


def test_numbers_count_by_value_and_references_pick_from_them(written):
    path = written("""
        inputs = { v = { bits = 4, signed = true, count = 2 }, x = 4 }
        outputs = ["total", "sign", "middle", "best"]
        sum.total = { from = "v", weights = [2, -1], bias = 5 }
        bus.sign.from = "v[1][-1]"
        bus.middle = { from = ["x[1..2]", 1], signed = true }
        winner.best.from = ["v", "middle"]
    """)
    assert run(path, v=[[-8, 7], [3, 3], [-5, -4]], x=[0b0110, 0b0010, 0b1100]) == {
        "total": [-18, 8, -1],
        "sign": [0, 0, 1],
        "middle": [-1, -3, -2],
        "best": [1, 0, 2],
    }
    assert load(path).circuit.shapes["total"] == Shape(bits=6, signed=True)


def test_several_thresholds_on_one_sum(written):
    layer = 'from = "x", weights = [[1, 1, 1], [-1, 0, 0]], thresholds = [[1, 3], [0, 1]]'
    path = written(f"""
        inputs.x = 3
        outputs = ["bits", "levels"]
        layer.bits = {{ {layer} }}
        layer.levels = {{ {layer}, count = true }}
    """)
    assert run(path, x=[0, 2, 7]) == {"bits": [0b0100, 0b0101, 0b0011], "levels": [[0, 1], [1, 1], [2, 0]]}


def test_a_threshold_may_name_a_data_file(written):
    written("a,b,c,ok\n0,0,1,no\n1,1,0,yes\n0,1,1,yes\n1,0,0,no\n", "rows.csv")
    path = written("""
        inputs = ["a", "b", "c"]
        outputs = ["y"]
        neuron.y = { excite = ["a", "b", "c"], threshold = { data = "rows.csv", label = "ok" } }
    """)
    assert load(path).circuit.elements[0].threshold == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n\t"),
        lambda text: text.replace('"', "'"),
        lambda text: text.replace("threshold = 1", "threshold = 1.0"),
        lambda text: text.replace('["sick"]', '"sick"'),
        lambda text: text.replace("nolan = 1, rain", "\nnolan = 1,\nrain"),
    ],
)
def test_specs_as_people_save_them(change, written):
    assert load(written(change(MOVIE), "saved.toml")) == load(written(MOVIE))


def test_may_read_is_asked_before_each_file_is_opened(written):
    written("not a table", "h.csv")
    path = written(LAYERS.replace("SUFFIX", "csv"))
    with pytest.raises(InputError, match=r"'h\.csv' is not among the files") as caught:
        load(path, may_read=lambda file: file == path)
    assert "not a table" not in str(caught.value)


def test_an_example_is_found_by_name_unless_a_file_has_that_name(cli):
    assert load("movie").circuit.outputs == ("go",)
    Path("movie.toml").write_text(LATCH)
    assert load("movie").circuit.outputs == ("q",)
    with pytest.raises(InputError, match="did you mean the example 'majority'"):
        load("majorty")
    with pytest.raises(InputError, match="this is a folder"):
        load(".")
