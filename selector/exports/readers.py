"""The call with which pandas or R gets at the cells of a file's table, and where in them each column is."""

import codecs
import io
import re
import warnings
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineWorkbook

from selector.exports.findings import Original
from selector.exports.plain import as_text
from selector.exports.rules import NotPlain
from selector.importing import late
from selector.tables.formats import format_of, unpacked
from selector.tables.frames import unique_names
from selector.tables.grid import Grid
from selector.tables.layout import find_layout
from selector.tables.limits import Limits
from selector.tables.options import Options
from selector.tables.separators import SPACES
from selector.tables.text import text_grid
from selector.tables.workbooks import sheet_grid

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "xz", b"PK": "zip"}
_LABELLED = {"an SPSS file": "sav", "an SPSS portable file": "por", "a Stata file": "dta", "a SAS file": "sas7bdat"}
_LABELLED |= {"a SAS transport file": "xport"}
_HAVEN = {"sas7bdat": "sas", "xport": "xpt"}
_R_ENCODINGS = {"utf-16-le": "UTF-16LE", "utf-16-be": "UTF-16BE", "mac-roman": "MACINTOSH", "euc_jp": "EUC-JP"}


@dataclass(frozen=True)
class Reader:
    function: str  # With its module or package.
    arguments: dict[str, Any]  # After the file.
    cells: dict[str, pd.Series]  # As text, of each column that was asked for.
    places: dict[str, int]  # Counted from 0.
    skipped: list[int] = field(default_factory=list)  # Places of the rows that hold no data, such as blank lines.
    pick: int | str | None = None  # The table, where the function returns several things.
    is_text: bool = False
    trims: bool = True
    r_decoding: tuple[str, str | None] | None = None  # The encoding and archive member, where R needs help.
    size: int = 0  # Of the text, in bytes.


def reader_for(original: Original, names: list[str], language: str) -> Reader:
    content = unpacked(original.content, Limits.from_environment())
    title = format_of(content).title
    try:
        if title == "text":
            return _text(original, content, names, language)
        if title == "an R file":
            return _r_file(original, content, names, language)
        if content != original.content:
            raise NotPlain(f"it is {title} inside an archive")
        return (
            _workbook(original, names, language) if title == "a workbook" else _typed(original, title, names, language)
        )
    except NotPlain:
        raise
    except Exception as error:  # Each library has its own errors.
        raise NotPlain("ordinary tools do not find the same cells in it") from error


def tidy_reader(content: bytes, names: list[str], language: str) -> Reader:
    """For a CSV file of our own, with these columns."""
    arguments: dict[str, Any] = {"header": 0, "names": range(len(names)), "dtype": str, "na_filter": False}
    places = {name: place for place, name in enumerate(names)}
    cells = pd.read_csv(io.BytesIO(content), **arguments).set_axis(names, axis="columns")
    reader = Reader("pd.read_csv", arguments, dict(cells.items()), places, is_text=True, trims=False)
    in_r = {"colClasses": "character", "na.strings": (), "encoding": "UTF-8", "check.names": False}
    return reader if language == "python" else replace(reader, function="read.csv", arguments=in_r)


def _located(grid: Grid, original: Original, names: list[str]) -> tuple[np.ndarray, dict[str, int]]:
    layout = find_layout(grid, Options(first_row=original.options.get("first_row"), limits=Limits.from_environment()))
    places = dict(zip(original.table.columns, layout.columns[-original.table.shape[1] :], strict=True))
    return layout.rows, {name: places[name] for name in names}


def _reading(
    function: Callable, original: Original, arguments: dict[str, Any], places: dict[str, int], rows: np.ndarray
) -> Reader:
    span = {"header": None, "skiprows": int(rows[0]), "nrows": int(rows[-1] - rows[0] + 1)}
    arguments, is_text = arguments | span, function is pd.read_csv
    table = function(io.BytesIO(original.content), **arguments).iloc[rows - rows[0]]
    cells = {name: _trimmed(table[place] if is_text else table[place].map(as_text)) for name, place in places.items()}
    skipped = np.setdiff1d(np.arange(rows[0], rows[-1]), rows, assume_unique=True) - rows[0]
    return Reader(f"pd.{function.__name__}", arguments, cells, places, skipped.tolist(), is_text=is_text)


def _trimmed(cells: pd.Series) -> pd.Series:
    return cells.astype("str").fillna("").str.strip()


def _text(original: Original, content: bytes, names: list[str], language: str) -> Reader:
    encoding = original.options.get("encoding")
    grid = text_grid(content, Options(encoding=encoding, limits=Limits.from_environment()))
    rows, places = _located(grid, original, names)
    is_aligned, first_line = grid.separator == SPACES, int(grid.lines[rows[0]])
    span = slice(int(rows[0]), int(rows[-1]) + 1)
    width = max(place + 1 for place, cells in enumerate(grid.columns) if cells[span].null_count < len(cells[span]))
    encoding = codecs.lookup(encoding or _encoding_of(content)).name
    compression = next((name for start, name in _COMPRESSIONS.items() if original.content.startswith(start)), None)
    compression = compression if content != original.content else None
    arguments: dict[str, Any] = {"sep": r"\s+" if is_aligned else grid.separator, "encoding": encoding}
    arguments |= {"compression": compression, "names": range(width)}
    arguments |= {"usecols": sorted(places.values()), "dtype": str, "na_filter": False}
    arguments |= {"skipinitialspace": True, "skip_blank_lines": False}
    reader = _reading(pd.read_csv, original, arguments, places, grid.lines[rows] - 1 if is_aligned else rows)
    if language == "python":
        return reader
    separator = "" if is_aligned else str(grid.separator)
    in_r: dict[str, Any] = {"sep": separator, "quote": _r_quote(content.decode(encoding), separator, first_line)}
    in_r |= {"skip": first_line - 1, "nrows": reader.arguments["nrows"], "col.names": range(1, width + 1)}
    in_r |= {"colClasses": "character", "na.strings": (), "comment.char": "", "fill": True, "blank.lines.skip": False}
    member = zipfile.ZipFile(io.BytesIO(original.content)).namelist()[0] if compression == "zip" else None
    is_direct = encoding == "utf-8" and not member and (first_line > 1 or not content.startswith(codecs.BOM_UTF8))
    decoding = None if is_direct else (_R_ENCODINGS.get(encoding, encoding.upper().removesuffix("-SIG")), member)
    in_r["encoding"] = "UTF-8"
    return replace(reader, function="read.table", arguments=in_r, r_decoding=decoding, size=len(content))


