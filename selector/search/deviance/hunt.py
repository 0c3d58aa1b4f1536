"""The search by deviance, for logistic and Poisson regression. It takes turns as the least-squares search does."""

import threading
from typing import Any

import numpy as np

from selector.search import routes
from selector.search.deviance import arrays, loader
from selector.search.deviance.arrays import DOWNHILL, Rows
from selector.search.hunt import Hunt
from selector.search.kernel.arrays import EXTRAS, Scratch, Space, new_scratch
from selector.search.kernel.loader import Kernel
from selector.search.space import Prices

MOST_QUICK_CELLS = 100_000


class DevianceHunt(Hunt):
    """A `Hunt` in which a model's `rss` is its deviance, as a share of the null deviance."""

    def __init__(
        self, space: Space, rows: Rows, n_best: int, prices: Prices | None = None, every_size: bool = False
    ) -> None:
        super().__init__(space, n_best, prices, every_size)
        self._rows = rows

    @property
    def has_long_turns(self) -> bool:
        return super().has_long_turns or self._rows.x.size > MOST_QUICK_CELLS

    @property
    def _first_turn(self) -> int:
        return 2_000_000  # A shorter one would start threads for a handful of nodes.

    @property
    def _legs(self) -> int:
        return int(np.clip(10 * MOST_QUICK_CELLS // max(self._rows.x.size, 1), 2, 40))

    def _new_scratch(self) -> Scratch:
        return new_scratch(self.space, arena=0)

    def _loaded_kernel(self) -> Kernel:
        kernel, space, own = loader.kernel().result(), self.space, threading.local()
        data = arrays.new_data(space, self._rows)

        def take_turn(*arguments: Any) -> int:
            if not hasattr(own, "memory"):
                own.memory = arrays.new_bench(space, data), arrays.new_fit(space, data), arrays.new_fit(space, data)
            return kernel(data, *own.memory, *arguments)

        return take_turn

    def _opening(self) -> tuple[np.ndarray, np.ndarray]:
        """Only forward selection and backward elimination, since every move costs a fit.

        A criterion's leaders in a small problem need less: the way downhill from the full model, up and down.
        """
        space, extras = self.space, self._records.rss.shape[1] - 1
        if self._every_size or self.has_long_turns or space.starts[-1] > space.largest:
            route = routes.opening(space, 1)[:2]
            route[:, EXTRAS] = extras
            return space.forced, route
        return np.ones_like(space.forced), np.array([[goal, DOWNHILL, extras] for goal in (0, space.largest, 0)])
