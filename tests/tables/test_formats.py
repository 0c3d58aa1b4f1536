import bz2
import gzip
import io
import lzma
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
import xlsxwriter

from selector.errors import InputError
from selector.tables.limits import Limits
from selector.tables.reading import read_table

FILES = Path(__file__).parent / "files"
CSV = b"x,y\n1.5,2\n2.5,4\n"
TABLE = {"x": [1.5, 2.5], "y": [2, 4]}
ODS_NUMBER = '<table:table-cell office:value-type="float" office:value="{}"/>'


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 1, row)
    return content.getvalue()


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, member in members.items():
            file.writestr(name, member)
    return content.getvalue()


def test_a_workbook_opens_on_its_first_table_and_lists_its_sheets():
    content = workbook(
        Cover=[["Survey"], ["By Ann"]],
        Blank=[],
        Data=[["Sales"], [], ["x", "y"], [1.5, 2], [2.5, 4]],
        More=[["z"], [1]],
    )
    data = read_table(content)
    assert data.to_dict("list") == TABLE
    assert (data.attrs["sheet"], data.attrs["sheets"]) == ("Data", ["Cover", "Blank", "Data", "More"])
    assert list(read_table(content, sheet="More")) == ["z"]
    with pytest.raises(InputError, match=r"no sheet called `Less`.*`Data`"):
        read_table(content, sheet="Less")


def test_a_sheets_numbers_are_exact_whatever_its_text_cells_hold():
    rows = [["x", "typed", "day"], [1.234, "1,5", date(2024, 1, 2)], [1 / 4096, "1.200,5", None], [2.345, "#N/A", None]]
    data = read_table(workbook(Data=rows))
    assert data["x"].tolist() == [1.234, 1 / 4096, 2.345]
    assert data["typed"].dropna().tolist() == [1.5, 1200.5]
    assert data["day"].dropna().tolist() == [pd.Timestamp("2024-01-02")]


def test_a_merged_cell_counts_for_each_row_of_data_that_it_spans():
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D3", "Harvest")
        sheet.write_row("B6", ["region", "rain", "y"])
        sheet.write_column("D7", [1, 2, 3, None, None, None, 4])
        sheet.merge_range("B7:B8", "north")
        sheet.merge_range("B9:B13", "south")
        sheet.merge_range("C7:C13", 1.234)
        sheet.merge_range("H7:H13", "")
    data = read_table(content.getvalue())
    assert data.to_dict("list") == {"region": ["north"] * 2 + ["south"] * 2, "rain": [1.234] * 4, "y": [1, 2, 3, 4]}
    assert "merged cells in rows 8, 9 and 13" in data.attrs["notes"][1]


def test_a_workbook_of_1904_keeps_its_dates_and_hidden_rows_and_its_errors_are_missing():
    with xlsxwriter.Workbook(content := io.BytesIO(), {"date_1904": True, "default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["day", "x"], [date(2024, 1, 31), 1], [date(1950, 2, 1)]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B3", "=1/0", value="#DIV/0!")
        sheet.set_row(1, options={"hidden": True})
    expected = pd.DataFrame({"day": pd.to_datetime(["2024-01-31", "1950-02-01"]), "x": [1, np.nan]})
    pd.testing.assert_frame_equal(read_table(content.getvalue()), expected)


def opendocument(more_rows=""):
    def row(cell, values):
        return f"<table:table-row>{''.join(map(cell.format, values))}</table:table-row>"

    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = row(text, "xy") + row(ODS_NUMBER, [1.5, 2]) + row(ODS_NUMBER, [2.5, 4]) + more_rows
    table = f'<table:table table:name="A">{rows}</table:table>'
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{table}</office:document-content>",
    }
    return archive(members)


def test_an_opendocument_sheet_is_read():
    assert read_table(opendocument()).to_dict("list") == TABLE


def test_a_stray_cell_in_an_opendocument_sheets_far_corner_is_named_as_a_cause():
    gap = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    stray = f'<table:table-cell table:number-columns-repeated="1000"/>{ODS_NUMBER.format(1)}'
    with pytest.raises(InputError, match="stray cell"):
        read_table(opendocument(f"{gap}<table:table-row>{stray}</table:table-row>"))


