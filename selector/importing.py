"""Importing large libraries: only when they are needed, and quickly."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType

_importing = threading.RLock()
if hasattr(os, "register_at_fork"):  # A child would wait for ever on an import that another thread had begun.
    os.register_at_fork(
        before=_importing.acquire, after_in_parent=_importing.release, after_in_child=_importing.release
    )


@cache
def late(name: str) -> ModuleType:
    """Imports take turns, because two threads that enter one package by different modules can deadlock."""
    with _importing:
        return import_module(name)


@contextmanager
def for_good() -> Iterator[None]:
    """Imports without the garbage collector, which would take a sixth of the time.

    All that exists by the end is spared later collections, which would otherwise hold clicks up.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
