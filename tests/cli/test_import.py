import json

import pytest

TABLE = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"


@pytest.fixture(autouse=True)
def table(need, tmp_path):
    need(module="scipy")
    (tmp_path / "xor.csv").write_text(TABLE)


def test_a_table_comes_back_from_its_spec(cli):
    result = cli("import", "xor.csv", "-o", "xor.toml")
    assert result.exit_code == 0 and "exhaustive" in result.stdout and "wrote xor.toml" in result.stderr
    assert cli("table", "xor.toml").stdout == TABLE


def test_an_expression_and_json(cli, tmp_path):
    facts = json.loads(cli("import", "go = a & (b | !c)", "--json").stdout)
    assert (facts["spec"], facts["neurons"], facts["check"]["strength"]) == (None, 1, "exhaustive")
    assert (facts["outputs"][0]["weights"], facts["outputs"][0]["threshold"]) == ([2, 1, -1], 2)
    assert [path.name for path in tmp_path.iterdir()] == ["xor.csv"]


def test_an_edited_spec_is_kept(cli, tmp_path):
    for _ in range(2):
        assert cli("import", "xor.csv", "-o", "xor.toml").exit_code == 0
    spec = tmp_path / "xor.toml"
    spec.write_text(edited := "# mine\n" + spec.read_text())
    assert cli("import", "xor.csv", "-o", spec).exit_code == 2 and spec.read_text() == edited
    assert cli("import", "xor.csv", "-o", spec, "--force").exit_code == 0 and spec.read_text() != edited


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.pla"], "missing.pla"),
        (["xor.csv", "-o", "xor.csv", "--force"], "its own source"),
        (["xor.csv", "--outputs", "z"], "no column 'z'"),
        (["xor.csv", "--scores"], "for ONNX networks"),
        (["xor.csv", "--format", "bliff"], "did you mean 'blif'"),
        (["xor.csv", "--bits", "a"], "A=4"),
        (["a & b", "--scores"], "are for files"),
        (["design.v"], "write_blif"),
    ],
)
def test_bad_arguments(cli, tmp_path, arguments, message):
    result = cli("import", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert (tmp_path / "xor.csv").read_text() == TABLE
