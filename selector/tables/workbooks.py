"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from selector.errors import InputError
from selector.tables.columns import table_in
from selector.tables.grid import Grid, tidied
from selector.tables.limits import Limits
from selector.tables.options import NoTable, Options

_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?!/)')


def read_workbook(content: bytes, options: Options) -> pd.DataFrame:
    _check_extents(content, options.limits)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except CalamineError as error:  # It gives the same reason for both.
        raise InputError(
            "The workbook cannot be read: it may be damaged, or have a stray cell very far from its table. "
            "Get a fresh copy, or copy the table alone into a new workbook."
        ) from error
    with workbook:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if name := options.chosen_sheet(names):
            data = table_in(sheet_grid(workbook, name, options.limits), options)
        else:
            visible_first = sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
            name, data = _first_table(workbook, [sheet.name for sheet in visible_first], options)
    data.attrs |= {"sheets": names, "sheet": name}
    return data


def _first_table(workbook: CalamineWorkbook, names: list[str], options: Options) -> tuple[str, pd.DataFrame]:
    """The first sheet with numbers in a table, so as to pass over covers and code books; failing that, the largest."""
    others = {}
    for name in names:
        try:
            data = table_in(sheet_grid(workbook, name, options.limits), options)
        except NoTable:
            if len(names) == 1:
                raise
            continue
        if min(data.shape) > 1 and data.select_dtypes("number").notna().any(axis=None):
            return name, data
        others[name] = data
    if not others:
        raise NoTable("No sheet of the workbook holds a table. One needs a row of column names and rows of data.")
    return max(others.items(), key=lambda item: item[1].size)


def _check_extents(content: bytes, limits: Limits) -> None:
    """Calamine allocates a sheet's whole rectangle, so one value in a far corner would take all memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                cells = _CELL_WITH_VALUE.finditer(archive.read(member))
                letters, last_row = set(), b"0"
                for cell in cells:
                    letters.add(cell[1])
                    last_row = cell[2]
                limits.check_cells(int(last_row) * max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def sheet_grid(workbook: CalamineWorkbook, name: str, limits: Limits) -> Grid:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    limits.check_area(sheet.height, sheet.width)
    rows = dict(_rows_in_use(sheet)) if sheet.start else {}
    columns, stored = [], []
    for cells in zip(*rows.values(), strict=True):
        columns.append(pa.array(map(_as_text, cells), pa.string()))
        stored.append(np.array([not isinstance(cell, str) for cell in cells]))
    grid = Grid(columns, np.array(list(rows)), stored=stored)
    for (top, left), (bottom, _) in merged:
        if sheet.start and bottom > top:
            grid.merged.setdefault(left - sheet.start[1], []).append((top + 1, bottom + 1))
    return grid


def _rows_in_use(sheet: CalamineSheet) -> Iterator[tuple[int, list]]:
    """With their numbers. One empty row stands for a run of them, which a stray cell can make a million long."""
    follows_values = False
    for number, row in enumerate(sheet.iter_rows(), 1):
        has_values = row.count("") < len(row)
        if has_values or follows_values:
            yield number, row
        follows_values = has_values


def _as_text(cell: object) -> str:
    """A float's text gives the same float back, so sheets can share every rule with text files."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, str):
        return tidied(cell).strip()
    if isinstance(cell, timedelta):
        return _as_text(cell.total_seconds())
    return str(cell)
