"""Second thoughts about a table's cells: text as numbers, stray words, and codes for missing values."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from selector.tables.numerals import Numerals, narrowed, scan
from selector.tables.spellings import is_number


def as_numbers(column: pd.Series, decimal: str | None = None) -> pd.Series:
    """The column as float64, by the rules that files are read with; NaN where a cell is not a number.

    Raises AmbiguousReading if cells such as `1,234` are settled neither by the others nor by `decimal`.
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    return pd.Series(_settled(_scanned(column), column, decimal), index=column.index, name=column.name)


def stray_text(column: pd.Series) -> pd.Series:
    """The words in a text column that is really numeric, on the column's index. Empty for any other column."""
    if _is_text(column) and _has_digits(column) and (numerals := _scanned(column)).is_numeric():
        return column[numerals.words]
    return column.iloc[:0]


def with_missing_codes(data: pd.DataFrame, codes: Iterable[str], decimal: str | None = None) -> pd.DataFrame:
    """A copy in which these codes are missing. A text column that has only numbers left becomes numeric."""
    texts = missing_codes(codes)
    numbers = scan(pa.array(texts, pa.string())).numbers(decimal or ".")
    numbers = numbers[~np.isnan(numbers)]
    result = data.copy(deep=False)
    if not texts:
        return result
    for position, (_, column) in enumerate(data.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.remove_categories([level for level in column.cat.categories if str(level) in texts])
        elif _is_text(column) and (coded := column.astype("str").str.strip().isin(texts)).any():
            column = column.mask(coded)
            if not (numerals := _scanned(column)).words.any():
                values = narrowed(_settled(numerals, column, decimal))
                column = pd.Series(values, index=column.index)
        if pd.api.types.is_any_real_numeric_dtype(column) and (coded := column.isin(numbers)).any():
            column = column.astype("float64").mask(coded)
        result.isetitem(position, column)
    return result


def missing_codes(codes: Iterable[object]) -> tuple[str, ...]:
    """Codes as they would stand in a cell. A negative one may be typed with either minus sign."""
    texts = [str(code).strip() for code in ([codes] if isinstance(codes, str) else codes)]
    return tuple(dict.fromkeys([*texts, *(text.replace("−", "-") for text in texts if is_number(text))]))


def _is_text(column: pd.Series) -> bool:
    return pd.api.types.is_string_dtype(column.dtype)


def _has_digits(column: pd.Series) -> bool:
    """Spares most factors the full scan."""
    return any(character.isdigit() for value in column.unique() for character in str(value))


def _scanned(column: pd.Series) -> Numerals:
    cells = pa.chunked_array(pa.array(column.astype("str"), pa.large_string())).combine_chunks()
    return scan(pc.utf8_trim_whitespace(cells))


def _settled(numerals: Numerals, column: pd.Series, decimal: str | None) -> np.ndarray:
    mark = numerals.own_mark() or decimal
    if not mark and "," in numerals.doubtful:
        if len(numerals.evidence) != 1:
            raise numerals.question(column.name, lambda position: f"row {position + 1:,}")
        (mark,) = numerals.evidence
    return numerals.numbers(mark or ".")
