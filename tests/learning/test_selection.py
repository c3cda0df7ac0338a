"""The default learner, on tables whose right answer is known."""

import itertools

import numpy as np
import pandas as pd
import pytest

from mcp2hdl import InputError, Options, in_verilog, learn, load, predict, score
from mcp2hdl.lower import area, lower

pytestmark = pytest.mark.usefixtures("sklearn")


def mixed_table(rows=300):
    """Sick with a fever, or in the north with a cough. The rest is noise, gaps and clutter."""
    random = np.random.RandomState(0)
    table = pd.DataFrame(
        {
            "patient id": random.permutation(rows) + 5000,
            "temperature": random.normal(37.5, 1, rows).round(1),
            "region": random.choice(["north", "south", "east"], rows),
            "cough": random.choice(["yes", "no"], rows),
            "height": np.where(random.rand(rows) < 0.1, np.nan, random.normal(170, 9, rows)),
            "clinic": "A",
        }
    )
    sick = (table["temperature"] >= 38) | ((table["region"] == "north") & (table["cough"] == "yes"))
    return table.assign(state=np.where(sick, "sick", "well"))


def weights_of(circuit):
    for element in circuit.elements:
        weights = getattr(element, "weights", ())
        yield from np.concatenate(
            [np.ravel(w) for w in weights.values()] if hasattr(weights, "values") else weights
        )


def test_a_mixed_table_from_file_to_hardware(tmp_path, caplog):
    mixed_table().to_csv(tmp_path / "t.csv", index=False)
    learned = learn(tmp_path / "t.csv", "state", tmp_path / "a.toml", plot=tmp_path / "a.svg")
    assert learned.test.accuracy >= 0.98 and learned.luts <= 6
    assert "constant: 'clinic'" in caplog.text and "'patient id'" in caplog.text
    assert "temperature" in learned.rule and "height" not in learned.rule
    assert sum(size.chosen for size in learned.sweep) == 1
    assert "Accuracy against area" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert score(tmp_path / "a.toml", tmp_path / "t.csv").right == learned.train.right + learned.test.right
    strange = {"cough": ["yes"] * 3, "region": ["Mars", None, "NORTH"], "temperature": [1e9, -1e9, None]}
    assert predict(tmp_path / "a.toml", strange) == ["sick", "well", "sick"]


def test_the_same_data_gives_the_same_spec_whatever_the_test_rows_hold():
    table, specs = mixed_table(80), []
    for scale in 1, 1000:
        test = table[60:].assign(temperature=table["temperature"] * scale)
        specs.append(learn(table[:60], "state", test=test, hidden=0).spec)
    assert specs[0] == specs[1]


def test_ternary_weights_and_raw_inputs_that_agree_at_the_cuts(cancer, tmp_path):
    train, test = (each.filter(regex="worst (area|texture|smoothness)|diagnosis") for each in cancer)
    learned = learn(
        train, "diagnosis", tmp_path / "raw.toml", test=test, method="ternary", raw_inputs=True, hidden=0
    )
    assert learned.test.accuracy >= 0.92
    spec = load(tmp_path / "raw.toml")
    assert set(weights_of(spec.circuit)) <= {-1, 0, 1}
    assert all(shape.is_number for shape in spec.circuit.inputs.values())
    on_the_grid = {
        rule.columns[0]: rule.offset + rule.step * np.random.RandomState(place).randint(-5, 260, 2000)
        for place, rule in enumerate(spec.encoder.inputs.values())
    }
    assert predict(spec, on_the_grid, run=in_verilog()) == predict(spec, on_the_grid)


@pytest.mark.parametrize("bits", [2, 4, 8])
def test_parity(bits):
    rows = np.array(list(itertools.product([0, 1], repeat=bits)))
    learned = learn(np.column_stack([rows, rows.sum(axis=1) % 2]), bits + 1)
    assert predict(learned.spec, rows) == (rows.sum(axis=1) % 2).tolist()


def test_tic_tac_toe_as_published(outside):
    learned = learn(outside("data/tables/tic-tac-toe.data"), 10)
    assert learned.test.accuracy == 1
    assert learned.rule.startswith("positive if at least 1 of these 8")


def test_a_wide_table_is_narrowed_to_the_columns_that_matter(monkeypatch):
    monkeypatch.setattr("mcp2hdl.learning.validation._MOST_VARIABLES", 3)
    rows = np.random.RandomState(0).normal(size=(150, 20))
    learned = learn(np.column_stack([rows, rows[:, 7] + rows[:, 18] > 0]), -1, hidden=0)
    assert learned.test.accuracy >= 0.9


def test_a_sweep_judges_every_size_and_changes_no_choice():
    plain, swept = (learn(mixed_table(100), "state", hidden=0, sweep=sweep) for sweep in (False, True))
    assert plain.spec == swept.spec
    assert [size.luts for size in swept.sweep if size.chosen] == [plain.luts] and len(swept.sweep) > 2


def test_a_hidden_layer_learns_a_ring():
    points = np.random.RandomState(0).normal(size=(300, 2))
    table = pd.DataFrame(points, columns=["x", "y"]).assign(inside=np.hypot(*points.T) < 1.2)
    learned = learn(table, "inside", hidden=6)
    assert learned.test.accuracy >= 0.9
    assert score(learned.spec, table).right == learned.train.right + learned.test.right


def test_several_classes_within_a_limit():
    from sklearn.datasets import load_wine

    table = load_wine(as_frame=True).frame
    learned = learn(table.iloc[:, -5:], "target", max_luts=60, target="ice40", raw_inputs=True, hidden=0)
    assert area(lower(learned.spec.circuit, Options(target="ice40"))) == learned.luts <= 60
    assert score(learned.spec, table).right == learned.train.right + learned.test.right >= 0.92 * len(table)


def test_class_weights_find_a_rare_label():
    random = np.random.RandomState(0)
    rare = np.arange(600) < 30
    table = {"x": random.normal(size=600) + 1.5 * rare, "y": np.where(rare, "rare", "usual")}
    found = [
        learn(table, "y", class_weight=each, hidden=0).train.confusion[0][0] for each in (None, "balanced")
    ]
    assert found[0] <= 10 and found[1] >= 16
    with pytest.raises(InputError, match="there is no label 'rar'; did you mean 'rare'"):
        learn(table, "y", class_weight={"rar": 3})


def test_noise_gives_a_tiny_model_that_still_builds():
    random = np.random.RandomState(1)
    table = pd.DataFrame(random.normal(size=(200, 3)), columns=list("abc")).assign(y=random.rand(200) < 0.15)
    learned = learn(table, "y")
    assert learned.luts <= 4
    assert score(learned.spec, table).accuracy >= 0.8
