"""The spec that a table opens with."""

from contextlib import suppress
from typing import cast

import pandas as pd

from selector.analysis.analysis import Analysis, Host
from selector.analysis.families import in_family
from selector.analysis.preparation import typed
from selector.analysis.spec import DataChoices, FamilyName, Source, Spec
from selector.analysis.spec_validation import FRESH
from selector.errors import InputError, one_of, quoted
from selector.tables.cells import stray_text
from selector.tables.examples import EXAMPLES
from selector.terms.columns import StrayText
from selector.terms.defaults import COPY, SPLIT, guess_response
from selector.terms.problem import Problem
from selector.validation.arrangement import subjects_of
from selector.validation.split import make_split

HOME = Source(kind="example", id="fitness")
MOST_OFFERED = 8


class OpenQuestion(InputError):
    """A file will not open as it stands. `answers` maps a button's label to arguments with which it might."""

    def __init__(self, message: str, answers: dict[str, tuple]) -> None:
        super().__init__(message)
        self.answers = answers


def example_source(name: str) -> Source:
    return Source(kind="example", id=one_of("example", name.strip()[:100], EXAMPLES))


def opening_spec(source: Source, host: Host, strays_as_missing: bool = False) -> Spec:
    table = host.table(source)
    choices = DataChoices(types=dict.fromkeys(_mixed_columns(table), "number") if strays_as_missing else {})
    try:
        return _first_spec(source, choices, host)
    except InputError as error:
        # The screens on which these choices are usually made cannot open without an analysis.
        answers = other_sheets(source, table)
        if not strays_as_missing and (mixed := _mixed_columns(table)):
            strays = StrayText(mixed[0], stray_text(typed(table, choices)[mixed[0]]))
            words = f"{strays.cells} No model can be fitted unless such cells count as missing."
            raise OpenQuestion(words, {"Treat as missing": (source, True), **answers}) from error
        raise OpenQuestion(str(error), answers) from error


def other_sheets(source: Source, table: pd.DataFrame) -> dict[str, tuple]:
    sheets = [sheet for sheet in table.attrs.get("sheets", []) if sheet != table.attrs["sheet"]]
    return {f"Open sheet {sheet}": (source.reading("sheet", sheet),) for sheet in sheets[:MOST_OFFERED]}


def _mixed_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, column in table.items() if len(stray_text(column))]


def _first_spec(source: Source, choices: DataChoices, host: Host) -> Spec:
    analysis = Analysis(Spec(source=source, response="", roles={}, data=choices, validation=FRESH), host)
    example = EXAMPLES[source.id] if source.kind == "example" else None
    response = example.response if example else guess_response(analysis.typed)
    if response is None:
        raise InputError(
            f"`{source.name}` has no column of numbers or categories that vary, so nothing can be the response. "
            f"Its columns are {quoted(analysis.table.columns)}. Use a table with a numeric or yes/no outcome."
        )
    family = cast(FamilyName | None, example and example.family)
    analysis = analysis.of(in_family(analysis, response, family).but(exposure=example and example.exposure))
    predictors = set((example and example.predictors) or analysis.defaults[0])
    # With nothing else to go on, the user is the better judge of what only looks like a copy.
    predictors = predictors or {name for name, reason in analysis.defaults[1].items() if reason == COPY}
    if not predictors:
        Problem(analysis.rows, response, event=analysis.spec.event)  # Says why each column is of no use.
    spec = analysis.spec.but(roles={name: "candidate" for name in analysis.table.columns if name in predictors})
    spec = spec.but(convention=example.convention, criterion=example.criterion) if example else spec
    problem = analysis.of(spec).problem
    if subjects := subjects_of(problem):
        spec = spec.but(validation=spec.validation.but(scheme="grouped", column=subjects, auto_order=False))
    for column in (name for name, reason in analysis.defaults[1].items() if reason == SPLIT):
        with suppress(InputError):  # Fold numbers mark a split too, but not into training and test rows.
            make_split(problem, column)
            return spec.but(validation=spec.validation.but(split_column=column))
    return spec
