"""Imports large libraries without the garbage collector, which would take a sixth of the time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def for_good() -> Iterator[None]:
    """What exists afterwards is never collected, or each full collection would walk every library and hold clicks up."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
