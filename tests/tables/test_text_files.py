import io
import pickle

import numpy as np
import pandas as pd
import pytest

from selector.errors import InputError
from selector.tables.cells import as_numbers, stray_text
from selector.tables.reading import AmbiguousReading, read_table

CLEAN = "name,price,count\nZoë,1234.5,12000\nAnn Lee,-20.25,3\nBo,,17\nNone,0.5,4\n"
EXPECTED = pd.DataFrame(
    {"name": ["Zoë", "Ann Lee", "Bo", "None"], "price": [1234.5, -20.25, np.nan, 0.5], "count": [12000, 3, 17, 4]}
)
HEADER, BODY = CLEAN.split("\n", 1)
ALIGNED = """\
name       price  count
Zoë       1234.5  12000
Ann Lee   -20.25      3
Bo                   17
None         0.5      4
"""


def read(text, **options):
    return read_table(text.encode(), **options)


def notes(data):
    return " ".join(data.attrs["notes"])


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": "name;price;count\nZoë;1.234,5;12.000\nAnn Lee;-20,25;3\nBo;;17\nNone;0,5;4",
    "thousands spaces": "name;price;count\nZoë;1\u00a0234,5 €;12 000\nAnn Lee;−20,25 €;3\nBo;;17\nNone;0,5 €;4",
    "accounts": 'name,price,count\nZoë,"$1,234.50","12,000"\nAnn Lee,($20.25),3\nBo,#DIV/0!,17\nNone,$.50,4',
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title with commas": "Sales, by person, 2024\n" + CLEAN.replace(",", ";"),
    "export details": "Year,2024\nSource,Shop\n\n" + CLEAN,
    "comments": "# Source: a, b\n" + CLEAN,
    "group names": "Who,Amounts,Amounts\n" + CLEAN,
    "units": f"{HEADER}\n,($),-\n{BODY}",
    "empty rows and columns": "".join(f",{line},\n\n,,,,\n" for line in CLEAN.splitlines()),
    "total and footnote": CLEAN + "Total,1214.75,12024\n\nSource: the shop\n",
    "repeated header": CLEAN.replace("Bo,", f"{HEADER}\nBo,"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "space before quotes": "".join(
        ", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines()
    ),
    "markdown": "```\n|" + "|\n|".join([HEADER, "---,--:,---", *BODY.splitlines()]).replace(",", " | ") + "|\n```\n",
    "write.csv": '"","name","price","count"\n'
    + "".join(f'"{i}",{row}\n' for i, row in enumerate(BODY.splitlines(), 1)),
    "write.table": '"name" "price" "count"\n"1" "Zoë" 1234.5 12000\n'
    '"2" "Ann Lee" -20.25 3\n"3" "Bo" NA 17\n"4" "None" 0.5 4',
    "aligned": ALIGNED,
    "aligned under a title": "Sales of 2024\n\n" + ALIGNED.replace("count\n", "count\n-------  ------  -----\n"),
    "full-width digits": CLEAN.replace("17", "\uff11\uff17"),
    "decomposed accents": CLEAN.replace("ë", "e\u0308"),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_messy_text_gives_the_clean_table(form):
    pd.testing.assert_frame_equal(read(SAME_TABLE[form]), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_usual_encodings_need_no_option(encoding):
    pd.testing.assert_frame_equal(read_table(io.BytesIO(CLEAN.encode(encoding))), EXPECTED)


def test_another_encoding_can_be_named():
    assert list(read_table("цена,y\n1,2\n".encode("cp1251"), encoding="cp1251")) == ["цена", "y"]


def test_a_clean_file_has_no_notes_and_a_skipped_row_has_one():
    assert read(CLEAN).attrs == {"notes": [], "labels": {}}
    assert "line 6 below the table: `Total" in notes(read(SAME_TABLE["total and footnote"]))


def test_numbers_are_correctly_rounded():
    random = np.random.default_rng(0)
    values = random.normal(size=3000) * 10.0 ** random.integers(-30, 30, 3000)
    text = "x;y\n" + "".join(f"{value!r};1\n" for value in values.tolist())
    assert (read(text)["x"] == values).all()
    assert (read(text.replace(".", ","))["x"] == values).all()


def test_long_identifiers_stay_distinct():
    assert read("id,y\n9007199254740993,1\n9007199254740992,2\n")["id"].is_unique


@pytest.mark.parametrize("text", ["x,y\n1.234,1\n2.500,2\n", "x\ty\n1.234\t1\n2.500\t2\n", "x y\n1.234 1\n2.5 2\n"])
def test_three_decimals_after_a_point_just_read(text):
    assert read(text)["x"].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ('x,y\n5,1\n"1,234",2\n', 1234, 1.234),
        ("x;y\n5;1\n1.234;2\n", 1.234, 1234),
        ("x\ty\n950\t1\n1.200\t2\n", 1.2, 1200),
    ],
)
def test_an_ambiguous_number_is_asked_about(text, with_point, with_comma):
    with pytest.raises(AmbiguousReading, match=r"`x`, `1.2\d\d` \(line 3\)") as asked:
        read(text)
    answers = {value: read(text, **{asked.value.option: value})["x"][1] for value in asked.value.choices}
    assert answers == {".": with_point, ",": with_comma}
    assert pickle.loads(pickle.dumps(asked.value)).choices == asked.value.choices


