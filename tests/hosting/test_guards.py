"""What the server refuses, sends and logs."""

import gzip
import threading

import pytest

from selector.analysis import edits
from selector.hosting.site import Site
from selector.ui import guards, password
from selector.ui.app import create_app
from tests.hosting.web import wait_until


def client(monkeypatch=None, **settings):
    for name, value in settings.items():
        monkeypatch.setenv(f"SELECTOR_{name.upper()}", value)
    return create_app().server.test_client()


def test_only_the_sites_own_names_are_answered(monkeypatch):
    browser = client(monkeypatch, url="https://stats.example/selector", hosts="Other.example, third.example:81")
    ours = ["localhost:1", "127.0.0.1", "[::1]:8050", "192.0.2.7", "stats.example", "other.example", "third.example"]
    assert {browser.get("/", headers={"Host": host}).status_code for host in ours} == {200}
    for host in ["elsewhere.example", "localhost.elsewhere.example", "127.0.0.1.elsewhere.example", "["]:
        refused = browser.get("/", headers={"Host": host})
        assert (refused.status_code, "SELECTOR_URL" in refused.text) == (400, True)
    assert browser.get("/health", headers={"Host": "elsewhere.example"}).json == {"status": "ok"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 204),
        ({"Origin": "http://localhost"}, 204),
        ({"Origin": "https://stats.example"}, 204),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 204),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://www.stats.example", "Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_another_sites_page_can_change_nothing(monkeypatch, headers, status):
    assert client(monkeypatch, url="https://stats.example").post("/leave/tab", headers=headers).status_code == status


def test_the_page_comes_with_its_headers_and_a_private_cookie(monkeypatch):
    page = client(monkeypatch, url="https://stats.example/selector/").get("/selector/")
    assert "script-src 'self' 'sha256-" in page.headers["Content-Security-Policy"]
    assert (page.headers["X-Content-Type-Options"], page.headers["Cache-Control"]) == ("nosniff", "no-store")
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/selector/"} <= set(page.headers["Set-Cookie"].split("; "))
    assert 'src="/selector/assets/app.js' in page.text


def test_scripts_are_compressed_for_those_who_ask():
    browser = client()
    packed = browser.get("/assets/app.js", headers={"Accept-Encoding": "gzip"}, buffered=True)
    assert gzip.decompress(packed.data) == browser.get("/assets/app.js", buffered=True).data


def test_a_password_guards_everything_but_health(monkeypatch):
    browser = client(monkeypatch, password="öpen sesame")
    assert (browser.get("/").status_code, browser.get("/health").status_code) == (401, 200)
    assert browser.put("/upload", data=b"a").status_code == browser.post("/respond", json={}).status_code == 403
    assert "not the password" in browser.post("/", data={"password": "guess"}).text
    assert browser.post("/?example=cement", data={"password": "öpen sesame"}).location == "./?example=cement"
    assert browser.put("/upload", data=b"a").status_code == 200
    tries = [browser.post("/", data={"password": "guess"}).status_code for _ in range(password.MOST_MISSES)]
    assert tries[-2:] == [401, 429]


def test_oversized_and_malformed_requests_are_refused(monkeypatch):
    browser = client(monkeypatch, max_megabytes="1")
    assert browser.put("/upload", data=b"x" * 1000).status_code == 200
    refusal = browser.put("/upload", data=b"x" * 1_000_001)
    assert (refusal.status_code, "limit of 1 MB" in refusal.json["error"]) == (413, True)
    assert browser.post("/respond", json="x" * guards.MOST_REQUEST_BYTES).status_code == 413
    assert browser.post("/respond", json={"tab": "t", "actions": [[]]}).status_code == 400
    reply = browser.post("/respond", json={"tab": "t", "actions": [["open_home"], [{}]]})
    assert "does not know that action" in reply.text


def test_one_visitor_cannot_take_every_thread():
    site, waiting, release = Site(), [], threading.Event()
    server = create_app(site).server
    server.add_url_rule("/slow", "slow", lambda: (waiting.append(1), release.wait(30), "")[-1], methods=["POST"])

    def post(path, visitor="a" * 16):
        return server.test_client(use_cookies=False).post(path, headers={"Cookie": f"selector_visitor={visitor}"})

    threads = [threading.Thread(target=post, args=["/slow"]) for _ in range(guards.MOST_AT_ONCE)]
    list(map(threading.Thread.start, threads))
    wait_until(lambda: len(waiting) == len(threads))
    assert (post("/leave/tab").status_code, post("/leave/tab", "b" * 16).status_code) == (429, 204)
    release.set()
    list(map(threading.Thread.join, threads))
    assert post("/leave/tab").status_code == 204


def test_logs_say_where_a_fault_was_but_not_what_it_quoted(monkeypatch, caplog):
    def fail(*_):
        raise KeyError(cell)

    cell = "a patient's name"
    monkeypatch.setitem(edits.EDITS, "look", fail)
    server = client(monkeypatch, log_details="").application
    server.add_url_rule("/fail", "fail", fail)
    server.test_client().post("/respond", json={"tab": "t", "actions": [["open_home"], ["look"]]})
    assert server.test_client().get("/fail").status_code == 500
    assert (caplog.text.count("builtins.KeyError"), caplog.text.count("in fail")) == (2, 2)
    assert "patient" not in caplog.text
