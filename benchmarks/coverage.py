"""How often 95% intervals and 5% tests are right when the rows come in groups or form a series.

python -m benchmarks.coverage [TABLES]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import signal, special

import selector

Draw = Callable[[np.random.Generator], pd.DataFrame]
TERMS = ["x", "other", "kind"]


def _table(
    random: np.random.Generator, x: np.ndarray, shared: np.ndarray, unit: np.ndarray, family: str
) -> pd.DataFrame:
    """No term has any effect. `kind` is a factor that changes with the unit."""
    y = {
        "gaussian": lambda: shared,
        "binomial": lambda: 1 * (random.random(len(x)) < special.expit(shared)),
        "poisson": lambda: random.poisson(np.exp(1 + shared / 2)),
    }[family]()
    kind = np.array(list("abc"))[unit % 3]
    return pd.DataFrame({"y": y, "x": x, "other": random.normal(size=len(x)), "kind": kind})


def grouped(random: np.random.Generator, groups: int, treated: float = 0.5, family: str = "gaussian") -> pd.DataFrame:
    """Groups of 3 to 30 rows, which share half their variance. `x` is given to whole groups."""
    unit = np.arange(groups).repeat(random.integers(3, 31, groups))
    shared = random.normal(size=groups)[unit] + random.normal(size=len(unit)) * (family == "gaussian")
    return _table(random, 1.0 * (unit < treated * groups), shared, unit, family).assign(unit=unit)


def series(
    random: np.random.Generator, times: int, rho: float, trend: bool = False, each: int = 1, family: str = "gaussian"
) -> pd.DataFrame:
    """Errors and `x` are autoregressive, unless `x` is a trend. `kind` changes every five times."""
    unit = np.arange(times).repeat(each)
    x, shared = signal.lfilter([1], [1, -rho], random.normal(size=(2, times + 200)))[:, 200 + unit]
    shared = shared * np.sqrt(1 - rho**2 * (rho < 1)) + random.normal(size=len(unit)) * (each > 1)
    return _table(random, 1.0 * unit if trend else x, shared, unit // 5, family).assign(time=unit)


CASES: dict[str, Draw] = {
    "50 groups": partial(grouped, groups=50),
    "10 groups": partial(grouped, groups=10),
    "6 groups": partial(grouped, groups=6),
    "30 groups, 3 treated": partial(grouped, groups=30, treated=0.1),
    "20 groups, logistic": partial(grouped, groups=20, family="binomial"),
    "20 groups, Poisson": partial(grouped, groups=20, family="poisson"),
    "100 times, independent": partial(series, times=100, rho=0),
    "100 times, correlation 0.5": partial(series, times=100, rho=0.5),
    "100 times, 0.9": partial(series, times=100, rho=0.9),
    "40 times, 0.9": partial(series, times=40, rho=0.9),
    "100 times, 0.9, trend": partial(series, times=100, rho=0.9, trend=True),
    "2,000 times, 0.9": partial(series, times=2000, rho=0.9),
    "40 times of 5 rows, 0.7": partial(series, times=40, rho=0.7, each=5),
    "200 times, 0.9, logistic": partial(series, times=200, rho=0.9, family="binomial"),
    "200 times, 0.9, Poisson": partial(series, times=200, rho=0.9, family="poisson"),
    "200 times, random walks": partial(series, times=200, rho=1),
    "200 times, random walk on a trend": partial(series, times=200, rho=1, trend=True),
}


def coverage(draw: Draw, tables: int) -> pd.Series:
    """The shares of intervals for `x` that hold 0 and of tests of `kind` that pass, among those that are not blank."""
    random, found = np.random.default_rng(0), []
    for _ in range(tables):
        data = draw(random)
        problem = selector.Problem(data, "y", TERMS, family=getattr(draw, "keywords", {}).get("family"))
        given = {"groups": "unit"} if "unit" in data else {"order": "time"}
        classical, robust = selector.fit(problem, TERMS, groups=False), selector.fit(problem, TERMS, **given)
        slopes = [model.coefficients["p_value"]["x"] for model in (classical, robust)]
        found.append([*slopes, robust.wald_test(["x", "other"]).p_value])
    p = pd.DataFrame(found, columns=["classical", "interval", "factor"])
    return pd.concat([(p > 0.05).sum() / p.count(), pd.Series({"blank": p["factor"].isna().mean()})])


if __name__ == "__main__":
    print("| Rows | Classical | Interval | Test of a factor | That test blank |\n|---|--:|--:|--:|--:|")
    for name, draw in CASES.items():
        shares = coverage(draw, int(sys.argv[1]) if sys.argv[1:] else 1000)
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
