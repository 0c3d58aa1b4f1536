import numpy as np
import pandas as pd
import pytest

from selector.tables.cells import as_numbers, stray_text, with_missing_codes
from selector.tables.reading import AmbiguousReading


@pytest.mark.parametrize(
    ("cell", "number"),
    {
        " +1.5e3 ": 1500,
        "$1,234": 1234,
        "-$5": -5,
        "($1,234.50)": -1234.5,
        "5-": -5,
        "−0,125": -0.125,
        "1.234.567,5 €": 1234567.5,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "12.5%": 12.5,
        "70 kg": 70,
    }.items(),
)
def test_a_number_is_found_however_it_is_dressed(cell, number):
    assert as_numbers(pd.Series([cell])).tolist() == [number]


@pytest.mark.parametrize("cell", ["1Story", "1,2,3", "1-2", "<5", "0x10", "inf", "1e999", "(5", "2024-01-02", "", None])
def test_other_cells_are_not_numbers(cell):
    assert as_numbers(pd.Series([cell, "1"])).isna().tolist() == [True, False]


def test_an_ambiguous_column_needs_the_decimal_mark():
    column = pd.Series(["1,234", "5"], name="x")
    with pytest.raises(AmbiguousReading, match="`1,234`"):
        as_numbers(column)
    assert as_numbers(column, decimal=".").tolist() == [1234, 5]


@pytest.mark.parametrize(
    ("cells", "stray"), [(["1", "2", "tbd", None], "tbd"), (["$1", "$2", "€3"], "€3"), (["5%", "7%", "0.06"], "0.06")]
)
def test_stray_cells_are_named_on_the_columns_index(cells, stray):
    assert stray_text(pd.Series(cells, index=range(10, 10 + len(cells)))).to_dict() == {12: stray}


def test_a_measurement_that_is_mostly_unknown_is_still_numeric():
    assert len(stray_text(pd.Series([*map(str, range(40)), *["unknown"] * 60]))) == 60


@pytest.mark.parametrize(
    "column",
    [
        ["a", "b", "1"],
        ["1B", "2B", "SS", "23", "32"],
        [1.5, 2.5],
        ["1", "2"],
        pd.array([], "str"),
        ["x" * n for n in range(300)],
    ],
)
def test_other_columns_have_no_strays(column):
    assert stray_text(pd.Series(column)).empty


def test_missing_codes_apply_to_every_type_and_leave_the_original_alone():
    data = pd.DataFrame(
        {"n": [-99, 1], "t": ["tbd", "2.5"], "w": ["tbd", "a"], "c": pd.Categorical(["tbd", "a"]), "k": [1, 2]}
    )
    expected = pd.DataFrame(
        {"n": [np.nan, 1], "t": [np.nan, 2.5], "w": [None, "a"], "c": pd.Categorical([None, "a"]), "k": [1, 2]}
    )
    pd.testing.assert_frame_equal(with_missing_codes(data, ["-99", "tbd"]), expected)
    assert data.notna().all(axis=None)
