"""Times the Python API's other features on a small, a wide and a long table. The search has its own benchmark.

uv run python -m benchmarks.api
"""

import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import selector


def milliseconds(work: Callable) -> str:
    laps = []
    while len(laps) < 3:
        began = time.perf_counter()
        work()
        laps.append(1000 * (time.perf_counter() - began))
    return f"{np.median(laps):,.0f}"


def timings(data: pd.DataFrame, response: str) -> dict[str, str]:
    problem = selector.Problem(data, response)
    terms = selector.stepwise(problem, by="bic").selected
    model = selector.fit(problem, terms)

    def every_table() -> tuple:
        opened = selector.fit(problem, terms)
        return opened.criteria, opened.coefficients, opened.observations, opened.anova

    work = {
        "`Problem`": lambda: selector.Problem(data, response),
        "`stepwise`, by p-value": lambda: selector.stepwise(problem).steps,
        "`stepwise`, backward by AIC": lambda: selector.stepwise(problem, "backward", "aic").steps,
        "`fit`, with every table": every_table,
        "`predict`, every row": lambda: model.predict(data),
        "`additions`": lambda: selector.additions(problem, terms),
    }
    return {name: milliseconds(task) for name, task in work.items()}


if __name__ == "__main__":
    rng = np.random.default_rng()
    x = pd.DataFrame(rng.normal(size=(1_000_000, 30))).add_prefix("x")
    tables = {
        "Hitters": (selector.example("hitters"), "Salary"),
        "Ames": (selector.example("ames"), "SalePrice"),
        "1,000,000 × 30": (x.assign(y=x.iloc[:, ::2].sum(axis=1) + rng.normal(size=len(x))), "y"),
    }
    print(pd.DataFrame({name: timings(*table) for name, table in tables.items()}))
    hitters = selector.Problem(*tables["Hitters"])
    print("fragile_rows on Hitters:", milliseconds(lambda: selector.fragile_rows(hitters, "bic")))
    print(
        "import selector:", milliseconds(lambda: subprocess.run([sys.executable, "-c", "import selector"], check=True))
    )
