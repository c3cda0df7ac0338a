import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp2hdl.tools import builtin_yosys

READ = ["-q", "-p", "read_verilog in.v; write_json out.json"]
ENDLESS = "module m; integer i; reg r; always @* for (i = 0; i < 2; i = i) r = 0; endmodule"


def folder_with(folder, verilog):
    folder.mkdir()
    (folder / "in.v").write_text(verilog)
    return folder


def test_it_reports_its_status_and_its_errors(tmp_path):
    good = folder_with(tmp_path / "good one", "module named; endmodule")
    assert builtin_yosys.run(READ, good).returncode == 0
    assert "named" in (good / "out.json").read_text()
    failed = builtin_yosys.run(READ, folder_with(tmp_path / "bad", "module m;\nassign"))
    assert failed.returncode == 1
    assert "in.v:" in failed.stdout


def test_it_sees_only_its_folder(tmp_path):
    outside = folder_with(tmp_path / "outside", "module m; endmodule") / "in.v"
    for number, name in enumerate([outside.as_posix(), "../outside/in.v"]):
        result = builtin_yosys.run(READ, folder_with(tmp_path / str(number), f'`include "{name}"\n'))
        assert "include file" in result.stdout


def test_a_time_limit_stops_only_its_own_run(tmp_path):
    endless = folder_with(tmp_path / "endless", ENDLESS)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(builtin_yosys.run, READ, endless, seconds) for seconds in (0.01, 0.5)]
    for each in runs:
        with pytest.raises(TimeoutError):
            each.result()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_it_runs_in_a_forked_child(tmp_path):
    folder = folder_with(tmp_path / "bad", "module m;\nassign")
    here = builtin_yosys.run(READ, folder)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(builtin_yosys.run, (READ, folder)).get(60)
    assert (there.returncode, there.stdout) == (here.returncode, here.stdout)


def test_a_caller_that_stops_waiting_leaves_the_run_its_memory(tmp_path, monkeypatch):
    """As a second Ctrl-C does. Freeing that memory would crash the process."""
    pools, shutdown = [], ThreadPoolExecutor.shutdown
    monkeypatch.setattr(ThreadPoolExecutor, "shutdown", lambda pool, wait: pools.append(pool))
    with pytest.raises(TimeoutError):
        builtin_yosys.run(READ, folder_with(tmp_path / "endless", ENDLESS), 0.01)
    shutdown(*pools)
