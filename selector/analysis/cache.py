"""Results kept by what they were computed from, within a budget of memory."""

import functools
import hashlib
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

SMALLEST_ENTRY = 1_000_000  # Counting each entry as at least this many bytes also bounds their number.


def digest(*parts: object) -> str:
    """A short key for values whose `repr` shows all of them."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


class cached_property(functools.cached_property[T]):
    """Python 3.11 holds one lock for all instances, so one visitor's slow request would stall the others."""

    lock = property(lambda _: nullcontext(), lambda *_: None)


class Cache:
    def __init__(self, budget: int) -> None:
        self._entries: LRUCache[str, tuple[Any, int]] = LRUCache(budget, getsizeof=lambda entry: entry[1])
        self._lock = threading.Lock()

    def get(self, key: str, compute: Callable[[], T], size: Callable[[T], int] = lambda _: 0) -> T:
        with self._lock:
            entry = self._entries.get(key)
        if entry is None:
            value = compute()
            # Capped, so that one huge result can never push out the table and problem that it came from.
            entry = value, min(max(size(value), SMALLEST_ENTRY), int(self._entries.maxsize) // 5)
            with self._lock:
                self._entries[key] = entry
        return entry[0]
