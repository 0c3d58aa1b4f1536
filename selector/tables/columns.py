"""The table in a grid, with a type for each column."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.errors import quoted
from selector.tables.dates import date_readings
from selector.tables.frames import ROW_NAMES, assembled, is_counter, text_array, unique_names
from selector.tables.grid import Grid
from selector.tables.layout import find_layout
from selector.tables.numerals import Numerals, narrowed, scan
from selector.tables.options import AmbiguousReading, Options
from selector.tables.spellings import MISSING

Place = Callable[[int], str]


def table_in(grid: Grid, options: Options) -> pd.DataFrame:
    """Uses up the grid: its text is let go column by column."""
    layout = find_layout(grid, options)
    rows, notes = layout.rows, grid.notes
    grid.fill_merged(rows)
    unbroken = slice(int(rows[0]), int(rows[-1]) + 1) if rows[-1] - rows[0] + 1 == len(rows) else None
    texts = [grid.columns[at][unbroken] if unbroken else grid.columns[at].take(rows) for at in layout.columns]
    grid.columns = []

    def place(position: int) -> str:
        return grid.place(rows[position])

    given = list(layout.names)
    has_row_names = layout.has_header and not given[0] and len(given) > 1 and _are_row_names(texts[0])
    skip = int(has_row_names and is_counter(scan(texts[0]).values))
    if has_row_names:
        given[0] = ROW_NAMES
    names = unique_names(given[skip:], notes if layout.has_header else [])
    codes = pa.array(options.missing, pa.string())
    numerals: dict[str, Numerals] = {}
    words: dict[str, pa.Array] = {}
    for name, at, cells in zip(names, layout.columns[skip:], texts[skip:], strict=True):
        cells = _without(cells, codes) if len(codes) else cells
        found = scan(cells, None if grid.stored is None else grid.stored[at][rows])
        if found.is_numeric() and not (has_row_names and at == layout.columns[0]):
            numerals[name] = found
        else:
            words[name] = _without(cells, pa.array(MISSING))

    columns = _number_columns(numerals, grid, options.decimal, place) | _date_columns(words, options.dates, place)
    columns |= {name: _text_column(name, cells, notes) for name, cells in words.items() if name not in columns}
    _note_unnamed_total(columns, notes, place)
    labels = {name: unit for name, unit in zip(names, layout.units[skip:], strict=True) if unit}
    return assembled({name: columns[name] for name in names}, notes, labels)


def _without(cells: pa.Array, codes: pa.Array) -> pa.Array:
    coded = pc.is_in(cells, codes)
    return pc.if_else(coded, None, cells) if coded.true_count else cells


def _are_row_names(cells: pa.Array) -> bool:
    has_fractions = scan(cells).evidence or pc.all(pc.match_substring_regex(cells, r"^\d+[.,]\d+$")).as_py()
    return not has_fractions and len(pc.unique(cells)) == len(cells) and not date_readings(cells)


def _number_columns(numerals: dict[str, Numerals], grid: Grid, decimal: str | None, place: Place) -> dict[str, object]:
    shown = {mark for found in numerals.values() for mark in found.evidence}
    columns: dict[str, object] = {}
    with_commas, by_unit = [], defaultdict(list)
    for name, found in numerals.items():
        mark = found.own_mark() or decimal or (next(iter(shown)) if len(shown) == 1 else None)
        if found.doubtful and not mark:
            usual = "," not in found.doubtful if grid.separator == "," else found.likely_has_decimal_points()
            if shown or grid.separator == ";" or not usual:
                raise found.question(name, place)
            if grid.separator != ",":
                grid.notes.append(
                    f"In `{name}`, the point in `{found.cells[found.first_doubt()]}` was read as decimal."
                )
        values = found.numbers(mark or ".")
        if "," in found.evidence or (mark == "," and found.doubtful):
            with_commas.append(name)
        if found.words.any():
            columns[name] = _with_strays(found, values, respell=name in with_commas or "," in found.doubtful)
            continue
        columns[name] = _exact(found.cells, narrowed(values))
        if found.unit:
            by_unit[found.unit].append(name)
    if with_commas:
        grid.notes.append(f"Read {quoted(with_commas)} with a decimal comma.")
    grid.notes += [f"Took `{unit}` off the numbers in {quoted(names)}." for unit, names in by_unit.items()]
    return columns


def _with_strays(found: Numerals, values: np.ndarray, respell: bool) -> object:
    """The column stays text. What its commas mean is settled here, where the rest of the file is known."""
    numbers = pa.array(values, from_pandas=True)
    others = numbers.cast(pa.string()) if respell else pc.if_else(numbers.is_valid(), found.cells, None)
    return text_array(pc.if_else(found.words, found.cells, others))


def _exact(cells: pa.Array, values: np.ndarray) -> np.ndarray:
    """Long identifiers would collide as floats."""
    if values.dtype.kind == "f" and np.abs(values).max() >= 2**53:
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.int64()).to_numpy(zero_copy_only=False, writable=True)
    return values


def _date_columns(words: dict[str, pa.Array], order: str | None, place: Place) -> dict[str, object]:
    readings = {name: found for name, cells in words.items() if (found := date_readings(cells))}
    shown = {next(iter(found)) for found in readings.values() if len(found) == 1}
    order = order or (shown.pop() if len(shown) == 1 else None)
    columns: dict[str, object] = {}
    for name, found in readings.items():
        first, *other = found.values()
        if other and not order and (differs := first.view(np.int64) != other[0].view(np.int64)).any():
            at = int(differs.argmax())
            days = " or ".join(f"{day.day} {day:%B}" for day in map(pd.Timestamp, (first[at], other[0][at])))
            raise AmbiguousReading(
                f"In `{name}`, `{words[name][at]}` ({place(at)}) could be {days}. "
                "Say whether the day or the month comes first",
                "dates",
            )
        columns[name] = found.get(order or "", first)
    return columns


def _text_column(name: str, cells: pa.Array, notes: list[str]) -> object:
    if len(pc.unique(cells[:1000])) <= 50:
        levels = defaultdict(list)
        for level in pc.unique(cells).drop_null()[:1000].to_pylist():
            levels[level.lower().rstrip(".")].append(level)
        if {level.lower() for spellings in levels.values() for level in spellings} <= {"true", "false"}:
            cells = pc.ascii_upper(cells)
        elif alike := next((spellings for spellings in levels.values() if len(spellings) > 1), None):
            notes.append(f"In `{name}`, {quoted(alike)} look alike but count as separate categories.")
    return text_array(cells)


def _note_unnamed_total(columns: dict[str, object], notes: list[str], place: Place) -> None:
    numeric = [values for values in columns.values() if isinstance(values, np.ndarray) and values.dtype.kind in "if"]
    sums = sum(
        len(values) > 4 and values[-1] > values[:4].max() and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-3)
        for values in numeric
    )
    if sums >= 2:
        notes.append(f"The last row ({place(-1)}) holds the sums of those above. If it is a total, exclude it.")
