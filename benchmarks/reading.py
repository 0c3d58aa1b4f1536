"""How long `read_table` takes on 50 MB of text in several forms, beside `pandas.read_csv`.

Run with `uv run python benchmarks/reading.py`.
"""

import csv
import io
import timeit
from collections.abc import Callable
from functools import partial
from importlib.resources import files

import numpy as np
import pandas as pd

from selector.tables.cells import stray_text
from selector.tables.reading import read_table

SIZE = 50_000_000


def repeated(text: str) -> bytes:
    header, body = text.encode().split(b"\n", 1)
    return header + b"\n" + body * (SIZE // len(body))


def milliseconds(run: Callable[[], object]) -> str:
    return f"{1000 * min(timeit.repeat(run, number=1, repeat=3)):,.0f} ms"


def main() -> None:
    random = np.random.default_rng(0)
    exact = pd.DataFrame(random.normal(size=(20_000, 10)) * 1000).add_prefix("x")
    table = exact.round(2).assign(group=random.choice(["north", "south", "east"], len(exact)))
    forms = {
        "Plain": (repeated(table.to_csv(index=False)), {}),
        "Every cell quoted": (repeated(table.to_csv(index=False, quoting=csv.QUOTE_ALL)), {}),
        "Decimal commas": (repeated(table.to_csv(index=False, sep=";", decimal=",")), {"sep": ";", "decimal": ","}),
        "Currency and thousands": (repeated(table.to_csv(index=False, float_format="${:,.2f}".format)), None),
        "17 digits": (repeated(exact.to_csv(index=False)), {}),
        "Aligned with spaces": (repeated(table.to_string(index=False) + "\n"), {"sep": r"\s+"}),
        "Hitters (25 kB)": ((files("selector.data") / "hitters.csv").read_bytes(), {}),
    }
    print("| Form | `read_table` | `pandas.read_csv`, told the form |\n|---|---|---|")
    for form, (content, settings) in forms.items():
        peer = partial(lambda content, settings: pd.read_csv(io.BytesIO(content), **settings), content, settings)
        theirs = "leaves text" if settings is None else milliseconds(peer)
        print(f"| {form} | {milliseconds(partial(read_table, content))} | {theirs} |")
    column = pd.concat([table["x0"].astype("str")] * 50 + [pd.Series(["tbd"])], ignore_index=True)
    print(f"\nstray_text on {len(column):,} rows: {milliseconds(partial(stray_text, column))}")


if __name__ == "__main__":
    main()
