"""The kernel's one entry from Python. Importing this imports numba, but compiles nothing."""

from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types

from selector.search.kernel import caching
from selector.search.kernel.arrays import FRAME, Records, Scratch, Space, Tasks
from selector.search.kernel.compiling import merged
from selector.search.kernel.node import open_task
from selector.search.kernel.reference import by_reference
from selector.search.kernel.turns import out_of_time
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
    version = caching.version_of(Path(__file__).parent)

    def run(aim: int, space: Space, records: Records, tasks: Tasks, scratch: Scratch, route: np.ndarray) -> int:
        take_turn(aim, by_reference(space), by_reference(records), by_reference(tasks), by_reference(scratch), route)
        return version

    return caching.dispatcher_of(run)


def signature() -> tuple:
    whole, real, frames = types.int64, types.float64, types.Array(numba.from_dtype(FRAME), 1, "C")
    floats, integers, flags = real[::1], whole[::1], types.int8[::1]
    float_rows, integer_rows, flag_rows = real[:, ::1], whole[:, ::1], types.int8[:, ::1]
    places = float_rows, integer_rows, types.int8[:, :, ::1], integer_rows
    fields = {
        Space: (float_rows, float_rows, floats, integers, flags, integer_rows, integers, whole, whole, real),
        Records: (*places, integers, float_rows, floats, floats, floats, integers, integers),
        Tasks: (flag_rows, integer_rows, floats, integers),
        Scratch: (floats, float_rows, float_rows, integer_rows, flag_rows, floats, frames, integer_rows, integers),
    }
    return (whole, *(types.NamedTuple(kinds, group) for group, kinds in fields.items()), integer_rows)
