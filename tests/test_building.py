import errno
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mcp2hdl import Circuit, Delay, Design, InputError, Neuron, Options, build, load, publishing

SPEC = """
name = "{}"
inputs = ["a", "b"]
outputs = ["y"]
neuron.y = {{ excite = ["a", "b"], threshold = {} }}
"""


def snapshot(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_the_files_and_the_json_beside_them(cli):
    result = cli("build", "counter", "--pipeline", "1", "--clock", "50MHz", "--clock-enable", "--json")
    said, facts = json.loads(result.stdout), json.loads(Path("build/counter/counter.json").read_text())
    assert said["passed"] and said["check"]["verdict"] == "proved"
    assert [Path(each).name for each in said["files"]] == [*facts["files"], "counter.json"]
    assert [port["name"] for port in facts["ports"]][:3] == ["clk", "rst", "ce"] and facts["latency"] == 1
    assert (
        "create_clock -name clk -period 20.000 [get_ports {clk}]"
        in Path("build/counter/counter.sdc").read_text()
    )


def test_no_side_file_outlives_its_options(tmp_path):
    build("majority", tmp_path, Options("xc7", stages=1), verify=False)
    assert {"majority_cells.v", "majority.xdc"} < snapshot(tmp_path).keys()
    build("majority", tmp_path, verify=False)
    assert snapshot(tmp_path).keys() == {"majority.v", "majority_tb.v", "majority.json"}


def test_a_users_own_side_files_stay(tmp_path, caplog):
    build("latch", tmp_path, verify=False)
    (tmp_path / "latch.sdc").write_text("my pins")
    (tmp_path / "and_.json").write_text("[1, 2]")
    for name in "latch", "latch", "and":
        build(name, tmp_path, verify=False)
    assert (tmp_path / "latch.sdc").read_text() == "my pins" and (
        tmp_path / "and_.json"
    ).read_text() == "[1, 2]"
    assert "latch.sdc is not as a build left it" in caplog.text


def test_several_specs_share_a_folder_and_stuck_neurons_are_named(cli):
    Path("never.toml").write_text(SPEC.format("never", 3))
    result = cli("build", "never.toml", "movie", "-o", "out", "--no-verify")
    assert "'y' can never fire" in result.stderr and result.stdout.count("not checked") == 2
    assert {"never.v", "movie.v"} < snapshot("out").keys()


@pytest.mark.parametrize("names", [("a-b", "a_b"), ("Gate", "gate"), ("gate", "gate_tb")])
def test_two_specs_that_would_write_one_file_are_refused(cli, names):
    for file, name in zip(("one.toml", "two.toml"), names, strict=True):
        Path(file).write_text(SPEC.format(name, 1))
    result = cli("build", "one.toml", "two.toml", "-o", "out")
    assert result.exit_code == 2 and "one.toml and two.toml would both write" in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("writable", [(), "q"])
def test_a_circuit_without_inputs(tmp_path, writable):
    circuit = Circuit("blink", [], ["q"], [Neuron("q", {"held": -1}, threshold=0), Delay("held", "q")])
    assert build(circuit, tmp_path, Options(writable=writable)).passed
    with pytest.raises(InputError, match="no rows to stream"):
        build(circuit, tmp_path, Options(stream=True))


def test_a_file_where_the_folder_should_be(cli):
    Path("out").write_text("mine")
    result = cli("build", "movie", "-o", "out/below")
    assert result.exit_code == 2 and "out: this is a file" in result.stderr


def test_a_failed_check_leaves_the_earlier_build(cli, monkeypatch):
    Path("gate.toml").write_text(SPEC.format("gate", 1))
    cli("build", "gate.toml", "--no-verify")
    before = snapshot("build/gate")
    Path("gate.toml").write_text(SPEC.format("gate", 2))
    with monkeypatch.context() as patch:
        patch.setattr(Design, "verilog", before["gate.v"].decode())
        result = cli("build", "gate.toml")
    assert result.exit_code == 1 and "refuted" in result.stdout
    assert before.items() < snapshot("build/gate").items()
    assert cli("build", "gate.toml").exit_code == 0 and snapshot("build/gate").keys() == before.keys()


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_leaves_the_earlier_build(tmp_path, monkeypatch, mishap):
    design, write = Design(load("movie").circuit), Path.write_bytes
    publishing.publish(tmp_path, design, {"movie.v": "old", "movie_tb.v": "old", "movie.sdc": "old"})
    before = snapshot(tmp_path)

    def failing(path, content):
        write(path, content[:1] if path.suffix == ".json" else content)
        if path.suffix == ".json":
            raise mishap

    monkeypatch.setattr(Path, "write_bytes", failing)
    with pytest.raises((InputError, KeyboardInterrupt)):
        publishing.publish(tmp_path, design, {"movie.v": "new", "movie_tb.v": "new"})
    assert snapshot(tmp_path) == before


def test_builds_at_once_never_mix_their_files(tmp_path):
    design = Design(load("movie").circuit)
    sets = [dict.fromkeys(["movie.v", "movie_tb.v", side], side) for side in ("movie.sdc", "movie.xdc")]
    for _ in range(10):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda files: publishing.publish(tmp_path, design, files), sets))
        assert {key: text.decode() for key, text in snapshot(tmp_path).items() if key != "movie.json"} in sets


def test_the_lock_of_a_killed_build_is_passed_over(tmp_path):
    (tmp_path / ".movie.lock").mkdir()
    os.utime(tmp_path / ".movie.lock", (0, 0))
    publishing.publish(tmp_path, Design(load("movie").circuit), {"movie.v": ""})
    assert snapshot(tmp_path).keys() == {"movie.v", "movie.json"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("counter", Options("ice40", stages=1, writable="add[1]")),
        ("ripple_adder", Options(beat=8, clock_enable=True, writable="all")),
        ("xor", Options(fold=(1, 1), baud=2_000_000, clock=12, writable="all")),
    ],
)
def test_a_wrapper_is_lint_clean_and_passes_its_testbench(tmp_path, need, name, options):
    need("iverilog", "verilator")
    files = [path for path in build(name, tmp_path, options, verify=False).files if path.suffix == ".v"]
    assert Options.stated_in(files[0].read_text()) == options
    subprocess.run(["verilator", "--lint-only", "-Wall", files[0], *files[2:]], check=True)
    subprocess.run(["iverilog", "-g2012", "-o", tmp_path / "run", *files], check=True)
    assert "PASS" in subprocess.check_output(["vvp", tmp_path / "run"], text=True)


def test_verilog_that_a_person_wrote_is_kept_aside(tmp_path):
    for number, text in enumerate(("module movie; endmodule", "// again"), 1):
        (tmp_path / "movie.v").write_text(text)
        assert build("movie", tmp_path).passed
        assert (tmp_path / f"movie.v.{number}.bak").read_text() == text
    (tmp_path / "movie.json").unlink()
    build("movie", tmp_path, Options(textbook=True))
    assert len(list(tmp_path.glob("*.bak"))) == 2