def test_parquet_columns_come_in_the_standard_types():
    stored = pd.DataFrame(
        {
            "n": pd.array([1, None], "Int8"),
            "cost": [Decimal("1.10"), None],
            "ok": [True, False],
            "g": pd.Categorical(["2", "1"]),
            "at": pd.to_datetime(["2024-01-02 03:00", None]).tz_localize("Europe/Paris"),
            "nested": [[1], [2]],
        },
        index=pd.Index(["a", "b"], name="id"),
    )
    data = read_table(stored.to_parquet())
    assert data.dtypes.astype(str).tolist() == ["str", "float64", "float64", "str", "category", "datetime64[us]"]
    assert data.iloc[0].tolist() == ["a", 1, 1.1, "TRUE", "2", pd.Timestamp("2024-01-02 03:00")]
    assert "`nested`" in data.attrs["notes"][0]


def test_a_far_date_in_sparks_timestamps_does_not_wrap_round():
    table = pa.table({"until": [datetime(9999, 12, 31)]})
    pyarrow.parquet.write_table(table, content := io.BytesIO(), use_deprecated_int96_timestamps=True)
    assert read_table(content.getvalue())["until"].tolist() == [datetime(9999, 12, 31)]


def test_an_spss_duration_does_not_wrap_round_and_its_missing_codes_are_missing(tmp_path):
    stored = pd.DataFrame({"took": [10, 30 * 3600], "at": [10, 3600], "income": [-9, 300]})
    formats, missing = {"took": "TIME8", "at": "TIME8"}, {"income": [{"lo": -9, "hi": -1}]}
    pyreadstat.write_sav(stored, tmp_path / "file", variable_format=formats, missing_ranges=missing)
    expected = stored.assign(at=["00:00:10", "01:00:00"], income=[np.nan, 300])
    pd.testing.assert_frame_equal(read_table(tmp_path / "file"), expected)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_variable_labels_and_value_labels_are_kept(kind, tmp_path):
    stored = pd.DataFrame({"sex": [2, 1] * 10, "age": [*range(20, 39), 99]})
    value_labels = {"sex": {1: "male", 2: "female"}, "age": {99: "refused"}}
    write = getattr(pyreadstat, f"write_{kind}")
    write(stored, tmp_path / "file", column_labels={"age": "Age in years"}, variable_value_labels=value_labels)
    data = read_table(tmp_path / "file")
    assert data["sex"].cat.categories.tolist() == ["male", "female"]
    assert data["sex"][0] == "female"
    assert data["age"].tolist() == stored["age"].tolist()
    assert data.attrs["labels"] == {"age": "Age in years"}
    assert "99 = refused" in data.attrs["notes"][0]


@pytest.mark.parametrize("kind", ["xport", "por"])
def test_transport_files_are_read(kind, tmp_path):
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(TABLE), tmp_path / "file")
    assert read_table(tmp_path / "file").rename(columns=str.lower).to_dict("list") == TABLE


def test_a_sas_file_keeps_its_labels():
    data = read_table(FILES / "first.sas7bdat")
    assert data["x"].tolist() == [1.5, 2.5]
    assert data.attrs["labels"] == {"x": "Dose"}


def test_an_r_data_frame_keeps_its_types_labels_and_row_names():
    expected = {
        "Row name": ["a", "b", "c"],
        "height": [1.62, np.nan, 1.8],
        "visits": [1, 2, 3],
        "name": ["Zoë", None, "None"],
        "member": ["TRUE", None, "FALSE"],
        "dose": pd.Categorical(["low", "high", None], ["low", "high"]),
        "seen": pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
        "sex": pd.Categorical(["female", "male", "female"], ["male", "female"]),
    }
    data = read_table(FILES / "people.rds")
    pd.testing.assert_frame_equal(data, pd.DataFrame(expected))
    assert data.attrs["labels"] == {"height": "Height in metres"}


def test_what_is_missing_to_r_is_missing_and_any_time_zone_is_read():
    expected = {
        "answer": pd.Categorical(["yes", "no", None], ["yes", "no"]),
        "income": [100, np.nan, 300],
        "level": pd.Categorical(["NA", "NA", "b"], ["b", "NA"]),
        "earliest": pd.to_datetime(["1970-01-01", None, None]),
        "local": pd.Timestamp("1969-12-31 19:00"),
        "unknown_zone": pd.Timestamp("1970-01-01"),
    }
    pd.testing.assert_frame_equal(read_table(FILES / "odd.rds"), pd.DataFrame(expected))


