"""A result as bytes that another worker of the same release can read: JSON, then the numbers of its arrays.

Unpacking runs no code that the bytes name. It only fills the fields of Selector's own classes.
"""

import functools
import json
import zlib
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from selector.importing import late
from selector.models.criteria import criteria_of
from selector.terms.problem import Problem

MOST_BYTES = 50_000_000
PLAIN = {type(None), bool, int, float, str}
COLLECTIONS: dict[str, type] = {kind.__name__: kind for kind in (tuple, list, set, frozenset)}
SPANS: dict[str, type] = {"range": range, "slice": slice}


class Unpackable(Exception):
    """The result is too large, or holds something that is not data."""


def pack(value: object, problem: Problem) -> bytes:
    packer = _Packer(problem)
    text = json.dumps(packer.tree(value), separators=(",", ":")).encode()
    return b"".join([len(text := zlib.compress(text, 1)).to_bytes(8), text, *packer.buffers])


def unpack(packed: bytes, problem: Problem) -> Any:
    end = 8 + int.from_bytes(packed[:8])
    return _Unpacker(problem, memoryview(packed)[end:]).value(json.loads(zlib.decompress(packed[8:end])))


def _known(problem: Problem) -> list[object]:
    """What every worker has already, and so is only named."""
    return [problem, problem.data, problem.values, problem.law, pd.NA, pd.NaT, *criteria_of(problem).values()]


class _Packer:
    def __init__(self, problem: Problem) -> None:
        self.buffers: list[bytes] = []
        self._size = 0
        # Holding each object keeps its id from being reused.
        self._seen = {id(known): (number, known) for number, known in enumerate(_known(problem))}

    def tree(self, value: Any) -> Any:
        kind = type(value)
        if kind in PLAIN:
            return value
        if id(value) in self._seen:
            return ["again", self._seen[id(value)][0]]
        if kind in COLLECTIONS.values():
            return [kind.__name__, *self._each(value)]
        if kind in SPANS.values():
            return [kind.__name__, *self._each((value.start, value.stop, value.step))]
        match value:
            case dict():
                return ["dict", self.tree(list(value)), self.tree(list(value.values()))]
            case bytes():
                return ["bytes", *self._buffer(value)]
            case np.generic():
                return ["scalar", self._array(np.asarray(value))]
            case pd.Timestamp():
                return ["timestamp", value.isoformat()]
            case Enum():
                return ["enum", *_name_of(kind), value.name]
            case tuple():
                return ["named", *_name_of(kind), *self._each(value)]
        number = len(self._seen)
        self._seen[id(value)] = number, value
        if isinstance(value, np.ndarray):
            return ["first", number, self._array(value)]
        if kind.__module__.startswith("pandas"):
            return ["first", number, self._pandas(value)]
        return ["object", number, *_name_of(kind), self.tree(_fields(value))]

    def _each(self, items: Any) -> Any:
        return items if set(map(type, items)) <= PLAIN else map(self.tree, items)

    def _buffer(self, content: bytes) -> tuple[int, int]:
        start, self._size = self._size, self._size + len(content)
        if self._size > MOST_BYTES:
            raise Unpackable("size")
        self.buffers.append(content)
        return start, self._size

    def _array(self, array: np.ndarray) -> list:
        if array.dtype.hasobject:
            return ["objects", array.shape, *self._each(list(array.flat))]
        order: Any = "F" if array.flags.f_contiguous else "C"
        return ["array", array.dtype.str, array.shape, order, *self._buffer(array.tobytes(order))]

    def _pandas(self, value: Any) -> list:
        match value:
            case pd.DataFrame():
                columns = [self._values(column) for _, column in value.items()]
                return ["frame", *self._each((value.index, value.columns, value.attrs)), *columns]
            case pd.Series():
                return ["series", self._values(value), *self._each((value.index, value.name))]
            case pd.MultiIndex():
                levels = [value.get_level_values(level) for level in range(value.nlevels)]
                return ["levels", *self._each((levels, list(value.names)))]
            case pd.RangeIndex():
                return ["index", ["range", value.start, value.stop, value.step], self.tree(value.name)]
            case pd.Index():
                return ["index", self._values(value), self.tree(value.name)]
            case pd.Categorical():
                return ["categories", self._array(value.codes), self.tree(value.categories), value.ordered]
            case pd.api.extensions.ExtensionArray():
                return ["extension", str(value.dtype), *self._each(value.tolist())]
        raise Unpackable(type(value).__name__)

    def _values(self, holder: Any) -> list:
        return self._array(holder.to_numpy()) if isinstance(holder.dtype, np.dtype) else self._pandas(holder.array)