def _encoding_of(content: bytes) -> str:
    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
    return re.sub(r"(?<=utf-\d\d)[lb]e", "", found)  # The codec without a byte order takes it from the mark.


def _r_quote(text: str, separator: str, first_line: int) -> str:
    """R starts a quotation at any quotation mark, even one that stands for inches."""
    body = re.split(r"\r\n?|\n", text, maxsplit=first_line - 1)[-1] if first_line > 1 else text.lstrip("\ufeff")
    if '"' not in body:
        return '"'
    edge = re.escape(separator or " \t")
    rest, quoted = re.subn(rf'(?<![^{edge}\r\n]) *+"(?:[^"]++|"")*+" *(?![^{edge}\r\n])', "", body)
    if '"' in rest and quoted:
        raise NotPlain("it has quotation marks both around cells and inside them, which R misreads")
    return '"' if quoted else ""


def _workbook(original: Original, names: list[str], language: str) -> Reader:
    content, sheet = original.content, original.table.attrs["sheet"]
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
        grid = sheet_grid(workbook, sheet, Limits.from_environment())
        _, margin = workbook.get_sheet_by_name(sheet, load_merged_cells=False).start or (0, 0)
    rows, places = _located(grid, original, names)
    lines, places = grid.lines[rows], {name: place + margin for name, place in places.items()}
    arguments = {"sheet_name": sheet, "engine": "calamine", "dtype": object, "na_filter": False}
    reader = _reading(pd.read_excel, original, arguments, places, lines - 1)
    if language == "python":
        return reader
    if content.startswith(b"PK") and "xl/workbook.xml" not in zipfile.ZipFile(io.BytesIO(content)).namelist():
        raise NotPlain("R's readxl package does not open this kind of workbook")
    area = f"R{lines[0]}C1:R{lines[-1]}C{max(places.values()) + 1}"
    in_r = {"sheet": sheet, "range": area, "col_names": False, "col_types": "list", ".name_repair": "minimal"}
    function = "readxl::read_xlsx" if content.startswith(b"PK") else "readxl::read_xls"
    return replace(reader, function=function, arguments=in_r)


def _typed(original: Original, title: str, names: list[str], language: str) -> Reader:
    if title not in _LABELLED:
        if language == "r":
            raise NotPlain(f"R does not open {title} by itself")
        return _of_frame("pd.read_parquet", {}, pd.read_parquet(io.BytesIO(original.content)), names)
    kind, encoding = _LABELLED[title], original.options.get("encoding")
    arguments = {"encoding": encoding} if encoding and kind not in ("por", "xport") else {}
    read = getattr(late("pyreadstat"), f"read_{kind}")
    reader = _of_frame(f"pyreadstat.read_{kind}", arguments, read(io.BytesIO(original.content), **arguments)[0], names)
    if language == "python":
        return replace(reader, pick=0)
    return replace(_with_r_dates(reader, original), function=f"haven::read_{_HAVEN.get(kind, kind)}")


def _r_file(original: Original, content: bytes, names: list[str], language: str) -> Reader:
    rdata, frame = late("rdata"), original.table.attrs.get("sheet")
    function = "read_rds" if frame is None else "read_rda"
    with warnings.catch_warnings(action="ignore"):  # rdata warns of every class that it has no rule for.
        found = getattr(rdata, function)(io.BytesIO(content))
    reader = replace(_of_frame(f"rdata.{function}", {}, found if frame is None else found[frame], names), pick=frame)
    if language == "python":
        return reader
    return replace(_with_r_dates(reader, original), function="readRDS" if frame is None else "load")


def _with_r_dates(reader: Reader, original: Original) -> Reader:
    """Whatever a Python library makes of a stored date, R knows it for one, and the script spells it in one way."""
    dates = {name: column for name in reader.cells if (column := original.table[name]).dtype.kind == "M"}
    spelled = {name: _trimmed(column.dt.strftime("%Y-%m-%d %H:%M:%S")) for name, column in dates.items()}
    return replace(reader, cells=reader.cells | spelled)


def _of_frame(function: str, arguments: dict[str, Any], table: pd.DataFrame, names: list[str]) -> Reader:
    known = unique_names(list(map(str, table.columns)), [])
    places = {name: known.index(name) for name in names}
    cells = {name: _trimmed(table.iloc[:, place].astype(object).map(as_text)) for name, place in places.items()}
    return Reader(function, arguments, cells, places)
