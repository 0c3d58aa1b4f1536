"""Edits of how the choice of model is validated."""

from typing import Literal

from selector.analysis.analysis import Analysis
from selector.analysis.edits.variables import set_role
from selector.analysis.spec import Spec
from selector.errors import InputError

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
    if field == "repeats":  # A blank hands the choice back.
        return with_validation(analysis, repeats=1 if value == "" else value, auto_repeats=value == "")
    if (field, value, analysis.spec.validation.column) == ("scheme", "ordered", None) and analysis.series:
        return with_validation(analysis, scheme="random", auto_order=True)
    if field == "column" and analysis.found_order:
        return analysis.spec if value is None else with_validation(analysis, scheme="ordered", column=value)
    return with_validation(analysis, **{field: value})


def with_validation(analysis: Analysis, **changes: object) -> Spec:
    """A column that comes to mark groups, folds or the split stops being a candidate. A tick brings it back."""
    before = analysis.spec.validation
    if changes.keys() & {"scheme", "column"}:
        changes.setdefault("order_throughout", changes.get("scheme", before.scheme) == "ordered")
        changes.setdefault("auto_order", False)
    spec = analysis.spec.but(validation=before.but(**changes))
    if spec.validation.validate_percent + spec.validation.test_percent >= 100:
        raise InputError("That would leave no rows to train on. Keep Validate % and Test % together below 100.")
    for column in spec.validation.markers - before.markers:
        if spec.roles.get(column, "forced") != "forced" and len(spec.roles) > 1:
            spec = set_role(analysis.of(spec), column, "out")
    return spec
