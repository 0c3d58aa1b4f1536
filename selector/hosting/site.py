"""What one running server holds, and one visitor's view of it."""

import atexit
import functools
import hashlib
import io
import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

import pandas as pd
from pydantic import BaseModel

from selector.analysis.analysis import Analysis, Snapshot
from selector.analysis.cache import Cache, digest
from selector.analysis.job import Job, Work
from selector.analysis.links import from_link, to_link
from selector.analysis.opening import HOME, OpenQuestion, example_source
from selector.analysis.spec import Source
from selector.errors import InputError
from selector.hosting import queue, saved
from selector.hosting.follower import Follower
from selector.hosting.jobs import Outcome, Task
from selector.hosting.kept import KeptSearch
from selector.hosting.ledger import Ledger, Seat
from selector.hosting.logs import keep_data_out
from selector.hosting.runner import Runner, in_background
from selector.hosting.settings import Settings
from selector.hosting.shares import Shares
from selector.hosting.store import Store, StoreTrouble
from selector.hosting.tasks import SEARCH, as_job, as_snapshot, search_work
from selector.hosting.uploads import Uploads
from selector.tables.examples import example
from selector.tables.limits import MEGABYTE, Limits
from selector.tables.options import AmbiguousReading
from selector.tables.reading import read_table

TIDY_SECONDS = 300
SERVED_DAYS = 2  # Renewed while the server is in use, and so only matters if it is killed.


def management_key(cookie: str) -> str:
    """Lets its holder list and delete a visitor's links and data, but not pass for that visitor."""
    return hashlib.sha256(f"manage {cookie}".encode()).hexdigest()[:32]


def owner_of(key: str) -> str:
    """The store knows a visitor by this alone, from which neither the key nor the cookie can be had."""
    return hashlib.sha256(f"owner {key}".encode()).hexdigest()[:32]


def uploads_in(part: object) -> Iterator[Source]:
    """Every upload that a spec names."""
    if isinstance(part, Source):
        yield from [part] * (part.kind == "upload")
    elif isinstance(part, BaseModel | tuple):
        for inner in vars(part).values() if isinstance(part, BaseModel) else part:
            yield from uploads_in(inner)


@functools.cache
def release() -> str:
    """Stored results are of use only to the code that computed them."""
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))))[:8]


class Site:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings.from_environment()
        keep_data_out(settings.log_details)
        self.limits, self.store = Limits.from_environment(), Store(settings.store)
        self.cache = Cache(settings.cache_megabytes * MEGABYTE)
        self.uploads = Uploads(self.store, settings, self.limits)
        self.shares = Shares(self.store, settings, self.uploads)
        self.queue = queue.connect(settings.queue) if settings.queue else None
        send = functools.partial(queue.send, self.queue) if settings.queue else None
        self.runner = Runner(Ledger(self.store, settings), self.cache, settings, send)
        self.address = settings.url  # Where others reach the site, if that is known.
        self.home: Source | saved.Manifest = HOME
        self.served: set[str] = set()  # Files that whoever started the server offers to every visitor.
        self._name, self._next_tidy = secrets.token_hex(16), time.monotonic() + 5

    def open_on(self, file: Path) -> None:
        """Show this table or saved analysis first, in place of the example."""

        def serve(stream: IO[bytes], name: str) -> str:
            self.served.add(file_id := self.uploads.save(self._name, stream, name, SERVED_DAYS))
            return file_id

        atexit.register(self._stop_serving)
        try:
            with file.open("rb") as stream:
                self.home = self.take_in(stream, file.name, serve)
        except OSError as error:
            raise InputError(f"`{file}` cannot be opened: {error.strerror}. Check the path.") from error

    def take_in(self, stream: IO[bytes], name: str, keep: Callable[[IO[bytes], str], str]) -> Source | saved.Manifest:
        """`keep` stores one file, and returns its id."""
        if not saved.is_saved(name, stream):
            return Source(kind="upload", id=keep(stream, name), name=name)
        return saved.read(stream, lambda link: {source.id: source.name for source in uploads_in(from_link(link))}, keep)

    def tidy_if_due(self) -> None:
        if time.monotonic() > self._next_tidy:
            self._next_tidy = time.monotonic() + TIDY_SECONDS
            in_background(self.tidy)

    def tidy(self) -> None:
        for file in self.served:
            self.uploads.renew(self._name, file, SERVED_DAYS)
        for part in (self.shares, self.uploads, self.runner.ledger):
            part.sweep()

    def _stop_serving(self) -> None:
        with suppress(StoreTrouble):
            for file in self.served:
                self.uploads.delete(self._name, file)


