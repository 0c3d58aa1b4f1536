"""Celery, which tells other machines of long work. A message holds a run's id, and the rest is in the store."""

from typing import Any

from selector.errors import InputError

TASK = "selector.take_over"
STALE_SECONDS = 15  # By then the web server is well into the work, and had better finish it.
THREADS = 8


def connect(broker: str) -> Any:
    if not broker.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("`SELECTOR_QUEUE` must be an address such as redis://host:6379/0.")
    try:
        from celery import Celery  # An extra, and slow to import.
    except ImportError as error:
        raise InputError(
            "`SELECTOR_QUEUE` needs Selector's `hosting` extra. Run `pip install '.[hosting]'`."
        ) from error
    app = Celery("selector", broker=broker, set_as_current=False)
    app.conf.update(
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_default_queue="selector",
        # The kernel runs without the GIL, and threads share one copy of it and of each table.
        worker_pool="threads",
        worker_concurrency=THREADS,
        # Together, these leave a message in Redis until a thread is free. Held by a busy worker, it would not expire.
        worker_prefetch_multiplier=1,
        task_acks_late=True,
        # Unlike `broker`, these outrank a CELERY_BROKER_URL that is meant for another program.
        broker_read_url=broker,
        broker_write_url=broker,
        broker_transport_options={"socket_timeout": STALE_SECONDS, "socket_connect_timeout": STALE_SECONDS},
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    return app


def send(app: Any, run: str) -> None:
    app.send_task(TASK, [run], expires=STALE_SECONDS)
