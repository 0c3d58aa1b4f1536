"""The searches and jobs of one tab: which to join, start, stop or leave, without spoiling those of another."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from sqlalchemy import Row

from selector.hosting.jobs import Outcome, Task
from selector.hosting.ledger import EVERY_TAB, Seat, is_lost
from selector.hosting.runner import Runner
from selector.hosting.store import StoreTrouble
from selector.terms.problem import Problem


class Follower:
    """What one tab follows, for the length of one request."""

    def __init__(self, runner: Runner, seat: Seat) -> None:
        self._runner, self._ledger, self._seat = runner, runner.ledger, seat
        self._afresh: set[str] = set()

    def follow(self, task: Task, seen: str = "") -> Outcome:
        """The task as it stands, started if need be. It replaces the tab's other task of the same name."""
        if (outcome := self._followed(task, seen)) is None:
            with self._runner.turns.taken(task.key):
                outcome = self._joined_or_started(task)
            self._afresh.discard(task.name)
        if outcome.state == "whole":
            self.release([task.name])
        return outcome

    def peek(self, task: Task) -> Outcome | None:
        """As `follow`, but it changes nothing."""
        return self._followed(task, "") or self.finished(task.goal, task.problem)

    def finished(self, goal: str, problem: Problem) -> Outcome | None:
        if whole := self._runner.whole(goal):
            return whole
        row = self._ledger.joinable(goal, "")
        return self._runner.read(row, problem) if row else None

    def is_running(self, name: str) -> bool:
        watch = self._watches.get(name)
        return watch is not None and watch.state == "running" and not is_lost(watch)

    def keep(self, task: Task, value: object) -> None:
        """Show this in place of running the task."""
        self._runner.keep(self._seat, task, value)
        self._look_again()

    def stop(self, name: str) -> None:
        self._runner.stop(self._seat, name)
        self._look_again()

    def restart(self, name: str) -> None:
        self._afresh.add(name)

    def keep_only(self, names: Collection[str]) -> None:
        """Leave the running work that the tab no longer shows."""
        self.release([name for name, watch in self._watches.items() if name not in names and watch.state == "running"])

    def leave(self) -> None:
        self.release([name for name, watch in self._watches.items() if watch.tab != EVERY_TAB])

    def release(self, names: Collection[str]) -> None:
        if followed := [name for name in names if self._watches.pop(name, None)]:
            with suppress(StoreTrouble):  # It then runs to its end, which harms nobody.
                self._ledger.release(self._seat, followed)

    @cached_property
    def _watches(self) -> dict[str, Row]:
        return self._ledger.watched(self._seat)

    def _look_again(self) -> None:
        vars(self).pop("_watches", None)

    def _outcome_of(self, run_id: str, task: Task, seen: str = "") -> Outcome | None:
        row = self._ledger.standing(run_id)
        return self._runner.read(row, task.problem, seen) if row else None

    def _followed(self, task: Task, seen: str) -> Outcome | None:
        own, kept = self._watches.get(task.name), self._watches.get(task.key)
        if task.name in self._afresh:
            if kept:
                self._ledger.release(Seat(self._seat.visitor, EVERY_TAB), [self._watches.pop(task.key).name])
            return self._runner.whole(task.goal)
        watch = own if own and own.key == task.key else kept
        if not (watch and watch.state == "kept") and (whole := self._runner.whole(task.goal)):
            return whole
        if watch and watch is kept:
            self.release([task.name])
        return self._outcome_of(watch.run, task, seen) if watch else None

    def _joined_or_started(self, task: Task) -> Outcome:
        if whole := self._runner.whole(task.goal):  # Another request's turn may have brought it.
            return whole
        row = self._ledger.joinable(task.goal, task.key, task.name in self._afresh)
        if row and (outcome := self._runner.read(row, task.problem)):
            with suppress(StoreTrouble):
                if outcome.state == "whole" or self._ledger.join(self._seat, task, row.id):
                    self._look_again()
                    return outcome
        started = self._runner.start(self._seat, task, self._earlier(task))
        self._look_again()
        if isinstance(started, Outcome):
            return started
        return self._outcome_of(started, task) or Outcome("running")

    def _earlier(self, task: Task) -> Any:
        """What the tab found on its way to the same goal. A kept result is not trusted, since others may join."""
        watch = self._watches.get(task.name)
        if task.is_whole and watch and watch.state != "kept" and watch.key.startswith(task.goal):
            outcome = self._outcome_of(watch.run, task)
            return outcome and outcome.value
        return None
