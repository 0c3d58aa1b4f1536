"""Which of the first rows of a table names its columns."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from selector.tables.dates import looks_like_date
from selector.tables.grid import excerpt
from selector.tables.options import AmbiguousReading
from selector.tables.spellings import MISSING, UNIT, is_number, is_word

_UNIT_CELL = re.compile(rf"\(.*\)|\[.*\]|[-–:=]+|{UNIT}|(?i:units?|years?|days?|count)")
_MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class Top:
    """Positions among the first rows. Those above both the names and the data are titles."""

    names: int | None
    units: int | None
    data: int


def find_top(rows: list[list[str]], lines: list[int], first_row: str | None, noun: str) -> Top:
    """Find the header among the first rows that are not empty. `lines` numbers them, and `noun` names a line."""
    lower = rows[len(rows) // 2 :]
    numeric = [at for at, cells in enumerate(zip(*lower, strict=True)) if _mostly_numbers(cells)]
    width = median_high(map(_count, lower))
    first_column = min(next(at for at, cell in enumerate(row) if cell) for row in lower)

    def is_wide(row: list[str]) -> bool:
        return 2 * _count(row) > width or (_count(row) == width - 1 and not row[first_column])

    start = next(at for at, row in enumerate(rows) if is_wide(row))
    for below in range(start + 1, min(len(rows) - 1, _MOST_TITLE_ROWS)):
        after_gap = lines[below] > lines[below - 1] + 1
        if is_wide(rows[below]) and _outranks(rows[below], rows[start:below], numeric, after_gap):
            start = below

    if not _holds_names(rows[start], numeric, first_row, f"{noun} {lines[start]}"):
        # A row of data with few values is no title, and a header with few names is still one.
        while start and not any(is_word(rows[start - 1][at]) for at in numeric) and _has_value(rows[start - 1]):
            start -= 1
        if first_row == "data" or not start or _count(rows[start - 1]) < 2:
            return Top(names=None, units=None, data=start)
        start -= 1
    if start + 2 < len(rows) and _holds_units(rows[start + 1], numeric):
        return Top(names=start, units=start + 1, data=start + 2)
    return Top(names=start, units=None, data=start + 1)


def _count(row: list[str]) -> int:
    return len(row) - row.count("")


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    present = [cell for cell in cells[-12:] if cell not in MISSING]
    return 2 * sum(map(is_number, present)) > len(present)


def _has_value(row: list[str]) -> bool:
    return any(is_number(cell) or looks_like_date(cell) for cell in row)


def _outranks(row: list[str], above: list[list[str]], numeric: list[int], after_gap: bool) -> bool:
    """Whether `row` is the header, and the rows above it only comments, export details or names of groups."""
    names = [row[at] for at in numeric]
    if not names or not all(map(is_word, names)) or row == above[0]:
        return False
    if all(_first(other).startswith("#") for other in above) and not _holds_units(row, numeric):
        return above[0][0] != "#" and (len(names) > 1 or ":" in _first(above[-1]) or _count(row) > _count(above[-1]))
    if all(_count(other) <= 2 and is_word(_first(other)) for other in above):
        could_be_data = len(above) == 1 and not _has_value(above[0]) and len(set(names)) < 2
        wider = _count(row) > 2 and (len(set(names)) > 1 or bool(above[-1][0]))
        if wider or (after_gap and not could_be_data and not _looks_like_units(row)) or _first(above[-1])[-1] == ":":
            return True
    if len(above) > 2 or any(map(_has_value, above)) or len(set(names)) < 2 or _looks_like_units(row):
        return False
    return len(set(row) - {""}) > len(set(above[-1]) - {""})


def _first(row: list[str]) -> str:
    return next(filter(None, row))


def _holds_names(row: list[str], numeric: list[int], first_row: str | None, place: str) -> bool:
    if first_row:
        return first_row == "names"
    numbers = [row[at] for at in numeric if is_number(row[at])]
    words = sum(is_word(row[at]) for at in numeric)
    if not numbers or words >= len(numbers):
        return bool(words) or not any(map(looks_like_date, row))
    # Years, doses and wavelengths make names too, and they come in order.
    if not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in numbers):
        return bool(words)
    values = list(map(float, numbers))
    steps = [after - before for before, after in pairwise(values)]
    in_order = all(step > 0 for step in steps) or (len(steps) > 3 and all(step < 0 for step in steps))
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers)
    if words or (years and steps and in_order):
        return True
    if in_order and (len(steps) > 3 or not any("." in cell for cell in numbers)):
        raise AmbiguousReading(
            f"The first row, {excerpt(row)} ({place}), could be column names or data. Say which", "first_row"
        )
    return False


def _looks_like_units(row: list[str]) -> bool:
    return all(_UNIT_CELL.fullmatch(cell) for cell in row if cell)


def _holds_units(row: list[str], numeric: list[int]) -> bool:
    """Whether the row under the header describes the columns. If in doubt it is data, and its words are strays."""
    words = [row[at] for at in numeric if is_word(row[at])]
    if not words or _has_value(row):
        return False
    return _looks_like_units(row) or (len(words) == _count(row) and len(set(words)) > 1)
