"""The exports, for a model that was chosen in Python."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from selector.analysis.predictions import beside
from selector.analysis.spec import MOST_EXCLUDED_ROWS, DataChoices
from selector.errors import InputError, one_of, quoted
from selector.exports.files import TABLE_FORMATS, WHOLE, exported
from selector.exports.findings import Findings, Original, Searched
from selector.exports.methods import methods_paragraph
from selector.exports.recipe import MODEL_DATA
from selector.exports.rules import NotPlain
from selector.exports.tables import TABLES
from selector.models.model import Model
from selector.search.ranking import rank
from selector.search.result import SearchResult
from selector.search.stepwise import StepwisePath
from selector.tables.reading import read_table
from selector.terms.columns import Factor, as_factor, column_values
from selector.terms.problem import Problem
from selector.validation.arrangement import Unmarked

_BY_ENDING = {Path(name).suffix.lower(): name for name in WHOLE}


class Export:
    """A model with what led to it, ready to be saved as a report, a script or tables.

    `search` and `path` are the results that it was chosen from, and `checks` are results of validation, of any kind.
    `file` is where the problem's table was read from, and `reading` has the options that `read_table` was given.
    `new_rows` are rows to predict. A hold-out's test rows are scored only with `show_test=True`.
    """

    def __init__(
        self,
        model: Model,
        search: SearchResult | None = None,
        path: StepwisePath | None = None,
        checks: Iterable[object] = (),
        *,
        file: str | os.PathLike[str] | None = None,
        new_rows: pd.DataFrame | None = None,
        show_test: bool = False,
        **reading: Any,
    ) -> None:
        if not isinstance(model, Model):
            raise InputError("The first argument must be a model. Make one with `selector.fit(problem, terms)`.")
        problem, checks = model.problem, list(checks) if isinstance(checks, Iterable) else [checks]
        asked = (getattr(part, "problem", problem) for part in (path, *checks))
        if any((one.whole if isinstance(one, Unmarked) else one) is not problem for one in asked):
            raise InputError("`path` and `checks` must come from the same problem as the model.")
        if reading and file is None:
            raise InputError(f"{quoted(reading)} would say how to read a file, and no `file` is given.")
        given: dict[str, Any] = {
            "searched": search and _searched(problem, search),
            "path": path and (lambda: path),
            "predictions": None if new_rows is None else lambda: beside(new_rows, model.predict(new_rows)),
            "original": file and partial(_original, model, Path(file), reading),
        }
        self._findings = replace(
            Findings(
                model,
                Path(file).name if file else "",
                problem.data,
                [("missing", name, count) for name, count in problem.rows.lost_to.items()],
                about=problem.data.attrs.get("notes", []),
                left_out=problem.omitted,
                checks=checks,
                test_shown=show_test,
            ),
            **{name: part for name, part in given.items() if part},
        )

    @property
    def methods(self) -> str:
        """The report's methods paragraph."""
        return methods_paragraph(self._findings).replace("`", "")

    def table(self, name: str) -> pd.DataFrame:
        return TABLES[one_of("table", name, TABLES)].make(self._findings)

    def save(self, target: str | os.PathLike[str], table: str | None = None) -> Path:
        """The ending says what to write: `.html` the report; `.py`, `.ipynb` or `.R` a script; `.xlsx` every table;
        and `.csv`, `.tex` or `.xlsx` the one `table`, by default the coefficients.

        A script that cannot start from `file` gets the model's data beside it: `model-data.csv` for `model.py`.
        """
        target = Path(target)
        ending = one_of("ending", target.suffix, {*_BY_ENDING, *(f".{ending}" for ending in TABLE_FORMATS)})
        is_whole = table is None and ending in _BY_ENDING
        findings = replace(self._findings, data_file=f"{target.stem}-data.csv")
        content, detour = exported(findings, _BY_ENDING[ending] if is_whole else f"{table or 'coefficients'}{ending}")
        if detour:
            target.with_name(findings.data_file).write_bytes(exported(findings, MODEL_DATA).content)
        target.write_bytes(content)
        return target


def _searched(problem: Problem, search: SearchResult) -> Searched:
    table = search.table
    if not all(set(terms) <= set(problem.terms) for terms in table["terms"]):
        raise InputError("`search` must come from the same problem as the model.")
    first_tier = table["terms"][table["tier"] == "promising"] if "tier" in table else [problem.terms]
    later = set(problem.terms).difference(*first_tier)
    return Searched(search, rank(problem, table, search.criterion, 1), search.max_size, problem.ordered(later))


def _original(model: Model, file: Path, reading: dict[str, Any]) -> Original:
    """Rows that the problem's table lacks count as excluded. Any other change to it cannot be repeated."""
    table = read_table(file, **reading)
    problem, index, marker = model.problem, model.problem.data.index, model.dependence and model.dependence.column
    dropped = table.index.difference(index) if index.dtype.kind in "iu" else table.index
    if len(dropped) + len(index) != len(table) or len(dropped) > MOST_EXCLUDED_ROWS:
        raise NotPlain("the problem's rows are not the file's")
    typed = table.set_axis(table.index + 1)
    for name in {*problem.values, problem.weights_column, marker}.intersection(problem.data.columns).intersection(
        table.columns
    ):
        used = column_values(problem.data[name])
        if isinstance(used, Factor) and not isinstance(column_values(typed[name]), Factor):
            factor = as_factor(typed[name])
            typed[name] = pd.Categorical.from_codes(factor.codes, factor.levels)
        if not _same(used, column_values(typed[name].iloc[index])):
            raise NotPlain(f"`{name}` was changed after the file was read")
    choices = DataChoices(excluded_rows=(dropped + 1).tolist())
    return Original(file.expanduser().read_bytes(), reading, table, typed, choices)


def _same(one: np.ndarray | Factor, other: np.ndarray | Factor) -> bool:
    if isinstance(one, Factor) and isinstance(other, Factor):
        return np.array_equal(*(np.array([*factor.levels, None], object)[factor.codes] for factor in (one, other)))
    return not isinstance(one, Factor) and not isinstance(other, Factor) and np.array_equal(one, other, equal_nan=True)
