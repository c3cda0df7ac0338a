"""Each of these would take gigabytes if it were refused only after being built."""

import tracemalloc

import pytest

from mcp2hdl import InputError, load
from mcp2hdl.spec import reading

WIDE = 'inputs.x = 1_000_000\noutputs = ["y0"]\n'
HUGE = "0x" + "f" * 5000
TOO_MANY = "more weights and wires than the limit"
CASES = {
    "wide": ('inputs.x = 2_000_000_000\noutputs = ["x"]', "from 1 to 1,000,000 bits wide"),
    "number": ('inputs.x.bits = 257\noutputs = ["x"]', "at most 256 bits"),
    "neurons": (WIDE + "".join(f'neuron.y{n} = {{excite="x", threshold=1}}\n' for n in range(999)), TOO_MANY),
    "vetoes": (WIDE + "neuron.y0.threshold = 1\nneuron.y0.veto = [" + '"x",' * 999 + "]", TOO_MANY),
    "outputs": ("inputs.x = 1_000_000\noutputs = " + str([f"x[{n}..-1]" for n in range(999)]), TOO_MANY),
    "winner": (WIDE + 'winner.y0.from = "x"', TOO_MANY),
    "weight": (WIDE + f"neuron.y0 = {{ weights.x = {HUGE}, threshold = 1 }}", "at most 1,024 bits"),
    "matrix": (WIDE + f'sum.y0 = {{ from = "x[0]", weights = [[{HUGE}]] }}', "at most 1,024 bits"),
    "width": (f'inputs.x = {HUGE}\noutputs = ["x"]', "at most 1,024 bits"),
    "cases": ('inputs.x = 64\noutputs = ["x[0]"]\nexpect.table = "x x[0]_out\\n- 1"', "1,048,576 cases"),
}


def refusal(path):
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as caught:
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 200_000_000
    finally:
        tracemalloc.stop()
    return str(caught.value)


@pytest.mark.parametrize("case", CASES)
def test_past_a_limit(case, tmp_path):
    text, message = CASES[case]
    (tmp_path / "big.toml").write_text(text)
    assert message in refusal(tmp_path / "big.toml")


@pytest.mark.parametrize(
    ("levels", "repeat", "message"),
    [(2, 10_000, "the limit is 1,000,000"), (40, 2, "the limit is 1,000,000"), (60, 1, "more than 50 deep")],
)
def test_parts_of_parts(levels, repeat, message, tmp_path):
    (tmp_path / "0.toml").write_text('outputs = ["y"]\nneuron.y.threshold = 0')
    for level in range(levels):
        part = f'part.p = {{ spec = "{level}.toml", repeat = {repeat} }}'
        (tmp_path / f"{level + 1}.toml").write_text(f'outputs = ["y"]\nbus.y.from = "p.y[0]"\n{part}')
    assert message in refusal(tmp_path / f"{levels}.toml")


def test_large_files_are_not_opened(tmp_path):
    with (tmp_path / "w.csv").open("wb") as file:
        file.truncate(reading.MAX_FILE_BYTES + 1)
    (tmp_path / "net.toml").write_text('inputs.x = 1\noutputs = "y"\nsum.y = { from="x", weights="w.csv" }')
    assert "'w.csv' is larger than the limit" in refusal(tmp_path / "net.toml")
    assert "a spec is a file of at most" in refusal(tmp_path / "w.csv")
