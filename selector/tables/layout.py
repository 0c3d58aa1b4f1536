"""Where in a grid the table is: its names, its rows of data, and what surrounds them."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from selector.errors import InputError, counted
from selector.tables.grid import Grid, excerpt, filled
from selector.tables.header import find_top
from selector.tables.numerals import scan
from selector.tables.options import NoTable, Options
from selector.tables.spellings import is_number, is_word

_HEAD_ROWS = 100
_FOOT_ROWS = 20
_NOTE = re.compile(r"[:©]|^[*#(\[†]|(\S+ +){3}")
_SUMMARY = re.compile(
    r"(?i)((grand |overall )?totals?( général| general)?|totale|totaal|sum|summe|suma|somme|gesamt\w*|insgesamt"
    r"|all|mean|average|avg|mittelwert|moyenne):?"
)


@dataclass(frozen=True)
class Layout:
    """For each column that is in use, its position in the grid, its name and its unit; "" where it has none."""

    columns: list[int]
    names: list[str]
    units: list[str]
    rows: np.ndarray
    has_header: bool


def find_layout(grid: Grid, options: Options) -> Layout:
    """Adds a note to the grid for each row that is left out though it is not empty."""
    in_use = [filled(column) for column in grid.columns]
    counts = sum(in_use, np.zeros(len(grid.lines), dtype=np.int32))
    rows = np.flatnonzero(counts)
    if not len(rows):
        raise NoTable("The table is empty: none of its cells holds a value. Choose another file or sheet.")
    head = grid.rows(rows[:_HEAD_ROWS])
    noun = grid.place(0).split()[0]
    top = find_top(head, grid.lines[rows[:_HEAD_ROWS]].tolist(), options.first_row, noun)
    if titles := top.data if top.names is None else top.names:
        grid.notes.append(f"Skipped {grid.place(*rows[:titles])} above the table: {excerpt(head[0])}.")
    names, units = [""] * len(grid.columns), [""] * len(grid.columns)
    if top.units is not None:
        units = [cell if cell.strip("-–:=") else "" for cell in head[top.units]]
        if any(units) or not any("--" in cell for cell in head[top.units]):
            grid.notes.append(f"Read {grid.place(rows[top.units])} as units, not data: {excerpt(head[top.units])}.")
    body = _without_footer(grid, rows[top.data :], counts)
    if top.names is None:
        grid.notes.append("The first row holds data, not names, so the columns are numbered.")
    else:
        names = head[top.names]
        body = _without_repeats(grid, body, names)
    body = _without_unlabelled_total(grid, body)
    if not len(body):
        raise NoTable(f"There are no rows of data below {excerpt(names)}. Choose a file with a header and some rows.")
    if grid.stored is None:
        names = _checked_against_lengths(grid, body, names, None if top.names is None else rows[top.names], in_use)
    columns = [at for at, name in enumerate(names) if name or in_use[at][body].any()]
    options.limits.check_shape(len(body), len(columns))
    return Layout(columns, [names[at] for at in columns], [units[at] for at in columns], body, top.names is not None)


def _without_footer(grid: Grid, body: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Leave out footnotes, comments and totals."""
    if len(body) < 2 or counts[body].max() < 2:
        return body
    lone = body[counts[body] == 1]
    comments = lone[pc.starts_with(grid.columns[0].take(lone), "# ").fill_null(False).to_numpy(False)]
    if len(comments):
        grid.notes.append(f"Skipped the comments on {grid.place(*comments)}.")
        body = np.setdiff1d(body, comments, assume_unique=True)
    foot = grid.rows(body[-_FOOT_ROWS:])
    first_column = min(next(at for at, cell in enumerate(row) if cell) for row in foot)
    starts_with_number = is_number(foot[0][first_column])

    def is_footnote(row: list[str], at: int) -> bool:
        """A name with no values beside it is still a row of data, unless it is set apart or reads like a note."""
        text = row[first_column]
        is_alone = is_word(text) and row.count("") == len(row) - 1
        return is_alone and (starts_with_number or body[at] > body[at - 1] + 1 or bool(_NOTE.search(text)))

    stop = len(body)
    while len(foot) > 1 and (is_footnote(foot[-1], stop - 1) or _summary_label(foot[-1])):
        foot.pop()
        stop -= 1
    kept = np.ones(len(body), dtype=bool)
    for at, row in enumerate(grid.rows(body[stop:]) if stop < len(body) else [], stop):
        label = _summary_label(row)
        if not is_footnote(row, at) and pc.index(grid.columns[row.index(label)].take(body[:stop]), label).as_py() >= 0:
            continue  # a category like any other
        if is_footnote(row, at) or _summarises(grid, row, body[:stop]):
            grid.notes.append(f"Skipped {grid.place(body[at])} below the table: {excerpt(row)}.")
            kept[at] = False
        else:
            grid.notes.append(f"Kept {grid.place(body[at])}, `{label}`, as it is no sum or mean of the rows above.")
    return body[kept]


