"""R's .rds and .RData files. They are parsed as data; nothing in them is run."""

import warnings
import zoneinfo
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from selector.errors import InputError
from selector.importing import late
from selector.tables.frames import standardized
from selector.tables.labelled import with_value_labels
from selector.tables.limits import Limits
from selector.tables.options import NoTable, Options

Node = Any  # an R object as rdata parses it
Convert = Callable[[Node], Any]

_time_zones = cache(zoneinfo.available_timezones)


def read_r(content: bytes, options: Options) -> pd.DataFrame:
    """The data frames of a workspace count as its sheets."""
    rdata = late("rdata")
    expansions = rdata.parser.DEFAULT_ALTREP_MAP
    sequences = {
        kind: partial(_expanded, expansions[kind], options.limits) for kind in (b"compact_intseq", b"compact_realseq")
    }
    with warnings.catch_warnings(action="ignore"):  # rdata warns of every class that it has no rule for
        try:
            parsed = rdata.parser.parse_data(content, altrep_constructor_dict=expansions | sequences)
        except NotImplementedError:
            raise InputError(
                "The R file holds a kind of object that cannot be read, such as a raw vector. "
                "Save the data frame alone, with `saveRDS()` or `write.csv()`."
            ) from None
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
        levels = pd.Series(_attribute(node, "levels", convert), dtype="str").fillna("NA")
        return pd.Series(pd.Categorical((values - 1).map(levels), levels.unique()))
    if "Date" in classes or "POSIXct" in classes:
        # The earliest of no dates is Inf, and R accepts any text as a time zone.
        moments = pd.to_datetime(values.where(np.isfinite(values)), unit="D" if "Date" in classes else "s", utc=True)
        zones = [zone for zone in _attribute(node, "tzone", convert)[:1] if zone in _time_zones()]
        return moments.dt.tz_convert(*zones or ["UTC"])
    return _as_haven_labels_it(values.rename(name), node, convert, notes)


def _as_haven_labels_it(values: pd.Series, node: Node, convert: Convert, notes: list[str]) -> pd.Series:
    """With the value labels, and the codes for missing values, that the haven package brings from SPSS."""
    if codes := _attribute(node, "na_values", convert):
        values = values.mask(values.isin(codes))
    if ends := _attribute(node, "na_range", convert):
        values = values.mask(values.between(*ends))
    if labels := _members(node.attributes, convert).get("labels"):
        meanings = dict(zip(_attribute(node, "labels", convert), _attribute(labels, "names", convert), strict=False))
        return with_value_labels(values, meanings, notes)
    return values
