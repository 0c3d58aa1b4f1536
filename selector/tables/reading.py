"""A file as a DataFrame."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from selector.errors import InputError
from selector.tables.cells import missing_codes, with_missing_codes
from selector.tables.formats import format_of, unpacked
from selector.tables.limits import Limits
from selector.tables.options import AmbiguousReading, Options

__all__ = ["AmbiguousReading", "read_table"]


def read_table(
    source: str | os.PathLike[str] | bytes | BinaryIO,
    *,
    name: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    first_row: str | None = None,
    missing: Iterable[str] = (),
    limits: Limits | None = None,
) -> pd.DataFrame:
    """Read the table in a text file, a workbook, or a Parquet, SPSS, Stata, SAS or R file.

    Args:
        source: A path, the file's bytes, or a binary file object.
        name: What to call the file in messages. Its format is told from its content.
        sheet: A workbook's sheet or an R workspace's data frame, by name or position. By default, the first table.
        encoding: Of text that is not Unicode or Windows-1252.
        decimal: "." or ",", for numbers such as `1,234` that their column does not settle.
        dates: "dmy" or "mdy", for dates such as `01/02/2024` that their column does not settle.
        first_row: "names" or "data", for a first row that could be either.
        missing: Further codes for a missing value, such as "-99".
        limits: By default, those of the environment.

    Returns:
        The table. Its `attrs` hold "notes" on how it was read, the variables' "labels" and, for a file of several
        tables, the names of its "sheets" and of the "sheet" that was read.

    Raises:
        InputError: If the file cannot be read; AmbiguousReading if it can be read in two ways.
    """
    options = Options(
        sheet, encoding, decimal, dates, first_row, missing_codes(missing), limits or Limits.from_environment()
    )
    if isinstance(source, str | os.PathLike):
        name = name or Path(source).name
    content = _content_of(source, options.limits)
    title = "a workbook or compressed file"
    try:
        content = unpacked(content, options.limits)
        title, _, read = format_of(content)
        data = read(content, options)
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # Each library has its own errors, and a panic in Rust is not even an Exception.
        raise InputError(
            f"{f'`{name}`' if name else 'The file'} starts like {title} but cannot be read: it may be damaged or "
            "cut off. Get a fresh copy, or open it in the program that made it and save it as CSV."
        ) from error
    pa.default_memory_pool().release_unused()  # Arrow would keep several times the file's size.
    return with_missing_codes(data, options.missing, decimal) if options.missing else data


def _content_of(source: str | os.PathLike[str] | bytes | BinaryIO, limits: Limits) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            limits.check_size(path.stat().st_size)
            with path.open("rb") as file:
                return _content_of(file, limits)
        except OSError as error:
            raise InputError(f"`{source}` cannot be opened: {error.strerror}. Check the path.") from None
    content = source.read(limits.file_bytes + 1) if hasattr(source, "read") else source
    limits.check_size(len(content))
    return content.encode() if isinstance(content, str) else bytes(content)
