"""A table's columns as the arrays that a model needs: numbers, or the codes of a factor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from selector.errors import InputError, listing, quoted
from selector.tables.cells import as_numbers
from selector.tables.options import AmbiguousReading
from selector.terms.term import Part

MISSING_LEVEL = "(missing)"
LARGEST = 1e150  # Squares of anything larger overflow.
FEW_CELLS = 200_000


class StrayText(InputError):
    """A column of numbers holds a few words, so it is neither plainly numeric nor plainly a factor."""

    def __init__(self, column: str, strays: pd.Series, is_response: bool = False) -> None:
        super().__init__(column, strays, is_response)
        self.column, self.is_response = column, is_response
        self.cells = f"`{column}` has text in {rows_named(strays.index)} ({quoted(strays.unique(), 3)})."

    def __str__(self) -> str:
        other_way = "choose another response" if self.is_response else "use it as a category"
        return f"{self.cells} Treat these as missing, or {other_way}."


@dataclass(frozen=True)
class Factor:
    codes: np.ndarray  # Positions in `levels`; −1 is missing.
    levels: tuple[str, ...]

    def __getitem__(self, rows: np.ndarray | slice) -> Factor:
        return Factor(self.codes[rows], self.levels)

    def observed(self, reference: str | None = None) -> Factor:
        """Only the levels that occur, with missing as a level of its own and the reference first."""
        names = [*self.levels, MISSING_LEVEL]
        codes = np.where(self.codes < 0, len(self.levels), self.codes)
        order = sorted(np.flatnonzero(np.bincount(codes)).tolist(), key=lambda code: names[code] != reference)
        positions = np.zeros(len(names), np.int32)
        positions[order] = np.arange(len(order))
        return Factor(positions[codes], tuple(names[code] for code in order))


Values = np.ndarray | Factor


class Columns(dict[str, Values]):
    """Converts each column the first time that it is asked for."""

    def __init__(self, data: pd.DataFrame) -> None:
        self.data, self.names = _named_by_text(data)
        # pandas takes longer to hand over one column than to copy a small table of numbers.
        if len(data) * len(self.names) <= FEW_CELLS and all(map(_is_plain_number, set(data.dtypes.values))):
            self.update(zip(self.names, np.ascontiguousarray(data.to_numpy(float).T), strict=True))

    def __missing__(self, name: str) -> Values:
        self[name] = column_values(self.data[name])
        return self[name]


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiu"


def column_values(column: pd.Series) -> Values:
    """Numbers stay numbers, dates count days, and everything else is a factor."""
    kind = column.dtype.kind
    if kind == "O":
        kind = (column := column.infer_objects()).dtype.kind
    if kind in "fiu":
        return np.asarray(column.values, dtype=float)
    if kind in "Mm":
        origin = pd.Timestamp(0, tz=column.dt.tz) if kind == "M" else pd.Timedelta(0)
        return ((column - origin) / pd.Timedelta(days=1)).to_numpy(dtype=float)
    return as_factor(column)


def read_numbers(name: str, column: pd.Series, is_date: bool = False) -> np.ndarray:
    """Values given for a numeric column, perhaps typed as text."""
    if isinstance(values := column_values(column), np.ndarray):
        return values
    text = column.astype("str")
    try:
        read = pd.to_datetime(text, errors="coerce", format="ISO8601") if is_date else as_numbers(text)
    except AmbiguousReading as doubt:
        raise InputError(f"A comma in `{name}` could mark thousands or decimals. Write 5000, or 5.0.") from doubt
    if (bad := read.isna() & column.notna()).any():
        kind = "a date such as 2024-12-31" if is_date else "a number"
        where = f" in {rows_named(column.index[bad])}" if len(column) > 1 else ""
        raise InputError(f"`{name}` needs {kind}{where}, not {quoted(column[bad].unique(), 3)}.")
    return read_numbers(name, read)


def as_factor(column: pd.Series) -> Factor:
    if column.dtype == object:
        column = column.map(level_name, na_action="ignore")
    codes, levels = pd.factorize(column, sort=True)
    return Factor(codes, tuple(level_name(level) for level in levels))


def level_name(value: object) -> str:
    """The same name for 4 and 4.0, since a gap in a column turns its integers into floats."""
    if isinstance(value, pd.Timestamp):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def is_missing(values: Values) -> np.ndarray:
    return values.codes < 0 if isinstance(values, Factor) else np.isnan(values)


def part_values(part: Part, values: np.ndarray) -> np.ndarray:
    """Apply a part's function and power."""
    result = {"log": np.log, "sqrt": np.sqrt}[part.function](values) if part.function else values
    return result if part.power == 1 else result**part.power


def require_defined(part: Part, values: np.ndarray, row_names: pd.Index) -> None:
    """Refuse the rows that have a value for which the part has none."""
    if not (bad := ~(np.abs(part_values(part, values)) < LARGEST) & ~np.isnan(values)).any():
        return
    where = f"{rows_named(row_names[bad])} ({listing(f'{value:g}' for value in np.unique(values[bad])[:3])})"
    if part.is_plain:
        raise InputError(f"`{part.column}` is infinite or too large in {where}. Treat that value as missing.")
    need = "positive values" if part.function == "log" else "values for which it is defined"
    raise InputError(
        f"`{part.name}` needs {need}, and `{part.column}` has others in {where}. "
        "Leave those rows out, or choose another transform."
    )


def rows_named(names: pd.Index) -> str:
    return f"row{'' if len(names) == 1 else 's'} {listing(names)}"


def with_text_names(data: object) -> pd.DataFrame:
    return _named_by_text(data)[0]


def _named_by_text(data: object) -> tuple[pd.DataFrame, list[str]]:
    """A copy that later changes to the table do not reach, and its columns' names."""
    if not isinstance(data, pd.DataFrame):
        raise InputError("The data must be a pandas DataFrame. `selector.read_table` reads one from a file.")
    names = list(map(str, data.columns.tolist()))
    if len(set(names)) < len(names):
        twice = pd.Index(names)[pd.Index(names).duplicated()].unique()
        raise InputError(f"More than one column is called {quoted(twice)}. Give each its own name.")
    is_text = data.columns.inferred_type == "string"
    return data.copy(deep=False) if is_text else data.set_axis(names, axis="columns"), names


def day_name(days: float) -> str:
    """The date that `column_values` turned into this number."""
    return level_name(pd.Timestamp(round(days * 86_400), unit="s"))
