import threading

from selector import InputError
from selector.hosting.jobs import FAULT, Jobs


class Endless:
    """Work that goes on until it is stopped."""

    def __init__(self):
        self.began, self.ended = threading.Event(), threading.Event()

    def __call__(self, progress):
        try:
            for _ in progress.track(range(10_000)):
                self.began.set()
                self.ended.wait(0.002)
        finally:
            self.ended.set()
        return progress.done


def started(jobs, key="a"):
    work = Endless()
    assert jobs.state("tab", "job", key, work, eager=False).running
    assert work.began.wait(10)
    return work


def outcome(jobs, work, tab="tab"):
    while (job := jobs.state(tab, "job", "a", work, eager=True)).running:
        pass
    return job


def test_new_inputs_or_a_hidden_job_cancel_it():
    jobs = Jobs()
    first, second = started(jobs), started(jobs, "b")
    assert first.ended.wait(10)
    jobs.keep_only("tab", ["job"])
    assert not second.ended.is_set()
    jobs.keep_only("tab", [])
    assert second.ended.wait(10)


def test_a_stopped_job_keeps_its_work_for_its_own_tab_only():
    jobs = Jobs()
    work = started(jobs)
    jobs.stop("tab", "job")
    assert 0 < outcome(jobs, work).result == outcome(jobs, work).done < 10_000
    assert outcome(jobs, lambda _: "whole", "other").result == "whole"


def test_a_finished_job_is_not_run_again():
    jobs = Jobs()
    assert [outcome(jobs, lambda _, tab=tab: tab, tab).result for tab in ("one", "two")] == ["one", "one"]


def test_a_failure_becomes_a_message():
    def refuse(_):
        raise InputError("Too few rows.")

    assert outcome(Jobs(), refuse).error == "Too few rows."
    assert outcome(Jobs(), lambda _: 1 / 0).error == FAULT
