"""Getting the kernel ready in the background. A compile holds the GIL, so another process does it if one can."""

import contextlib
import importlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

ENTRY = "selector.search.kernel.entry"

Kernel = Callable[..., int]

_loading: list[Future[Kernel]] = []
_guard = threading.Lock()


def kernel() -> Future[Kernel]:
    """The kernel to come. The first call starts to load it, and every call returns at once."""
    with _guard:
        if not _loading:
            _loading.append(Future())
            threading.Thread(target=_load, args=_loading, name="selector-kernel", daemon=True).start()
        return _loading[0]


def _load(future: Future[Kernel]) -> None:
    try:
        entry = importlib.import_module(ENTRY)  # Late, because importing numba takes a third of a second.
        if (loaded := entry.cached_kernel()) is None:
            if entry.can_cache():
                _fill_cache()
            loaded = entry.compiled_kernel()
        future.set_result(loaded)
    except Exception as error:
        future.set_exception(error)


def _fill_cache() -> None:
    """If this fails, the caller finds the cache empty and compiles for itself."""
    with contextlib.suppress(OSError):
        subprocess.run(
            [sys.executable, "-P", "-c", f"import {ENTRY} as entry; entry.compiled_kernel()"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )


def _forget_unfinished_load() -> None:
    """A forked worker does not inherit the thread that was loading."""
    _loading[:] = [future for future in _loading if future.done()]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_unfinished_load)
