import os
import shutil

import pytest

from selector.ui.app import create_app
from tests.browser.page import BROWSERS, Page


@pytest.fixture
def page(request):
    """The dashboard on its first screen, in Chromium. Every test ends with a clean console."""
    if not any(map(shutil.which, BROWSERS)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium or Chrome must be on the PATH for these tests")
    dash_duo = request.getfixturevalue("dash_duo")
    dash_duo.start_server(create_app())
    page = Page(dash_duo.driver, dash_duo.server_url).open()
    yield page
    assert page.console() == []
