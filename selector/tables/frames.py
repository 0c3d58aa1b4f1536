"""The DataFrame that every reader returns: its names, its types and its attrs."""

import numpy as np
import pandas as pd
import pyarrow as pa

from selector.errors import quoted
from selector.tables.dates import DATETIME
from selector.tables.grid import tidied
from selector.tables.limits import Limits
from selector.tables.numerals import narrowed, scan
from selector.tables.options import NoTable
from selector.tables.spellings import MISSING

ROW_NAMES = "Row name"
_MOST_NOTES = 12
_MOST_BLOCKS = 50  # pandas is slow with many separate arrays, and joins them only when it copies.


def unique_names(given: list[str], notes: list[str]) -> list[str]:
    """Names on one line each, with blanks and repeats replaced. A name that was unique stays as it is."""
    wanted = [" ".join(tidied(name).split()) for name in given]
    reserved = set(wanted)
    names: dict[str, str] = {}
    copies: dict[str, int] = {}
    for position, original in enumerate(wanted, 1):
        name = stem = original or f"Column {position}"
        while name in names or (name != original and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = original
    if changed := [name for name, original in names.items() if name != original]:
        notes.append(f"Named {quoted(changed)}, where the header was blank or repeated.")
    return list(names)


def is_counter(values: np.ndarray) -> bool:
    """Whether row names only count the rows, as R's and pandas' do by default."""
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def text_array(cells: pa.Array) -> pd.api.extensions.ExtensionArray:
    return pd.array(cells, dtype="str")


def assembled(columns: dict[str, object], notes: list[str], labels: dict[str, str]) -> pd.DataFrame:
    data = pd.DataFrame(columns, copy=len(columns) > _MOST_BLOCKS)
    if len(notes) > _MOST_NOTES:
        notes = [*notes[:_MOST_NOTES], f"{len(notes) - _MOST_NOTES:,} more notes are not shown."]
    data.attrs = {"notes": notes, "labels": labels}
    return data


def standardized(data: pd.DataFrame, labels: dict[str, str], notes: list[str], limits: Limits) -> pd.DataFrame:
    """A table from a format that stores types, in the few types that the rest of Selector knows."""
    limits.check_shape(*data.shape)
    if data.empty:
        raise NoTable("The table in the file has no rows of data. Choose another file.")
    if any(data.index.names):
        data = data.reset_index(allow_duplicates=True)
    elif _names_rows(data.index):
        data = data.reset_index(names=[ROW_NAMES] * data.index.nlevels, allow_duplicates=True)
    names = unique_names(list(map(str, data.columns)), notes)
    columns = {name: _standard_column(column) for name, (_, column) in zip(names, data.items(), strict=True)}
    if nested := [name for name, column in columns.items() if column is None]:
        notes.append(f"Left out {quoted(nested)}, whose cells are not single values.")
    if len(nested) == len(columns):
        raise NoTable("No column in the file holds plain numbers or text. Save the data as a flat table.")
    kept = {name: column for name, column in columns.items() if column is not None}
    described = {name: labels.get(old) for name, old in zip(names, data.columns, strict=True) if name in kept}
    return assembled(kept, notes, {name: label for name, label in described.items() if label and label != name})


def _names_rows(index: pd.Index) -> bool:
    """Unnamed whole numbers are a row counter, or what filtering left of one."""
    if index.inferred_type == "string":
        return not is_counter(scan(pa.array(index.tolist())).values)
    return index.inferred_type != "integer"


def _standard_column(column: pd.Series) -> object | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories().cat.rename_categories(str).array
    kind = pd.api.types.infer_dtype(column)
    if kind == "boolean":
        return column.map({True: "TRUE", False: "FALSE"}).astype("str").array
    if kind == "integer" and not column.hasnans and column.max() < 2**63:
        return column.to_numpy("int64")
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return narrowed(column.to_numpy("float64", na_value=np.nan))
    if kind in ("datetime64", "datetime", "date"):
        return pd.to_datetime(column).dt.tz_localize(None).to_numpy(DATETIME)
    if kind in ("timedelta64", "timedelta"):
        return pd.to_timedelta(column).dt.total_seconds().to_numpy()
    if kind in ("string", "time", "period", "interval"):
        text = column.astype("str").str.strip()
        return text.mask(text.isin(MISSING)).array
    return None