def _name_of(kind: type) -> tuple[str, str]:
    if not kind.__module__.startswith("selector.") or "." in kind.__qualname__:
        raise Unpackable(kind.__name__)
    return kind.__module__, kind.__qualname__


def _fields(value: object) -> dict[str, Any]:
    kind = type(value)
    slots = {name: getattr(value, name) for name in getattr(kind, "__slots__", ()) if not name.startswith("__")}
    fields = dict(getattr(value, "__dict__", {})) | slots
    return {
        name: held
        for name, held in fields.items()
        if not isinstance(getattr(kind, name, None), functools.cached_property)
    }


def _class_named(module: str, name: str) -> Any:
    found = getattr(late(module), name) if module.startswith("selector.") else None
    if not isinstance(found, type) or found.__module__ != module:
        raise Unpackable(name)
    return found


class _Unpacker:
    def __init__(self, problem: Problem, buffers: memoryview) -> None:
        self._buffers, self._seen = buffers, dict(enumerate(_known(problem)))

    def value(self, tree: Any) -> Any:
        if not isinstance(tree, list):
            return tree
        kind, *parts = tree
        if kind in COLLECTIONS:
            return COLLECTIONS[kind](self._each(parts))
        if kind in SPANS:
            return SPANS[kind](*self._each(parts))
        match tree:
            case ["again", number]:
                return self._seen[number]
            case ["first", number, content]:
                return self._seen.setdefault(number, self.value(content))
            case ["object", number, module, name, fields]:
                made = self._seen[number] = object.__new__(_class_named(module, name))
                for field, held in self.value(fields).items():
                    object.__setattr__(made, field, held)
                return made
            case ["named", module, name, *items]:
                return tuple.__new__(_class_named(module, name), self._each(items))
            case ["enum", module, name, member]:
                return _class_named(module, name).__members__[member]
            case ["bytes", start, end]:
                return bytes(self._buffers[start:end])
            case ["array", dtype, shape, order, start, end]:
                return np.frombuffer(self._buffers[start:end], dtype).reshape(shape, order=order).copy(order)
            case ["objects", shape, *items]:
                return np.fromiter(self._each(items), object, len(items)).reshape(shape)
        return _MAKERS[kind](*self._each(parts))

    def _each(self, trees: list) -> list:
        return list(map(self.value, trees)) if list in set(map(type, trees)) else trees


def _series(values: Any, index: pd.Index | None = None, name: object = None) -> pd.Series:
    return pd.Series(values, index, values.dtype, name)


def _frame(index: pd.Index, columns: pd.Index, attrs: dict, *values: Any) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(map(_series, values))), pd.RangeIndex(len(index)))
    frame.index, frame.columns, frame.attrs = index, columns, attrs
    return frame


_MAKERS: dict[str, Any] = {
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "scalar": lambda array: array[()],
    "timestamp": pd.Timestamp,
    "frame": _frame,
    "series": _series,
    "levels": lambda levels, names: pd.MultiIndex.from_arrays(levels, names=names),
    "index": lambda values, name: pd.Index(values, getattr(values, "dtype", None), name=name, tupleize_cols=False),
    "categories": pd.Categorical.from_codes,
    "extension": lambda dtype, *items: pd.array(items, dtype),
}
