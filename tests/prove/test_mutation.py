"""The quick part of benchmarks/mutation.py."""

from dataclasses import replace

import pytest

from benchmarks.faults import small_designs, wide_designs
from benchmarks.mutation import STYLES, outcomes


@pytest.mark.parametrize(
    ("design", "options"),
    [
        ("layers", STYLES["ice40"]),
        ("vetoed", STYLES["xc7"]),
        ("winner", STYLES["textbook"]),
        ("clocked", replace(STYLES["ecp5"], stages=2, clock_enable=True)),
        ("4 of 128", STYLES["generic"]),
    ],
)
def test_no_fault_that_changes_the_function_is_proved(design, options):
    small = small_designs()
    found = list(outcomes((small | wide_designs())[design], options, 10, design in small))
    changing = [each for each in found if each.changes]
    assert len(changing) >= 4
    assert [each for each in changing if each.status == "proved"] == []
    assert any(each.status == "refuted" for each in changing)
