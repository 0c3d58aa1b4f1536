"""A column of text as dates."""

import re
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?[- ]?[^\W\d]{3,9}[- ]?\d{2,4}|[^\W\d]{3,9} \d\d?,? \d{4}")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_SHORT_DOTTED = re.compile(r"(\d\.\d\d?|\d\d\.\d)\.\d\d(?!\d)")  # more often a version than a date
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_PLAIN_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_ORDERED_FORMATS = {
    "dmy": ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y"),
    "mdy": ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y"),
}
DATETIME = "datetime64[us]"


def looks_like_date(cell: str) -> bool:
    return bool(_DATE.match(cell)) and not _SHORT_DOTTED.match(cell)


def date_readings(cells: pa.Array) -> dict[str, np.ndarray]:
    """The column as dates, under each order of day and month that fits all its cells. Empty if none does."""
    present = cells.drop_null()
    if not len(present) or not looks_like_date(present[0].as_py()):
        return {}
    encoded = cells.dictionary_encode()
    distinct = pd.Index(encoded.dictionary, dtype="str")
    codes = encoded.indices.fill_null(-1).to_numpy()
    dates = np.full(len(distinct) + 1, "NaT", dtype=DATETIME)  # the last stands for missing cells
    _fill(dates, distinct, _PLAIN_FORMATS)
    readings = {}
    for order, formats in _ORDERED_FORMATS.items():
        if _fill(ordered := dates.copy(), distinct, formats + _PLAIN_FORMATS):
            readings[order] = ordered[codes]
    return readings


def _fill(dates: np.ndarray, texts: pd.Index, formats: tuple[str, ...]) -> bool:
    """Parse the texts that have no date yet, one format after another. False on meeting a text that fits none."""
    while len(left := np.flatnonzero(np.isnat(dates[:-1]))):
        if not (spelling := _format_of(texts[left[0]], formats)):
            return False
        if spelling == "ISO8601":  # pandas would take a bare year, too
            left = left[texts[left].str.match(_ISO.pattern)]
        parsed = pd.to_datetime(texts[left], format=spelling, errors="coerce", utc=True, cache=False)
        dates[left] = parsed.tz_localize(None).to_numpy(DATETIME)
        if np.isnat(dates[left[0]]):
            return False
    return True


def _format_of(text: str, formats: tuple[str, ...]) -> str | None:
    if _ISO.match(text):
        return "ISO8601"
    for spelling in (date + time for time in (_TIMES if ":" in text else _TIMES[:1]) for date in formats):
        try:
            datetime.strptime(text, spelling)
        except ValueError:
            continue
        return spelling
    return None
