"""R's .rds and .RData files. They are parsed as data; nothing in them is run."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from selector.tables.frames import standardized
from selector.tables.labelled import with_value_labels
from selector.tables.limits import Limits
from selector.tables.options import NoTable, Options

Node = Any  # an R object as rdata parses it
Convert = Callable[[Node], Any]


def read_r(content: bytes, options: Options) -> pd.DataFrame:
    """The data frames of a workspace count as its sheets."""
    import rdata

    sequences = {
        kind: partial(_expanded, rdata.parser.DEFAULT_ALTREP_MAP[kind], options.limits)
        for kind in (b"compact_intseq", b"compact_realseq")
    }
    with warnings.catch_warnings(action="ignore"):  # rdata warns of every class that it has no rule for
        parsed = rdata.parser.parse_data(content, altrep_constructor_dict=rdata.parser.DEFAULT_ALTREP_MAP | sequences)
        encoding = options.encoding or parsed.extra.encoding or "utf-8"
        # Without rdata's own rules for classes, which lose labels and dates, and merge columns of one name.
        convert = partial(rdata.conversion.convert, constructor_dict={}, default_encoding=encoding)
        is_workspace = content.startswith(b"RD")
        nodes = _members(parsed.object, convert) if is_workspace else {"": parsed.object}
        frames = {name: node for name, node in nodes.items() if "data.frame" in _attribute(node, "class", convert)}
        if not frames:
            raise NoTable("The R file holds no data frame. Convert the data with `as.data.frame()` and save it again.")
        name = (options.chosen_sheet(list(frames)) if is_workspace else None) or next(iter(frames))
        data = _data_frame(frames[name], convert, options.limits)
    if is_workspace:
        data.attrs |= {"sheets": list(frames), "sheet": name}
    return data


def _expanded(expand: Callable[[Node], Any], limits: Limits, state: Node) -> Any:
    """R stores `1:n` as three numbers, whatever n is."""
    limits.check_shape(rows=int(state.value[0]))
    return expand(state)


def _members(pairs: Node, convert: Convert) -> dict[str, Node]:
    """The nodes of a pair list, by name."""
    members = {}
    while pairs is not None and pairs.tag is not None:
        name = str(convert(pairs.tag))
        members[name], pairs = pairs.value
    return members


def _attribute(node: Node, name: str, convert: Convert) -> list[Any]:
    attribute = _members(node.attributes, convert).get(name)
    return [] if attribute is None else np.ma.ravel(convert(attribute)).tolist()


def _data_frame(node: Node, convert: Convert, limits: Limits) -> pd.DataFrame:
    names = [name or "" for name in _attribute(node, "names", convert)]
    row_names = _attribute(node, "row.names", convert)
    # Rows without names are stored as NA and their count.
    index = pd.RangeIndex(abs(row_names[1])) if row_names[:1] == [None] else pd.Index(row_names)
    limits.check_shape(len(index), len(names))
    notes: list[str] = []
    columns, labels = {}, {}
    for position, (name, column) in enumerate(zip(names, node.value, strict=True)):
        columns[position] = _column(column, name, len(index), convert, notes)
        labels[name] = "".join(map(str, _attribute(column, "label", convert)))
    data = pd.DataFrame(columns, index=range(len(index))).set_axis(names, axis="columns").set_axis(index)
    return standardized(data, labels, notes, limits)


def _column(node: Node, name: str, length: int, convert: Convert, notes: list[str]) -> pd.Series:
    classes = _attribute(node, "class", convert)
    if node.info.type.name not in ("LGL", "INT", "REAL", "STR") or len(node.value) != length:
        return pd.Series([()] * length)  # a list or a matrix, which is left out as nested
    if node.info.type.name == "STR":
        values = pd.Series(np.ravel(convert(node)), dtype="str")
    elif "integer64" in classes:  # 64-bit integers in the bytes of doubles, with the smallest for NA
        whole = pd.Series(np.asarray(node.value, dtype="float64").view("int64"))
        values = whole.mask(whole == np.iinfo("int64").min)
    else:
        values = pd.Series(np.ma.filled(np.ma.asarray(node.value).astype("float64"), np.nan))
    if node.info.type.name == "LGL":
        return values.astype("boolean")
    if "factor" in classes:
        levels = ["NA" if level is None else level for level in _attribute(node, "levels", convert)]
        return pd.Series(pd.Categorical.from_codes(values.fillna(0).astype(int) - 1, levels))
    if "Date" in classes or "POSIXct" in classes:
        moments = pd.to_datetime(values, unit="D" if "Date" in classes else "s", utc=True)
        return moments.dt.tz_convert(next(filter(None, _attribute(node, "tzone", convert)), "UTC"))
    if labels := _members(node.attributes, convert).get("labels"):  # as the haven package stores them
        meanings = dict(zip(_attribute(node, "labels", convert), _attribute(labels, "names", convert), strict=False))
        return with_value_labels(values.rename(name), meanings, notes)
    return values
