"""A table as a reader wants it, in the report and in LaTeX: headings in words, and the digits that matter."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd

from selector.exports.findings import Findings
from selector.exports.tables import TABLES
from selector.figures.numbers import BLANK, digits, fixed, p_text, score
from selector.models.classification import auc, brier
from selector.models.criteria import CRITERIA, DEVIANCE
from selector.validation.contest import DIFFERENCE, PAIRED_ERROR, ROOT_MSE
from selector.validation.stability import CHOSEN_IN

HEADINGS = {
    "deviance": DEVIANCE.label,
    "auc": auc.label,
    "brier": brier.label,
    "f": "F",
    "chi2": "χ²",
    "rank": "#",
    "p": "p",
    "df": "df",
    "t": "t",
    "error_df": "error df",
    "ss": "SS",
    "p_value": "p-value",
    "std_error": "Std. error",
    "partial_r2": "Partial R²",
    "lower": "95% from",
    "upper": "to",
    "ratio_lower": "95% from",
    "ratio_upper": "to",
    "vif": "VIF",
    "rss": "RSS",
    "cooks_d": "Cook's D",
    "estimate_of": "",
    "rmse": ROOT_MSE.label,
    "mse": "MSE",
    "difference": DIFFERENCE.label,
    "difference_error": PAIRED_ERROR.label,
    "behind": "Clearly behind",
    "share": CHOSEN_IN.label,
    "train_ase": "Training error",
    "validate_ase": "Validation error",
    "one_se_shrunken": "One SE, shrunken",
    "one_se_refitted": "One SE, refitted",
    "minimum_shrunken": "Least error, shrunken",
    "minimum_refitted": "Least error, refitted",
    "test_ase": "Test error",
    "train_deviance": "Training deviance",
    "validate_deviance": "Validation deviance",
    "auc_error": "Std. error",
    "brier_error": "Std. error",
    "mean_deviance_error": "Std. error",
}
_KINDS_OF_TEST = {"sequential": "Seq.", "partial": "Partial"}


@dataclass(frozen=True)
class Printed:
    headings: list[str]
    is_number: list[bool]
    rows: list[tuple[str, ...]]


def printed_table(findings: Findings, name: str, table: pd.DataFrame) -> Printed:
    """`table` is the one of this name, or some of its rows."""
    kind = TABLES[name]
    if kind.printed:
        table = table[[column for column in kind.printed(findings) if column in table]]
    return printed(findings, table, kind.has_users_names)


def printed(findings: Findings, table: pd.DataFrame, has_users_names: bool = False) -> Printed:
    names = [str(name) for name in table.columns]
    headings = names if has_users_names else [_heading(findings, name) for name in names]
    columns = [_spelled("" if has_users_names else str(name), column) for name, column in table.items()]
    return Printed(headings, [dtype.kind in "fiu" for dtype in table.dtypes], list(zip(*columns, strict=True)))


def _heading(findings: Findings, name: str) -> str:
    law, (kind, _, figure) = findings.problem.law, name.partition("_")
    if kind in _KINDS_OF_TEST and name != "partial_r2":
        return f"{_KINDS_OF_TEST[kind]} {HEADINGS.get(figure, figure).replace('Deviance', 'dev.')}"
    known = HEADINGS | {"ratio": law.ratio, "t": findings.model.about_coefficients["t"].label}
    known |= {name: criterion.label for name, criterion in findings.criteria.items()}
    return known.get(name, name.replace("_", " ").capitalize())


def _spelled(name: str, column: pd.Series) -> list[str]:
    spell: Callable[..., str] = str
    if column.dtype.kind == "b":
        spell = {True: "yes", False: ""}.__getitem__
    elif column.dtype.kind in "iu":
        spell = partial(fixed, decimals=0) if name else str
    elif column.dtype.kind == "M":
        column = column.astype("str")
    elif column.dtype.kind == "f":
        is_p = name == "p_value" or name.endswith("_p")
        usual = partial(fixed, decimals=2) if name == "deviance" else p_text if is_p else digits
        spell = partial(score, CRITERIA[name]) if name in CRITERIA else usual
    return [BLANK if pd.isna(value) else spell(value) for value in column.tolist()]
