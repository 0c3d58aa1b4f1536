"""What the store and the queue rely on in PostgreSQL and Celery, where the defaults would not give it."""

import socket
import sys
import time
from contextlib import ExitStack

import pytest
from kombu.exceptions import OperationalError
from sqlalchemy import select

from selector.hosting import queue, store
from selector.hosting.schema import facts
from selector.hosting.store import Store, StoreTrouble
from tests.hosting.web import running, wait_until

WORKER = """
import sys, time
from pathlib import Path
from selector.hosting import queue

app = queue.connect(sys.argv[1])

@app.task(name=queue.TASK)
def take_over(run):
    Path(run).touch()
    while not Path(run).with_name("go").exists():
        time.sleep(0.02)

app.worker_main(["--quiet", "worker", "--concurrency", "1", "--without-mingle", "--without-gossip"])
"""


def test_a_busy_worker_does_not_take_over_work_that_has_gone_stale(redis, tmp_path, monkeypatch):
    app = queue.connect(redis)
    with running([sys.executable, "-c", WORKER, redis]):
        app.send_task(queue.TASK, [str(tmp_path / "first")])
        wait_until((tmp_path / "first").exists)
        monkeypatch.setattr(queue, "STALE_SECONDS", 2.5)
        queue.send(app, str(tmp_path / "stale"))
        app.send_task(queue.TASK, [str(tmp_path / "last")])
        time.sleep(queue.STALE_SECONDS)
        (tmp_path / "go").touch()
        wait_until((tmp_path / "last").exists)
    assert not (tmp_path / "stale").exists()


def test_a_broker_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(queue, "STALE_SECONDS", 0.02)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(OperationalError):
        queue.send(queue.connect(f"redis://127.0.0.1:{silent.getsockname()[1]}/0"), "run")


def test_another_programs_broker_is_not_used(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    app = queue.connect("redis://127.0.0.1:1/0")
    assert app.connection_for_read().port == app.connection_for_write().port == 1


def test_a_writer_that_vanishes_does_not_keep_the_store_to_itself(postgresql, monkeypatch):
    vanishing, other = Store(postgresql), Store(postgresql)
    monkeypatch.setattr(store, "PATIENCE_SECONDS", 0.2)
    with pytest.raises(StoreTrouble), vanishing.writing():
        monkeypatch.setattr(store, "PATIENCE_SECONDS", 10)
        with other.writing():
            pass
    assert vanishing.rows(select(facts))


def test_a_writer_sees_all_before_its_turn_whatever_the_servers_default(postgresql):
    with Store(f"{postgresql}%20-cdefault_transaction_isolation%3Dserializable").writing() as connection:
        assert connection.exec_driver_sql("SHOW transaction_isolation").scalar() == "read committed"


def test_running_out_of_connections_is_explained(postgresql, monkeypatch):
    monkeypatch.setattr(store, "PATIENCE_SECONDS", 1)
    crowded = Store(postgresql)
    with ExitStack() as held, pytest.raises(StoreTrouble, match="cannot reach its store"):
        while crowded.rows(select(facts)):
            held.enter_context(crowded.engine.connect())
