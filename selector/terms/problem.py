"""A response, its candidate terms and their common rows: everything that a search or a fit starts from."""

import copy
import math
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, listing, one_of, quoted
from selector.terms import checks, dependence
from selector.terms.columns import Columns, Factor
from selector.terms.defaults import default_candidates
from selector.terms.design import Coding
from selector.terms.families import FAMILIES, NullFit
from selector.terms.likelihood import Likelihood
from selector.terms.notes import notes_on
from selector.terms.question import Names, Question
from selector.terms.reduction import Reduction, one_blas_thread, reduce_design
from selector.terms.rows import common_rows
from selector.terms.term import hierarchy_needs, parse_term

CONVENTIONS = ("r", "statsmodels", "sas")
FEWEST_ROWS = 4
OVERDISPERSED = 1.5


class Problem(Question):
    """Which column to explain, with which terms, on which rows.

    `predictors=None` takes every usable column, and `omitted` says why each other one is left out.
    `force_in` terms are in every model; `exclude` terms are in none. `weights` are precision weights, as a
    column's name or one number per row. `reference` maps a factor to its reference level.

    With no `family`, a response of two values is "binomial" and any other "gaussian". `event` is the value whose
    probability a binomial model gives. `exposure` names the column that "poisson" counts are proportional to, and
    `scale_errors=False` takes them as Poisson however much they vary.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        response: str,
        predictors: Names | None = None,
        force_in: Names | None = None,
        weights: str | ArrayLike | None = None,
        family: str | None = None,
        convention: str = "r",
        *,
        exclude: Names | None = None,
        hierarchy: bool = True,
        missing_as_category: bool = True,
        reference: Mapping[str, str] | None = None,
        event: object = None,
        exposure: str | None = None,
        scale_errors: bool = True,
    ) -> None:
        self.scale_errors = scale_errors
        self.convention = one_of("convention", convention, CONVENTIONS)
        self.hierarchy, self.missing_as_category = hierarchy, missing_as_category
        columns = Columns(data)
        self.data, self._column_names = columns.data, dict.fromkeys(columns.names)
        self.weights_column = weights if isinstance(weights, str) else None
        if not len(self.data):
            raise InputError("The table has no rows. Use a table with data.")
        self.response_term = parse_term(response, self._column_names)
        checks.check_response(self.response_term, self.data, columns)
        self.response, (part,) = self.response_term.name, self.response_term.parts
        family = checks.usual_family(part, columns[part.column], event, exposure) if family is None else family
        self.family = one_of("family", family, FAMILIES)
        self.law = FAMILIES[self.family]
        self.exposure = None if exposure is None else parse_term(exposure, self._column_names).name
        self.event = checks.read_response(self.law, part, event, self.exposure, self.data, columns)

        self.omitted: dict[str, str] = {}
        forced, excluded = self._parse(force_in), self._parse(exclude)
        if predictors is None:
            decided = {term.name for term in excluded} | {self.weights_column or response, self.exposure or response}
            predictors, self.omitted = default_candidates(columns, part.column, decided, missing_as_category)
        candidates = checks.candidates_among(self._parse(predictors), forced, excluded)
        checks.check_candidates(candidates, self.response_term, self.omitted, self.data, columns)
        self.definitions = {term.name: term for term in candidates}
        self.terms = tuple(self.definitions)
        self._places = {name: place for place, name in enumerate(self.terms)}
        self.omitted = {name: reason for name, reason in self.omitted.items() if name not in self.definitions}
        self.needs = hierarchy_needs(candidates) if hierarchy else dict.fromkeys(self.terms, frozenset[str]())
        self._names = {term.key: term.name for term in candidates}
        self.forced = self.with_needs(self._names[term.key] for term in forced)

        used = {part.column: None for term in [self.response_term, *candidates] for part in term.parts}
        used |= dict.fromkeys([self.exposure] if self.exposure else [])
        self.rows = common_rows(columns, used, weights, missing_as_category)
        self.n, self.weights = self.rows.n, self.rows.weights
        if self.n < FEWEST_ROWS:
            raise self._too_few_rows(FEWEST_ROWS)
        self.index = self.data.index[self.rows.used]
        self.values = checks.values_on(self.rows, used, reference or {}, self.data, columns)
        self.coding = Coding(candidates, self.values, self.weights, hierarchy)
        checks.check_size(self.n, widths := self._widths())
        self._lay_out_columns(widths)
        self.candidate_columns = self.width
        self._reduce()

    def narrowed(self, among: Iterable[str], force_in: Iterable[str]) -> Problem:
        """Fewer candidates or more forced ones, with the same rows and yardsticks, so that criteria still compare."""
        narrow = copy.copy(self)
        narrow.pearson_dispersion = self.pearson_dispersion
        vars(narrow).pop("likelihood", None)
        narrow.forced = self.with_needs(force_in)
        narrow.terms = self.with_needs([*among, *narrow.forced])
        narrow._places = {term: self._places[term] for term in narrow.terms}
        narrow.needs = {term: self.needs[term] for term in narrow.terms}
        columns, whole = np.r_[self.columns_of(sorted(narrow.terms)), -1], self.reduction
        r = np.asfortranarray(np.linalg.qr(whole.r[:, columns], mode="r"))
        narrow.reduction = Reduction(r, whole.noise[columns], whole.means[columns], whole.lengths[columns])
        narrow._lay_out_columns(narrow._widths())
        narrow._basis = narrow.reduction.whole_basis()
        narrow.p_full = len(narrow._basis.kept) + 1
        narrow.largest_size = min(self.largest_size, narrow.p_full - 1)
        return narrow

    def on_rows(self, positions: np.ndarray, added: Mapping[str, np.ndarray] | None = None) -> Problem:
        """The same question, asked afresh of some of this problem's rows. `added` columns join the candidates."""
        added = added or {}
        factors = {name: values for name, values in self.values.items() if isinstance(values, Factor)}
        reference = {name: factor.levels[0] for name, factor in factors.items() if (factor.codes[positions] == 0).any()}
        return Problem(
            self.data[list(self.values)].iloc[np.arange(self.rows.total)[self.rows.used][positions]].assign(**added),
            self.response,
            [*self.terms, *added],
            weights=None if self.weights is None else self.weights[positions],
            reference=reference,
            **self.options,
        )

    def design(self, terms: Iterable[str], intercept: bool = False) -> np.ndarray:
        return self.coding.matrix([self.definitions[term] for term in terms], self.values, self.index, intercept)

    def solve(self, terms: Iterable[str]) -> tuple[float, int]:
        """One model's lack of fit, which is its RSS or its deviance, and its rank without the intercept."""
        if not len(columns := self.columns_of(terms)):
            return self.tss, 0
        if self.law.is_least_squares:
            return self.reduction.solve(columns)
        optimum = self.likelihood.fit(columns)
        return max(optimum.deviance, self.perfect_rss), len(optimum.columns)

    def is_date(self, name: str) -> bool:
        return name in self.values and self.data[name].dtype.kind == "M"

    @cached_property
    def y(self) -> np.ndarray:
        return self.coding.matrix([self.response_term], self.values, self.index)[:, 0]

    @cached_property
    def offset(self) -> np.ndarray:
        return np.log(np.asarray(self.values[self.exposure])) if self.exposure else np.zeros(self.n)

    @property
    def row_weights(self) -> np.ndarray:
        return np.ones(self.n) if self.weights is None else self.weights

    @cached_property
    def null_fit(self) -> NullFit:
        return self.law.null_fit(self.y, self.row_weights, self.offset)

    @cached_property
    def likelihood(self) -> Likelihood:
        """For the families that are not least squares."""
        return self._likelihood_of(self.design(sorted(self.terms)))

    @cached_property
    def saturated_log_likelihood(self) -> float:
        return float(self.row_weights @ self.law.saturated_log_likelihoods(self.y))

    @cached_property
    def pearson_dispersion(self) -> float | None:
        """How many times more the counts vary about the model with every candidate than Poisson counts would."""
        if self.family != "poisson" or self.saturated:
            return None
        with one_blas_thread():
            eta = self.likelihood.fit(self._basis.kept).eta
        return float(np.sum(self.likelihood.pearson(eta) ** 2)) / (self.n - self.p_full)

    @property
    def is_overdispersed(self) -> bool:
        return (self.pearson_dispersion or 0) > OVERDISPERSED

    @property
    def dispersion(self) -> float:
        """What logistic and Poisson variances are multiplied by, in every error and test."""
        return (self.scale_errors and self.is_overdispersed and self.pearson_dispersion) or 1.0

    @cached_property
    def log_weight_sum(self) -> float:
        return 0.0 if self.weights is None else float(np.log(self.weights).sum())

    @cached_property
    def trusted_size(self) -> int | None:
        """With as many columns as rows, the size past which the default criterion would pick noise; else None.

        The best of C(m, k) noise models gains about 2 ln C · n/(n − k), and extended BIC charges 2 ln C + k ln n.
        The gain wins once 2 ln C > (n − k) ln n. Stopping at half of that leaves room for chance.
        """
        n, m = self.n, self.width
        if m + 1 < n:
            return None
        unsafe = (k for k in range(2, self.largest_size + 1) if 4 * math.log(math.comb(m, k)) > (n - k) * math.log(n))
        size = next(unsafe, self.largest_size + 1) - 1
        return size + len(self.columns_of(self.forced)) if size < self.largest_size else None

    @cached_property
    def dependent_groups(self) -> list[tuple[str, ...]]:
        groups = [] if self.saturated else dependence.dependent_groups(self.reduction, self._basis, self._owners)
        return [self.ordered(group) for group in groups]

    @cached_property
    def notes(self) -> list[str]:
        """What a reader of any result should know about its data, most important first."""
        return notes_on(self)

    def __repr__(self) -> str:
        forced = [f"Forced in: {listing(self.forced)}."] if self.forced else []
        omitted = [f"Left out `{name}`: {reason}." for name, reason in self.omitted.items()]
        title = f"Problem: {self.response} on {listing(self.terms, 12)} ({counted(self.n, 'row')})"
        return "\n".join([title, *forced, *self.notes, *omitted])

    @one_blas_thread()
    def _reduce(self) -> None:
        by_name = [self.definitions[name] for name in self._spans]
        matrix = self.coding.matrix([*by_name, self.response_term], self.values, self.index)
        self.y = matrix[:, -1].copy()
        self._adopt(reduce_design(matrix, self.weights))
        if not self.law.is_least_squares:
            self.likelihood = self._likelihood_of(matrix[:, :-1])

    def _likelihood_of(self, x: np.ndarray) -> Likelihood:
        return Likelihood(self.law, x, self.y, self.row_weights, self.offset, self.reduction, self.null_fit)

    def _adopt(self, reduction: Reduction) -> None:
        """Everything that is learned from the rows comes through here."""
        self.reduction, self.tss = reduction, reduction.tss
        if not self.tss:
            raise InputError(f"`{self.response}` is constant, so there is nothing to explain. Choose another response.")
        self._basis = basis = reduction.whole_basis()
        self.p_full = len(basis.kept) + 1
        if self.p_full == 1:
            raise InputError(f"Every predictor is constant ({quoted(self.terms)}). Include a column that varies.")
        self.saturated = self.p_full >= self.n
        self.largest_size = min(self.n - 4, self.n // 2) if self.saturated else self.p_full - 1
        smallest = max(1, reduction.solve(self.columns_of(self.forced))[1] if self.forced else 0)
        if smallest > self.largest_size:
            raise self._too_few_rows(min(max(smallest + 4, 2 * smallest), self.width + 2))

        leaking, error = dependence.leak(reduction, basis, self.saturated) or ((), reduction.noise[-1])
        self.leak = self.ordered(self._owners[column] for column in leaking)
        self.perfect_rss = float(error**2 * self.tss)  # At or below this, what is left is rounding.
        if self.law.is_least_squares:
            rss_full = float(np.sum(reduction.residual(basis) ** 2)) * self.tss
            self.s2 = None if self.saturated or self.leak else rss_full / (self.n - self.p_full)
        else:  # The deviance takes the place of every sum of squares.
            self.tss = self.null_fit.deviance
            self.perfect_rss, self.s2 = 1e-10 * self.tss, None
            if self.tss < 1e-20 * (self.row_weights @ self.y):
                raise InputError(f"`{self.response}` is proportional to `{self.exposure}`. Choose another exposure.")

    def _too_few_rows(self, needed: int) -> InputError:
        way_out = f"{self.rows.loss} Leave out such columns, or add rows." if self.rows.lost_to else "Add rows."
        return InputError(f"Too few rows: {self.n:,} can be used, and these terms need at least {needed}. {way_out}")


def require_problem(problem: object) -> None:
    if not isinstance(problem, Problem):
        raise InputError("The first argument must be a problem. Make one with `selector.Problem(data, response)`.")
