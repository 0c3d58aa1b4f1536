"""A column of text as numbers, and the choice between decimal point and decimal comma."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.tables.options import AmbiguousReading
from selector.tables.spellings import MISSING, MISSING_AMONG_NUMBERS, NUMERAL, Spelling, spelling_of

_TO_SHAPE = bytes.maketrans(b"012345678", b"999999999")
_NO_NUMBER = Spelling(mark="", doubtful=False, group="", negative=False, unit="", affixes="")
_MISSING_SHAPES = {cell.encode().translate(_TO_SHAPE).decode() for cell in MISSING}
_MOST_SHAPES_IN_PYTHON = 200


@dataclass(frozen=True)
class Numerals:
    """The numbers in a column of text, before it is settled whether `1,234` is above a thousand."""

    cells: pa.Array
    values: np.ndarray  # NaN where there is no number; a doubtful mark is taken as decimal
    words: np.ndarray  # which cells are neither numbers nor missing
    doubtful: dict[str, np.ndarray]  # by mark, the positions of cells such as 1,234 and 1.234
    evidence: Counter[str]  # by decimal mark, how many cells can be read in no other way
    unit: str

    def is_numeric(self) -> bool:
        """Whether the column is one of numbers, perhaps with a few stray words."""
        word_count = np.count_nonzero(self.words)
        if not word_count:
            return True
        present = ~np.isnan(self.values)
        if np.count_nonzero(present) >= 4 * word_count:
            return True
        distinct_numbers = len(pc.unique(self.values[present]))
        return distinct_numbers > 1 and distinct_numbers >= 2 * len(pc.unique(self.cells.filter(self.words)))

    def own_mark(self) -> str | None:
        """The decimal mark that the column shows beyond doubt. One slip among many `1,234` does not count."""
        doubts = sum(map(len, self.doubtful.values()))
        if len(self.evidence) == 1 and 4 * self.evidence.total() >= doubts:
            return next(iter(self.evidence))
        return None

    def likely_has_decimal_points(self) -> bool:
        """Whether to take `1.234` at face value when nothing else decides. Not so for `1.200` beside `950`."""
        if "," in self.doubtful or "," in self.evidence or self.unit in ("€", "EUR"):
            return False
        others = np.abs(np.delete(self.values, self.doubtful["."]))
        padded = pc.any(pc.ends_with(self.cells.take(self.doubtful["."]), "0")).as_py()
        return bool(self.evidence) or not (others >= (1 if padded else 100)).any()

    def first_doubt(self) -> int:
        return int(min(positions[0] for positions in self.doubtful.values()))

    def question(self, name: object, place: Callable[[int], str]) -> AmbiguousReading:
        position = self.first_doubt()
        value = self.values[position]
        return AmbiguousReading(
            f"In `{name}`, `{self.cells[position]}` ({place(position)}) could be {value * 1000:.0f} or {value:g}. "
            "Say whether decimals follow a point or a comma",
            "decimal",
        )

    def numbers(self, mark: str) -> np.ndarray:
        """The values, given the decimal mark."""
        thousands = self.doubtful.get("," if mark == "." else ".")
        if thousands is None:
            return self.values
        values = self.values.copy()
        values[thousands] = np.rint(values[thousands] * 1000)
        return values


def scan(cells: pa.Array, stored: np.ndarray | None = None) -> Numerals:
    """Find the numbers among trimmed cells. `stored` marks those that a workbook holds as numbers, not as text."""
    shapes, codes = _shapes(cells)
    known = [None if shape is None else spelling_of(shape) for shape in shapes]
    spellings = [spelling or _NO_NUMBER for spelling in known]

    def where(flags: list[bool]) -> np.ndarray:
        return np.take(flags, codes) if any(flags) and not all(flags) else np.full(len(codes), any(flags))

    values = np.full(len(cells), np.nan)
    for comma in (False, True):
        chosen = [spelling is not None and (spelling.mark == ",") == comma for spelling in known]
        if any(chosen):
            rows = where(chosen)
            used = [spelling for spelling, wanted in zip(spellings, chosen, strict=True) if wanted]
            values[rows] = _magnitudes(cells if all(chosen) else cells.filter(rows), used, comma)
    small = values < 1
    if any(negative := [spelling.negative for spelling in spellings]):
        values *= np.take(np.where(negative, -1.0, 1.0), codes)

    words = where([not (spelling or _is_missing(shape)) for shape, spelling in zip(shapes, known, strict=True)])
    words |= np.isinf(values)
    unit = ""
    if units := {spelling.unit for spelling in spellings} - {""}:
        holders = {unit: where([spelling.unit == unit for spelling in spellings]) for unit in sorted(units)}
        if "%" in units:  # 0.12 among percentages may or may not be 12%
            holders[""] = where([not spelling.unit for spelling in spellings]) & small & (values != 0)
        unit = max(holders, key=lambda unit: np.count_nonzero(holders[unit]))
        for other in holders.keys() - {unit}:
            words |= holders[other]
    values[words] = np.nan

    doubtful, evidence = {}, Counter[str]()
    for mark in {spelling.mark for spelling in spellings} - {""}:
        marked = where([spelling.mark == mark for spelling in spellings]) & ~words
        if stored is not None:
            marked &= ~stored
        doubts = np.flatnonzero(marked & where([spelling.doubtful for spelling in spellings]) & ~small)
        if len(doubts):
            doubtful[mark] = doubts
        if certain := int(np.count_nonzero(marked)) - len(doubts):
            evidence[mark] = certain
    return Numerals(cells, values, words, doubtful, evidence, unit)


def narrowed(values: np.ndarray) -> np.ndarray:
    """Floats as int64 if all are whole, so that the type does not depend on how the file spelled them."""
    whole = (values == np.rint(values)).all() and np.abs(values).max(initial=0) < 2**53
    return values.astype(np.int64) if whole else values


def _shapes(cells: pa.Array) -> tuple[list[str | None], np.ndarray]:
    """The distinct shapes, and each cell's position among them. None stands for shapes known to be words."""
    encoded = _translated(cells, _TO_SHAPE).dictionary_encode(null_encoding="encode")
    shapes, codes = encoded.dictionary, encoded.indices.to_numpy().astype(np.intp)
    if len(shapes) <= _MOST_SHAPES_IN_PYTHON:
        return [shape or "" for shape in shapes.to_pylist()], codes
    shapes = shapes.fill_null("")
    pattern = "|".join([NUMERAL, MISSING_AMONG_NUMBERS, *map(re.escape, _MISSING_SHAPES)])
    possible = pc.match_substring_regex(shapes, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
    kept = shapes.filter(possible).to_pylist()
    if possible.all():
        return kept, codes
    return [None, *kept], (np.cumsum(possible) * possible)[codes]


def _is_missing(shape: str | None) -> bool:
    return shape is not None and (shape in _MISSING_SHAPES or bool(re.fullmatch(MISSING_AMONG_NUMBERS, shape)))


def _magnitudes(cells: pa.Array, spellings: list[Spelling], comma: bool) -> np.ndarray:
    if affixes := "".join({spelling.affixes for spelling in spellings}):
        cells = pc.utf8_trim(cells, affixes)
    for group in {spelling.group for spelling in spellings} - {""}:
        cells = pc.replace_substring(cells, group, "")
    if comma:
        cells = _translated(cells, bytes.maketrans(b",", b"."))
    return np.abs(cells.cast(pa.float64()).to_numpy())


def _translated(cells: pa.Array, table: bytes) -> pa.Array:
    """Swap ASCII characters in all cells at once, many times faster than a replacement cell by cell."""
    validity, offsets, text = cells.buffers()
    swapped = pa.py_buffer(text.to_pybytes().translate(table) if text else b"")
    return pa.Array.from_buffers(cells.type, len(cells), [validity, offsets, swapped], offset=cells.offset)
