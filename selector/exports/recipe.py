"""The steps from a file to the selected model, in no language yet."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from pathlib import PurePath

import numpy as np
import pandas as pd

from selector.analysis.preparation import passing
from selector.errors import InputError
from selector.exports.findings import Findings, Original
from selector.exports.readers import Reader, reader_for, tidy_reader
from selector.exports.rules import NotPlain, Rule, rule_for
from selector.exports.spreadsheets import as_csv
from selector.models.model import Model
from selector.models.prediction import input_columns
from selector.terms.columns import MISSING_LEVEL, Factor, Values, as_factor, column_values
from selector.terms.problem import Problem
from selector.terms.response import event_indicator
from selector.terms.term import Part

MODEL_DATA = "model-data.csv"

Piece = tuple[Part, str | None]  # A numeric part, or a factor with one of its levels.


@dataclass(frozen=True)
class Condition:
    """What a row needs to be used: to be "in" some values, "from" or "to" one, "present" or "positive"."""

    column: str
    test: str
    value: object = None


@dataclass(frozen=True)
class Coefficient:
    name: str
    term: str
    pieces: tuple[Piece, ...]
    estimate: float
    std_error: float


@dataclass(frozen=True)
class Recipe:
    file: str
    reader: Reader
    rules: dict[str, Rule]
    weights: str | None
    event: str | float | None  # What a yes/no response holds in the rows that have the event.
    conditions: list[Condition] = field(default_factory=list)
    excluded: list[int] = field(default_factory=list)
    units: str | None = None  # The column of groups or times; None too if the rows' own order is that of time.
    detour: str | None = None  # Why the file is the model's data as exported, and not the original.

    def is_factor(self, name: str) -> bool:
        return self.rules[name].function == "categories"


def recipe_for(findings: Findings, language: str) -> Recipe:
    if (dependence := findings.model.dependence) and dependence.fault:
        raise InputError(f"No script can be written, because the model has no standard errors. {dependence.fault}")
    try:
        return _from_original(findings, findings.original(), language)
    except NotPlain as reason:
        table = model_data(findings.model)
        reader = tidy_reader(as_csv(table), table.columns.tolist(), language)
        try:
            rules = {name: rule_for(name, reader.cells[name], column_values(table[name]), False) for name in table}
        except NotPlain as error:
            raise InputError(f"No script can be written, because {error}. Rename its categories.") from error
        event = None if findings.problem.event is None else 1
        file = findings.data_file or file_name(findings, MODEL_DATA)
        return Recipe(
            file, reader, rules, _weights(findings.problem), event, units=_units(findings.model), detour=str(reason)
        )


def file_name(findings: Findings, ending: str) -> str:
    """Such as `fuel-report.html`, in letters that every system allows."""
    stem = re.sub(r"[^\w.-]+", "-", PurePath(findings.name).stem).strip("-.")[:60]
    return f"{stem}-{ending}" if stem else ending


def model_data(model: Model) -> pd.DataFrame:
    """The rows and columns that the model was fitted to, before any transform."""
    problem = model.problem
    columns: dict[str, object] = {
        name: np.array(values.levels, object)[values.codes] if isinstance(values, Factor) else values
        for name, values in problem.values.items()
        if name in _columns(model)
    }
    if weights := _weights(problem):
        columns[weights] = problem.weights
    if model.dependence and (units := _units(model)):
        columns[units] = model.dependence.numbers + 1
    return pd.DataFrame(columns)


def coefficients_of(model: Model) -> list[Coefficient]:
    """Those that the others do not determine, the intercept first. One that separates rows has no estimate."""
    problem, every = model.problem, list[tuple[Piece, ...]]([()])
    for term in map(problem.definitions.__getitem__, model.terms):
        choices: list[list[Piece]] = [
            [(part, problem.coding.levels[part.column][code]) for code in problem.coding.coded_levels(term, part)]
            if part.column in problem.coding.levels
            else [(part, None)]
            for part in term.parts
        ]
        every += product(*choices)
    table = model.coefficients
    rows = zip(distinct(table.index), table["term"], every, table["estimate"], table["std_error"], strict=True)
    kept = {0, *(model.solution.kept + 1).tolist()}
    return [Coefficient(*row) for place, row in enumerate(rows) if place in kept]


def distinct(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return list(taken)


def plain_letters(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "_", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode())


def _columns(model: Model) -> list[str]:
    return [*model.problem.response_term.columns, *input_columns(model.problem, model.terms)]


def _weights(problem: Problem) -> str | None:
    if problem.weights is None or problem.weights_column:
        return problem.weights_column
    return distinct([*problem.values, "weights"])[-1]


def _units(model: Model) -> str | None:
    """The column of the model's data that numbers the groups or times."""
    if (dependence := model.dependence) is None or dependence.fault or dependence.is_row_order:
        return None
    taken = [*model.problem.values, *filter(None, [_weights(model.problem)])]
    return distinct([*taken, f"{dependence.column or ('time' if dependence.in_time else 'group')} number"])[-1]


def _original_units(model: Model) -> str | None:
    """The file's column of groups or times, if plain tools would number it as Selector did."""
    problem, dependence = model.problem, model.dependence
    if dependence is None or (dependence.is_row_order and problem.index.is_monotonic_increasing):
        return None
    if dependence.column is None:
        raise NotPlain("the groups or times are not a column of the file")
    values = column_values(problem.data[dependence.column])[problem.rows.used]
    distinct_values = len(pd.unique(values.codes if isinstance(values, Factor) else values))
    if distinct_values != dependence.count or (dependence.in_time and isinstance(values, Factor)):
        raise NotPlain(f"no simple rule numbers the values of `{dependence.column}`")
    return dependence.column


def _from_original(findings: Findings, original: Original, language: str) -> Recipe:
    problem, choices, typed = findings.problem, original.choices, original.typed
    weights = _weights(problem)
    if weights and not problem.weights_column:
        raise NotPlain("the weights are not a column of the file")
    units = _original_units(findings.model)
    names = list(dict.fromkeys([*_columns(findings.model), *filter(None, [weights, units]), *choices.filters]))
    names += [name for name in problem.rows.lost_to if name not in names]
    if added := [name for name in names if name not in original.table]:
        raise NotPlain(f"the file has no column `{added[0]}`")
    values = {name: column_values(typed[name]) for name in names}
    reader = reader_for(original, names, language)
    rules = {name: rule_for(name, reader.cells[name], values[name], typed[name].dtype.kind == "M") for name in names}
    conditions = [
        *(condition for name in choices.filters for condition in _filter(original, name, values[name])),
        *(
            Condition(name, "positive" if name in (weights, problem.exposure) else "present")
            for name in problem.rows.lost_to
        ),
    ]
    excluded = sorted(row for row in choices.excluded_rows if row in typed.index)
    event: str | float | None = problem.event
    if event is not None and isinstance(response := values[problem.response], np.ndarray):
        event = float(response[event_indicator(problem.response, response, event)[1] == 1][0])
    return Recipe(findings.name, reader, rules, weights, event, conditions, excluded, units)


def _filter(original: Original, name: str, values: Values) -> list[Condition]:
    rule, column = original.choices.filters[name], original.typed[name]
    if rule.levels is None:
        ends = [
            Condition(name, test, end) for test, end in (("from", rule.least), ("to", rule.most)) if end is not None
        ]
        return ends or [Condition(name, "present")]
    if isinstance(values, Factor):
        known = {*as_factor(column).levels, MISSING_LEVEL}
        return [Condition(name, "in", [level for level in rule.levels if level in known])]
    return [Condition(name, "in", np.unique(values[passing(column, rule)]).tolist())]
