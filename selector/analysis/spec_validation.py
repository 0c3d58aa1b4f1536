"""The spec's choices of how to validate. The rules at the top of `spec.py` hold here too."""

from typing import Annotated, Literal

from pydantic import Field

from selector.analysis.frozen import Frozen, Name

ValidatePart = Literal["cross", "holdout", "shrinkage", "contest", "lasso", "stability", "luck", "averaging"]
Percent = Annotated[int, Field(ge=0, le=90)]


class ValidationOptions(Frozen):
    method: Literal["best_subsets", "stepwise"] = "best_subsets"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    seconds: Annotated[float, Field(gt=0, le=600)] = 2.0  # For each repeat's search.
    scheme: Literal["random", "loo", "grouped", "ordered", "given"] = "random"
    folds: Annotated[int, Field(ge=2, le=1000)] = 10
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    column: Name | None = None  # Gives the groups, the time order or the folds, as the scheme says.
    # Whether a time order also rules every other kind of validation. Choosing one sets it.
    order_throughout: bool = False
    # A fresh analysis sets these, and the user's own choice of repeats or of a scheme clears each.
    auto_repeats: bool = False  # Cross-validation is repeated as the table's size calls for.
    auto_order: bool = False  # Rows that are clearly a series keep their order.
    validate_percent: Percent = 30
    test_percent: Percent = 20
    split_column: Name | None = None
    path: Literal["best_subsets", "stepwise", "lasso", "selected"] = "best_subsets"
    # Names the split whose test rows the user asked to see, so that a change hides them.
    test_shown: Name | None = None
    resamples: Annotated[int, Field(ge=10, le=10_000)] = 200

    @property
    def markers(self) -> set[str]:
        """The columns that say which rows go together. A column of times is left to be a predictor too."""
        groups = self.column if self.scheme in ("grouped", "given") else None
        return {column for column in (groups, self.split_column) if column is not None}


FRESH = ValidationOptions(auto_repeats=True, auto_order=True)
