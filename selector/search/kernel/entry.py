"""The kernel's one entry from Python. Importing this imports numba, but compiles nothing."""

import hashlib
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import event

from selector.search.kernel.arrays import FRAME, Records, Scratch, Space, Tasks
from selector.search.kernel.compiling import OPTIONS, merged
from selector.search.kernel.node import open_task
from selector.search.kernel.reference import by_reference
from selector.search.kernel.tasks import out_of_time
from selector.search.kernel.walk import walk


@merged
def take_turn(aim: int, space: Space, records: Records, tasks: Tasks, scratch: Scratch, route: np.ndarray) -> None:
    """Walk the route, if there is one, and explore tasks until none is left or the turn is over."""
    if len(route):
        walk(space, records, scratch, aim, route)
    while tasks.height[0]:
        open_task(space, records, tasks, scratch, aim)
        if out_of_time(tasks, scratch):
            break


def dispatcher() -> Any:
    # Numba keys its cache on this file and on the function's closure, so the closure must stand for the other files.
    sources = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
    version = int.from_bytes(sources.digest()[:4])

    def run(aim: int, space: Space, records: Records, tasks: Tasks, scratch: Scratch, route: np.ndarray) -> int:
        take_turn(aim, by_reference(space), by_reference(records), by_reference(tasks), by_reference(scratch), route)
        return version

    try:
        return numba.njit(nogil=True, cache=True, **OPTIONS)(run)
    except RuntimeError:  # No folder to cache in can be written.
        return numba.njit(nogil=True, **OPTIONS)(run)


def signature() -> tuple:
    def array(kind: Any, dimensions: int = 1) -> Any:
        return types.Array(kind, dimensions, "C")

    floats, integers, flags = array(types.float64), array(types.int64), array(types.int8)
    float_rows, integer_rows, flag_rows = array(types.float64, 2), array(types.int64, 2), array(types.int8, 2)
    frames = array(numba.from_dtype(FRAME))
    places = float_rows, integer_rows, array(types.int8, 3), integer_rows
    whole, real = types.int64, types.float64
    fields = {
        Space: (float_rows, float_rows, floats, integers, flags, integer_rows, integers, whole, whole, real),
        Records: (*places, integers, float_rows, floats, floats, floats, integers, integers),
        Tasks: (flag_rows, integer_rows, floats, integers),
        Scratch: (floats, float_rows, float_rows, integer_rows, flag_rows, floats, frames, integer_rows, integers),
    }
    return (whole, *(types.NamedTuple(kinds, group) for group, kinds in fields.items()), integer_rows)


class NotCachedError(Exception):
    pass


class RefuseToCompile(event.Listener):
    def __init__(self, kernel: Any) -> None:
        self.kernel = kernel

    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"] is self.kernel:
            raise NotCachedError

    def on_end(self, happening: Any) -> None:
        pass


def cached_kernel() -> Any:
    """The kernel from numba's disk cache, or None if it is not there."""
    kernel = dispatcher()
    try:
        with event.install_listener("numba:compile", RefuseToCompile(kernel)):
            return _ready(kernel)
    except NotCachedError:
        return None


def can_cache() -> bool:
    return dispatcher().stats.cache_path is not None


def compiled_kernel() -> Any:
    return _ready(dispatcher())


def _ready(kernel: Any) -> Any:
    kernel.compile(signature())
    kernel.disable_compile()
    return kernel
