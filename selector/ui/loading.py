"""What a new server loads in the background, while the browser reads its scripts."""

import functools
import os
import threading
import time

from selector import importing
from selector.search.subsets import warm_up

SCRIPTS_SECONDS, PATIENCE_SECONDS, DRAWING_SECONDS = 0.3, 3, 0.7
LOADERS = ("selector-imports", "selector-kernel")  # Threads, by name.

answered = threading.Event()  # Set by the first reply to a page.


@functools.cache
def begin() -> None:
    threading.Thread(target=_load, name=LOADERS[0], daemon=True).start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_await_loaders)


def _load() -> None:
    """What every first screen needs, and the kernels once the browser has drawn that."""
    time.sleep(SCRIPTS_SECONDS)  # The browser has nothing to do until its scripts are sent.
    with importing.for_good():
        importing.late("selector.models.regressions")
        importing.late("statsmodels.nonparametric.smoothers_lowess")
    if answered.wait(PATIENCE_SECONDS):
        time.sleep(DRAWING_SECONDS)
    warm_up()


def _await_loaders() -> None:
    """A worker forked in the middle of an import, as by `gunicorn --preload`, would wait on that import for ever."""
    while loading := [thread for thread in threading.enumerate() if thread.name in LOADERS]:
        loading[0].join()
