"""Which character, if any, separates the columns of a text."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from selector.tables.options import NoTable
from selector.tables.spellings import is_number, is_word

SPACES = " "
ONE_COLUMN = "\x1f"  # a separator that text does not hold
_CANDIDATES = ("\t", ";", ",", "|", SPACES)  # in order of preference
_SAMPLE_LINES = 60
_SAMPLE_CELLS = 30


def head_of(text: str) -> str:
    """The first lines that are not blank, for a look before the whole is parsed."""
    lines = re.finditer(r"[^\n]+", text)
    return "\n".join(line[0] for line in islice(lines, _SAMPLE_LINES))


def split_rows(head: str, separator: str) -> list[list[str]]:
    if separator == SPACES:
        head = re.sub(r"(?m)^ +| +$", "", head.replace("\t", " "))
    try:
        rows = list(csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell too long for the csv module
        rows = [line.split(separator) for line in head.split("\n")]
    return [row for row in rows if any(map(str.strip, row))]


def find_separator(head: str) -> str:
    scores = {
        separator: _score(split_rows(head, separator), separator) for separator in _CANDIDATES if separator in head
    }
    best = max(scores, key=scores.__getitem__, default=ONE_COLUMN)
    first, *others = [row[0].strip() for row in split_rows(head, ONE_COLUMN)] or [""]
    numbers_under_a_name = best not in first and not any(map(is_word, others))
    if scores.get(best) and not numbers_under_a_name:
        return best
    if others and sum(len(line.split()) for line in others) > 3 * len(others):
        raise NoTable(
            "The text is not a table: its lines do not split into columns. "
            "Give a line of column names, then one line for each row, with commas or tabs between the values."
        )
    return ONE_COLUMN


def _score(rows: list[list[str]], separator: str) -> float:
    """How much the rows look like a table: equal lengths, whole numerals and a header. Zero for prose."""
    split = [row for row in rows if len(row) > 1]
    if len(split) < 2:
        return 0
    lengths = Counter(map(len, split))
    width = max(lengths, key=lambda length: (lengths[length], length))
    start = next(index for index, row in enumerate(rows) if len(row) >= max(2, width - 1))
    if 2 * sum(len(row) > 1 for row in rows[start:]) < len(rows) - start:
        return 0
    cells = [cell.strip() for row in split for cell in row[:_SAMPLE_CELLS]]
    numerals = [cell for cell in cells if is_number(cell)]
    regular = lengths[width] / len(split)
    if 2 * len(numerals) < len(split) - 1:
        wordy = sum(len(cell.split()) for cell in cells) >= 2.5 * len(cells)
        if separator == SPACES or regular < 0.7 or (wordy and (regular < 1 or len(split) < 5)):
            return 0
    if separator == SPACES and regular < 0.7 and 6 * len(numerals) < len(cells):
        return 0
    has_header = start == 0 or not any(is_number(cell.strip()) for cell in rows[start])
    numeric_share = len("".join(numerals)) / max(len("".join(cells)), 1)
    # Spaces turn up inside the cells of any table, so they must do clearly better.
    return lengths[width] / len(rows) + (numeric_share + has_header) / 2 - 0.25 * (separator == SPACES)
