"""The one database that every worker shares: SQLite in a folder, or PostgreSQL."""

import errno
import os
import secrets
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, Executable, Row, create_engine, event, insert, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from selector.errors import InputError
from selector.hosting.logs import log_failure
from selector.hosting.schema import FORMAT, facts, metadata

FILE_NAME = "store.sqlite"
RESERVE_BYTES = 50_000_000  # Uploads leave this much of the disk free, so that links still open.
PATIENCE_SECONDS = 10
ADVISORY_LOCK = 0x53454C45
DISK_FULL = (
    "The server's disk is full, so nothing new can be stored. What was shared is safe. "
    "Delete data that you no longer need, under Share, or tell whoever runs Selector."
)
UNREACHABLE = "Selector cannot reach its store just now. Nothing is lost: try again, or tell whoever runs Selector."


class StoreTrouble(InputError):
    """The store is full or out of reach, through no fault of the visitor."""


class Store:
    def __init__(self, where: str) -> None:
        """`where` is a folder, or the address of a PostgreSQL database."""
        self.folder = None if "://" in where else Path(where).expanduser()
        self._writing = threading.Lock()  # Threads queue here, since SQLite's own waiting is a coarse sleep.
        try:
            self.engine = _sqlite(self.folder) if self.folder else _postgresql(where)
            try:
                self.secret = self._prepare()
            finally:
                self.engine.dispose()  # A server may yet fork, and its workers must not share a connection.
        except (OSError, DBAPIError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise InputError(f"The store cannot be opened: {cause}. Check `SELECTOR_STORE`.") from error
        weakref.finalize(self, self.engine.dispose)

    def rows(self, query: Executable, **values: object) -> Sequence[Row]:
        with _explained(), self.engine.connect() as connection:
            return connection.execute(query, values).all()

    def row(self, query: Executable, **values: object) -> Row | None:
        return next(iter(self.rows(query, **values)), None)

    @contextmanager
    def writing(self, durable: bool = True) -> Iterator[Connection]:
        """A transaction that has the store to itself, so keep it short. What is not `durable` may not outlast a
        power cut, and need not wait for the disk."""
        with _explained(), self._alone(durable) as connection:
            yield connection

    def check_room(self, size: int) -> None:
        if self.folder and shutil.disk_usage(self.folder).free < size + RESERVE_BYTES:
            raise StoreTrouble(DISK_FULL)

    def wipe_deleted(self) -> None:
        """SQLite's log would hold deleted bytes until they happen to be overwritten."""
        if self.folder:
            with _explained(), self._writing, self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _alone(self, durable: bool) -> Iterator[Connection]:
        if self.folder:
            opening = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}", "BEGIN IMMEDIATE"
        else:
            # The server would wait for hours on a machine that vanished while it held the lock.
            waits = (
                f"SET LOCAL synchronous_commit = {'on' if durable else 'off'}; "
                f"SET LOCAL idle_in_transaction_session_timeout = '{PATIENCE_SECONDS}s'"
            )
            opening = waits, f"SELECT pg_advisory_xact_lock({ADVISORY_LOCK})"
        with self._writing, self.engine.begin() as connection:
            for statement in opening:
                connection.exec_driver_sql(statement)
            yield connection

    def _prepare(self) -> str:
        with self._alone(durable=True) as connection:
            facts.create(connection, checkfirst=True)
            known = {name: value for name, value in connection.execute(select(facts))}  # noqa: C416
            if not known:
                known = {"format": str(FORMAT), "secret": secrets.token_hex(32)}
                metadata.create_all(connection)
                connection.execute(insert(facts), [{"name": name, "value": value} for name, value in known.items()])
        if int(known["format"]) > FORMAT:
            raise InputError(
                f"The store was written by a newer Selector: its format is {known['format']}, and this one reads "
                f"up to {FORMAT}. Upgrade Selector, or point `SELECTOR_STORE` elsewhere."
            )
        return known["secret"]


@contextmanager
def full_disk_explained() -> Iterator[None]:
    """For temporary files."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise StoreTrouble(DISK_FULL) from error


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        log_failure("The store failed")
        codes = getattr(error.orig, "sqlite_errorname", None), getattr(error.orig, "sqlstate", None)
        is_full = {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE", "53100"}.intersection(codes)
        raise StoreTrouble(DISK_FULL if is_full else UNREACHABLE) from error
    except PoolTimeout as error:
        log_failure("No connection to the store came free")
        raise StoreTrouble(UNREACHABLE) from error


def _sqlite(folder: Path) -> Engine:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / FILE_NAME
    if not path.exists():  # Closing any descriptor of an open database would drop this process's locks on it.
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": PATIENCE_SECONDS},
        max_overflow=-1,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        if not path.stat().st_size:
            connection.execute("PRAGMA auto_vacuum = FULL")
        for setting in ("journal_mode = WAL", "secure_delete = ON", "journal_size_limit = 8000000"):
            connection.execute(f"PRAGMA {setting}")

    return engine


def _postgresql(address: str) -> Engine:
    try:
        url = make_url(address)
    except ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("`SELECTOR_STORE` must be a folder, or an address such as postgresql://user@host/database.")
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": PATIENCE_SECONDS, "tcp_user_timeout": 1000 * PATIENCE_SECONDS},
            isolation_level="READ COMMITTED",  # Under a stricter default, a writer would see the time before its turn.
            pool_pre_ping=True,
            pool_timeout=PATIENCE_SECONDS,
            hide_parameters=True,
        )
    except ImportError as error:
        raise InputError("PostgreSQL needs Selector's `hosting` extra. Run `pip install '.[hosting]'`.") from error
