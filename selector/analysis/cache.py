"""Results kept by what they were computed from, within a budget of memory."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

SMALLEST_ENTRY = 1_000_000  # Counting each entry as at least this many bytes also bounds their number.


def digest(*parts: object) -> str:
    """A short key for values whose `repr` shows all of them."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


class Turns:
    """A lock for each key, which exists only while someone wants it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._guard = threading.Lock()

    def taken(self, key: str) -> AbstractContextManager:
        with self._guard:
            return self._locks.setdefault(key, threading.RLock())


class Cache:
    def __init__(self, budget: int) -> None:
        self._entries: LRUCache[str, tuple[Any, int]] = LRUCache(budget, getsizeof=lambda entry: entry[1])
        self._lock, self._turns = threading.Lock(), Turns()

    def get[T](self, key: str, compute: Callable[[], T], size: Callable[[T], int] = lambda _: 0) -> T:
        """Of several who ask at once, one computes and the others wait for it."""
        if entry := self._entry(key):
            return entry[0]
        with self._turns.taken(key):
            if entry := self._entry(key):
                return entry[0]
            value = compute()
            self.put(key, value, size(value))
            return value

    def peek(self, key: str) -> Any:
        """None if it is not kept."""
        return (self._entry(key) or [None])[0]

    def put(self, key: str, value: object, size: int) -> None:
        # Capped, so that one huge result can never push out the table and problem that it came from.
        with self._lock:
            self._entries[key] = value, min(max(size, SMALLEST_ENTRY), int(self._entries.maxsize) // 5)

    def _entry(self, key: str) -> tuple[Any, int] | None:
        with self._lock:
            return self._entries.get(key)
