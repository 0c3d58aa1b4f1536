"""What is left to explore before some sizes, or a criterion's leaders, are proven."""

import numpy as np

from selector.search.kernel.arrays import FREE, KEPT, Space, Tasks

Batch = tuple[np.ndarray, np.ndarray, np.ndarray]  # The states, sizes and shares of some tasks.


class Proof:
    """The open nodes of one branch and bound: those waiting, and those that each thread is working on."""

    def __init__(self, space: Space, aim: int, smallest: int, largest: int) -> None:
        self.aim, self.smallest, self.largest = aim, smallest, largest
        root = np.where(space.forced, KEPT, FREE).astype(np.int8)
        self.waiting: Batch = (root[None], np.array([[smallest, largest]], np.int64), np.ones(1))
        self.lent: dict[int, Batch] = {}
        self._headroom = 3 * (min(len(root), space.height) + 4)

    @property
    def has_waiting(self) -> bool:
        return len(self.waiting[2]) > 0

    @property
    def complete(self) -> bool:
        return not self.has_waiting and not self.lent

    @property
    def progress(self) -> float:
        return 1 - sum(float(shares.sum()) for _, _, shares in (self.waiting, *self.lent.values()))

    def settled_sizes(self) -> np.ndarray:
        """The sizes that no open node could improve on."""
        smallest, largest = np.concatenate([sizes for _, sizes, _ in (self.waiting, *self.lent.values())]).T
        sizes = np.arange(self.smallest, self.largest + 1)
        return sizes[~((smallest[:, None] <= sizes) & (sizes <= largest[:, None])).any(axis=0)]

    def lend(self, worker: int, takers: int) -> Tasks:
        """Deal a thread one in every `takers` waiting tasks, so that each gets large ones and small ones."""
        states, sizes, shares = self.waiting
        dealt = np.arange(len(shares))[::-1] % takers == 0
        self.lent[worker] = states[dealt], sizes[dealt], shares[dealt]
        self.waiting = states[~dealt], sizes[~dealt], shares[~dealt]
        count = len(self.lent[worker][2])
        room = count + self._headroom
        tasks = Tasks(
            np.empty((room, states.shape[1]), np.int8), np.empty((room, 2), np.int64), np.empty(room), np.array([count])
        )
        tasks.states[:count], tasks.sizes[:count], tasks.shares[:count] = self.lent[worker]
        return tasks

    def take_back(self, worker: int, tasks: Tasks) -> None:
        states, sizes, shares = (
            np.concatenate([old, new[: tasks.height[0]]]) for old, new in zip(self.waiting, tasks[:3], strict=True)
        )
        smallest_on_top = np.argsort(-shares, kind="stable")  # Which keeps the stack short.
        self.waiting = states[smallest_on_top], sizes[smallest_on_top], shares[smallest_on_top]
        del self.lent[worker]
