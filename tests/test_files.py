import pytest

from mcp2hdl import InputError
from mcp2hdl.files import read_text, replacing, write_files


def test_a_byte_order_mark_is_not_text(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    assert read_text(tmp_path / "a") == "one\ntwo"


def test_another_encoding_is_named_with_its_line(tmp_path):
    (tmp_path / "a").write_bytes(b"one\ngr\xf6\xdfe")
    with pytest.raises(InputError, match="a:2: this is not UTF-8"):
        read_text(tmp_path / "a")


def test_an_interrupt_leaves_the_earlier_file_and_no_draft(tmp_path):
    path = tmp_path / "a"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a", "earlier")]


def test_no_file_is_replaced_unless_all_can_be_written(tmp_path):
    (tmp_path / "a").write_text("earlier")
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="this is a folder"):
        write_files({tmp_path / "a": "later", tmp_path / "b": "later"})
    assert (tmp_path / "a").read_text() == "earlier"
