"""A spec and all that follows from it, each part computed when first needed and then kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from selector.analysis import preparation
from selector.analysis.cache import Cache, digest
from selector.analysis.job import Job, Work
from selector.analysis.spec import Source, Spec
from selector.errors import InputError
from selector.models.comparison import wrong_signs
from selector.models.criteria import Criterion, criteria_of, default_criterion
from selector.models.model import Model, fit
from selector.models.sandwich import Dependence
from selector.search.engines import MOST_TERMS_LISTED, is_few
from selector.search.ranking import Ranking, rank
from selector.search.result import SearchResult
from selector.search.stepwise import StepwisePath, stepwise
from selector.search.subsets import Search
from selector.search.tiers import TieredSearch
from selector.tables.limits import Limits
from selector.tables.noise import add_noise
from selector.terms.columns import MISSING_LEVEL, Columns, Factor, level_name
from selector.terms.defaults import default_candidates, guess_label, past_the_limits
from selector.terms.problem import Problem
from selector.terms.response import event_indicator
from selector.terms.term import Part, term_name
from selector.validation.arrangement import Settled
from selector.validation.inference import dependence_of
from selector.validation.serial import serial_order

AnySearch = Search | TieredSearch

BEST_OF_EACH_SIZE = 5
MOST_NAMES_KEPT = 5000
MOST_TERMS_SHOWN_IN_FULL = 12
TRANSFORMS = {
    "none": ("", 1),
    "log": ("log", 1),
    "sqrt": ("sqrt", 1),
    "inverse_sqrt": ("", -0.5),
    "inverse": ("", -1),
    "square": ("", 2),
}


@dataclass(frozen=True)
class Snapshot:
    result: SearchResult
    running: bool
    progress: float
    edition: str  # Changes with the result.


class Host(Protocol):
    """What an analysis needs from wherever it runs."""

    cache: Cache
    is_crowded: bool  # Others are waiting, so nothing should be worked out unasked.

    def table(self, source: Source) -> pd.DataFrame:
        """Raises InputError unless this visitor may read the table."""

    def search(self, analysis: Analysis) -> Snapshot: ...

    def job[T](self, analysis: Analysis, name: str, key: str, work: Work[T], eager: bool) -> Job[T]: ...

    def finished_job(self, analysis: Analysis, name: str, key: str) -> Job | None: ...


class Analysis:
    def __init__(self, spec: Spec, host: Host) -> None:
        self.spec, self.host = spec, host
        # Reading the table first checks the visitor's right to it, and so to every result kept under its key.
        self.table = read = host.table(spec.source)
        if (noise := spec.data.noise).count:
            size = 8 * len(read) * noise.count
            self.table = self.kept(("noise", noise), lambda: add_noise(read, noise.count, noise.seed), lambda _: size)
        self.noise_columns: list[str] = self.table.columns[len(read.columns) :].tolist()
        self.jobs: dict[str, Job] = {}  # Those asked for so far. Every view of one reply sees a job in one state.

    def of(self, spec: Spec) -> Analysis:
        return Analysis(spec, self.host)

    def kept[T](self, key: tuple, compute: Callable[[], T], size: Callable[[T], int] = lambda _: 0) -> T:
        return self.host.cache.get(digest(self.spec.source, key), compute, size)

    def job[T](self, name: str, key: tuple, work: Work[T], eager: bool = True, of_problem: bool = True) -> Job[T]:
        """`work` on this problem, in the background. `key` holds its other inputs; an eager job is briefly awaited."""
        if name not in self.jobs:
            inputs = digest(name, of_problem and self.problem_key, key)
            self.jobs[name] = self.host.job(self, name, inputs, work, eager)
        return self.jobs[name]

    def finished_job(self, name: str, key: tuple) -> Job | None:
        return self.host.finished_job(self, name, digest(name, self.problem_key, key))

    @cached_property
    def typed_key(self) -> str:
        return digest(self.spec.source, self.spec.data.missing_codes, self.spec.data.types, self.spec.data.noise)

    @cached_property
    def rows_key(self) -> str:
        return digest(self.typed_key, self.spec.data.filters)

    @cached_property
    def problem_key(self) -> str:
        spec = self.spec
        terms = spec.response, spec.transform, list(spec.roles), spec.with_role("forced"), spec.hierarchy
        family = spec.family, spec.event, spec.exposure, spec.scale_errors
        return digest(spec.source, spec.data, terms, spec.convention, *family * (spec.family != "gaussian"))

    @cached_property
    def typed(self) -> pd.DataFrame:
        return self.kept(("typed", self.typed_key), lambda: preparation.typed(self.table, self.spec.data), self._copied)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows that pass the filters, excluded ones included."""
        filters = self.spec.data.filters
        return self.kept(("rows", self.rows_key), lambda: preparation.filtered(self.typed, filters), self._copied)

    @cached_property
    def defaults(self) -> tuple[list[str], dict[str, str]]:
        """The default candidates, and why each other column is not one."""
        response, choices = self.spec.response, self.spec.data
        uses = ((choices.weights, "gives the weights"), (self.spec.exposure, "gives the exposure"))
        taken = {column: use for column, use in uses if column is not None}

        def compute() -> tuple[list[str], dict[str, str]]:
            preparation.require_columns(self.rows, [response])
            columns = Columns(self.rows)
            if self.spec.family == "binomial":
                columns[response] = event_indicator(response, columns[response], self.spec.event)[1]
            if isinstance(columns[response], Factor) or self.rows.empty:
                Problem(self.rows, response, family=self.spec.family)  # Says what is wrong.
            chosen, omitted = default_candidates(columns, response, taken, choices.missing_as_category)
            omitted |= past_the_limits(columns, chosen, Limits.from_environment())
            return [name for name in chosen if name not in omitted], omitted | taken

        inputs = self.rows_key, response, self.spec.family, self.spec.event, taken, choices.missing_as_category
        return self.kept(("defaults", inputs), compute)

    @cached_property
    def problem(self) -> Problem:
        return self.kept(("problem", self.problem_key), self._problem, lambda problem: self._copied(problem.data))

    @cached_property
    def label(self) -> str | None:
        """The column that names the rows; None leaves them their numbers."""
        if self.spec.label is None:
            return self.kept(("label", self.typed_key), lambda: guess_label(self.typed))
        return self.spec.label if self.spec.label in self.typed.columns else None

    def row_labels(self, rows: Iterable[int]) -> list[str]:
        """As the table has them."""
        numbers = rows.tolist() if isinstance(rows, pd.Index) else list(rows)
        if self.label is None:
            return [f"row {row}" for row in numbers]
        labels = self.typed[self.label]

        def named(some: pd.Series) -> dict[int, str]:
            return {row: level_name(name) for row, name in some.dropna().items()}

        if len(labels) <= MOST_NAMES_KEPT:  # Each plot of the rows asks for all of them.
            names = self.kept(("row names", self.typed_key, self.label), lambda: named(labels))
        else:
            names = named(labels.reindex(numbers))
        return [names.get(row, f"row {row}") for row in numbers]

    def row_names(self, rows: Iterable[int]) -> list[str]:
        """A label that several rows share, as a subject's do, is followed by the row."""
        rows = rows if isinstance(rows, pd.Index) else list(rows)
        if self.label is None:
            return self.row_labels(rows)
        labels, key = self.typed[self.label], ("shared labels", self.typed_key, self.label)
        shared = self.kept(key, lambda: labels.duplicated(keep=False) & labels.notna(), len)
        named = zip(rows, self.row_labels(rows), shared.reindex(rows, fill_value=False), strict=True)
        return [f"{label}, row {row}" if is_shared else label for row, label, is_shared in named]

    @cached_property
    def criterion(self) -> Criterion:
        chosen = criteria_of(self.problem).get(self.spec.criterion or "")
        return chosen if chosen and chosen.exists(self.problem) else default_criterion(self.problem)

    @cached_property
    def n_best(self) -> int | None:
        choice = self.spec.search.n_best
        if isinstance(choice, int):
            return choice
        most_terms = MOST_TERMS_SHOWN_IN_FULL if choice == "all" else MOST_TERMS_LISTED
        return None if is_few(self.problem, most_terms) else BEST_OF_EACH_SIZE

    @cached_property
    def max_size(self) -> int | None:
        return self.spec.search.max_size or self.problem.trusted_size

    @cached_property
    def haystack(self) -> list[str]:
        return [term for term in self.spec.with_role("haystack") if term in self.problem.terms]

    @cached_property
    def search(self) -> Snapshot:
        return self.host.search(self)

    @property
    def search_keys(self) -> tuple[str, str]:
        """For what decides a whole search's result, and for what else decides an unfinished one's."""
        name = self.criterion.name
        key = digest(self.problem_key, self.n_best, self.max_size, self.haystack and (self.haystack, name))
        return key, digest(name, float(self.spec.search.time_limit))

    def new_search(self) -> AnySearch:
        problem, seconds, name = self.problem, self.spec.search.time_limit, self.criterion.name
        if self.haystack:
            return TieredSearch(problem, self.haystack, name, self.n_best, self.max_size, seconds)
        return Search(problem, self.n_best, self.max_size, seconds, name)

    @cached_property
    def ranking_key(self) -> str:
        return digest(self.problem_key, self.search.edition, self.n_best, self.criterion.name, self.spec.signs)

    @cached_property
    def ranking(self) -> Ranking:
        return self.kept(("ranking", self.ranking_key), self._ranking)

    @cached_property
    def signs(self) -> dict[str, int]:
        """The expected signs that still apply: those of candidates with one coefficient."""
        problem = self.problem
        return {
            t: sign for t, sign in self.spec.signs.items() if t in problem.terms and len(problem.columns_of([t])) == 1
        }

    @cached_property
    def selected(self) -> tuple[str, ...]:
        if self.spec.selected is None:
            return self.ranking.winner
        return self.problem.with_needs([*self.problem.forced, *self.problem.ordered(self.spec.selected)])

    @cached_property
    def series(self) -> str | bool:
        return self.kept(("serial order", self.problem_key), lambda: serial_order(self.problem))

    @property
    def found_order(self) -> str | bool:
        """The order that is kept unasked: a column's, True for that of the rows, or False for none."""
        return self.spec.validation.auto_order and self.series

    @property
    def order(self) -> str | bool:
        """The order that the errors and every kind of validation follow, besides the folds."""
        options = self.spec.validation
        return (options.scheme == "ordered" and options.order_throughout and options.column) or self.found_order

    @property
    def groups(self) -> str | None:
        """The column that marks rows which belong together, if any."""
        options = self.spec.validation
        return Settled(options.column) if options.scheme == "grouped" and options.column is not None else None

    @cached_property
    def fitting_key(self) -> str:
        """For all that decides a fit and its errors, but its terms."""
        return digest(self.problem_key, self.groups, self.order)

    @cached_property
    def dependence(self) -> Dependence | None:
        if not (given := self.groups or self.order):
            return None

        def compute() -> Dependence | None:
            try:
                return dependence_of(self.problem, self.groups, not self.groups and self.order)
            except InputError as error:  # The estimates stand all the same.
                return Dependence(not self.groups, str(given), np.zeros(self.problem.n, np.intp), str(error))

        return self.kept(("dependence", self.fitting_key), compute, lambda _: 16 * self.problem.n)

    @cached_property
    def model_key(self) -> str:
        return digest(self.fitting_key, self.selected)

    @cached_property
    def model(self) -> Model:
        return self.fit(self.selected)

    def fit(self, terms: tuple[str, ...]) -> Model:
        problem = self.problem
        return self.kept(
            ("model", self.fitting_key, terms),
            lambda: fit(problem, terms, self.dependence),
            lambda model: 16 * problem.n * (model.p + 5),
        )

    @cached_property
    def path(self) -> StepwisePath:
        return self.kept(("path", self.problem_key, self.spec.stepwise), lambda: stepwise(*self.walk))

    @property
    def walk(self) -> tuple[Problem, str, str, float, float, tuple[str, ...] | None]:
        """The arguments of the Stepwise screen's walk."""
        options = self.spec.stepwise
        start = None if options.start is None else self.problem.ordered(options.start)
        return self.problem, options.direction, options.by, options.enter, options.stay, start

    def model_ids(self, models: Iterable[Iterable[str]]) -> list[str]:
        """Short names for clicks to send back. They lapse when the list of candidates changes."""
        bits = {term: 1 << place for place, term in enumerate(self.problem.terms)}
        edition = digest(self.problem.terms)[:6]
        return [f"{edition}-{sum(map(bits.__getitem__, terms)):x}" for terms in models]

    def model_with_id(self, model_id: str) -> tuple[str, ...]:
        edition, _, mask = model_id.partition("-")
        if edition != digest(self.problem.terms)[:6]:
            raise InputError("The candidates changed before that click arrived. Pick the model again.")
        bits = int(mask, 16)
        return tuple(term for place, term in enumerate(self.problem.terms) if bits >> place & 1)

    def _copied(self, data: pd.DataFrame) -> int:
        shares_the_table = len(data) == len(self.table) and not self.spec.data.missing_codes
        return 0 if shares_the_table else int(data.memory_usage().sum())

    def _problem(self) -> Problem:
        spec, choices = self.spec, self.spec.data
        preparation.require_columns(self.rows, [spec.response, choices.weights, *choices.reference])
        data = self.rows.drop(list(choices.excluded_rows), errors="ignore") if choices.excluded_rows else self.rows
        columns = Columns(data)
        reference = {
            name: level
            for name, level in choices.reference.items()
            if isinstance(factor := columns[name], Factor) and level in (*factor.levels, MISSING_LEVEL)
        }
        return Problem(
            data,
            term_name([Part(spec.response, *TRANSFORMS[spec.transform])], data.columns),
            list(spec.roles),
            spec.with_role("forced"),
            choices.weights,
            spec.family,
            spec.convention,
            hierarchy=spec.hierarchy,
            missing_as_category=choices.missing_as_category,
            reference=reference,
            event=spec.event,
            exposure=spec.exposure,
            scale_errors=spec.scale_errors,
        )

    def _ranking(self) -> Ranking:
        problem, table = self.problem, self.search.result.table
        models = table["terms"].tolist()
        table = table.assign(id=self.model_ids(models), wrong_signs=wrong_signs(problem, models, self.signs))
        return rank(problem, table, self.criterion, self.n_best)
