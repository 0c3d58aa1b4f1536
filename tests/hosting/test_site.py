import io

import numpy as np
import pandas as pd
import pytest

from selector.hosting.site import Site
from selector.ui.app import create_app
from tests.samples import mixed_table
from tests.ui.tab import Tab

HARD = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 120))).add_prefix("x")


def test_an_upload_and_its_results_are_closed_to_other_visitors():
    site = Site()
    link = Tab(site, "owner").upload(mixed_table(0), "secret.csv").state["link"]
    stranger = Tab(site, "stranger").do(["open_link", link])
    assert stranger.spec.source.kind == "example"
    assert "private to one browser" in stranger.notice["text"]


def test_after_a_restart_the_same_file_reopens_the_analysis():
    link = Tab(Site()).upload(mixed_table(0)).do(["set_role", "c", "forced"]).state["link"]
    assert Tab(Site()).do(["open_link", link]).upload(mixed_table(0)).state["link"] == link


def test_a_file_given_on_the_command_line_is_the_home_screen(tmp_path):
    mixed_table(0).to_csv(tmp_path / "mine.csv", index=False)
    site = Site()
    site.open_on(tmp_path / "mine.csv")
    assert Tab(site).do(["open_home"]).spec.source.name == "mine.csv"


def test_new_inputs_cancel_a_tabs_search_and_leave_other_tabs_alone():
    site = Site()
    first, second = (Tab(site, name=name).upload(HARD) for name in ("first", "second"))
    search = site.searches._jobs["someone/first"].search
    first.do(["open_example", "cement"])
    assert search.wait(30)
    assert second.do().searching
    assert not second.do(["stop_search"]).searching


def test_another_criterion_keeps_what_an_unfinished_search_found():
    def proven_and_best(tab):
        rows = pd.DataFrame(tab.views["model-table"]["rowData"])
        return set(rows["p"][rows["standing"].str.contains("proven")]), rows.groupby("p")["r2"].max()

    tab = Tab(Site()).upload(HARD)
    while not proven_and_best(tab.do())[0] >= {2, 3}:
        assert tab.searching
    proven, best = proven_and_best(tab.do(["stop_search"]))
    still_proven, still_best = proven_and_best(tab.do(["set_criterion", "bic"]))
    assert tab.searching
    tab.do(["stop_search"])
    assert still_proven >= proven
    assert (still_best[best.index] >= best - 1e-12).all()


def test_an_upload_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_MEGABYTES", "1")
    client = create_app().server.test_client()
    assert client.put("/upload", data=b"x" * 1000).status_code == 200
    refusal = client.put("/upload", data=b"x" * 1_000_001)
    assert (refusal.status_code, "limit of 1 MB" in refusal.json["error"]) == (413, True)


def test_the_oldest_uploads_make_room(monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_MEGABYTES", "1")
    uploads = Site().uploads
    ids = [uploads.save("someone", io.BytesIO(bytes([number]) * 1_000_000)) for number in range(11)]
    assert len(list(uploads.path("someone", ids[-1], "").parent.iterdir())) == 10
    with pytest.raises(ValueError, match="Upload the same file again"):
        uploads.path("someone", ids[0], "")
