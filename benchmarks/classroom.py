"""A class on one server: visitors open one link together and keep clicking, while another runs a long search.

uv run python -m benchmarks.classroom [--visitors 60] [--seconds 120] [--workers N]

Each visitor speaks HTTP as the page does, with its own cookie and an empty cache, and draws nothing. The exit status
says whether every aim was met.
"""

import argparse
import copy
import random
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil

import selector
from tests.hosting.web import WebTab, free_port, serving
from tests.ui.tab import nodes

ARRIVAL_SECONDS, CLICK_SECONDS, POLL_SECONDS = 10, 2, 0.5
FIRST_POLLS, FIRST_POLL_SECONDS = 8, 0.1
MOST_MILLISECONDS, MOST_MEGABYTES, MOST_GROWTH = 300, 1500, 0.1
SHARES = {"select a model": 30, "toggle a term": 25, "open a screen": 25, "change the criterion": 10}
SHARES |= {"change the predictors": 10}
SCREENS = ("explore", "explore", "explore", "stepwise", "diagnose", "validate", "compare", "predict")
WITH_SCORES = ("explore", "stepwise", "validate", "compare", "predict")
HITTERS = selector.example("hitters")


class Student:
    def __init__(self, address: str, number: int) -> None:
        self.tab, self.number, self.random = WebTab(address), number, random.Random(number)
        self.mark = 1000 + number  # Kept in an option that no click uses, to tell whose analysis a reply holds.
        self.laps: list[tuple[str, float]] = []
        self.errors: list[str] = []
        self.crossed: list[str] = []
        self.fits: set[tuple[tuple[str, ...], float]] = set()  # Checked afterwards, so as not to load the machine.

    def attend(self, link: str, arrival: float, seconds: float) -> None:
        time.sleep(arrival)
        began = time.perf_counter()
        self.tab.load()
        self.tab.do(["open_link", link], ["set_validation", "resamples", self.mark])
        self.opening, self.terms = time.perf_counter() - began, list(self.tab.spec.roles)
        self.expected = {"roles": set(self.terms), "criterion": None, "screen": "explore"}
        start, took = time.perf_counter(), 0.0
        for due in start + CLICK_SECONDS * np.arange(1, seconds // CLICK_SECONDS + 1):
            before = copy.deepcopy(self.expected)
            try:
                self.poll_until(due, took)
                time.sleep(max(due - time.perf_counter(), 0))
                kind, action = self.choose()
                took = self.timed(action)
                # From when it was due, so that a click which waits behind a slow poll counts as slow.
                self.laps.append((kind, 1000 * (time.perf_counter() - due)))
                self.check()
            except OSError as error:
                self.errors.append(repr(error))
                self.expected = before

    def poll_until(self, due: float, took: float) -> None:
        """As `assets/app.js` does, which asks a slow server less often."""
        polls = 0
        while self.tab.searching:
            hurries = polls < FIRST_POLLS and not self.tab.patient
            pause = (FIRST_POLL_SECONDS if hurries else POLL_SECONDS) + 3 * took * bool(polls or self.tab.patient)
            if time.perf_counter() + pause >= due:
                return
            time.sleep(pause)
            took, polls = self.timed(), polls + 1

    def timed(self, *actions: list) -> float:
        began = time.perf_counter()
        self.tab.do(*actions)
        return time.perf_counter() - began

    def choose(self) -> tuple[str, list]:
        (kind,), pick, expected = (
            self.random.choices(list(SHARES), list(SHARES.values())),
            self.random.choice,
            self.expected,
        )
        if kind == "select a model" and expected["screen"] == "explore":
            model = pick(self.tab.views["model-table"]["rowData"])
            return kind, ["select", model["id"]]
        if kind == "open a screen":
            expected["screen"] = pick([screen for screen in SCREENS if screen != expected["screen"]])
            return kind, ["look", "screen", expected["screen"]]
        if kind == "change the criterion":
            expected["criterion"] = pick(["aic", "aicc", "bic", "cp", "adj_r2"])
            return kind, ["set_criterion", expected["criterion"]]
        if kind == "change the predictors":
            expected["roles"] ^= {term := pick(self.terms)}
            return kind, ["include", term, term in expected["roles"]]
        return "toggle a term", ["toggle_term", pick(sorted(expected["roles"]))]

    def check(self) -> None:
        spec, notice = self.tab.spec, self.tab.notice
        if notice and notice["kind"] == "refusal":
            self.errors.append(notice["text"])
        found = {"roles": set(spec.roles), "criterion": spec.criterion, "screen": spec.view.screen}
        if (found, spec.validation.resamples, spec.source.name) != (self.expected, self.mark, "hitters.csv"):
            self.crossed.append(f"visitor {self.number} has another's analysis")
        if spec.selected is not None and spec.view.screen in WITH_SCORES:
            trees = (node for props in self.tab.views.values() for node in nodes(props.get("tree")))
            scores = (node[1] for node in trees if isinstance(node, list) and node[1].get("data-score") == "r2")
            self.fits.add((spec.selected, float(next(scores)["title"])))


def true_r2(terms: tuple[str, ...]) -> float:
    rows = HITTERS.dropna(subset="Salary")
    x = pd.get_dummies(rows[list(terms)].assign(one=1), drop_first=True).to_numpy(float)
    y = rows["Salary"].to_numpy()
    return 1 - np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2) / np.sum((y - y.mean()) ** 2)


