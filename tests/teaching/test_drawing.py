from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from mcp2hdl import Circuit, InputError, Layer, Neuron, draw, list_examples, load
from tests.random_circuits import random_circuit

SVG = "{http://www.w3.org/2000/svg}"


def words(svg):
    return Counter(text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text"))


def kinds(svg):
    return Counter(group.get("class") for group in ElementTree.fromstring(svg).iter(f"{SVG}g"))


def outlines(svg):
    """The left, top, right and bottom of each box that the layout placed."""
    for group in ElementTree.fromstring(svg).findall(f"{SVG}g[@transform]"):
        x, y = map(float, group.get("transform").removeprefix("translate(")[:-1].split(","))
        body = group[0]
        if body.tag == f"{SVG}rect" and group.get("class") != "weight":
            yield x, y, x + float(body.get("width")), y + float(body.get("height"))
        elif body.tag == f"{SVG}ellipse":
            yield x, y, x + 2 * float(body.get("rx")), y + 2 * float(body.get("ry"))


def test_the_neuron_level_has_weights_vetoes_and_thresholds(cli, tmp_path):
    assert cli("draw", "movie", "-o", "movie.svg").exit_code == 0
    svg = (tmp_path / "movie.svg").read_text(encoding="utf-8")
    assert svg == draw("movie")
    assert words(svg) == Counter(["rain", "scifi", "sick", "nolan", "go", "go", "1", "1", "\u22121", "≥ 1"])
    assert kinds(svg)["wire veto"] == 1


def test_the_gate_level_has_adders_and_comparators():
    found = kinds(draw("full_adder", level="gate"))
    assert [found[f"gate {kind}"] for kind in ("adder full", "adder half", "not", "comparator")] == [
        2,
        1,
        1,
        2,
    ]
    assert kinds(draw("full_adder", level="gate", neuron="carry_out"))["gate comparator"] == 1
    assert words(draw("counter", level="gate"))["flip-flop"] == 3


@pytest.mark.parametrize("level", ["neuron", "gate", "layer"])
def test_boxes_lie_apart_and_inside_the_picture(level):
    for source in *list_examples(), *(random_circuit(seed, seed % 2 == 1, width=2) for seed in range(4)):
        svg = draw(source, level=level)
        _, _, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
        left, top, right, bottom = np.array(list(outlines(svg))).T
        assert min(left) >= 0 and min(top) >= 0 and max(right) <= width and max(bottom) <= height
        across, down = left[:, None] < right, top[:, None] < bottom
        assert (across & across.T & down & down.T).sum() == len(left)


def test_names_stay_text():
    names = ["</svg>", "P<Q", 'a"b&c', "雪"]
    circuit = Circuit("<x>", names, ["y>"], [Neuron("y>", excite=names, threshold=2)])
    for level in "neuron", "gate", "layer":
        assert {*names, "y>"} <= set(words(draw(circuit, level=level)))


def test_a_large_network_is_drawn_by_layer():
    circuit = Circuit("net", {"x": 784}, ["h"], [Layer("h", "x", np.ones((64, 784), int), 1)])
    assert {"64 neurons", "50,176 weights"} <= set(words(draw(circuit)))
    with pytest.raises(InputError, match="--neuron"):
        draw(circuit, level="gate")


def test_circuits_show_themselves_in_jupyter():
    spec = load("xor")
    assert spec._repr_mimebundle_() == spec.circuit._repr_mimebundle_() == {"image/svg+xml": draw("xor")}
    assert words(draw(spec, level="gate")._repr_svg_())["half"] == 3


def test_a_deep_netlist_is_a_row_of_layers():
    neurons = [Neuron(f"n{i}", excite=["a", *(f"n{j}" for j in range(i))], threshold=1) for i in range(24)]
    svg = draw(Circuit("deep", ["a"], ["n23"], neurons))
    assert (kinds(svg)["node layer"], kinds(svg)["wire"]) == (8, 9)
