"""The tables that can be exported. CSV and Excel keep the API's column names; print has headings for a reader."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from selector.errors import InputError
from selector.exports.findings import Findings
from selector.exports.recipe import model_data
from selector.models.comparison import compare
from selector.models.printing import formula
from selector.terms.columns import Factor, column_values, day_name, is_missing, level_name
from selector.validation.cross import CrossValidation

_ROW_COLUMNS = ("row", "name", "observed", "fitted", "residual", "studentized", "leverage", "cooks_d")


@dataclass(frozen=True)
class Table:
    title: str
    make: Callable[[Findings], pd.DataFrame]
    printed: Callable[[Findings], Sequence[str]] | None = None  # The columns that fit on a page, if not all do.
    has_users_names: bool = False


def flat(table: pd.DataFrame, index: str | None = None) -> pd.DataFrame:
    """With its index as a column of this name, and models as text."""
    table = _with_index(table, index) if index else table.reset_index(drop=True)
    return table.assign(terms=table["terms"].map(formula)) if "terms" in table else table


def _with_index(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table.set_axis(table.index.to_flat_index().rename(name)).reset_index(allow_duplicates=True)


def _scores(table: pd.DataFrame) -> pd.DataFrame:
    """Without the criteria that the problem does not have."""
    return table.dropna(axis="columns", how="all") if len(table) else table


def _models(findings: Findings) -> pd.DataFrame:
    if findings.searched is None:
        raise InputError("There is no table of models. Give `Export` a `search`.")
    models = findings.searched.ranking.table.drop(columns=["id", "leader", "wrong_signs"], errors="ignore")
    models = _scores(models).assign(selected=[terms == findings.terms for terms in models["terms"]])
    return flat(models.set_axis(models.index + 1), "rank")


def _compared(findings: Findings) -> pd.DataFrame:
    ranking = findings.searched.ranking if findings.searched else None
    models = [findings.terms, *([ranking.winner] if ranking else []), *map(findings.problem.ordered, findings.pinned)]
    models = [terms for terms in dict.fromkeys(models) if terms == findings.problem.with_needs(terms)]
    return flat(_scores(compare(findings.problem, models, ranking.criterion.name if ranking else None)))


def row_table(findings: Findings, positions: np.ndarray | None = None) -> pd.DataFrame:
    rows = findings.model.observations if positions is None else findings.model.observations.iloc[positions]
    table = flat(rows, "row")
    if findings.label is not None:
        table.insert(1, "name", findings.row_labels(rows.index))
    return table


def _cross(findings: Findings) -> CrossValidation:
    if findings.cross is None:
        raise InputError(f"There is no cross-validation. {findings.why_unchecked}")
    return findings.cross


def _columns(findings: Findings) -> pd.DataFrame:
    problem, records = findings.problem, []
    roles = {name: f"left out: {reason}" for name, reason in findings.left_out.items()}
    for role, terms in (("candidate", problem.terms), ("in the model", findings.terms), ("forced in", problem.forced)):
        roles |= {column: role for term in terms for column in problem.definitions[term].columns}
    uses = {
        problem.weights_column: "weights",
        problem.exposure: "exposure",
        problem.response_term.columns[0]: "response",
    }
    roles |= {column: use for column, use in uses.items() if column is not None}
    for name, column in findings.data.items():
        values = column_values(column)
        gaps = is_missing(values)
        if isinstance(values, Factor):
            kind, held = "category", f"{len(np.unique(values.codes[~gaps])):,} categories"
        else:
            kind, spell = ("date", day_name) if column.dtype.kind == "M" else ("number", _number)
            held = "" if gaps.all() else f"{spell(np.nanmin(values))} to {spell(np.nanmax(values))}"
        records.append((name, kind, roles.get(name, "left out"), int(gaps.sum()), held))
    return pd.DataFrame(records, columns=["column", "kind", "role", "missing", "values"])


def _number(value: float) -> str:
    return level_name(float(f"{value:.6g}")) if abs(value) < 1e15 else f"{value:.3g}"


def _main_scores(findings: Findings) -> list[str]:
    own = [findings.searched.ranking.criterion.name] if findings.searched else []
    return list(dict.fromkeys([*own, "r2", "adj_r2", "cp", "deviance", "aic", "bic"]))


def _coefficient_columns(findings: Findings) -> list[str]:
    interval = ["lower", "upper"] if findings.problem.law.is_least_squares else ["ratio", "ratio_lower", "ratio_upper"]
    return ["coefficient", "estimate", "std_error", "t", "df", "p_value", *interval, "vif"]


def _anova_columns(findings: Findings) -> list[str]:
    untested = [f"sequential_{findings.problem.law.statistic}", "sequential_p"] if findings.model.dependence else []
    return ["term", *findings.model.anova.columns.drop(untested)]


def _with_errors(findings: Findings, table: pd.DataFrame) -> pd.DataFrame:
    """A table travels without the report, so it says which errors it has, unless they are classical."""
    return table.assign(errors=findings.model.errors.replace("`", "")) if findings.model.dependence else table


TABLES = {
    "models": Table("Models", _models, lambda f: ["rank", "terms", "p", *_main_scores(f)]),
    "coefficients": Table(
        "Coefficients",
        lambda f: _with_errors(f, flat(f.model.coefficients, "coefficient")),
        _coefficient_columns,
    ),
    "anova": Table("Tests of terms", lambda f: _with_errors(f, flat(f.model.anova, "term")), _anova_columns),
    "compared": Table("Compared models", _compared, lambda f: ["terms", "p", *_main_scores(f), "weight"]),
    "steps": Table(
        "Steps",
        lambda f: flat(_scores(f.path().steps), "step"),
        lambda f: ["step", "action", "term", "df", "f", "chi2", "p_value", *_main_scores(f)[:2]],
    ),
    "rows": Table("Rows and residuals", row_table, lambda _: _ROW_COLUMNS),
    "validation": Table("Cross-validation", lambda f: flat(_cross(f).table, "estimate_of")),
    "folds": Table("Folds", lambda f: flat(_cross(f).folds.drop(columns="weight"))),
    "predictions": Table("Predictions", lambda f: f.predictions(), has_users_names=True),
    "columns": Table("Columns", _columns),
    "model-data": Table("Model's data", lambda f: model_data(f.model), has_users_names=True),
}
OF_VALIDATION = ("validation", "folds")


def available_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    found = {}
    for name, table in TABLES.items():
        with suppress(InputError):
            found[name] = table.make(findings)
    return found
