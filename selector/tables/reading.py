"""A file as a DataFrame."""

import io
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from selector.errors import InputError
from selector.tables.limits import Limits


def read_table(
    source: str | Path | bytes | BinaryIO, *, name: str | None = None, limits: Limits | None = None
) -> pd.DataFrame:
    """Read a CSV file."""
    limits = limits or Limits.from_environment()
    content = (
        Path(source).read_bytes()
        if isinstance(source, str | Path)
        else source
        if isinstance(source, bytes)
        else source.read()
    )
    limits.check_size(len(content))
    try:
        data = pd.read_csv(
            io.BytesIO(content),
            keep_default_na=False,
            na_values=["", "NA", "N/A", "NaN", "."],
            float_precision="round_trip",
        )
    except ValueError as error:
        raise InputError(f"`{name or 'The file'}` is not a table. Save it as CSV.") from error
    data.attrs = {"notes": [], "labels": {}}
    return data
