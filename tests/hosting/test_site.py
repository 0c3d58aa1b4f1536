"""Uploads: who may read them, how long they last, and how much room they get."""

import gc
import io
import stat
from pathlib import Path

import pandas as pd
import pytest
from sqlalchemy import event, update

from selector import InputError
from selector.hosting import schema
from selector.hosting.settings import Settings
from selector.hosting.site import Site
from selector.hosting.store import DISK_FULL, StoreTrouble
from tests.hosting.cases import HARD, count, models, refusal
from tests.hosting.web import wait_until
from tests.samples import mixed_table
from tests.ui.tab import Tab


def test_an_upload_and_its_results_are_closed_to_other_visitors(site):
    link = Tab(site, "owner").upload(mixed_table(0), "secret.csv").state["link"]
    stranger = Tab(site, "stranger").do(["open_link", link])
    assert stranger.spec.source.kind == "example"
    assert "private to one browser" in stranger.notice["text"]


def test_whoever_has_the_same_file_reopens_the_analysis():
    link = Tab(Site()).upload(mixed_table(0)).do(["set_role", "c", "forced"]).state["link"]
    assert Tab(Site(), "another").do(["open_link", link]).upload(mixed_table(0)).state["link"] == link


def test_a_file_given_on_the_command_line_is_the_home_screen(tmp_path):
    mixed_table(0).to_csv(tmp_path / "mine.csv", index=False)
    site = Site()
    site.open_on(tmp_path / "mine.csv")
    assert Tab(site).do(["open_home"]).spec.source.name == "mine.csv"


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


def test_a_file_of_several_chunks_comes_back_whole(site):
    content = bytes(range(256)) * 10_000
    assert b"".join(Site().uploads.read(site.uploads.save("someone", io.BytesIO(content), "big"))) == content


def test_a_hosted_upload_expires_a_stated_time_after_its_last_use(site, later):
    tab = Tab(site).upload(mixed_table(0))
    assert "for 7 days after its last use" in tab.notice["text"]
    for _ in range(2):
        later(6)
        assert tab.do().notice is None
    later(8)
    assert "Upload the same file again" in refusal(tab.do())
    site.tidy()
    assert count(site, schema.chunks) == 0


def test_an_upload_to_ones_own_machine_stays_even_if_the_store_is_hosted_later(later):
    tab = Tab(Site(Settings.from_environment(loopback=True))).upload(mixed_table(0))
    later(5000)
    tab.site = Site()
    tab.site.tidy()
    assert tab.do().notice is None


def test_storage_is_capped_for_each_visitor_and_in_all(store, monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_VISITOR_MEGABYTES", "1")
    monkeypatch.setenv("SELECTOR_MAX_STORE_MEGABYTES", "1.5")
    site = Site()

    def save(owner, fill):
        return site.uploads.save(owner, io.BytesIO(fill * 600_000), "")

    first = save("one", b"a")
    with pytest.raises(InputError, match="past 1 MB"):
        save("one", b"b")
    save("two", b"b")
    with pytest.raises(InputError, match="no room"):
        save("three", b"c")
    assert count(site, schema.files) == 2
    site.uploads.delete("one", first)
    save("three", b"c")


def test_the_store_is_private_and_keeps_no_trace_of_a_deleted_file():
    tab = Tab(Site()).upload(mixed_table(0).assign(note="a telltale cell")).finish()
    folder = tab.site.store.folder
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in [folder, *folder.iterdir()]} == {0}
    assert any(b"telltale" in path.read_bytes() for path in folder.iterdir())
    tab.do(["share", {}, "delete", tab.spec.source.id])
    assert tab.spec.source.kind == "example"
    assert not any(b"telltale" in path.read_bytes() for path in folder.iterdir())


def test_a_full_disk_is_named_and_loses_nothing_that_was_shared():
    owner = Tab(Site()).upload(mixed_table(0)).finish()
    link, store = owner.share(), owner.site.store
    reader = Tab(owner.site, "reader").do(["open_link", link])
    searcher = Tab(owner.site, "searcher").upload(HARD).do(["stop_search"]).finish()

    @event.listens_for(store.engine, "checkout")
    def fill(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then fails just as it does on a full disk.

    with pytest.raises(StoreTrouble, match="disk is full"):
        owner.upload(HARD * 2)
    assert count(owner.site, schema.files) == 2
    assert reader.do(["set_role", "c", "forced"]).finish().spec.roles["c"] == "forced"
    searcher.do(["set_search", "n_best", 50])
    wait_until(lambda: (searcher.notice or searcher.do().notice or {}).get("text") == DISK_FULL, 30)
    assert models(searcher)
    assert models(Tab(Site(), "after").do(["open_link", link])) == models(owner)


@pytest.mark.filterwarnings("error")
def test_a_newer_store_is_refused_and_let_go(site):
    with site.store.writing() as store:
        store.execute(update(schema.facts).filter_by(name="format").values(value="2"))
    with pytest.raises(InputError, match="newer Selector"):
        Site()
    gc.collect()  # A connection that was left open would now warn.


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("STORE", "mysql://here/there", "must be a folder"),
        ("STORE", str(Path(__file__) / "store"), "cannot be opened"),
        ("QUEUE", "localhost", "such as redis://"),
        ("URL", "example.org", "whole address"),
        ("MAX_JOBS", "many", "`SELECTOR_MAX_JOBS` is `many`"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, words):
    monkeypatch.setenv(f"SELECTOR_{name}", value)
    with pytest.raises(InputError, match=words):
        Site()
