"""Runs searches and jobs, each once for all who ask, and says how they stand.

Work begins on a thread of the process that is asked for it. What outlasts the first reply is entered in the ledger,
and reports there until it ends, nobody follows it, or a worker of the queue takes it over.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b

from sqlalchemy import Row

from selector.analysis.cache import Cache, Turns, digest
from selector.hosting.jobs import FIRST_WAIT, Outcome, Run, Task
from selector.hosting.ledger import Fields, Ledger, Seat, is_lost, new_id
from selector.hosting.logs import log_failure
from selector.hosting.packing import Unpackable, pack, unpack
from selector.hosting.settings import Settings
from selector.hosting.store import StoreTrouble
from selector.hosting.traffic import Traffic
from selector.terms.problem import Problem

REPORT_SECONDS = 0.2
LONG_SECONDS = 1  # Work that lasts longer is offered to the queue.
STOP_WAIT = 1
LOST = "The server was restarted while this ran, or ran out of memory. Your analysis is safe: start it again."


class Runner:
    def __init__(self, ledger: Ledger, cache: Cache, settings: Settings, send: Callable[[str], None] | None) -> None:
        """`send` tells the queue, if there is one, of a run that it may take over."""
        self.ledger, self.traffic, self.turns = ledger, Traffic(), Turns()
        self._cache, self._settings, self._send = cache, settings, send
        self._here: dict[str, Run] = {}  # By runner: the id of the run itself, unless it was taken over.

    def whole(self, goal: str) -> Outcome | None:
        """If this process has it."""
        return self._cache.peek(f"whole {goal}")

    def read(self, row: Row, problem: Problem, seen: str = "") -> Outcome | None:
        """None if the result has gone, or could not be stored. Work that still runs may show the edition `seen`."""
        edition, value = row.edition, None
        if row.state == "running" and (value := self._cache.peek(f"{row.id} {seen}")) is not None:
            edition = seen
        elif edition and (value := self._cache.peek(f"{row.id} {edition}")) is None:
            if (latest := self.ledger.whole_row(row.id)) is None or (latest.state == "whole" and not latest.value):
                return None
            row, edition = latest, latest.edition
            if row.value:
                value = unpack(row.value, problem)
                self._cache.put(f"{row.id} {edition}", value, _size(problem, row.size))
        outcome = Outcome(row.state, value, row.error, row.done, row.total, row.stopping, edition)
        if row.state == "whole":
            return self._settle(row.key, outcome, problem)
        # A run of this process may be silent too, if the computer has slept.
        lost = is_lost(row) and row.runner not in self._here
        return replace(outcome, state="stopped", error=LOST) if lost else outcome

    def start(self, seat: Seat, task: Task, earlier: object) -> Outcome | str:
        """The outcome if it comes at once, or else the id of the run that the tab now follows."""
        run = Run(task, earlier, self.traffic, self._settings.max_repeats)
        if task.eager and run.ended.wait(FIRST_WAIT) and run.outcome().state == "whole":
            in_background(self._record, task, run.outcome())
            return self._settle(task.goal, run.outcome(), task.problem)
        while task.is_whole and run.progress.partial is None and not run.ended.wait(0.02):
            pass
        own, outcome = new_id(), run.outcome()
        try:
            followed = self.ledger.enter(seat, task, own, self._fields(own, task, outcome))
        except StoreTrouble as trouble:
            run.cancel()
            return replace(outcome, state="stopped", error=str(trouble), edition=own)
        if followed == own:
            in_background(self._tend, own, own, run, outcome.value)
        else:
            run.cancel()
        return followed

    def take_over(self, run_id: str, task: Task) -> None:
        """Do the rest of another process's run, and return when it ends."""
        runner, row = new_id(), self.ledger.standing(run_id)
        so_far = row and self.read(row, task.problem)
        if so_far and self.ledger.take_over(run_id, runner):
            earlier = so_far.value if task.is_whole else None
            self._tend(run_id, runner, Run(task, earlier, self.traffic, self._settings.max_repeats), earlier)

    def keep(self, seat: Seat, task: Task, value: object) -> None:
        fields = self._fields("", task, Outcome("kept", value))
        self.ledger.keep(seat, task, digest(task.key, fields["edition"]), fields)

    def stop(self, seat: Seat, name: str) -> None:
        if run_id := self.ledger.stop(seat, name):
            if run := self._here.get(run_id):
                run.stop()
            deadline = time.monotonic() + STOP_WAIT
            while time.monotonic() < deadline and (row := self.ledger.standing(run_id)) and row.state == "running":
                time.sleep(0.02)

    def _settle(self, goal: str, outcome: Outcome, problem: Problem) -> Outcome:
        outcome = replace(outcome, stopping=False, edition=goal)
        self._cache.put(f"whole {goal}", outcome, _size(problem))
        return outcome

    def _record(self, task: Task, outcome: Outcome) -> None:
        time.sleep(REPORT_SECONDS)  # The reply leaves first.
        with suppress(StoreTrouble):  # Another worker can do it again as quickly.
            self.ledger.record(task, self._fields("", task, outcome))

    def _fields(self, run_id: str, task: Task, outcome: Outcome, with_value: bool = True) -> Fields:
        fields: Fields = {name: getattr(outcome, name) for name in ("state", "error", "done", "total")}
        if with_value:
            fields |= {"value": None, "size": 0, "edition": ""}
        if with_value and outcome.value is not None:
            try:
                packed = pack(outcome.value, task.problem)
                fields |= {"value": packed, "size": len(packed), "edition": blake2b(packed, digest_size=12).hexdigest()}
            except Unpackable:  # This process can still show it, and any other will work it out for itself.
                log_failure("A result could not be stored")
                fields["edition"] = new_id()
            if run_id:
                self._cache.put(f"{run_id} {fields['edition']}", outcome.value, _size(task.problem, fields["size"]))
        return fields

    def _tend(self, run_id: str, runner: str, run: Run, reported: object) -> None:
        task, may_offer = run.task, bool(self._send) and runner == run_id
        self._here[runner] = run
        try:
            while True:
                ended = run.ended.wait(REPORT_SECONDS)
                run.check_time()
                outcome = run.outcome()
                fields = self._fields(run_id, task, outcome, outcome.value is not reported)
                stopping = self._report(run_id, runner, task, fields)
                # Cached any sooner, its tab would leave the run before the result was stored.
                if outcome.state == "whole":
                    self._settle(task.goal, outcome, task.problem)
                if stopping is None or ended:
                    return
                reported = outcome.value
                if stopping:
                    run.stop()
                elif may_offer and time.monotonic() - run.began > LONG_SECONDS:
                    may_offer = False
                    in_background(self._offer, run_id, task)
        finally:
            run.cancel()
            self._here.pop(runner, None)

    def _report(self, run_id: str, runner: str, task: Task, fields: Fields) -> bool | None:
        try:
            return self.ledger.report(run_id, runner, task, fields)
        except StoreTrouble as trouble:
            with suppress(StoreTrouble):  # There may be room for the reason, if not for the result.
                self.ledger.report(run_id, runner, task, {"state": "stopped", "error": str(trouble)})
            return None

    def _offer(self, run_id: str, task: Task) -> None:
        assert self._send is not None
        self.ledger.offer(run_id, task.recipe())
        self._send(run_id)


def _size(problem: Problem, packed: int = 0) -> int:
    """About how many bytes a result keeps alive."""
    return 8 * problem.n * problem.width + 4 * packed


def in_background(function: Callable[..., None], *arguments: object) -> None:
    def guarded() -> None:
        try:
            function(*arguments)
        except Exception:
            log_failure("Work in the background failed")

    threading.Thread(target=guarded, name="selector-runner", daemon=True).start()
