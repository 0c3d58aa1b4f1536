"""numpy fits many models at once only if they have one size, and quickly only while they fit in the cache."""

from collections.abc import Iterator

import numpy as np

BATCH_CELLS = 150_000


def batches_by_size(sizes: np.ndarray, rows: int) -> Iterator[np.ndarray]:
    """The places of some models of one size at a time, where each has that many columns, and one more, of `rows`."""
    for size in np.unique(sizes):
        places, step = np.flatnonzero(sizes == size), max(1, BATCH_CELLS // (rows * (size + 1)))
        yield from (places[start : start + step] for start in range(0, len(places), step))
