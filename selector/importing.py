"""Imports large libraries without the garbage collector, which would take a sixth of the time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def for_good() -> Iterator[None]:
    """All that exists by the end is spared later collections, which would otherwise hold clicks up."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