class Visit:
    """One request of one tab. Every table is read through here, which checks the visitor's right to it."""

    def __init__(self, site: Site, cookie: str, tab: str) -> None:
        self.site, self.cache, self.key = site, site.cache, management_key(cookie)
        self.seat = Seat(owner_of(self.key), f"tab {tab}")
        self.follower, self.is_crowded = Follower(site.runner, self.seat), site.runner.traffic.is_crowded
        self.seen_search = ""  # The edition of a running search that will do, because the tab shows it already.
        self.trouble: dict[str, str] = {}  # Why work ended early, by its edition, where no view would say.
        self.unasked: set[str] = set()  # Jobs whose progress no view shows.
        self._readable = set(site.served)

    def check(self, source: Source) -> None:
        if source.kind == "upload" and source.id not in self._readable:
            self.site.uploads.right_to(self.seat.visitor, source.id, source.name)
            self._readable.add(source.id)

    def check_again(self) -> None:
        self._readable = set(self.site.served)

    def content(self, source: Source) -> bytes:
        """The file as it was given."""
        if source.kind != "upload":
            return (files("selector.data") / f"{example_source(source.id).id}.csv").read_bytes()
        self.check(source)
        content = io.BytesIO()  # Joining would hold the file twice.
        content.writelines(self.site.uploads.read(source.id))
        return content.getvalue()

    def table(self, source: Source) -> pd.DataFrame:
        if source.study:
            return self.cache.get(digest("study", source.study), source.study.table)
        if source.kind != "upload":
            return self.cache.get(digest("example", source.id), lambda: example(source.id))
        self.check(source)
        options: dict = source.options
        try:
            return self.cache.get(
                digest("upload", source.id, options),
                lambda: read_table(self.content(source), name=source.name, limits=self.site.limits, **options),
                lambda table: int(table.memory_usage().sum()),
            )
        except AmbiguousReading as doubt:
            answers = {label: (source.reading(doubt.option, value),) for value, label in doubt.choices.items()}
            raise OpenQuestion(f"{doubt.args[0]}.", answers) from doubt

    def search(self, analysis: Analysis) -> Snapshot:
        return as_snapshot(self._follow(self._search_task(analysis), self.seen_search))

    def job(self, analysis: Analysis, name: str, key: str, work: Work, eager: bool) -> Job:
        task = self._task(analysis, name, key, work, self.site.settings.max_job_seconds, eager=eager)
        if not eager:
            self.unasked.add(name)
        return as_job(name, key, self._follow(task))

    def finished_job(self, analysis: Analysis, name: str, key: str) -> Job | None:
        outcome = self.follower.finished(f"{release()}-{key}", analysis.problem)
        return as_job(name, key, outcome) if outcome else None

    def reopen(self, link: str, search: KeptSearch | None) -> Analysis:
        """An analysis that was shared or saved, with the search that it then showed."""
        analysis = Analysis(from_link(link), self)
        if search:
            self.follower.keep(self._search_task(analysis), search.result(analysis))
        return analysis

    def _follow(self, task: Task, seen: str = "") -> Outcome:
        outcome = self.follower.follow(task, seen)
        if outcome.error and outcome.value is not None:
            self.trouble[outcome.edition] = outcome.error
        return outcome

    def _search_task(self, analysis: Analysis) -> Task:
        key, aim = analysis.search_keys
        work, seconds = search_work(analysis.new_search), self.site.settings.max_search_seconds
        return self._task(analysis, SEARCH, key, work, seconds, aim=aim, is_whole=lambda result: result.complete)

    def _task(self, analysis: Analysis, name: str, key: str, work: Work, seconds: float, **more: Any) -> Task:
        def recipe() -> str:
            wanted = {"link": to_link(analysis.spec), "name": name, "files": sorted(self._readable)}
            return json.dumps(wanted | vars(self.seat))

        upload = source.id if (source := analysis.spec.source).kind == "upload" else ""
        return Task(name, f"{release()}-{key}", work, analysis.problem, upload, seconds, recipe, **more)
