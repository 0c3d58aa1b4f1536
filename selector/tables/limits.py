"""How much data the host accepts."""

import os
from dataclasses import dataclass, fields
from typing import Self

from selector.errors import InputError

MEGABYTE = 1_000_000
_OTHER_LINES = 100


@dataclass(frozen=True)
class Limits:
    """Each limit has an environment variable: SELECTOR_MAX_ and its name in capitals."""

    megabytes: int = 200
    rows: int = 2_000_000
    columns: int = 5_000
    design_columns: int = 2_000
    design_cells: int = 250_000_000

    @classmethod
    def from_environment(cls) -> Self:
        settings = {}
        for field in fields(cls):
            if text := os.environ.get(_variable(field.name), "").strip():
                if not text.isdecimal() or int(text) == 0:
                    raise InputError(f"`{_variable(field.name)}` is `{text}`. Set it to a whole number above zero.")
                settings[field.name] = int(text)
        return cls(**settings)

    @property
    def file_bytes(self) -> int:
        return self.megabytes * MEGABYTE

    @property
    def cells(self) -> int:
        """The most cells of a table, empty ones included. In a CSV file a value takes two bytes or more."""
        return self.file_bytes // 2

    def check_size(self, size: int, *, unpacked: bool = False) -> None:
        if size > self.file_bytes:
            subject = "Once unpacked, the file" if unpacked else "The file"
            raise _refusal(f"{subject} is larger than the limit of {self.megabytes:,} MB", "megabytes")

    def check_shape(self, rows: int = 0, columns: int = 0) -> None:
        if rows > self.rows:
            raise _refusal(f"The table has more rows than the limit of {self.rows:,}", "rows")
        if columns > self.columns:
            raise _refusal(f"The table has {columns:,} columns, and the limit is {self.columns:,}", "columns")

    def check_cells(self, cells: int) -> None:
        if cells > self.cells:
            raise _refusal(f"The table spans {cells:,} cells, more than the limit of {self.cells:,}", "megabytes")

    def check_area(self, lines: int, columns: int) -> None:
        """For a rectangle that is about to be allocated, and may still hold empty rows."""
        self.check_shape(columns=columns)
        self.check_cells(lines * columns)

    def check_lines(self, lines: int) -> None:
        """For a count of lines, a few of which may be titles and notes."""
        self.check_shape(rows=lines - _OTHER_LINES)


def _variable(limit: str) -> str:
    return f"SELECTOR_MAX_{limit.upper()}"


def _refusal(cause: str, limit: str) -> InputError:
    return InputError(f"{cause}. Use a part of the data, or have whoever runs Selector raise `{_variable(limit)}`.")
