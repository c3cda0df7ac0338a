import numpy as np
import pandas as pd
import pytest

from mcp2hdl import InputError
from mcp2hdl.encoder import read_table

CLEAN = "mass,town,ok\n1.5,Köln,yes\n1200.25,New York,no\n?,Köln,yes\n"
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1200.25", "1.200,25"),
    "quoted": CLEAN.replace("1200.25", '"1,200.25"').replace("?", "NA"),
    "units": CLEAN.replace("1200.25", '"$1,200.25"').replace("1.5", "150%"),
    "tabs": CLEAN.replace(",", "\t").replace("?", ""),
    "spaces": CLEAN.replace(",", " , "),
    "title": "Survey of towns,,\n\n" + CLEAN + ",,\n\n",
    "trailing": CLEAN.replace("\n", ",\n"),
}


def assert_clean(table):
    assert table.names == ("mass", "town", "ok")
    np.testing.assert_array_equal(table["mass"].numbers, [1.5, 1200.25, np.nan])
    assert table["Town"].categories[0] == ["Köln", "New York"]
    assert table[3].numbers.tolist() == [1, 0, 1]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(tmp_path, form):
    (tmp_path / "t.csv").write_bytes(SAVED[form].encode())
    assert_clean(read_table(tmp_path / "t.csv"))


def test_a_workbook(tmp_path, need):
    need(module="openpyxl")
    frame = pd.DataFrame(
        {"mass": [1.5, 1200.25, None], "town": ["Köln", "New York", "Köln"], "ok": [True, False, True]}
    )
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2)
    assert_clean(read_table(tmp_path / "t.xlsx"))


@pytest.mark.parametrize(
    ("text", "rows"), [("1,2,a\n3,4,b\n5,6,a\n", 3), ("x,o,won\no,x,won\nx,o,lost\n", 3)]
)
def test_a_table_without_a_header(tmp_path, text, rows):
    (tmp_path / "t.data").write_text(text)
    assert len(read_table(tmp_path / "t.data")) == rows
    assert len(read_table(tmp_path / "t.data", header=True)) == rows - 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b"a,b\n1,2\n1,2,3\n4,5\n", "t.csv:3: this row has 3 cells"),
        ("t.csv", b"a,b\n1,K\xf6ln\n", "t.csv:2: this is not UTF-8"),
        ("t.csv", b"a,b\n", "a header and no rows"),
        ("t.csv", b"a,b\nc,d\n", "--header or --no-header"),
        ("t.npy", b"a,b\n", "not a .npy file"),
        ("t.ods", b"", "save the table as .csv or .xlsx"),
    ],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_two_columns_of_one_name_are_not_confused(tmp_path):
    (tmp_path / "t.csv").write_text("a,a\n1,2\n")
    with pytest.raises(InputError, match="columns 1 and 2 are both named 'a'"):
        read_table(tmp_path / "t.csv")["a"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_row_may_be_longer_than_a_cell_may(tmp_path, separator):
    names = [f"{'sensor' * 20}_{index}" for index in range(1500)]
    rows = [names, ["1.5"] * 1500, ["2"] * 1500]
    (tmp_path / "wide.csv").write_text("\n".join(map(separator.join, rows)))
    assert read_table(tmp_path / "wide.csv").names == tuple(names)


def test_an_endless_row_is_refused_for_its_length(tmp_path):
    (tmp_path / "wide.csv").write_text("a," * 1_500_000)
    with pytest.raises(InputError, match=r"wide\.csv: a row has at most 20,000 columns"):
        read_table(tmp_path / "wide.csv")
