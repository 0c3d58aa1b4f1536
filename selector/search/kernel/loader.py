"""Getting the kernel ready in the background. A compile holds the GIL, so another process does it if one can."""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

from selector.importing import late

ENTRY = "selector.search.kernel.entry"
CACHING = "selector.search.kernel.caching"

Kernel = Callable[..., int]

_loading: dict[str, Future[Kernel]] = {}
_guard = threading.Lock()


def kernel(entry: str = ENTRY) -> Future[Kernel]:
    """The kernel to come, from the module of this name. The first call starts to load it; all return at once."""
    with _guard:
        if entry not in _loading:
            _loading[entry] = Future()
            threading.Thread(target=_load, args=[entry, _loading[entry]], name="selector-kernel", daemon=True).start()
        return _loading[entry]


def _load(name: str, future: Future[Kernel]) -> None:
    try:
        # Late, because importing numba takes a third of a second.
        entry, caching = late(name), late(CACHING)
        if (loaded := caching.cached_kernel(entry)) is None:
            if caching.can_cache(entry):
                _fill_cache(name)
            loaded = caching.compiled_kernel(entry)
        future.set_result(loaded)
    except Exception as error:
        future.set_exception(error)


def _fill_cache(name: str) -> None:
    """If this fails, the caller finds the cache empty and compiles for itself."""
    with contextlib.suppress(OSError):
        subprocess.run(
            [sys.executable, "-P", "-c", f"import {name}, {CACHING}; {CACHING}.compiled_kernel({name})"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )


def _forget_unfinished_load() -> None:
    """A forked worker does not inherit the thread that was loading."""
    for entry in [entry for entry, future in _loading.items() if not future.done()]:
        del _loading[entry]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_unfinished_load)
