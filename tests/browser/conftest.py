import os
import shutil
import threading
import time

import pytest

from selector.search.subsets import warm_up
from selector.ui.app import create_app
from tests.browser.page import BROWSERS, Page


def is_at_work(thread):
    return thread.name.startswith("selector-run") or isinstance(thread, threading.Timer)


@pytest.fixture(scope="session")
def compiled_kernel():
    """The first search after an install waits for the compile, which no page's patience should include."""
    warm_up(wait=True)


@pytest.fixture
def closed_page(request, compiled_kernel):
    """A server, and Chromium before it has gone there."""
    if not any(map(shutil.which, BROWSERS)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium or Chrome must be on the PATH for these tests")
    dash_duo = request.getfixturevalue("dash_duo")
    dash_duo.server(create_app())
    yield Page(dash_duo.driver, dash_duo.server.url)
    # Leaving the page ends its jobs. Dash would otherwise kill their threads in mid-step.
    dash_duo.driver.get("about:blank")
    deadline = time.monotonic() + 5
    while any(map(is_at_work, threading.enumerate())) and time.monotonic() < deadline:
        time.sleep(0.02)


@pytest.fixture
def page(closed_page):
    """The dashboard on its first screen. Every test ends with a clean console."""
    yield closed_page.open()
    assert closed_page.console() == []