def search_heavily(address: str, over: threading.Event) -> list[bool]:
    """Sixty predictors that matter equally, so that little can be pruned. Returns whether it ran, at each look."""
    tab, looks, rng = WebTab(address), [], np.random.default_rng(0)
    while not over.is_set():
        table = pd.DataFrame(rng.normal(size=(200, 60))).add_prefix("x")
        table["y"] = table.sum(axis=1) + rng.normal(size=200)
        tab.upload(table, "hard.csv").do(["set_search", "n_best", 20])
        assert len(tab.spec.roles) == 60
        while tab.searching and not over.wait(POLL_SECONDS):
            assert not tab.do().notice, tab.notice
            looks.append("Stop" in tab.text("proof").replace("Stopped", ""))
    return looks


def watch_memory(server: psutil.Process, over: threading.Event) -> list[float]:
    sizes = []
    while not over.wait(1):
        sizes.append(sum(process.memory_info().rss for process in [server, *server.children()]) / 1e6)
    return sizes


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in [server, *server.children()])


def hold_class(address: str, server: psutil.Process, visitors: int, seconds: float, heavy: bool) -> bool:
    link = WebTab(address).upload(HITTERS, "hitters.csv").finish().share()
    students, over = [Student(address, number) for number in range(1, visitors + 1)], threading.Event()
    arrivals, spent = np.random.default_rng(0).uniform(0, ARRIVAL_SECONDS, visitors), cpu_seconds(server)
    with ThreadPoolExecutor(visitors + 2) as pool:
        memory = pool.submit(watch_memory, server, over)
        search = heavy and pool.submit(search_heavily, address, over)
        try:
            list(pool.map(lambda student, arrival: student.attend(link, arrival, seconds), students, arrivals))
        finally:
            over.set()
    laps = defaultdict(list)
    for kind, lap in (lap for student in students for lap in student.laps):
        laps[kind].append(lap)
    laps["every click"] = every = [lap for kind in SHARES for lap in laps[kind]]
    laps["open the link, scripts included"] = [1000 * student.opening for student in students]
    print("| Action | Median, ms | 95%, ms | Slowest, ms | Count |\n|---|--:|--:|--:|--:|")
    for kind, times in laps.items():
        print(f"| {kind} |", *(f"{ms:,.0f} |" for ms in np.percentile(times, [50, 95, 100])), f"{len(times):,} |")

    errors = [error for student in students for error in student.errors]
    fits = {fit for student in students for fit in student.fits}
    crossed = [fault for student in students for fault in student.crossed]
    crossed += [f"wrong R² for {terms}" for terms, r2 in fits if abs(r2 - true_r2(terms)) > 1e-9]
    sizes = memory.result()
    third, last = (float(np.median(quarter)) for quarter in np.array_split(sizes, 4)[2:])
    slowest = np.percentile(every, 95)
    aims = {
        f"Errors: {len(errors)} {errors[:3] or ''}": not errors,
        f"Crossed state: {len(crossed)}, with {len(fits):,} fits checked {crossed[:3] or ''}": fits and not crossed,
        f"95% of clicks within {slowest:.0f} ms": slowest < MOST_MILLISECONDS,
        f"Memory at most {max(sizes):,.0f} MB": max(sizes) < MOST_MEGABYTES,
        f"Memory in the last two quarters: {third:,.0f} and {last:,.0f} MB": last < third * (1 + MOST_GROWTH),
    }
    if search:
        running = np.mean(search.result())
        aims[f"The long search ran at {running:.0%} of its looks"] = running > 0.9
    else:
        print(f"\nThe server's CPU time for each click: {1000 * (cpu_seconds(server) - spent) / len(every):.1f} ms")
    print("", *(f"{'met   ' if met else 'MISSED'} {aim}" for aim, met in aims.items()), sep="\n")
    return all(aims.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--visitors", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--workers", type=int, default=0, help="of gunicorn, in place of `selector`")
    parser.add_argument("--no-search", action="store_true", help="leave out the long search, to measure CPU time")
    options, port = parser.parse_args(), free_port()
    address = f"http://127.0.0.1:{port}/"  # Naming it makes the site a hosted one, with its caps and compression.
    with (
        tempfile.TemporaryDirectory() as store,
        serving(port, {"store": store, "url": address}, options.workers) as server,
    ):
        sys.exit(not hold_class(address, server, options.visitors, options.seconds, not options.no_search))
