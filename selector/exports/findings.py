"""What every export is made from, whether it came from the dashboard or from Python."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NoReturn

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.audit import rows_lost
from selector.analysis.predictions import prediction_table
from selector.analysis.spec import DataChoices
from selector.analysis.validating import manual_choices
from selector.analysis.walking import known_path
from selector.errors import InputError, quoted
from selector.exports.rules import NotPlain
from selector.models.criteria import Criterion, criteria_of
from selector.models.model import Model
from selector.search.ranking import Ranking
from selector.search.result import SearchResult
from selector.search.stepwise import StepwisePath
from selector.tables.examples import EXAMPLES
from selector.terms.problem import Problem
from selector.validation.cross import CrossValidation


@dataclass(frozen=True)
class Original:
    """The file that the rows came from, and the way from it to them."""

    content: bytes
    options: Mapping[str, str]  # Of `read_table`.
    table: pd.DataFrame  # As it was read.
    typed: pd.DataFrame  # With missing codes and types applied, and numbered from 1.
    choices: DataChoices


@dataclass(frozen=True)
class Searched:
    result: SearchResult
    ranking: Ranking
    max_size: int | None  # None where no size was barred.
    haystack: Sequence[str] = ()
    lists_every_subset: bool = False

    @property
    def winner_is_proven(self) -> bool:
        """PRESS does not follow from the fit, so a model that the search does not list could win by it."""
        return self.result.winner_proven and (self.ranking.criterion.source != "press" or self.lists_every_subset)


def _refuse(error: type[InputError], message: str) -> NoReturn:
    raise error(message)


_NO_PATH = partial(_refuse, InputError, "There are no steps. Give `Export` a `path`.")
_NO_NEW_ROWS = partial(_refuse, InputError, "There are no predictions. Give `Export` `new_rows`.")
_NO_FILE = partial(_refuse, NotPlain, "the table did not come from a file")


@dataclass(frozen=True)
class Findings:
    """Parts that may be slow, or may not exist, are functions, which raise InputError to say why not."""

    model: Model
    name: str  # Of the file; empty if there is none.
    data: pd.DataFrame  # Every row, used or not.
    losses: Sequence[tuple[str, str, int]]  # As `rows_lost` gives them.
    choices: DataChoices = field(default_factory=DataChoices)
    about: Sequence[str] = ()  # The table's source, and how it was read.
    left_out: Mapping[str, str] = field(default_factory=dict)  # Why each of these columns is no candidate.
    row_names: Callable[[Iterable], list[str]] = lambda rows: list(map(str, rows))
    label: str | None = None  # The column that names the rows.
    row_labels: Callable[[Iterable], list[str]] = list  # Its values in these rows.
    searched: Searched | None = None
    manual: Callable[[], list[str]] = list
    pinned: Sequence[tuple[str, ...]] = ()
    checks: Sequence[object] = ()  # Results of validation, of any kind.
    why_unchecked: str = "It was not run."
    data_file: str = ""  # What a script calls the model's data, if not by its usual name.
    simulated: Sequence[str] = ()  # Sentences on what in the table is not real.
    seed: int | None = None  # Of the validation, if it is known.
    test_shown: bool = False  # Whether the hold-out's test rows may be scored.
    path: Callable[[], StepwisePath] = _NO_PATH
    predictions: Callable[[], pd.DataFrame] = _NO_NEW_ROWS
    original: Callable[[], Original] = _NO_FILE

    @property
    def problem(self) -> Problem:
        return self.model.problem

    @cached_property
    def terms(self) -> tuple[str, ...]:
        return self.problem.ordered(self.model.terms)

    @cached_property
    def criteria(self) -> dict[str, Criterion]:
        """Those of the family, under the labels that they have there."""
        return criteria_of(self.problem)

    @cached_property
    def method(self) -> str | None:
        """Which procedure ends at the model: "best_subsets", "stepwise", or None if it was picked by hand."""
        if self.searched and self.searched.ranking.winner == self.terms:
            return "best_subsets"
        with suppress(InputError):
            if self.problem.ordered(self.path().selected) == self.terms:
                return "stepwise"
        return None

    @cached_property
    def cross(self) -> CrossValidation | None:
        """That of the procedure which chose the model, if there are several."""
        done = [check for check in self.checks if isinstance(check, CrossValidation)]
        return min(done, key=lambda check: check.procedure.method != self.method, default=None)


def findings_of(analysis: Analysis, content: Callable[[], bytes]) -> Findings:
    """Without validation, which runs as jobs. `content` gives the bytes of the analysis's file."""
    spec, problem, source = analysis.spec, analysis.problem, analysis.spec.source
    example = EXAMPLES[source.id] if source.kind == "example" else None
    barred = analysis.max_size if analysis.max_size and analysis.max_size < problem.largest_size else None
    used = {column for term in (problem.response_term, *problem.definitions.values()) for column in term.columns}
    options: dict = source.options
    about = [example.description, example.credit] if example else []
    simulated = []
    if source.study:
        simulated.append(f"The table was simulated from `{source.study.world.scenario.equation}`.")
    if noise := analysis.noise_columns:
        simulated.append(f"We added pure noise to the table, as {quoted(noise)} (seed {spec.data.noise.seed}).")

    def original() -> Original:
        if source.kind == "study":
            raise NotPlain("the table was simulated")
        return Original(content(), options, analysis.host.table(source), analysis.typed, spec.data)

    findings: Findings = Findings(
        analysis.model,
        f"{source.id}.csv" if example else source.name,
        analysis.typed,
        rows_lost(analysis),
        spec.data,
        [*about, *analysis.table.attrs.get("notes", [])],
        {name: reason for name, reason in analysis.defaults[1].items() if name not in used},
        analysis.row_names,
        analysis.label,
        analysis.row_labels,
        Searched(analysis.search.result, analysis.ranking, barred, analysis.haystack, analysis.n_best is None),
        lambda: manual_choices(analysis, findings.method or "best_subsets"),
        [terms for terms in spec.pinned if set(terms) <= set(problem.terms)],
        simulated=simulated,
        seed=spec.validation.seed,
        path=lambda: known_path(analysis) or analysis.path,
        predictions=partial(prediction_table, analysis),
        original=original,
    )
    return findings
