"""Times the dashboard in Chromium, from the user's input to the frame that shows every view updated."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

import selector
from benchmarks.command import served
from benchmarks.measure import Sheet, made_up, milliseconds
from tests.browser.page import Page

# `lap` ends when all in sight is drawn, `all` when the table below is too, and `whole` when the work has ended too.
STOPWATCH = """
    for (const input of ["pointerup", "change"]) addEventListener(input, (e) => (window.began = e.timeStamp), true);
    addEventListener("selector:reply", ({ detail }) => (window.working = detail.searching));
    const stop = (watch, began = window.began) =>
      began && requestAnimationFrame(() => setTimeout(() => (window[watch] ??= performance.now() - began)));
    addEventListener("selector:shown", () => stop("lap"));
    addEventListener("selector:settled", () => (stop("all"), window.working || stop("whole")));
"""
CHECKS = ("Hold-out", "Shrinkage", "Contest", "Lasso", "Stability", "Luck", "Averaging")


class Tour:
    def __init__(self, sheet: Sheet, page: Page, server: int, folder: Path) -> None:
        self.sheet, self.page, self.server, self.folder = sheet, page, server, folder

    def time(self, name: str, act: Callable, arguments: Iterable, until: str = "lap", rest: bool = True) -> None:
        script = self.page.driver.execute_script
        with self.sheet.row(name, lambda: self.server) as laps:
            for argument in arguments:
                if rest:
                    self.page.until(lambda: not script("return window.working"))
                time.sleep(0.35)  # As a person would, between clicks.
                script("window.began = window.lap = window.all = window.whole = null")
                act(argument)
                laps.append(self.page.until(lambda: script(f"return window.{until}"), 300))

    def clicks(self, name: str, pattern: str, values: Iterable = ("",), **options: object) -> None:
        self.time(name, self.page.click, map(pattern.format, values), **options)

    def points(self, name: str, plot: str, trace: int, which: slice) -> None:
        drawn = self.page.figure(plot)["data"][trace]
        self.time(
            name, lambda at: self.page.click_point(plot, *at), list(zip(drawn["x"], drawn["y"], strict=True))[which]
        )

    def uploads(self, name: str, tables: Iterable[pd.DataFrame]) -> None:
        paths = []
        for number, table in enumerate(tables):
            table.to_csv(path := self.folder / f"table{number}.csv", index=False)
            paths.append(path)
        self.time(name, self.page.upload, paths, rest=False)
        self.page.press("✕", "#notice")

    def download(self, name: str, button: str) -> None:
        before = set(self.folder.iterdir())

        def fetch() -> None:
            self.page.click(button).until(
                lambda: any(f.suffix != ".crdownload" for f in {*self.folder.iterdir()} - before)
            )

        with self.sheet.row(name, lambda: self.server) as laps:
            laps.append(milliseconds(fetch))


@contextmanager
def touring(sheet: Sheet) -> Iterator[Tour]:
    with served() as (page, server, _), tempfile.TemporaryDirectory() as folder:
        page.driver.execute_script(STOPWATCH)
        page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": folder})
        time.sleep(3)  # As long as it takes a person to read the screen.
        yield Tour(sheet, page, server, Path(folder))


def run(sheet: Sheet, data: pd.DataFrame) -> None:
    with touring(sheet) as tour:
        page, terms = tour.page, list(data.columns[1:9])
        tour.uploads("Upload to first results", (data.sample(frac=1) for _ in range(3)))
        tour.points("Click in the Cp plot", "cp-plot", -1, slice(12, None))
        tour.points("Click in the curves", "criterion-curves", 1, slice(1, 7))
        page.click("#finding .model")
        tour.time("Click in the heatmap", lambda row: page.click_point("subset-heatmap", 3, row), range(1, 8))
        tour.clicks("Click in the table", "#model-table [row-index='{}'] [col-id=terms]", range(10, 17))
        tour.clicks("Toggle a term", "#selected-model [data-term={}]", terms)
        tour.clicks("The same, to the table out of sight", "#selected-model [data-term={}]", terms[::-1], until="all")
        tour.clicks("Undo", "#undo", range(3))
        tour.time("Change the criterion", lambda label: page.choose("#criterion", label), ["AIC", "Cp", "BIC"])
        tour.clicks("Change the predictors", "#terms [data-name={}] input", terms[:3] * 2)
        screens = ["stepwise", "compare", "predict", "data", "learn", "validate"]
        tour.clicks("Open another screen, first time", "#tab-{}", screens)
        for label in CHECKS:
            tour.time(f"{label}, to its result", lambda label: page.press(label, "#validate-tabs"), [label], "whole")
        page.click("#tab-stepwise")
        tour.clicks("Step back", "#step-back", range(4))
        page.click("#tab-diagnose")
        tour.points("Pick a row in Diagnose", "qq-plot", 0, slice(6))
        tour.clicks("Toggle a term in Diagnose", "#diagnosed-model [data-term={}]", terms)
        page.click("#tab-explore").click("#export-button")
        tour.download("Export the report", "[data-export='report.html']")
        tour.download("Export an R script", "[data-export='model.R']")
        tour.clicks("Open Share", "#share")
        tour.download("Save the analysis", "#save-analysis")
        page.driver.execute_script("document.querySelector('#share-dialog').close()")
        tour.time("Switch to logistic", lambda name: page.choose("#response", name), ["Division"])
        tour.clicks("Toggle a term, logistic", "#selected-model [data-term={}]", terms)
        page.choose("#response", "HmRun")
        tour.time("Switch to Poisson", lambda name: page.choose("#family", name), ["Poisson"])


def run_without_data(sheet: Sheet) -> None:
    with touring(sheet) as tour:
        tour.page.click("#tab-learn").click("#catalogue .tile")
        tour.clicks("Turn a lesson's page", "#lesson-next", range(6))
        tour.page.open("/?example=fitness").driver.execute_script(STOPWATCH)
        tour.page.click("#tab-learn")
        tour.clicks("Open the lab, to its last study", "#open-lab", until="whole")


def run_extremes(sheet: Sheet) -> None:
    with touring(sheet) as tour:
        sheet.size, terms = "Ames, 79 candidates", ("Lot.Area", "Street", "Year.Built", "Fence", "Alley")
        tour.uploads("Upload to first results", (selector.example("ames").sample(frac=1) for _ in range(3)))
        tour.clicks("Toggle a term while the search runs", "#selected-model [data-term='{}']", terms, rest=False)
        tour.clicks("Stop the search", "#stop", rest=False)
        tour.clicks("Toggle a term", "#selected-model [data-term='{}']", terms)
    with touring(sheet) as tour:
        sheet.size = "1,000,000 × 30"
        tour.uploads("Upload to first results", [made_up(1_000_000, 30)])
        tour.clicks("Toggle a term", "#selected-model [data-term=x{}]", range(5))
        tour.clicks("Open Diagnose", "#tab-diagnose")
        tour.clicks("Toggle a term in Diagnose", "#diagnosed-model [data-term=x{}]", range(5, 9))
