"""What is left to explore before some sizes, or a criterion's leaders, are proven."""

from typing import NamedTuple

import numpy as np

from selector.search.kernel.arrays import FREE, KEPT, Space, Tasks


class Node(NamedTuple):
    """One of the kernel's `Tasks`."""

    state: np.ndarray
    sizes: list[int]
    share: float


class Proof:
    """The open nodes of one branch and bound: those waiting, and those that each thread is working on."""

    def __init__(self, space: Space, aim: int, smallest: int, largest: int) -> None:
        self.aim, self.smallest, self.largest = aim, smallest, largest
        root = np.array([KEPT if forced else FREE for forced in space.forced.tolist()], np.int8)
        self.waiting = [Node(root, [smallest, largest], 1.0)]
        self.lent: dict[int, list[Node]] = {}
        self._headroom = 3 * (min(len(root), space.height) + 4)

    @property
    def has_waiting(self) -> bool:
        return bool(self.waiting)

    @property
    def complete(self) -> bool:
        return not self.waiting and not self.lent

    @property
    def progress(self) -> float:
        return 1 - sum(node.share for node in self._open())

    def settled_sizes(self) -> list[int]:
        """The sizes that no open node could improve on."""
        spans = {tuple(node.sizes) for node in self._open()}
        unsettled = set[int]().union(*(range(smallest, largest + 1) for smallest, largest in spans))
        return [size for size in range(self.smallest, self.largest + 1) if size not in unsettled]

    def lend(self, worker: int, takers: int) -> Tasks:
        """Deal a thread one in every `takers` waiting tasks, so that each gets large ones and small ones."""
        dealt = slice((len(self.waiting) - 1) % takers, None, takers)
        self.lent[worker] = nodes = self.waiting[dealt]
        del self.waiting[dealt]
        count, room, terms = len(nodes), len(nodes) + self._headroom, len(nodes[0].state)
        tasks = Tasks(
            np.empty((room, terms), np.int8), np.empty((room, 2), np.int64), np.empty(room), np.array([count])
        )
        tasks.states[:count], tasks.sizes[:count], tasks.shares[:count] = zip(*nodes, strict=True)
        return tasks

    def take_back(self, worker: int, tasks: Tasks) -> None:
        left = slice(tasks.height[0])
        states = map(np.copy, tasks.states[left])  # A view would keep the whole stack alive.
        self.waiting += map(Node, states, tasks.sizes[left].tolist(), tasks.shares[left].tolist(), strict=True)
        self.waiting.sort(key=lambda node: -node.share)  # The smallest on top, which keeps the stack short.
        del self.lent[worker]

    def _open(self) -> list[Node]:
        return [node for nodes in (self.waiting, *self.lent.values()) for node in nodes]
