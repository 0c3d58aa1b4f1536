"""What a search hands back."""

from dataclasses import dataclass, replace
from html import escape
from itertools import compress

import numpy as np
import pandas as pd

from selector.models.criteria import Criterion, lack_of_fit, model_table
from selector.search.space import Found
from selector.terms.problem import Problem

ROWS_SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult:
    """`table` has one row per model. A row is `proven` once no better model can displace it."""

    table: pd.DataFrame
    complete: bool  # Everything asked for is proven.
    winner_proven: bool  # The table is sure to hold the criterion's best model.
    title: str
    criterion: Criterion
    max_size: int | None = None  # The size past which nothing was searched, if that bars any model.

    @property
    def summary(self) -> str:
        if self.complete:
            return f"{self.title}: all proven."
        proven = int(self.table["proven"].sum())
        return f"{self.title}: the search did not finish, and {proven:,} of {len(self.table):,} models are proven."

    def with_earlier(self, earlier: SearchResult) -> SearchResult:
        """Keeps what an unfinished search for the same sizes had found and proven. Tiered searches may differ."""
        if self.complete or "tier" in self.table:
            return self
        both = by_size_and_fit(pd.concat([self.table, earlier.table]))
        n_best = max(table["size"].value_counts().max() for table in (self.table, earlier.table))
        both["proven"] = both.groupby("size")["proven"].transform("any")
        return replace(self, table=both.drop_duplicates("terms").groupby("size").head(n_best).reset_index(drop=True))

    def _shown(self) -> pd.DataFrame:
        wanted = dict.fromkeys(
            ["size", "deviance", "r2", "adj_r2", "cp", "aic", "bic", self.criterion.name, "press", "proven"]
        )
        shown = self.table[[name for name in wanted if name in self.table]].dropna(axis="columns", how="all")
        return shown.assign(terms=[" + ".join(terms) or "(intercept only)" for terms in self.table["terms"]])

    def __repr__(self) -> str:
        shown = self._shown()
        width = min(max(map(len, shown["terms"]), default=0), 70)
        terms = [text.ljust(width) if len(text) <= width else f"{text[: width - 1]}…" for text in shown.pop("terms")]
        shown["terms".ljust(width)] = terms
        text = shown.to_string(index=False, max_rows=ROWS_SHOWN, float_format="{:.4f}".format)
        return "\n".join([self.summary, *map(str.rstrip, text.splitlines())])

    def _repr_html_(self) -> str:
        table = self._shown().to_html(index=False, max_rows=ROWS_SHOWN, float_format="{:.4f}".format)
        return f"<p>{escape(self.summary)}</p>{table}"


def by_size_and_fit(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(["size", lack_of_fit(table).name], kind="stable", ignore_index=True)


def table_of(problem: Problem, found: Found, proven: np.ndarray | bool, press: bool) -> pd.DataFrame:
    number = {name: place for place, name in enumerate(sorted(problem.terms))}
    in_users_order = found.members[:, [number[name] for name in problem.terms]].tolist()
    models = [tuple(compress(problem.terms, members)) for members in in_users_order]
    rss = np.where(found.rss <= problem.perfect_rss / problem.tss, problem.perfect_rss, found.rss * problem.tss)
    return model_table(problem, models, rss, found.sizes + 1, press, proven=proven)
