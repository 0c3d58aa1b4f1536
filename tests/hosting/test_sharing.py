"""Short links and saved files."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from selector import InputError
from selector.hosting import schema
from selector.hosting.settings import Settings
from selector.hosting.site import Site
from tests.hosting.cases import HARD, count, models, refusal
from tests.samples import mixed_table
from tests.ui import tab as tabs
from tests.ui.tab import Tab

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def owner(site):
    tab = Tab(site, "owner").upload(mixed_table(0), "secret.csv").do(["set_role", "c", "forced"])
    return tab.do(["look", "screen", "predict"]).upload(mixed_table(1, n=9), "new.csv", "predict_file")


def elsewhere(tmp_path):
    return Site(Settings(store=str(tmp_path / "elsewhere")))


def opened(site, link, visitor="reader"):
    return Tab(site, visitor).do(["open_link", link])


def revoke(tab, link, **dialog):
    return tab.do(["share", dialog, "revoke", link.removeprefix("s1.")])


def test_share_says_first_that_the_link_gives_the_data(owner):
    assert re.match(
        r"Share this analysis✕[^.]*gives access.*secret.csv.*new.csv", owner.do(["share"]).text("share-body")
    )
    assert count(owner.site, schema.shares) == 0


def test_on_loopback_share_says_that_nobody_else_can_open_a_link(monkeypatch):
    monkeypatch.setattr(tabs, "ADDRESS", "http://127.0.0.1:8050/")
    tab = Tab(Site()).do(["open_home"], ["share"])
    assert re.search("No one else can open.*--host.*Save as a file", tab.text("share-body"))
    tab.site.address = "http://192.0.2.7:8050/"
    assert "No one else" not in tab.do(["share"]).text("share-body")
    assert tab.address_in("share-link") == f"http://192.0.2.7:8050/#{tab.state['link']}"


def test_a_recipient_gets_a_frozen_copy_with_both_files_and_can_reload(owner):
    link, frozen, predicted = owner.share(), owner.state["link"], dict(owner.views["file-rows"])
    assert re.fullmatch(r"s1\.[\w-]{20}", link)
    owner.do(["set_role", "a", "out"])
    reader = opened(Site(), link)
    assert (reader.state["link"], reader.views["file-rows"]) == (frozen, predicted)
    changed = reader.do(["set_criterion", "bic"]).state["link"]
    assert opened(Site(), changed).state["link"] == changed
    assert opened(owner.site, link, "third").state["link"] == frozen
    assert "private to one browser" in refusal(opened(owner.site, changed, "stranger"))


def test_revoking_ends_access_and_the_links_that_recipients_made(owner):
    link, spared = owner.share(), owner.share()
    reader = opened(owner.site, link)
    onward = reader.share()
    third = opened(owner.site, onward, "third")
    assert revoke(reader, link).do().notice is None  # Only its owner can.
    revoke(owner, link)
    assert all("was revoked" in refusal(tab.do()) and tab.spec.source.kind == "example" for tab in (reader, third))
    assert all("was revoked" in refusal(opened(owner.site, ended, "late")) for ended in (link, onward))
    assert opened(owner.site, spared, "late").notice is owner.do().notice is None


def test_a_link_outlasts_its_upload_unless_it_was_given_an_expiry(owner, later):
    lasting, brief = owner.share(), owner.share(days=1)
    reader = opened(owner.site, brief)
    onward = reader.share()
    later(2)
    assert "has expired" in refusal(reader.do())
    assert all("has expired" in refusal(opened(owner.site, link, "late")) for link in (brief, onward))
    later(3000)
    owner.site.tidy()
    assert count(owner.site, schema.uploads) == 0
    assert opened(Site(), lasting, "late").spec.source.name == "secret.csv"
    revoke(owner, lasting)
    assert count(owner.site, schema.chunks) == 0


def test_deleting_ends_ones_own_links_and_spares_anothers_copy(owner):
    twin = Tab(owner.site, "twin").upload(mixed_table(0), "mine.csv")
    own, twins = owner.share(), twin.share()
    owner.do(["share", {}, "delete", owner.spec.source.id])
    assert owner.spec.source.kind == "example"
    assert "was revoked" in refusal(opened(owner.site, own))
    assert opened(Site(), twins).spec.source.name == twin.do().spec.source.name == "mine.csv"


def test_the_management_link_works_without_the_cookie_and_does_not_change_whose_browser_it_is(owner):
    link, address = owner.share(), owner.address_in("management-link").partition("#")[2]
    cleared, key = opened(owner.site, address, "cleared"), address.removeprefix("m1.")
    assert re.search("y in secret.csv.*new.csv", cleared.text("share-body"))
    cleared.upload(mixed_table(2), "later.csv")
    assert "later.csv" not in owner.do(["share"]).text("share-body")
    revoke(cleared, link, key=key).do(["share", {"key": key}, "delete", owner.spec.source.id])
    assert "was revoked" in refusal(opened(owner.site, link))
    assert "needs the file" in refusal(owner.do())


@pytest.mark.parametrize(
    ("link", "words"),
    [("s1.abc", "no such link"), ("s1.\0", "no such link"), ("s2.abc", "newer Selector"), ("m1.12", "cut short")],
)
def test_a_broken_link_is_explained(site, link, words):
    assert words in refusal(opened(site, link))


def test_links_are_capped(monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_VISITOR_LINKS", "1")
    tab = Tab(Site()).do(["open_home"])
    tab.share()
    assert "Revoke one first" in tab.do(["share", {}, "make_link"]).text("share-body")


def test_a_link_and_a_file_keep_a_search_that_was_cut_short(site, tmp_path):
    owner = Tab(site, "owner").upload(HARD).do(["stop_search"]).finish()
    reader, saved = opened(Site(), owner.share()), Tab(elsewhere(tmp_path)).upload(owner.saved(), "a.selector")
    reloaded = Tab(Site(), "reader", "reloaded").do(["open_link", reader.state["link"]])
    for tab in (reader, reloaded, saved):
        assert (tab.searching, models(tab), tab.text("proof")) == (False, models(owner), owner.text("proof"))
    assert reader.do(["search_again"]).searching
    reader.do(["stop_search"])


def test_what_a_file_claims_to_have_found_is_shown_to_nobody_else():
    site = Site()
    honest = Tab(site).do(["open_example", "cement"])
    claim = {"terms": list(honest.spec.roles), "winner_proven": True}
    claim["models"] = [{"terms": [0], "p": 2, "loss": 1.0, "proven": True}]
    forged = archive({"selector_format": 1, "link": honest.state["link"], "search": claim})
    assert len(models(Tab(site, "forger").upload(forged, "a.selector"))) == 1
    assert models(Tab(site, "another").do(["open_example", "cement"])) == models(honest)


def test_models_kept_from_another_reading_of_the_file_are_fitted_again():
    whole = Tab(Site()).do(["open_example", "cement"])
    stale = {"terms": list(whole.spec.roles), "winner_proven": True}
    stale["models"] = [{"terms": [0, 1], "p": 3, "loss": 90.0, "proven": True}]
    tab = Tab(Site()).upload(
        archive({"selector_format": 1, "link": whole.state["link"], "search": stale}), "a.selector"
    )
    (model,) = models(tab)
    assert (model["r2"], model["standing"]) == (pytest.approx(0.9787, abs=5e-5), "winner, best found")  # Hald's.


def test_a_saved_file_opens_on_another_installation_under_any_name(owner, tmp_path):
    tab = Tab(elsewhere(tmp_path)).upload(owner.saved(), "renamed.zip")
    assert (tab.state["link"], tab.views["file-rows"]) == (owner.state["link"], owner.views["file-rows"])
    (tmp_path / "a.selector").write_bytes(owner.saved())
    site = Site(Settings(store=str(tmp_path / "third")))
    site.open_on(tmp_path / "a.selector")
    assert Tab(site).do(["open_home"]).views["file-rows"] == owner.views["file-rows"]


def archive(manifest, files=None):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, member in {"analysis.json": json.dumps(manifest), **(files or {})}.items():
            zipped.writestr(name, member)
    return content.getvalue()


def test_a_bad_saved_file_is_refused_and_one_without_its_data_grants_nothing(monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_MEGABYTES", "1")
    owner = Tab(Site(), "owner").upload(mixed_table(0))
    manifest, member = {"selector_format": 1, "link": owner.state["link"]}, f"data/{owner.spec.source.id}"
    cases = [
        (owner.saved()[:-40], "damaged"),
        (archive([]), "damaged"),
        (archive(manifest | {"selector_format": 2}), "newer Selector"),
        (archive(manifest, {member: "other,bytes"}), "damaged"),
        (archive(manifest, {member: "0" * 2_000_000}), "limit of 1 MB"),
        (archive(manifest), "needs the file"),
    ]
    for content, words in cases:
        with pytest.raises(InputError, match=words):
            Tab(owner.site, "stranger").upload(content, "a.selector")


@pytest.mark.parametrize("kind", ["link", "file", "upload"])
def test_what_format_1_stored_opens_whole(kind, tmp_path):
    """The samples are never edited."""
    expected = json.loads((STORED / "expected-1.json").read_text())
    shutil.copy(STORED / "store-1.sqlite", tmp_path / "store.sqlite")
    site = elsewhere(tmp_path) if kind == "file" else Site(Settings(store=str(tmp_path)))
    if kind == "upload":
        assert "sample.csv" in opened(site, expected["management"]).text("share-body")
        assert (
            opened(site, expected["address"], expected["cookie"]).do(["stop_search"]).spec.source.name == "sample.csv"
        )
        return
    tab = (
        opened(site, expected["link"])
        if kind == "link"
        else Tab(site).upload((STORED / "saved-1.selector").read_bytes())
    )
    assert not tab.searching
    assert {row["terms"]: row["r2"] for row in models(tab)} == pytest.approx(expected["r2"])
    assert "3 rows" in tab.do(["look", "screen", "predict"]).text("file-rows")
