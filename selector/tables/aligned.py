"""Text whose columns are set apart by spaces, as a grid."""

import re
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from selector.errors import InputError
from selector.tables.delimited import delimited_grid
from selector.tables.grid import Grid, filled
from selector.tables.limits import Limits
from selector.tables.separators import SPACES, head_of
from selector.tables.spellings import is_number

_RULE = r"^[-=_+ ]*[-=_]{3}[-=_+ ]*$"
_TWO_WORD_NAME = r"^ *\pL\S* \pL\S*  "
_TWO_NUMBERS = r"^[-+]?[\d.,]+ +[-+]?[\d.,]+( |$)"
_GROUPED_NUMBER = r"^[-+]?\d{1,3}( \d{3})+([.,]\d+)?$"


def aligned_grid(text: str, limits: Limits) -> Grid:
    """Split at every run of spaces if that gives rows of one length, and otherwise where the columns line up."""
    if re.search(r'(?<!\S)"[^"\n]*"(?!\S)', head_of(text)):
        return delimited_grid(re.sub(r"(?m)^ | $", "", re.sub(r"[ \t]+", " ", text)), SPACES, limits)
    limits.check_lines(text.count("\n") - text.count("\n\n"))
    lines = pc.split_pattern(pa.array([text.expandtabs()]), "\n").flatten()
    used = filled(pc.utf8_trim_whitespace(lines)) & ~pc.match_substring_regex(lines, _RULE).to_numpy(False)
    lines, numbers = lines.filter(used), np.flatnonzero(used) + 1
    start = _header_position(lines[:100].to_pylist())
    # The header that numpy and gnuplot write is a comment.
    header = re.sub(r"^# ", "  ", lines[start].as_py())
    table = pa.concat_arrays([pa.array([header]), lines[start + 1 :]])
    columns = _split_at_spaces(table, limits) or _split_by_position(table, numbers[start:], limits)
    # Each line above the header stays whole, in the first column.
    titles = pc.utf8_trim_whitespace(lines[:start])
    tops = [titles, *[pa.nulls(start, pa.string())] * (len(columns) - 1)]
    return Grid([pa.concat_arrays(parts) for parts in zip(tops, columns, strict=True)], numbers, SPACES)


def _header_position(lines: list[str]) -> int:
    """The line above the first that has as many numbers as a row of data does."""
    words = [line.split() for line in lines]
    counts = [sum(map(is_number, row)) for row in words]
    lower = len(lines) // 2
    usual_count, usual_length = median(counts[lower:]), median(map(len, words[lower:]))
    for position, count in enumerate(counts):
        # A title may hold a year; the header below it then has no number.
        is_title = position + 1 < lower and counts[position + 1] == 0
        if 2 * count > usual_count and 2 * len(words[position]) > usual_length and not is_title:
            return max(position - 1, 0)
    return 0


def _split_at_spaces(lines: pa.Array, limits: Limits) -> list[pa.Array] | None:
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
    lengths = pc.list_value_length(words).to_numpy()
    width = int(lengths[-1])
    if (lengths[1:] != width).any() or lengths[0] not in (width, width - 1):
        return None
    if lengths[0] < width and pc.all(pc.match_substring_regex(lines[1:], _TWO_WORD_NAME)).as_py():
        return None
    limits.check_area(len(lines), width)
    header = [""] * (width - lengths[0]) + words[0].as_py()  # R leaves its row names without a heading
    return [pa.concat_arrays([pa.array([name]), pc.list_element(words[1:], at)]) for at, name in enumerate(header)]


def _split_by_position(lines: pa.Array, numbers: np.ndarray, limits: Limits) -> list[pa.Array]:
    length = pc.max(pc.utf8_length(lines)).as_py()
    limits.check_size(len(lines) * length // 2, unpacked=True)
    padded = pc.utf8_rpad(pc.replace_substring_regex(lines, r"[^ -~]", "x"), length)
    ink = np.frombuffer(padded.buffers()[2], np.uint8, len(lines) * length).reshape(-1, length) != ord(" ")
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2)
    spans: list[list[int]] = []
    for start, stop in edges.tolist():
        # One space does not start a column unless there is both a name and a value after it.
        whole = ink[0, start:stop].any() and ink[1:, start:stop].any()
        if spans and not whole and start - spans[-1][1] == 1:
            spans[-1][1] = stop
        else:
            spans.append([start, stop])
    limits.check_area(len(lines), len(spans))
    columns = [pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(lines, start, stop)) for start, stop in spans]
    if len(columns) == 1 or any(map(_holds_two_columns, columns)):
        lengths = pc.list_value_length(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))).to_numpy()
        odd = numbers[np.argmax(lengths != np.median(lengths).round())]
        raise InputError(
            f"The text is not a table that can be split at its spaces: line {odd} has a different number of values "
            "from the others, and the columns do not line up. Put commas or tabs between the values."
        )
    return columns


def _holds_two_columns(column: pa.Array) -> bool:
    paired = column[1:].filter(pc.match_substring_regex(column[1:], _TWO_NUMBERS))
    return len(paired) > 0 and not pc.all(pc.match_substring_regex(paired, _GROUPED_NUMBER)).as_py()
