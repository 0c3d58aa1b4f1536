"""SPSS, Stata and SAS files, with their variable labels and value labels."""

import io
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from selector.errors import quoted
from selector.importing import late
from selector.tables.frames import standardized
from selector.tables.options import Options

_MOST_UNLABELLED_LEVELS = 10
_TRANSPORT_RECORD = 80
_DAY = 24 * 3600


def read_labelled(content: bytes, options: Options, kind: str) -> pd.DataFrame:
    if kind == "xport" and len(content) % _TRANSPORT_RECORD:
        raise EOFError  # the format does not count its rows, so nothing else would miss them
    read = getattr(late("pyreadstat"), f"read_{kind}")
    limits = options.limits
    settings: dict[str, Any] = {"encoding": options.encoding} if options.encoding and kind != "por" else {}
    _, about = read(io.BytesIO(content), metadataonly=True, **settings)
    width = max(about.number_columns, 1)
    limits.check_shape(about.number_rows or 0, width)
    limits.check_cells((about.number_rows or 0) * width)
    # Not every format states its number of rows.
    most_rows = min(limits.rows, limits.cells // width)
    settings["row_limit"] = 0 if about.number_rows else most_rows + 1
    data, about = read(io.BytesIO(content), **settings)
    limits.check_cells(data.size)
    notes: list[str] = []
    # pyreadstat gives a time as a time of day, so that 30 hours would be 06:00.
    if times := [name for name, column in data.items() if pd.api.types.infer_dtype(column) == "time"]:
        seconds, _ = read(io.BytesIO(content), usecols=times, disable_datetime_conversion=True, **settings)
        if durations := [name for name in times if not seconds[name].dropna().between(0, _DAY, "left").all()]:
            data[durations] = seconds[durations]
            notes.append(f"Read the durations in {quoted(durations)} as seconds.")
    for name, labels in about.variable_value_labels.items():
        data[name] = with_value_labels(data[name], labels, notes)
    return standardized(data, about.column_names_to_labels, notes, limits)


def with_value_labels(column: pd.Series, labels: Mapping[Any, str], notes: list[str]) -> pd.Series:
    """The column as categories, in the order of their codes.

    A measurement with a label or two, such as an age with 99 for "refused", is no category and keeps its numbers.
    """
    codes = sorted(code for code in column.dropna().unique() if code != "")
    labelled = [code for code in codes if code in labels]
    if not labelled:
        return column
    if len(codes) - len(labelled) > max(_MOST_UNLABELLED_LEVELS, len(labelled)):
        meanings = quoted(f"{_plain(code)} = {labels[code]}" for code in labelled)
        notes.append(f"`{column.name}` keeps its codes, as few have labels: {meanings}. They may stand for missing.")
        return column
    texts = [labels.get(code) or _plain(code) for code in codes]
    # Two codes with one label are still two categories.
    uses = Counter(texts)
    levels = [f"{text} ({_plain(code)})" if uses[text] > 1 else text for code, text in zip(codes, texts, strict=True)]
    return pd.Series(pd.Categorical.from_codes(pd.Index(codes).get_indexer(column), levels), index=column.index)


def _plain(code: object) -> str:
    return str(code).removesuffix(".0")
