"""The bytes of a text file, as a grid."""

import re

from bs4 import UnicodeDammit

from selector.errors import InputError
from selector.tables.aligned import aligned_grid
from selector.tables.delimited import delimited_grid
from selector.tables.grid import Grid, tidied
from selector.tables.options import NoTable, Options
from selector.tables.separators import SPACES, find_separator, head_of

_SAMPLE = 4096
_OTHER_TEXT = {
    "a web page or XML": r"(?i)<(!doctype|!--|\?xml|(html|head|body|table|div|meta|svg)[\s>])",
    "JSON": r'\{\s*("[^"\n]*"\s*:|\})|\[\s*([\[{"\]]|[-\d.]+\s*,)',
}


def text_grid(content: bytes, options: Options) -> Grid:
    text, notes = _decoded(content, options.encoding)
    _refuse_other_text(text[:_SAMPLE].strip())
    text = tidied(text).replace("\0", "").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # What is no part of the table gives way to an empty line, so that line numbers still hold.
    if "```" in text[:_SAMPLE]:
        text = re.sub(r"(?m)^```\w* *$", "", text)
    if declared := re.match(r'(?i)"?sep=([\t -~])"?[,;\t]*(?=\n)', text):
        text = text[declared.end() :]
    if not re.search(r"[^\s,;|]", text):
        raise NoTable("The file is empty. Choose one with a line of column names and some rows of data.")

    separator = declared[1] if declared and declared[1] != '"' else find_separator(head_of(text))
    ends_in_line = not text.endswith("\n")
    text += "\n" * ends_in_line
    grid = (
        aligned_grid(text, options.limits) if separator == SPACES else delimited_grid(text, separator, options.limits)
    )
    if ends_in_line and separator in ",;":
        _refuse_cut_off(grid)
    grid.notes[:0] = notes
    return grid


def _decoded(content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    if encoding or not content:
        try:
            return content.decode(encoding or "utf-8"), []
        except LookupError:
            raise InputError(f"`{encoding}` is not a known encoding. Try `utf-8` or `windows-1252`.") from None
        except UnicodeError:
            raise InputError(f"The file is not `{encoding}` text. Name another encoding, or none.") from None
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    found = decoded.original_encoding or "utf-8"
    note = f"Read as `{found}` text. If letters look wrong, name the encoding or save the file as UTF-8."
    is_certain = found.startswith("utf") and not decoded.contains_replacement_characters
    return decoded.unicode_markup or "", [] if is_certain else [note]


def _refuse_other_text(start: str) -> None:
    if 20 * len(re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1f]", start)) > len(start):
        raise NoTable(
            "The file is not a table: it holds binary data, or text in an encoding that has to be named, such as "
            "`utf-16-le`. Save the data as CSV or as an Excel workbook."
        )
    for kind, pattern in _OTHER_TEXT.items():
        if re.match(pattern, start):
            raise NoTable(f"The file is {kind}, not a table. Save the data as CSV, or copy the cells and paste them.")


def _refuse_cut_off(grid: Grid) -> None:
    """A failed download ends in the middle of a line, after lines that are complete."""
    if len(grid.lines) < 4 or len(grid.columns) < 2:
        return
    *above, last = (sum(column[row].is_valid for column in grid.columns) for row in (-4, -3, -2, -1))
    is_footnote = last == 1 and " " in grid.columns[0][-1].as_py()
    if min(above) == max(above) > last and not is_footnote and grid.columns[0][-1].as_py():
        raise InputError(
            f"The file seems cut off: it ends in {grid.place(-1)}, after {last} of {above[0]} values. "
            "Get the whole file, or complete or remove that line."
        )
