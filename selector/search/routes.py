"""Routes for the kernel's walk.

Each row is a leg. Its GOAL is a size to reach, its PATIENCE for how many moves to bar undoing a move, and its EXTRAS
how many moves not taken to offer too.
"""

import numpy as np

from selector.search.kernel.arrays import EXTRAS, GOAL, Space


def opening(space: Space, n_best: int) -> np.ndarray:
    """Forward selection and backward elimination; then up by two steps forward and one back, and down likewise."""
    sizes = np.arange(space.largest + 1)
    route = np.zeros((2 + 4 * len(sizes), 3), np.int64)
    route[0, GOAL] = space.height if space.starts[-1] < space.height else space.largest
    route[2:, GOAL] = np.concatenate([(sizes[:, None] + [1, 0]).ravel(), (sizes[::-1, None] + [-1, 0]).ravel()])
    route[2:, EXTRAS] = np.repeat([1, n_best - 1], 2 * len(sizes))
    return route


def around(size: int, legs: int, random: np.random.Generator) -> np.ndarray:
    """Swing above and below a size by random amounts, barring recent moves so as to leave a local optimum."""
    reach, patience = random.integers(1, 3 + size // 8, endpoint=True), random.integers(2, 8)
    swings = random.integers(0, reach, legs, endpoint=True) * np.resize([1, -1], legs)
    swings[::2] += 1
    return np.column_stack([size + swings, random.integers(1, patience + reach, legs), np.full(legs, 2)])


def shaken(space: Space, members: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A place to start: often the model itself, else with some of its terms gone and a stranger or two come in."""
    if random.random() < 0.5:
        return members
    loose = space.forced == 0
    loose[space.needs] = False
    start = members & ~(loose & (random.random(len(members)) < random.random()))
    strangers = random.integers(len(members), size=2)
    start[strangers] |= loose[strangers]
    return start