def test_one_slip_does_not_turn_thousands_into_decimals():
    with pytest.raises(AmbiguousReading):
        read("x\ty\n" + "1,234\t0.5\n" * 20 + "12,34\t0.5\n")


def test_a_column_with_strays_keeps_the_files_decimal_mark():
    column = read("x;y\n1.200;0,5\ntbd;1,5\n3.400;2\n950;3\n")["x"]
    assert stray_text(column).to_dict() == {1: "tbd"}
    assert as_numbers(column).dropna().tolist() == [1200, 3400, 950]


def test_missing_values_are_the_stated_ones_and_the_users_codes():
    data = read("x,g\n1,None\nNA,Na\nn/a,null\nNaN,NA\n.,a\n#N/A,a\n-99.0,a\ntbd,a\n", missing=["−99", "tbd"])
    assert data["x"].dropna().tolist() == [1]
    assert data["g"].dropna().unique().tolist() == ["None", "Na", "null", "a"]


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%m/%d/%Y %I:%M %p"]
)
def test_dates_are_read_in_any_usual_spelling(spelling):
    days = pd.Series(pd.to_datetime(["2024-02-01", None, "2024-01-31"]), name="day")
    text = pd.DataFrame({"day": days.dt.strftime(spelling), "y": [1, 2, 3]}).to_csv(index=False)
    pd.testing.assert_series_equal(read(text)["day"], days)


def test_an_ambiguous_date_is_asked_about():
    text = "day,y\n01/01/2024,1\n01/02/2024,2\n"
    with pytest.raises(AmbiguousReading, match=r"line 3.*1 February or 2 January"):
        read(text)
    assert read(text, dates="mdy")["day"][1] == pd.Timestamp("2024-01-02")


def test_names_are_kept_as_typed_and_made_unique():
    data = read("a b,class,x:y,Größe,<b>,=1+1,1,a,,a,a (2)\n" + "1,2,3,4,5,6,7,8,9,10,11\n" * 2)
    assert list(data) == ["a b", "class", "x:y", "Größe", "<b>", "=1+1", "1", "a", "Column 9", "a (3)", "a (2)"]


@pytest.mark.parametrize(
    "text", [",x,y\nFiat,1,2\nVolvo,3,5\n", "x,y\nFiat,1,2\nVolvo,3,5\n", " x y\nFiat 1 2\nVolvo 3 5"]
)
def test_row_names_become_a_text_column(text):
    assert read(text).to_dict("list") == {"Row name": ["Fiat", "Volvo"], "x": [1, 3], "y": [2, 5]}


def test_aligned_names_of_two_words_stay_whole():
    assert read("   name  y\nAnn Lee  1\n  Bo Ko  2\n")["name"].tolist() == ["Ann Lee", "Bo Ko"]


def test_a_file_without_a_header_loses_no_row():
    data = read("5.1,3.5,setosa\n4.9,3.0,setosa\n")
    assert data["Column 1"].tolist() == [5.1, 4.9]
    assert "not names" in notes(data)


