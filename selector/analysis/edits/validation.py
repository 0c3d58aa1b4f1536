"""Edits of how the choice of model is validated."""

from typing import Literal

from selector.analysis.analysis import Analysis
from selector.analysis.spec import Spec

__all__ = ["set_validation"]

Option = Literal[
    "method",
    "seed",
    "seconds",
    "scheme",
    "folds",
    "repeats",
    "column",
    "validate_percent",
    "test_percent",
    "split_column",
    "path",
    "test_shown",
    "resamples",
]


def set_validation(analysis: Analysis, field: Option, value: str | int | None) -> Spec:
    if field == "seconds":
        value = str(value).replace(",", ".")
    return analysis.spec.but(validation=analysis.spec.validation.but(**{field: value}))
