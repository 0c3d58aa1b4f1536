"""One search or job on a thread of this process."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from selector.analysis.job import JobProgress, Work
from selector.errors import InputError
from selector.hosting.logs import log_failure
from selector.hosting.store import StoreTrouble
from selector.hosting.traffic import Traffic
from selector.hosting.uploads import MissingUpload
from selector.terms.problem import Problem

FIRST_WAIT = 0.25  # Most work ends within this, and so never shows a progress bar.
HEAD_START = 0.2  # An unasked job lets the reply leave, and a browser on the same machine draw it.
FAULT = "Selector failed to work this out, through a fault of its own."

# What is "whole" or "timed out" serves everyone who asks the same. What is "stopped" serves only the tabs that
# followed it, and what is "kept" came with a link or a file.
State = Literal["running", "whole", "timed out", "stopped", "kept"]


@dataclass(frozen=True)
class Task:
    name: str  # A tab follows one task of each name.
    goal: str  # A key for the whole result.
    work: Work
    problem: Problem
    source: str  # The id of the upload, if any, whose deletion removes the result.
    seconds: float
    recipe: Callable[[], str]  # How another machine can rebuild it.
    aim: str = ""  # What else decides an unfinished result.
    eager: bool = True
    is_whole: Callable[[Any], bool] | None = None  # Only for work that can carry on from its `progress.partial`.

    @property
    def key(self) -> str:
        return f"{self.goal}/{self.aim}"


@dataclass(frozen=True)
class Outcome:
    state: State
    value: Any = None  # The result, or what there is of it.
    error: str | None = None
    done: int = 0
    total: int = 0
    stopping: bool = False
    edition: str = ""  # Changes with the value.


class _Cancelled(Exception):
    """Ends work even before it has enough for a result. It holds the reason, if anyone will read that."""


class Run:
    def __init__(self, task: Task, earlier: object, traffic: Traffic, most_repeats: float) -> None:
        self.task, self.began, self.ended = task, time.monotonic(), threading.Event()
        self.progress = JobProgress(self._between_steps)
        self.progress.partial = earlier
        self._traffic, self._most_repeats = traffic, most_repeats
        self._outcome: Outcome | None = None
        self._turn = threading.Event()
        self._cancelled = self._out_of_time = False
        threading.Thread(target=self._run, name="selector-run", daemon=True).start()

    def stop(self) -> None:
        """End it, keeping what it has done."""
        self.progress.stop()

    def cancel(self) -> None:
        self._cancelled = True
        self.stop()

    def check_time(self) -> None:
        if time.monotonic() - self.began > self.task.seconds and not self.progress.stopped:
            self._out_of_time = True
            self.stop()

    def outcome(self) -> Outcome:
        progress = self.progress
        return self._outcome or Outcome(
            "running", progress.partial, None, progress.done, progress.total, progress.stopped
        )

    def _between_steps(self, _: object) -> None:
        self._turn.set()
        if self._cancelled:
            raise _Cancelled
        if self.progress.total > self._most_repeats:
            raise _Cancelled(
                f"That needs {self.progress.total:,} repeats, and this site allows {self._most_repeats:,g}. "
                "Ask for fewer, or run Selector on your own machine."
            )
        is_awaited = self.progress.stopped or (self.task.eager and time.monotonic() - self.began < FIRST_WAIT)
        if not is_awaited:
            self._turn = self._traffic.step()

    def _run(self) -> None:
        task, progress = self.task, self.progress
        state: State = "stopped"
        result = error = None
        try:
            if not task.eager:
                time.sleep(HEAD_START)
                self._between_steps(progress)
            result = task.work(progress)
            if task.is_whole(result) if task.is_whole else not progress.stopped:
                state = "whole"
            elif self._out_of_time:
                state, error = "timed out", f"This site stops such work after {task.seconds:g} seconds."
            elif not progress.stopped:
                state = "timed out"
        except _Cancelled as reason:
            error = str(reason) or None
        except InputError as refusal:
            holds_for_all = not (progress.stopped or isinstance(refusal, MissingUpload | StoreTrouble))
            state, error = "whole" if holds_for_all else "stopped", str(refusal)
        except Exception:
            log_failure("A job failed")
            error = FAULT
        self._outcome = Outcome(state, result, error, progress.done, progress.total)
        self._turn.set()
        self.ended.set()
