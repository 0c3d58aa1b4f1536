"""Routes for the kernel's walk: rows of a size to reach, and for how many moves to bar undoing a move."""

import numpy as np

from selector.search.kernel.arrays import Space


def there_and_back(space: Space) -> np.ndarray:
    """Forward selection, and then backward elimination from the full model if there are rows enough to have one."""
    top = space.height if space.starts[-1] < space.height else space.largest
    return np.array([[top, 0], [0, 0]], np.int64)


def zigzag(largest: int) -> np.ndarray:
    """Up by two steps forward and one back, and down likewise."""
    sizes = np.arange(largest + 1)
    route = np.zeros((4 * len(sizes), 2), np.int64)
    route[:, 0] = np.concatenate([(sizes[:, None] + [1, 0]).ravel(), (sizes[::-1, None] + [-1, 0]).ravel()])
    return route


def around(size: int, legs: int, random: np.random.Generator) -> np.ndarray:
    """Swing above and below a size by random amounts, barring recent moves so as to leave a local optimum."""
    reach, patience = random.integers(1, 3 + size // 8, endpoint=True), random.integers(2, 8)
    swings = random.integers(0, reach, legs, endpoint=True) * np.resize([1, -1], legs)
    swings[::2] += 1
    return np.column_stack([size + swings, random.integers(1, patience + reach, legs)]).astype(np.int64)
