"""Cells as they stand in a text file or a sheet, before anything is known about them."""

import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.errors import listing

# Digits, letters, signs and the point; a full-width comma must not become a separator.
_FULL_WIDTH = re.compile("[\uff04\uff05\uff0b\uff0d\uff0e\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+")
_INVISIBLE = {"\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u200b": "", "\ufeff": ""}


@dataclass
class Grid:
    """Columns of trimmed text. A blank cell is "", and a cell past the end of a short line is null."""

    columns: list[pa.Array]
    lines: np.ndarray  # where each row starts in the file, counted from 1
    separator: str | None = None
    stored: list[np.ndarray] | None = None  # for a sheet, the cells that it holds as numbers
    notes: list[str] = field(default_factory=list)
    merged: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by column, first and last lines

    def place(self, *rows: int) -> str:
        """Where rows are, as the user's editor or spreadsheet counts them: "lines 3 and 9"."""
        noun = "line" if self.stored is None else "row"
        return f"{noun}{'s' * (len(rows) > 1)} {listing(self.lines[list(rows)].tolist())}"

    def rows(self, positions: np.ndarray) -> list[list[str]]:
        indices = pa.array(positions, pa.int64())
        columns = (column.take(indices).to_pylist() for column in self.columns)
        return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]

    def fill_merged(self, rows: np.ndarray) -> None:
        """A sheet keeps the value of merged cells in the top one alone. Give it to each of these rows."""
        lines, changed = self.lines[rows], np.zeros(len(self.lines), dtype=bool)
        for at in self.merged.keys() & range(len(self.columns)):
            source = np.arange(len(self.lines))
            for first, last in self.merged[at]:
                covered = rows[lines.searchsorted(first) : lines.searchsorted(last, "right")]
                if len(covered) and self.lines[covered[0]] == first:
                    source[covered], changed[covered[1:]] = covered[0], True
            self.columns[at] = self.columns[at].take(source)
            if self.stored:
                self.stored[at] = self.stored[at][source]
        if changed.any():
            self.notes.append(f"Repeated the values of merged cells in {self.place(*np.flatnonzero(changed))}.")


def filled(column: pa.Array) -> np.ndarray:
    return pc.binary_length(column).to_numpy(zero_copy_only=False) > 0


def tidied(text: str) -> str:
    """Text without differences of typography: kinds of space, widths of digit, accents stored apart."""
    if text.isascii():
        return text
    for character, plain in _INVISIBLE.items():
        text = text.replace(character, plain)
    text = _FULL_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", text)


def excerpt(cells: list[str]) -> str:
    """The start of a row, to quote in a message."""
    text = " ".join(", ".join(filter(None, cells)).split()).replace("`", "'")
    return f"`{text[:40].rstrip()}{'…' * (len(text) > 40)}`"
