import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mcp2hdl import ClassicNeuron, InputError, in_verilog, learn, load, predict, score


def test_breast_cancer_gives_the_textbook_figures(cancer):
    train, test = cancer
    learned = learn(train, "diagnosis", test=test, method="classic")
    assert learned.threshold == 28
    assert (learned.train.right, learned.train.rows) == (385, 455)
    assert (learned.test.right, learned.test.rows) == (96, 114)
    assert [trial.threshold for trial in learned.trials] == list(range(31))
    assert learned.rule.startswith("benign if at least 28 of these 30 hold")
    assert learned.spec.encoder == load("breast_cancer").encoder


def test_icarus_gives_the_textbook_answer_on_every_row(cancer, need):
    need("iverilog")
    table, train = pd.concat(cancer), cancer[0].drop(columns="diagnosis")
    low = table[train.columns] <= (train.min() + train.max()) / 2
    expected = np.where(low.sum(axis=1) >= 28, "benign", "malignant").tolist()
    assert len(expected) == 569
    assert predict("breast_cancer", table, run=in_verilog(simulator="icarus")) == expected
    assert score("breast_cancer", table).right == 385 + 96


def test_ties_go_to_the_smallest_threshold_and_the_later_label():
    rows = {"a": [0, 1], "b": [0, 1], "c": [0, 1], "y": ["off", "on"]}
    assert learn(rows, "y", method="classic", test_fraction=0).threshold == 1
    useless = {"a": [0, 1, 0, 1], "y": ["cat", "cat", "dog", "dog"]}
    assert learn(useless, "y", method="classic", test_fraction=0).spec.encoder.labels == ("cat", "dog")


def test_the_earlier_label_fires_where_that_is_better():
    learned = learn(
        {"size": [1, 2, 8, 9], "y": ["ant", "ant", "bear", "bear"]}, "y", method="classic", test_fraction=0
    )
    assert "with ant as the label that fires" in str(learned)
    assert predict(learned.spec, {"size": [5, 5.01, -100, 100]}) == ["ant", "bear", "ant", "bear"]


def test_cuts_come_from_the_training_rows_alone():
    train, test = {"x": [0, 2, 10], "y": [1, 1, 0]}, {"x": [1000, 4], "y": [0, 1]}
    assert learn(train, "y", test=test, method="classic").rule.startswith("y is 1 if x <= 5")


def test_command_prints_each_threshold_and_splits_by_class(cli):
    lines = [f"{'yes' if i % 2 else 'no'},{i % 7},{'buy' if i < 10 else 'skip'}" for i in range(50)]
    Path("t.csv").write_text("\n".join(["cheap,mass,choice", *lines]))
    arguments = "learn", "t.csv", "--label", "choice", "--method", "classic", "-o", "t.toml"
    assert cli(*arguments).stdout.split()[:4] == ["b", "loss", "accuracy", "0"]
    report = json.loads(cli(*arguments, "--json").stdout)
    assert sorted(map(sum, report["test"]["confusion"])) == [2, 8]


def test_more_than_two_labels_are_refused():
    with pytest.raises(InputError, match="tells 2 labels apart, not 3"):
        learn({"x": [1, 2, 3], "y": list("abc")}, "y", method="classic")


def test_the_class_with_a_given_threshold():
    neuron = ClassicNeuron(b=2)
    assert neuron.model([1, 0, 1]) == 2
    assert neuron.predict([[1, 0, 1], [0, 0, 1]]).tolist() == [1, 0]
    with pytest.raises(InputError, match="must be 0 or 1"):
        neuron.model([2, 0])
    with pytest.raises(InputError, match="no threshold yet"):
        ClassicNeuron().predict([[1]])


def test_the_class_fits_raw_rows(cancer):
    (rows, labels), (test_rows, test_labels) = ((t.iloc[:, :-1].to_numpy(), t["diagnosis"]) for t in cancer)
    neuron = ClassicNeuron().fit(rows, labels)
    assert neuron.b == 28
    assert (neuron.predict(test_rows) == test_labels).sum() == 96
    assert predict(neuron.spec, test_rows) == neuron.predict(test_rows).tolist()


def test_a_spec_names_a_data_file_for_its_threshold(tmp_path):
    (tmp_path / "d.csv").write_text("a,b,c,stop,y\n1,0,0,0,no\n1,1,0,0,yes\n1,1,1,0,yes\n1,1,1,1,no\n")
    spec = tmp_path / "s.toml"
    spec.write_text(
        'inputs = ["a", "b", "c", "stop"]\noutputs = ["y"]\n[neuron.y]\nexcite = ["a", "b", "c"]\n'
        'veto = ["stop"]\nthreshold = { data = "d.csv", label = "y" }\n'
    )
    assert predict(spec, {"a": [1, 0], "b": [0, 1], "c": [0, 1], "stop": [0, 0]}) == [0, 1]
    (tmp_path / "d.csv").write_text("a,b,c,stop,y\n1,0,0.5,0,no\n")
    with pytest.raises(InputError, match=r"d.csv:2: column 'c' holds '0.5'"):
        load(spec)


@pytest.mark.parametrize("labels", [[0, 0, 0, 1], ["a", "b", "c", "c"]])
def test_the_perceptron_settles_on_separable_rows(labels):
    rows = {"p": [0, 0, 1, 1], "q": [0, 1, 0, 1], "y": labels}
    learned = learn(rows, "y", method="perceptron", test_fraction=0)
    assert "It settled" in str(learned)
    assert predict(learned.spec, rows) == labels


def test_the_perceptron_says_that_it_cannot_learn_xor(monkeypatch):
    monkeypatch.setattr("mcp2hdl.learning.perceptron._ROW_VISITS", 100)
    learned = learn(
        {"p": [0, 0, 1, 1], "q": [0, 1, 0, 1], "y": [0, 1, 1, 0]}, "y", method="perceptron", test_fraction=0
    )
    assert "had not settled" in str(learned)
    assert learned.train.right == 3
