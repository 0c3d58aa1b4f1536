"""Other programs' answers to the same searches. Some take minutes, so a folder `keep` may hold them for next time."""

import hashlib
import runpy
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import selector

DRIVER = Path(__file__).with_name("search_peer.R")


@dataclass(frozen=True)
class Answer:
    seconds: float
    models: set[frozenset[str]]


def kept(keep: Path | None, name: str, question: str, answer: Callable[[], str]) -> str:
    if keep is None:
        return answer()
    path = keep / f"{name}-{hashlib.sha256(question.encode()).hexdigest()[:16]}.tsv"
    if not path.exists() and (text := answer()):
        keep.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path.read_text() if path.exists() else ""


@cache
def has_lmsubsets() -> bool:
    check = ["Rscript", "-e", "library(lmSubsets)"]
    return bool(shutil.which("Rscript")) and subprocess.run(check, capture_output=True, check=False).returncode == 0


def lmsubsets(table: pd.DataFrame, goal: str, n_best: int, keep: Path | None) -> Answer | None:
    """lmSubsets (goal "sizes") or lmSelect (goal "aic") on a table that ends with its response; None without them."""
    text = table.to_csv(index=False)

    def run() -> str:
        if not has_lmsubsets():
            return ""
        with tempfile.TemporaryDirectory() as folder:
            (source := Path(folder, "table.csv")).write_text(text)
            command = ["Rscript", str(DRIVER), str(source), goal, str(n_best)]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    lines = kept(keep, f"{goal}-{n_best}", text, run).splitlines()
    return Answer(float(lines[0]), {frozenset(line.split("\t")[1:]) for line in lines[1:]}) if lines else None


def baseline(source: Path, table: pd.DataFrame, keep: Path | None) -> tuple[float, list[float]]:
    """The CPU seconds and the answer of another `least_rss_by_size(x, y)`, after a small call to compile it."""

    def run() -> str:
        with tempfile.TemporaryDirectory() as folder:
            search, values = runpy.run_path(shutil.copy(source, folder))["least_rss_by_size"], table.to_numpy()
            search(values[:, :5], values[:, -1])
            began = time.process_time()
            rss = search(values[:, :-1], values[:, -1])
            return "\n".join(map(str, [time.process_time() - began, *rss]))

    seconds, *rss = map(float, kept(keep, "baseline", source.read_text() + table.to_csv(), run).split())
    return seconds, rss


def heuristics(problem: selector.Problem, keep: Path | None) -> Iterator[tuple[str, pd.Series]]:
    """Each heuristic's least RSS at each size that it reaches, refitted by least squares."""

    def run(method: Callable[[], list]) -> str:
        fits = (problem.reduction.solve(problem.columns_of(terms)) for terms in method())
        return "\n".join(f"{size}\t{rss!r}" for rss, size in fits if size <= problem.largest_size)

    methods = {name: partial(_stepwise_path, problem, name) for name in ("forward", "backward")}
    for name, method in (methods | {"abess": partial(_abess_path, problem)}).items():
        if name != "backward" or not problem.saturated:
            lines = kept(keep, name, repr((problem.terms, problem.n, problem.tss)), partial(run, method)).splitlines()
            fits = pd.DataFrame([line.split("\t") for line in lines], columns=["size", "rss"]).astype(float)
            yield name, fits.groupby(fits["size"].astype(int))["rss"].min()


def _stepwise_path(problem: selector.Problem, direction: str) -> list:
    return list(selector.stepwise(problem, direction, "p", enter=1.0, stay=1e-300).models["terms"])


def _abess_path(problem: selector.Problem) -> list:
    import abess

    terms = [term for term in problem.terms if problem.reduction.lengths[problem.columns_of([term])].any()]
    groups = np.repeat(np.arange(len(terms)), [len(problem.columns_of([term])) for term in terms])
    x, models = problem.design(terms), []
    for count in range(1, min(len(terms), problem.largest_size) + 1):
        fitted = abess.LinearRegression(support_size=[count], group=groups).fit(x, problem.y)
        models.append([terms[group] for group in np.unique(groups[fitted.coef_ != 0])])
    return models
