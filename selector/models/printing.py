"""How results read in a sentence, a terminal and a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd


def formula(terms: Sequence[str], most: int | None = None) -> str:
    if most is not None and len(terms) > most + 1:
        return " + ".join([*terms[:most], f"{len(terms) - most} more"])
    return " + ".join(terms) or "intercept only"


def captioned(lines: Iterable[str], table: pd.DataFrame) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines) + table.to_html(na_rep="", max_rows=60)
