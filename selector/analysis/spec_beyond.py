"""The spec's choices for the lasso, stability, the luck test and averaging. The rules in `spec.py` hold here too."""

from typing import Annotated, Literal

from pydantic import Field

from selector.analysis.frozen import Frozen

Count = Annotated[int, Field(ge=19, le=100_000)]


class BeyondOptions(Frozen):
    path: Literal["lasso", "lar"] = "lasso"
    subsamples: Count = 500
    percent: Annotated[int, Field(ge=10, le=95)] = 63
    shuffles: Count = 499
    weights: Literal["aic", "aicc", "bic", "ebic", "resampling"] | None = None  # None follows the criterion.