def test_years_are_names_and_other_rising_numbers_are_asked_about():
    assert list(read("land,2019,2020\nA,5,4\nB,7,1\n")) == ["land", "2019", "2020"]
    with pytest.raises(AmbiguousReading, match="names or data"):
        read("1,2,3\n9,4,6\n")
    assert len(read("1,2,3\n9,4,6\n", first_row="data")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "name,y\nAnn,tbd\nBo,2\nCy,3\nDi,4\n",
        ",y\nAnn,tbd\nBo,2\nCy,3\nDi,4\n",
        "name,y\n\nAnn,tbd\n\nBo,2\n\nCy,3\n\nDi,4\n",
        "name,x,y,z\nAnn,tbd,none,?\nBo,2,1,1\nCy,3,1,2\nDi,4,2,2\n",
        "name,x,y\nAnn,1,2\nBo,2,3\nCy,3,1\nDi Ro,,\n",
        "firm,y\nShell,5\nBP,7\nEni,1\nTotal,3\n",
        "grade,y\nAverage,2\nGood,2\nPoor,2\nAverage,2\n",
        "a,b,c,d\n1,,,\n,,,2\n1,2,3,4\n5,6,7,8\n",
        "x\n1,5\n2,5\n3,25\n4\n",
        "name\nAnn Lee\nBo Ko\nCy Po\nDi Ro\n",
        "id,tags\n1,a;b;c\n2,a;b;d\n3,b;c;d\n4,a;c;d\n",
        "sex,smoker\nm,yes\nf,no\nm,no\nf,yes\n",
    ],
)
def test_rows_that_only_look_odd_are_kept(text):
    data = read(text)
    assert len(data) == 4
    assert list(data)[-1] == text.split("\n")[0].split(",")[-1]


def test_a_short_line_is_filled_up_and_noted():
    data = read("x,y,z\n1,2,3\n4,5\n7,8,9\n")
    assert data["z"].isna().tolist() == [False, True, False]
    assert "Too few values on line 3" in notes(data)


def test_categories_that_differ_only_in_case_are_noted():
    data = read("sex,ok,y\nMale,true,1\nmale,False,2\n")
    assert "`Male` and `male`" in notes(data)
    assert data["ok"].tolist() == ["TRUE", "FALSE"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        (",,\n,,\n", "empty"),
        ("x,y,z\n", "no rows"),
        ('{"x": [1, 2],\n "y": [3, 4]}', "JSON"),
        ("<!DOCTYPE html>\n<p>1,2</p>", "web page"),
        (
            "Dear Ann, thank you for the data.\nI will look at it on Monday, if I can.\nWith best wishes from Bo",
            "not a table",
        ),
        (
            "We met 3 times in 2024 to talk.\nNothing much came of it at all.\nThen 2 of us left the firm for good.",
            "not a table",
        ),
        ('x,y\n1,"a\n2,b\n3,c\n', "line 2 is never closed"),
        ('x,y\n1,"a\n2,b\n3,"c"\n4,d\n', "line 2 is never closed"),
        ('x,y\n1,"a\nb"\n2,Lee, Ann\n3,c\n', "3 values on line 4"),
        ("x,y\n" + "1,2\n" * 500 + "1,2,5\n", "3 values on line 502"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8,9\n1,2", "cut off"),
        ("x y z\n1 22 3\n444 5\n7 8 9999\n10 2 3\n", "line 3"),
    ],
)
def test_text_that_is_no_sound_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("last", "rows", "note"),
    [(",10,12.5,", 4, "Skipped line 6"), ("合計,10,12.5,8", 4, "Skipped line 6"), ("e,10,12.5,3", 5, "exclude it")],
)
def test_a_last_row_of_sums_is_skipped_without_a_label_unless_a_number_is_no_sum(last, rows, note):
    data = read_table(f"g,x,y,z\na,1,2.5,2\nb,2,3,1\nc,3,3,4\nd,4,4,1\n{last}\n".encode())
    assert (len(data), data["z"].dtype) == (rows, "int64")
    assert note in data.attrs["notes"][0]
