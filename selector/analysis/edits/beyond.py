"""Edits of the lasso, stability, the luck test and averaging."""

from typing import Literal

from selector.analysis.analysis import Analysis
from selector.analysis.edits.validation import with_validation
from selector.analysis.spec import Spec

__all__ = ["set_beyond", "set_groups"]


def set_beyond(
    analysis: Analysis, field: Literal["path", "subsamples", "percent", "shuffles", "weights"], value: str | int
) -> Spec:
    return analysis.spec.but(beyond=analysis.spec.beyond.but(**{field: value}))


def set_groups(analysis: Analysis, column: str | None) -> Spec:
    """Rows that belong together do so in every kind of validation, so this sets the folds too."""
    scheme = "random" if column is None else "grouped"
    return with_validation(analysis, scheme=scheme, column=column, auto_order=column is None)
