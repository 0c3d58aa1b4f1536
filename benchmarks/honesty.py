"""Holds validation's defaults against the truth, in seeded simulations: python -m benchmarks.honesty [seeds|truth]"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import selector
from selector.tables.examples import EXAMPLES

ROWS, NEW_ROWS, CANDIDATES, GROUP, TABLES = 120, 2000, 8, 10, 100


def seeds() -> None:
    print("| Example | Repeats | sd over 30 seeds, one deal | By default |\n|---|--:|--:|--:|")
    for name in ("cement", "fitness", "surgical", "hitters", "ships"):
        example = EXAMPLES[name]
        problem = selector.Problem(selector.example(name), example.response, exposure=example.exposure)
        checks = [[selector.cross_validate(problem, seed=seed, repeats=one) for seed in range(30)] for one in (1, None)]
        once, usual = (np.std([check.honest_r2 for check in some], ddof=1) for some in checks)
        print(f"| {name} | {checks[1][0].folds['repeat'].max()} | {once:.3f} | {usual:.3f} |", flush=True)


def table(kind: str, random: np.random.Generator) -> pd.DataFrame:
    """Two candidates matter. They, the others and the error are each independent, grouped or serial."""
    z = random.normal(size=(ROWS + NEW_ROWS, CANDIDATES + 1))
    if kind == "Groups":
        z = 0.3**0.5 * z + 0.7**0.5 * np.repeat(random.normal(size=(len(z) // GROUP, z.shape[1])), GROUP, axis=0)
    elif kind == "A series":
        z[1:] *= (1 - 0.9**2) ** 0.5
        z = lfilter([1], [1, -0.9], z, axis=0)
    return pd.DataFrame(z[:, 1:]).add_prefix("x").assign(y=z[:, 0] + 0.7 * (z[:, 1] + z[:, 2]))


def truth() -> None:
    print(
        "| Rows | Truth | Cross-validation | At random | Bootstrap | At random | Order kept | Blank |\n|---|"
        + "--:|" * 7
    )
    for kind in ("Independent", "Groups", "A series"):
        figures, groups = [], np.arange(ROWS) // GROUP if kind == "Groups" else None
        for seed in range(TABLES):
            rows = table(kind, np.random.default_rng(seed))
            problem, new = selector.Problem(rows[:ROWS], "y"), rows[ROWS:]
            check = selector.cross_validate(problem, groups=groups, repeats=1)
            error = np.mean((new["y"] - selector.fit(problem, check.terms).predict(new)["predicted"]) ** 2)
            figures.append(
                [
                    1 - error * ROWS / problem.tss,
                    check.honest_r2,
                    selector.cross_validate(problem, order=False, repeats=1).honest_r2,
                    selector.shrinkage(problem, resamples=30, groups=groups).corrected_r2,
                    selector.shrinkage(problem, resamples=30, order=False).corrected_r2,
                    "order" in check.scheme,
                ]
            )
        means, blanks = np.nanmean(figures, axis=0), np.isnan(figures).any(axis=1).sum()
        print(f"| {kind} |", *(f"{mean:.2f} |" for mean in means), f"{blanks} |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("seeds", "truth"):
        {"seeds": seeds, "truth": truth}[name]()