def test_a_sequence_that_r_stores_as_three_numbers_is_refused_before_it_is_expanded():
    with pytest.raises(InputError, match="more rows than the limit"):
        read_table(FILES / "sequence.rds")


def test_the_data_frames_of_an_r_workspace_are_its_sheets():
    data = read_table(FILES / "workspace.RData")
    assert (list(data), data.attrs["sheets"]) == (["x", "y"], ["first", "people"])
    assert len(read_table(FILES / "workspace.RData", sheet="people")) == 3


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda csv: archive({"a/b.csv": csv})])
def test_a_compressed_file_is_read_up_to_the_limit_once_unpacked(pack):
    assert read_table(pack(CSV)).to_dict("list") == TABLE
    with pytest.raises(InputError, match=r"Once unpacked.*1 MB"):
        read_table(pack(CSV + b"1,2\n" * 300_000), limits=Limits(megabytes=1))


def test_a_header_that_starts_like_a_signature_is_still_text():
    for start in ("BMI", "MZ", "PAR1", "ID3", "BZh", "X"):
        assert list(read_table(CSV.replace(b"x", start.encode()))) == [start, "y"]


NOT_TABLES = {
    "PDF": b"%PDF-1.7\n1 0 obj\n",
    "an image": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(100),
    "binary": np.random.default_rng(0).bytes(5000),
    "choose one table": archive({"a.csv": CSV, "b.csv": CSV}),
    "no data frame": FILES / "vector.rds",
    "Save the data frame alone": FILES / "raw.RData",
    "cannot be opened": FILES / "absent.csv",
    "No sheet": workbook(A=[], B=[["x", "y"]]),
}


@pytest.mark.parametrize("cause", NOT_TABLES)
def test_what_is_no_table_is_refused_with_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        read_table(NOT_TABLES[cause])


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "gzip", "sav", "dta", "xport", "rds"])
def test_a_file_that_is_cut_off_is_refused(kind, tmp_path):
    table = pd.DataFrame({"x": np.arange(500) / 7, "y": 1.5, "z": 2.5})
    if kind in ("sav", "dta", "xport"):
        getattr(pyreadstat, f"write_{kind}")(table, tmp_path / "file")
        content = (tmp_path / "file").read_bytes()
    else:
        rds = (FILES / "people.rds").read_bytes()
        content = {"xlsx": workbook(A=[["x"]]), "parquet": table.to_parquet(), "gzip": gzip.compress(CSV), "rds": rds}[
            kind
        ]
    with pytest.raises(InputError, match=r"`data\.bin`.*cut off"):
        read_table(content[: len(content) * 3 // 4 + 1], name="data.bin")


@pytest.mark.parametrize(
    "content",
    [CSV, CSV.replace(b",", b" "), workbook(A=[["x", "y"], [1, 2], [3, 4]]), pd.DataFrame(TABLE).to_parquet()],
    ids=["csv", "aligned", "xlsx", "parquet"],
)
def test_a_table_at_the_limits_is_read_and_one_past_them_is_not(content):
    assert read_table(content, limits=Limits(rows=2, columns=2)).shape == (2, 2)
    with pytest.raises(InputError, match="SELECTOR_MAX_ROWS"):
        read_table(content, limits=Limits(rows=1))
    with pytest.raises(InputError, match="SELECTOR_MAX_COLUMNS"):
        read_table(content, limits=Limits(columns=1))


def test_a_value_in_a_far_corner_of_a_sheet_is_refused_before_the_sheet_is_allocated():
    with pytest.raises(InputError, match="spans"):
        read_table(workbook(A={0: ["x", "y"], 9_999: [None] * 99 + [1]}), limits=Limits(megabytes=1))


def test_limits_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_MEGABYTES", "1")
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_table(io.BytesIO(CSV * 100_000))
    monkeypatch.setenv("SELECTOR_MAX_ROWS", "many")
    with pytest.raises(InputError, match="`SELECTOR_MAX_ROWS` is `many`"):
        Limits.from_environment()
