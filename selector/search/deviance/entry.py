"""The deviance kernel's one entry from Python. Importing this imports numba, but compiles nothing."""

from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types

from selector.search.deviance.arrays import FACTS, Bench, Data, Fit
from selector.search.deviance.node import open_task
from selector.search.deviance.walk import walk
from selector.search.kernel import caching, entry
from selector.search.kernel.arrays import Records, Scratch, Space, Tasks
from selector.search.kernel.reference import by_reference
from selector.search.kernel.turns import out_of_time


def dispatcher() -> Any:
    version = caching.version_of(Path(__file__).parent, Path(entry.__file__).parent)

    def run(
        data: Data,
        bench: Bench,
        upper: Fit,
        trial: Fit,
        aim: int,
        space: Space,
        records: Records,
        tasks: Tasks,
        scratch: Scratch,
        route: np.ndarray,
    ) -> int:
        """Walk the route, if there is one, and explore tasks until none is left or the turn is over."""
        space_at, data_at, records_at = by_reference(space), by_reference(data), by_reference(records)
        tasks_at, scratch_at, bench_at = by_reference(tasks), by_reference(scratch), by_reference(bench)
        upper_at, trial_at = by_reference(upper), by_reference(trial)
        if len(route):
            walk(space_at, data_at, records_at, scratch_at, bench_at, upper_at, trial_at, aim, route)
        while tasks.height[0]:
            open_task(space_at, data_at, records_at, tasks_at, scratch_at, bench_at, upper_at, trial_at, aim)
            if out_of_time(tasks_at, scratch_at):
                break
        return version

    return caching.dispatcher_of(run)


def signature() -> tuple:
    floats, integers, facts = types.float64[::1], types.int64[::1], types.Array(numba.from_dtype(FACTS), 1, "C")
    matrix, flag, real = types.float64[:, ::1], types.boolean, types.float64
    data = types.NamedTuple((matrix, matrix, types.int64, flag, flag, real, real), Data)
    bench = types.NamedTuple((matrix, integers, floats, *[matrix] * 5, types.int64[:, ::1]), Bench)
    fit = types.NamedTuple((integers, integers, *[matrix] * 5, facts), Fit)
    return data, bench, fit, fit, *entry.signature()
