"""What a user may say about a file, and the two ways in which reading one stops short."""

from dataclasses import dataclass, field

from selector.errors import InputError, quoted
from selector.tables.limits import Limits

# For each option that settles an ambiguity: its values, and a label for each that fits on a button.
CHOICES = {
    "decimal": {".": "Decimal point (1,234.5)", ",": "Decimal comma (1.234,5)"},
    "dates": {"dmy": "Day first", "mdy": "Month first"},
    "first_row": {"names": "Column names", "data": "Data"},
}


class AmbiguousReading(InputError):
    """The file can be read in two ways. Read it again with the keyword `option` set to a key of `choices`."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message, option)
        self.option = option
        self.choices = dict(CHOICES[option])

    def __str__(self) -> str:
        settings = " or ".join(f'`{self.option}="{value}"`' for value in self.choices)
        return f"{self.args[0]} (in Python, {settings})."


class NoTable(InputError):
    """A file or sheet holds no table."""


@dataclass(frozen=True)
class Options:
    """The keywords of `read_table`."""

    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    first_row: str | None = None
    missing: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            if (value := getattr(self, option)) not in (None, *choices):
                raise InputError(f"`{option}` cannot be `{value}`. Its choices are {quoted(choices)}.")

    def chosen_sheet(self, names: list[str]) -> str | None:
        """The sheet asked for, by name or by position from 0."""
        if self.sheet is None:
            return None
        if str(self.sheet) in names:
            return str(self.sheet)
        if isinstance(self.sheet, int) and 0 <= self.sheet < len(names):
            return names[self.sheet]
        raise InputError(f"The file has no sheet called `{self.sheet}`. It has {quoted(names, 20)}.")
