from contextlib import ExitStack

from selector.hosting.site import Site
from selector.hosting.traffic import CROWD, FULL_ROOM
from tests.ui.tab import Tab


def test_a_crowded_server_cross_validates_only_when_asked():
    site = Site()
    with ExitStack() as clicks:
        for _ in range(CROWD):
            clicks.enter_context(site.runner.traffic.click())
        tab = Tab(site).do(["open_example", "cement"])
    assert not tab.searching and tab.text("finding").endswith("work it out")
    assert "±" in tab.do(["look", "screen", "validate"]).finish().do(["look", "screen", "explore"]).text("finding")


def test_tabs_are_asked_for_patience_once_the_room_is_full():
    site = Site()
    tabs = [Tab(site, name=f"tab {number}").do(["open_example", "cement"]) for number in range(FULL_ROOM)]
    assert [tab.patient for tab in tabs] == [False] * (FULL_ROOM - 1) + [True]
