import os
import shutil
import threading

import pytest
from dash.testing.browser import Browser
from werkzeug.serving import make_server

from selector.search.subsets import warm_up
from selector.ui.app import create_app
from tests.browser.page import BROWSERS, Page, browser_options
from tests.hosting.web import wait_until


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    """One Chromium at one address serves every test, so that the page's scripts are compiled once."""
    if not any(map(shutil.which, BROWSERS)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium or Chrome must be on the PATH for these tests")
    warm_up(wait=True)  # The first search after an install waits for the compile, which no page's patience includes.
    downloads = str(tmp_path_factory.mktemp("downloads"))
    with Browser("chrome", options=[browser_options()], download_path=downloads, percy_run=False) as browser:
        yield browser.driver


@pytest.fixture(scope="session")
def server():
    """Each test gives it an app of its own."""
    server = make_server("127.0.0.1", 0, None, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def closed_page(driver, server):
    """A new dashboard, and a new tab without cookies before it has gone there."""
    server.app, first_tab = create_app().server, driver.current_window_handle
    driver.switch_to.new_window("tab")
    driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    driver.execute_cdp_cmd("Emulation.setFocusEmulationEnabled", {"enabled": True})  # A new tab starts without it.
    driver.get_log("browser")
    yield Page(driver, f"http://127.0.0.1:{server.port}")
    driver.get("about:blank")  # Leaving the page ends its jobs.
    driver.close()
    driver.switch_to.window(first_tab)
    wait_until(lambda: not any(thread.name.startswith("selector-run") for thread in threading.enumerate()))


@pytest.fixture
def page(closed_page):
    """The dashboard on its first screen. Every test ends with a clean console."""
    yield closed_page.open()
    assert closed_page.console() == []
