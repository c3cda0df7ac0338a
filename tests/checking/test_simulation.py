import itertools
import tracemalloc

import numpy as np
import pytest

from mcp2hdl import HardwareError, InputError, Simulation, Trace, evaluate, load


@pytest.fixture(scope="module")
def counter():
    return Simulation("counter")


@pytest.fixture(scope="module")
def movie():
    return Simulation("movie")


@pytest.mark.parametrize("rows", [0, 1, 513, 40_000])
@pytest.mark.parametrize("kind", [np.uint8, bool, np.int64, np.float32, object])
def test_an_array_gives_an_array(movie, rows, kind):
    bits = np.random.default_rng(rows).integers(0, 2, (rows, 4))
    rain, scifi, sick, nolan = bits.T
    seen = movie.run(np.asfortranarray(bits.astype(kind)))
    assert np.array_equal(seen, ((scifi + nolan - rain >= 1) & (sick == 0))[:, None])


def test_a_number_is_one_column_and_a_mapping_gives_a_trace():
    comparator = Simulation("comparator")
    assert comparator.run([[9, 3], [4, 4], [0, 15]]).tolist() == np.eye(3).tolist()
    assert comparator.run({"a": [9, 4], "b": [3, 4]})["equal"].tolist() == [0, 1]
    with pytest.raises(InputError, match="'b' is 16 in row 1"):
        comparator.run([[0, 0], [0, 16]])


@pytest.mark.parametrize(
    ("inputs", "complaint"),
    [
        ([[0, 1, 0]], "4 columns, for rain, scifi, sick, nolan"),
        ([[0, 1, 0, -1]], "'nolan' is -1 in row 0"),
        (np.array([[0, 0, 0, 0], [0, -1, 0, 0]], np.int8), "'scifi' is -1 in row 1"),
        ([[0, 0.5, 0, 0]], "'scifi' is 0.5"),
        ([[0, np.nan, 0, 0]], "'scifi' is nan"),
        ([[0, None, 0, 0]], "must be numbers"),
        ([["0", "1", "0", "0"]], "must be numbers"),
        ([[0, 1, 0, 0], [0]], "differ in length"),
    ],
)
def test_a_bad_array_is_refused(movie, inputs, complaint):
    with pytest.raises(InputError, match=complaint):
        movie.run(inputs)


def test_a_long_count_with_resets(counter):
    rng = np.random.default_rng(0)
    inputs = Trace.from_values(
        counter.circuit.inputs, {"enable": rng.random(30_000) < 0.7}, rng.random(30_000) < 1e-3
    )
    assert np.array_equal(
        counter.run(inputs["enable"], inputs.reset), evaluate(counter.circuit, inputs).matrix()
    )


def test_a_stream_keeps_its_state_in_bounded_memory():
    latch = Simulation("latch")
    first = Trace.from_values(latch.circuit.inputs, {"set": [0, 1, 0], "clear": [0, 0, 0]})
    idle = Trace.from_matrix(latch.circuit.inputs, np.zeros((50_000, 2), np.uint8))
    tracemalloc.start()
    try:
        chunks = latch.stream(itertools.chain([first], itertools.repeat(idle, 100)))
        ones = sum(int(outputs["q"].sum()) for _, outputs in chunks)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ones == 2 + 5_000_000
    assert peak < 3_000_000


@pytest.mark.parametrize("simulator", ["builtin", "icarus"])
def test_an_x_stops_the_run(need, tmp_path, simulator):
    need("iverilog")
    file = tmp_path / "mine.v"
    file.write_text("module mine(input a, b, output y); assign y = a ? b : 1'bx; endmodule", encoding="utf-8")
    simulation = Simulation(load("and"), simulator=simulator, verilog=file)
    assert simulation.run([[1, 0], [1, 1]]).tolist() == [[0], [1]]
    with pytest.raises(HardwareError, match="the output y is x in row 1"):
        simulation.run([[1, 1], [0, 1]])


def test_a_missing_simulator_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install verilator"):
        Simulation("and", simulator="verilator")
    with pytest.raises(InputError, match="did you mean 'icarus'"):
        Simulation("and", simulator="ikarus")
