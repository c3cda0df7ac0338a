"""Each spec in bad/ marks its faults: "#! text" on the line that must get a message with that text."""

import re
import shutil
from pathlib import Path

import pytest

from mcp2hdl import InputError, load

BAD = Path(__file__).parent / "bad"
SPECS = Path(__file__).parents[2] / "specs"


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    shutil.copytree(SPECS, root / "specs")
    folder = shutil.copytree(BAD, root / "tests" / "spec" / "bad")
    for path in folder.iterdir():
        path.write_bytes(re.sub(rb" *#! .*", b"", path.read_bytes()))
    return folder


@pytest.mark.parametrize("name", sorted(path.name for path in BAD.glob("*.toml")))
def test_every_fault_is_reported_once_on_its_line(name, unmarked):
    with pytest.raises(InputError) as caught:
        load(unmarked / name)
    left = list(caught.value.problems)
    assert {problem.file for problem in left} == {unmarked / name}
    for number, line in enumerate((BAD / name).read_text(encoding="utf-8").split("\n"), 1):
        for wanted in line.split(" #! ")[1:]:
            found = [each for each in left if each.line == number and wanted in each.message]
            assert found, f"line {number} lacks {wanted!r}:\n{caught.value}"
            left.remove(found[0])
    assert left == []


def test_the_command_shows_the_line_with_a_caret_and_keeps_earlier_output(cli):
    spec = Path("gate.toml")
    spec.write_text('inputs = ["a"]\noutputs = ["y"]\n[neuron.y]\nexcite = ["a", "aa"]\nthreshold = 1\n')
    earlier = Path("build/gate/gate.v")
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    result = cli("build", spec)
    assert (result.exit_code, result.stdout, earlier.read_text()) == (2, "", "earlier")
    assert result.stderr == (
        "error: gate.toml:4:16: nothing is named 'aa'; did you mean 'a'?\n"
        '    excite = ["a", "aa"]\n'
        "                   ^\n"
    )


def test_a_fault_in_a_part_names_that_file_once(tmp_path):
    (tmp_path / "inner.toml").write_text('inputs = ["a"]\noutputs = ["b"]\n')
    parts = "".join(f'part.{name} = {{ spec = "inner.toml", inputs = {{ a = "a" }} }}\n' for name in "pq")
    (tmp_path / "outer.toml").write_text(f'inputs = ["a"]\noutputs = ["p.b"]\n{parts}')
    with pytest.raises(InputError) as caught:
        load(tmp_path / "outer.toml")
    assert [(each.file.name, each.line) for each in caught.value.problems] == [("inner.toml", 2)]


def test_parts_that_include_each_other_show_the_route(tmp_path):
    for name, other in ("a", "b"), ("b", "a"):
        (tmp_path / f"{name}.toml").write_text(f'outputs = ["p.y"]\npart.p.spec = "{other}.toml"\n')
    with pytest.raises(InputError, match=r"b\.toml:2:.*a\.toml -> b\.toml -> a\.toml"):
        load(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        ('outputs = ["y"]'.encode("utf-16"), "save the file as UTF-8"),
        (b"# caf\xe9\n", ":1: this is not UTF-8"),
        (b"outputs = " + b"[" * 5000, "nested too deeply"),
        (b'outputs = ["y"]\nneuron.y.threshold = ' + b"9" * 5000, "too long"),
    ],
    ids=["empty", "utf-16", "latin-1", "deep", "long"],
)
def test_a_file_that_is_no_spec(content, message, tmp_path):
    (tmp_path / "odd.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"odd\.toml.*{message}"):
        load(tmp_path / "odd.toml")
