"""gunicorn, nginx, PostgreSQL, Redis and Celery, each for real."""

import os
import re
import shutil
import sys

import pytest
from sqlalchemy import select, update

from selector.hosting import schema
from selector.hosting.runner import LOST
from selector.hosting.site import Site
from tests.hosting.cases import HARD, models, refusal
from tests.hosting.conftest import required
from tests.hosting.web import ROOT, WebTab, free_port, is_healthy, running, serving, wait_until
from tests.samples import mixed_table

pytestmark = pytest.mark.skipif(os.name != "posix", reason="gunicorn needs Unix")

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    access_log access.log;
    client_body_temp_path t1; proxy_temp_path t2; fastcgi_temp_path t3; uwsgi_temp_path t4; scgi_temp_path t5;
    server { listen 127.0.0.1:%d; %s }
}"""


def fall_silent(site):
    """As the passing of a quarter of a minute would."""
    with site.store.writing() as store:
        store.execute(update(schema.runs).filter_by(state="running").values(heard=schema.runs.c.heard - 60))


def taken_over(site, total):
    runs = schema.runs
    return site.store.rows(select(runs.c.state, runs.c.done).where(runs.c.runner != runs.c.id, runs.c.total == total))


def test_gunicorn_behind_nginx_loses_nothing_shared_when_its_workers_are_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("GUNICORN_CMD_ARGS", "--preload")  # The harder case: workers are forked from a loaded server.
    nginx = required(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    inner, outer = free_port(), free_port()
    documented = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.DOTALL)[1]
    (tmp_path / "nginx.conf").write_text(NGINX % (outer, documented.replace(":8050", f":{inner}")))
    address = f"http://127.0.0.1:{outer}/selector/"
    with (
        serving(inner, {"url": address}, workers=2) as server,
        running([nginx, "-p", tmp_path, "-e", "stderr", "-c", "nginx.conf"]),
    ):
        wait_until(lambda: is_healthy(address))
        owner = WebTab(address)
        assert owner.load() > 1_000_000
        link = owner.upload(mixed_table(0), "secret.csv").finish().share()
        assert owner.address_in("share-link") == f"{address}#{link}"
        assert all(models(WebTab(address).do(["open_link", link])) == models(owner) for _ in range(6))
        assert "private to one browser" in refusal(WebTab(address).do(["open_link", owner.state["link"]]))
        assert (
            owner.session.post(f"{address}leave/tab", headers={"Origin": "http://elsewhere.example"}).status_code == 403
        )

        searcher = WebTab(address).upload(HARD)
        assert searcher.searching
        for worker in server.children():
            worker.kill()
        wait_until(lambda: is_healthy(address))
        fall_silent(Site())
        assert (refusal(searcher.do()), searcher.searching) == (LOST, False)
        assert len(models(searcher)) >= 1
        assert searcher.do(["search_again"]).searching
        assert not searcher.do(["stop_search"]).finish().searching
        assert models(WebTab(address).do(["open_link", link])) == models(owner)
    log = (tmp_path / "access.log").read_text()
    assert ("PUT /selector/upload" in log, "secret" in log, link in log) == (True, False, False)


def test_celery_takes_over_long_work_and_its_death_is_explained(postgresql, redis, monkeypatch, tmp_path):
    monkeypatch.setenv("SELECTOR_STORE", postgresql)
    site, port, settings = Site(), free_port(), {"queue": redis}
    celery = [sys.executable, "-m", "celery", "--app", "selector.worker", "worker", "--loglevel", "info"]
    celery += ["--without-mingle", "--logfile", log := tmp_path / "celery.log"]
    with running(celery, settings) as worker, serving(port, settings):
        wait_until(lambda: log.exists() and "ready." in log.read_text())
        tab = WebTab(f"http://127.0.0.1:{port}/").upload(mixed_table(0)).finish()

        tab.do(["set_beyond", "shuffles", 9999], ["look", "validate_view", "luck"], ["look", "screen", "validate"])
        wait_until(lambda: any(run.done for run in taken_over(site, 9999)))
        assert "shuffle" in tab.do(["stop_job", "luck"]).finish().text("luck-finding")
        assert [run.state for run in taken_over(site, 9999)] == ["stopped"]

        tab.upload(HARD)
        wait_until(lambda: any(run.state == "running" and run.done for run in taken_over(site, 0)))
        worker.kill()
        worker.wait()
        fall_silent(site)
        assert (refusal(tab.do()), tab.searching) == (LOST, False)
        assert tab.do(["search_again"]).searching  # With no worker left, the web server does it.
        assert not tab.do(["stop_search"]).finish().searching
