"""Text with a separator between its cells, as a grid."""

import csv
import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from selector.errors import InputError
from selector.tables.grid import Grid
from selector.tables.limits import Limits
from selector.tables.separators import head_of, split_rows

_BLOCK_BYTES = 16_000_000  # The pieces of smaller blocks are too small for Arrow to use their memory again.


def delimited_grid(text: str, separator: str, limits: Limits) -> Grid:
    head = head_of(text)
    # Arrow takes a quote for one only directly after the separator.
    padding = re.compile(rf'{re.escape(separator)} +(?="(?!"[^{re.escape(separator)}\n]))')
    if padding.search(head):
        text = padding.sub(separator, text)
    rows = split_rows(head, separator)
    line_count = text.count("\n")
    if not any("\n" in cell for row in rows for cell in row):
        limits.check_lines(line_count - text.count("\n\n") if line_count > limits.rows else line_count)
    columns = _parsed(text, separator, max(map(len, rows), default=1), line_count, limits).columns
    grid = Grid(columns, np.arange(1, len(columns[0]) + 1), separator)
    if len(grid.lines) < line_count:
        _account_for_line_breaks(grid, text, separator)
    for at, column in enumerate(columns):  # In place, so that the table is never in memory twice.
        columns[at] = pc.utf8_trim_whitespace(column.combine_chunks())
    return grid


def _parsed(text: str, separator: str, width: int, line_count: int, limits: Limits) -> pa.Table:
    """Every line as a row of text cells, in as many columns as the longest line has."""
    content = pa.py_buffer(text.encode())
    longer: list[int] = []

    def widen(row: pyarrow.csv.InvalidRow) -> str:
        longer.append(row.actual_columns)
        return "error"

    while True:
        limits.check_area(line_count, width)
        try:
            return pyarrow.csv.read_csv(
                content,
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(width))), block_size=_BLOCK_BYTES, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    pad_short_rows=True,
                    invalid_row_handler=widen,
                ),
                pyarrow.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False),
            )
        except pa.ArrowInvalid:
            if not longer:
                _check_quotes(text, separator)
                raise
            # Growing by half at least bounds the number of attempts.
            width = max(longer.pop(), min(width * 3 // 2, limits.columns))


def _account_for_line_breaks(grid: Grid, text: str, separator: str) -> None:
    """Correct the line numbers for cells of several lines, and make sure that no such cell has swallowed rows."""
    breaks = np.zeros(len(grid.lines), dtype=np.int64)
    could_hold_a_row = False
    for column in grid.columns:
        counts = pc.count_substring(column, "\n").fill_null(0).to_numpy()
        breaks += counts
        could_hold_a_row |= bool(pc.any(pc.match_substring(column.filter(counts > 0), separator)).as_py())
    if could_hold_a_row or breaks[-1]:
        _check_quotes(text, separator)
    grid.lines += np.cumsum(breaks) - breaks
    if could_hold_a_row:
        grid.notes.append(f"Text in quotes runs over several lines, starting at {grid.place(*np.flatnonzero(breaks))}.")


def _check_quotes(text: str, separator: str) -> None:
    lines = io.StringIO(text)
    reader = csv.reader(lines, delimiter=separator, strict=True)
    while True:
        start = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > start or lines.tell() == len(text):
                raise InputError(
                    f'A quotation mark (`"`) on line {start} is never closed, so rows would be lost. '
                    "Close it or remove it."
                ) from None