def _summary_label(row: list[str]) -> str:
    return next((cell for cell in row if _SUMMARY.fullmatch(cell)), "")


def _summarises(grid: Grid, row: list[str], above: np.ndarray) -> bool:
    """Whether at least half of the row's numbers are the sums or means of their columns, up to rounding."""

    def agrees(given: float, others: np.ndarray) -> bool:
        return np.isclose(given, others.sum() / np.array([1, max(len(others), 1)]), rtol=0.01).any()

    agreements = list(_agreements(grid, row, above, agrees))
    return 2 * sum(agreements) >= len(agreements) > 0


def _without_unlabelled_total(grid: Grid, body: np.ndarray) -> np.ndarray:
    """With no label to go by, every number of the last row must be a sum, and there must be two."""

    def is_largest(given: float, others: np.ndarray) -> bool:
        return len(others) > 0 and given > others.max()

    def is_sum(given: float, others: np.ndarray) -> bool:
        return is_largest(given, others) and math.isclose(given, others.sum(), rel_tol=1e-3)

    if len(body) < 5:
        return body
    (last,), above = grid.rows(body[-1:]), body[:-1]
    could_be = sum(map(is_number, last)) > 1 and all(_agreements(grid, last, above[-_HEAD_ROWS:], is_largest))
    if not (could_be and all(_agreements(grid, last, above, is_sum))):
        return body
    grid.notes.append(f"Skipped {grid.place(body[-1])}, which holds the sums of the rows above: {excerpt(last)}.")
    return above


def _agreements(
    grid: Grid, row: list[str], above: np.ndarray, agrees: Callable[[float, np.ndarray], bool]
) -> Iterator[bool]:
    """For each number of the row, whether it `agrees` with those above it, under either decimal mark."""
    for column, cell in zip(grid.columns, row, strict=True):
        if is_number(cell):
            numerals = scan(pc.if_else(np.arange(len(above) + 1) == 0, cell, column.take(np.r_[0, above])))
            readings = map(numerals.numbers, ".,")
            yield any(agrees(values[0], values[1:][np.isfinite(values[1:])]) for values in readings)


def _without_repeats(grid: Grid, body: np.ndarray, names: list[str]) -> np.ndarray:
    """Leave out the header where it comes again, as in files that were joined."""
    repeats = body
    for column, name in zip(grid.columns, names, strict=True):
        if name and len(repeats):
            repeats = repeats[pc.equal(column.take(repeats), name).fill_null(False).to_numpy(False)]
    if not len(repeats) or sum(map(is_word, names)) < 2:
        return body
    grid.notes.append(f"Skipped the repeated header on {grid.place(*repeats)}.")
    return np.setdiff1d(body, repeats, assume_unique=True)


def _checked_against_lengths(
    grid: Grid, body: np.ndarray, names: list[str], header: int | None, in_use: list[np.ndarray]
) -> list[str]:
    """Refuse lines with values that belong to no column. Returns the names, moved over if the rows have names."""
    ragged = [column.is_null().to_numpy(False) for column in grid.columns if column.null_count]
    if not ragged:
        return names
    lengths = len(grid.columns) - sum(ragged, np.zeros(len(grid.lines), dtype=np.int32))
    usual = int(np.bincount(lengths[body]).argmax())
    expected = usual if header is None else int(lengths[header])
    named = max((at + 1 for at, name in enumerate(names) if name), default=expected)
    one_short = named == expected and (lengths[body] == expected + 1).all() and in_use[expected][body].any()
    if one_short and len(pc.unique(grid.columns[0].take(body))) == len(body):
        grid.notes.append("The header is one name short, so the first column was read as row names.")
        return ["", *names[:-1]]
    long = body[lengths[body] > expected]
    if len(spilled := long[np.any([used[long] for used in in_use[named:]], axis=0)] if len(long) else long):
        (cells,) = grid.rows(spilled[:1])
        raise InputError(
            f"There are {lengths[spilled[0]]} values on {grid.place(spilled[0])}, {excerpt(cells)}, "
            f"but the table has {counted(named, 'column')}. Put quotes around any value that holds the separator, "
            "or give every column a name."
        )
    if len(short := body[lengths[body] < named]):
        grid.notes.append(f"Too few values on {grid.place(*short)}: the last columns were left missing there.")
    if 0 < len(long) < len(body):
        grid.notes.append(f"One separator too many on {grid.place(*long)}: check that no value has moved over.")
    return names
