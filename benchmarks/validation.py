"""Times validation, and the same loop over R's leaps where that is installed: python -m benchmarks.validation"""

import shutil
import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import selector
from benchmarks.problems import KINDS, make

PEER = Path(__file__).with_name("validation_peer.R")
SEED = 2027


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median, after one run that loads the kernel."""
    work()
    return statistics.median(timeit.repeat(work, number=1, repeat=runs))


def cross_validate(table: pd.DataFrame, response: str, folds: int | str | np.ndarray = 10) -> float:
    return selector.cross_validate(selector.Problem(table, response), criterion="bic", folds=folds).honest_r2


def leaps(table: pd.DataFrame, folds: np.ndarray) -> tuple[float, float] | None:
    """Its seconds and its R²; None without R or leaps."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        table.assign(fold=folds).to_csv(source := Path(folder, "table.csv"), index=False)
        answer = subprocess.run(["Rscript", PEER, source], capture_output=True, text=True, check=False)
    if answer.returncode:
        return None
    elapsed, r2 = map(float, answer.stdout.split())
    return elapsed, r2


def main() -> None:
    hitters, tall = selector.example("hitters"), pd.concat([make("independent", 30, seed) for seed in range(200)])
    problem = selector.Problem(hitters, "Salary")
    tasks = {
        "Hitters, 10 folds": partial(cross_validate, hitters, "Salary"),
        "Hitters, leave-one-out": partial(cross_validate, hitters, "Salary", "loo"),
        "Hitters, 1,000 subsamples": partial(selector.stability, problem, criterion="bic", samples=1000),
        "Hitters, 200 bootstrap resamples": partial(selector.shrinkage, problem, criterion="bic"),
        "Hitters, the contest": partial(selector.contest, problem, "bic"),
        "200,000 rows × 30, 10 folds": partial(cross_validate, tall, "y"),
        "200,000 rows × 30, 100 folds": partial(cross_validate, tall, "y", 100),
    }
    print("| Task | Seconds |\n|---|---:|")
    for name, work in tasks.items():
        print(f"| {name} | {seconds(work, 3):.3f} |", flush=True)

    print("\n| 30 predictors, 10 folds | Ours, s | leaps, s | Ratio | Difference in R² |\n|---|---:|---:|---:|---:|")
    for kind in KINDS:
        table = make(kind, 30, SEED)
        folds = np.arange(len(table)) % 10
        ours, peer = seconds(partial(cross_validate, table, "y", folds)), leaps(table, folds)
        against = "| | |"
        if peer:
            against = f"{peer[0]:.3f} | {peer[0] / ours:.1f} | {abs(peer[1] - cross_validate(table, 'y', folds)):.0e} |"
        print(f"| {kind} | {ours:.3f} | {against}", flush=True)


if __name__ == "__main__":
    main()
