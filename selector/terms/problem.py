"""A response, its candidate terms and their common rows: everything that a search or a fit starts from."""

import copy
import itertools
import math
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from selector.errors import InputError, counted, listing, quoted
from selector.tables.cells import stray_text
from selector.tables.limits import Limits
from selector.terms import dependence
from selector.terms.columns import MISSING_LEVEL, Columns, Factor, StrayText, Values, with_text_names
from selector.terms.defaults import default_candidates
from selector.terms.design import Coding
from selector.terms.reduction import Reduction, one_blas_thread, reduce_design
from selector.terms.rows import common_rows
from selector.terms.term import Term, hierarchy_needs, parse_term

CONVENTIONS = ("r", "statsmodels", "sas")
FAMILIES = ("gaussian",)
FEWEST_ROWS = 4

Names = str | Iterable[str]


class Problem:
    """Which column to explain, with which terms, on which rows.

    `predictors=None` takes every usable column, and `omitted` says why each other one is left out.
    `force_in` terms are in every model; `exclude` terms are in none. `weights` are precision weights, as a
    column's name or one number per row. `reference` maps a factor to its reference level.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        response: str,
        predictors: Names | None = None,
        force_in: Names | None = None,
        weights: str | ArrayLike | None = None,
        family: str = "gaussian",
        convention: str = "r",
        *,
        exclude: Names | None = None,
        hierarchy: bool = True,
        missing_as_category: bool = True,
        reference: Mapping[str, str] | None = None,
    ) -> None:
        self.family = one_of("family", family, FAMILIES)
        self.convention = one_of("convention", convention, CONVENTIONS)
        self.hierarchy, self.missing_as_category = hierarchy, missing_as_category
        self.data = with_text_names(data)
        self.weights_column = weights if isinstance(weights, str) else None
        self._column_names = dict.fromkeys(self.data.columns.tolist())
        if not len(self.data):
            raise InputError("The table has no rows. Use a table with data.")
        columns = Columns(self.data)
        self.response_term = self._response(response, columns)
        self.response = self.response_term.name

        self.omitted: dict[str, str] = {}
        forced, excluded = self._parse(force_in), self._parse(exclude)
        if predictors is None:
            decided = {term.name for term in excluded} | {self.weights_column or response}
            response_column = self.response_term.columns[0]
            predictors, self.omitted = default_candidates(columns, response_column, decided, missing_as_category)
        candidates = self._candidates(self._parse(predictors), forced, excluded, columns)
        self.definitions = {term.name: term for term in candidates}
        self.terms = tuple(self.definitions)
        self._places = {name: place for place, name in enumerate(self.terms)}
        self.omitted = {name: reason for name, reason in self.omitted.items() if name not in self.definitions}
        self.needs = hierarchy_needs(candidates) if hierarchy else dict.fromkeys(self.terms, frozenset[str]())
        self._names = {term: term.name for term in candidates}
        self.forced = self.with_needs(self._names[term] for term in forced)

        used = dict.fromkeys(column for term in [self.response_term, *candidates] for column in term.columns)
        self.rows = common_rows(columns, used, weights, missing_as_category)
        self.n, self.weights = self.rows.n, self.rows.weights
        if self.n < FEWEST_ROWS:
            raise self._too_few_rows(FEWEST_ROWS)
        self.index = self.data.index[self.rows.used]
        self.values = self._on_common_rows(columns, used, reference or {})
        self.coding = Coding(candidates, self.values, self.weights, hierarchy)
        self._lay_out_columns()
        self.candidate_columns = self.width  # Unlike `width`, this survives narrowing.
        self._reduce()

    def narrowed(self, among: Iterable[str], force_in: Iterable[str]) -> "Problem":
        """Fewer candidates or more forced ones, with the same rows and yardsticks, so that criteria still compare."""
        narrow = copy.copy(self)
        narrow.forced = self.with_needs(force_in)
        narrow.terms = self.with_needs([*among, *narrow.forced])
        narrow._places = {term: self._places[term] for term in narrow.terms}
        narrow.needs = {term: self.needs[term] for term in narrow.terms}
        columns, whole = np.r_[self.columns_of(sorted(narrow.terms)), -1], self.reduction
        r = np.asfortranarray(np.linalg.qr(whole.r[:, columns], mode="r"))
        narrow.reduction = Reduction(r, whole.noise[columns], whole.means[columns], whole.lengths[columns])
        narrow._lay_out_columns()
        narrow._basis = narrow.reduction.basis(np.arange(narrow.width))
        narrow.p_full = len(narrow._basis.kept) + 1
        narrow.largest_size = min(self.largest_size, narrow.p_full - 1)
        return narrow

    def on_rows(self, positions: np.ndarray, added: Mapping[str, np.ndarray] | None = None) -> "Problem":
        """The same question, asked afresh of some of this problem's rows. `added` columns join the candidates."""
        added = added or {}
        return Problem(
            self.data[list(self.values)].iloc[np.arange(self.rows.total)[self.rows.used][positions]].assign(**added),
            self.response,
            [*self.terms, *added],
            self.forced,
            None if self.weights is None else self.weights[positions],
            self.family,
            self.convention,
            hierarchy=self.hierarchy,
            missing_as_category=self.missing_as_category,
        )

    def ordered(self, terms: Iterable[str]) -> tuple[str, ...]:
        """These candidates, in the order that the user listed them."""
        return tuple(sorted(self._places.keys() & terms, key=self._places.__getitem__))

    def named(self, terms: Names) -> tuple[str, ...]:
        """The candidates that a user means by these names, in the user's order and without repeats."""
        parsed = self._parse(terms)
        if strangers := [term.name for term in parsed if term not in self._names]:
            raise InputError(
                f"{quoted(strangers)} must be among the problem's predictors, so that all models share their rows."
            )
        return tuple(self._names[term] for term in parsed)

    def with_needs(self, terms: Iterable[str]) -> tuple[str, ...]:
        return self.ordered(need for term in terms for need in (term, *self.needs[term]))

    def columns_of(self, terms: Iterable[str]) -> np.ndarray:
        return np.array([column for term in terms for column in self._spans[term]], dtype=np.intp)

    def design(self, terms: Iterable[str], intercept: bool = False) -> np.ndarray:
        return self.coding.matrix([self.definitions[term] for term in terms], self.values, self.index, intercept)

    def is_date(self, name: str) -> bool:
        return name in self.values and self.data[name].dtype.kind == "M"

    @cached_property
    def y(self) -> np.ndarray:
        return self.coding.matrix([self.response_term], self.values, self.index)[:, 0]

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
        gappy = [name for name, levels in self.coding.levels.items() if MISSING_LEVEL in levels]
        constant = [term for term in self.terms if not self.reduction.lengths[self.columns_of([term])].any()]
        groups = listing((f"({quoted(group)})" for group in self.dependent_groups), 3)
        notes = {
            f"{quoted(self.leak)} fit{'s' if len(self.leak) == 1 else ''} `{self.response}` perfectly, which is "
            "likely a leak, and leaves some criteria blank. Leave out what was computed from the response.": self.leak,
            f"The candidates could fit all {self.n:,} rows exactly, so Cp and Sawa's BIC, which need the full model's "
            f"error, are blank, and no size can pass {self.largest_size}.": self.saturated,
            self.rows.loss: self.rows.lost_to,
            f"Missing counts as a category of its own in {quoted(gappy)}.": gappy,
            f"These terms are exactly dependent, so no model lists one that adds nothing: {groups}.": groups,
            f"{quoted(constant)} can enter no model, being constant on these rows.": constant,
        }
        return [note for note, applies in notes.items() if applies]

    def __repr__(self) -> str:
        forced = [f"Forced in: {listing(self.forced)}."] if self.forced else []
        omitted = [f"Left out `{name}`: {reason}." for name, reason in self.omitted.items()]
        title = f"Problem: {self.response} on {listing(self.terms, 12)} ({counted(self.n, 'row')})"
        return "\n".join([title, *forced, *self.notes, *omitted])

    def _parse(self, names: Names | None) -> list[Term]:
        names = (
            () if names is None else names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        )
        return list(dict.fromkeys(parse_term(name, self._column_names) for name in names))

    def _response(self, response: str, columns: Columns) -> Term:
        term = parse_term(response, self._column_names)
        name = term.columns[0]
        if len(term.parts) > 1:
            raise InputError(f"The response must be one column, and `{term.name}` is a product. Choose one.")
        if isinstance(values := columns[name], Factor):
            self._refuse_stray_text(name, is_response=True)
            held = f"holds text or categories ({quoted(values.levels, 3)})" if values.levels else "is empty"
            raise InputError(f"`{name}` {held}, so it cannot be the response. Choose a numeric column.")
        return term

    def _candidates(self, listed: list[Term], forced: list[Term], excluded: list[Term], columns: Columns) -> list[Term]:
        left_out = set(excluded)
        if both := [term.name for term in forced if term in left_out]:
            raise InputError(f"{quoted(both)} cannot be both forced in and excluded. Choose one.")
        candidates = [term for term in dict.fromkeys([*listed, *forced]) if term not in left_out]
        if not candidates:
            reasons = listing(f"`{name}` ({reason})" for name, reason in self.omitted.items())
            why = f" Left out: {reasons}." if reasons else ""
            raise InputError(f"There are no predictors for `{self.response}`.{why} Include at least one other column.")
        for term in candidates:
            for part in term.parts:
                if part.column == self.response_term.columns[0]:
                    raise InputError(f"`{term.name}` cannot predict `{self.response}`: it is made from the response.")
                if isinstance(columns[part.column], Factor):
                    self._refuse_stray_text(part.column)
                    if not part.is_plain:
                        raise InputError(f"`{part.name}` needs numbers, and `{part.column}` holds categories.")
        return candidates

    def _refuse_stray_text(self, name: str, is_response: bool = False) -> None:
        column = self.data[name]
        if not isinstance(column.dtype, pd.CategoricalDtype) and len(strays := stray_text(column)):
            raise StrayText(name, strays, is_response)

    def _on_common_rows(
        self, columns: Columns, names: Iterable[str], reference: Mapping[str, str]
    ) -> dict[str, Values]:
        values: dict[str, Values] = {}
        for name in names:
            column = columns[name][self.rows.used]
            values[name] = column.observed(reference.get(name)) if isinstance(column, Factor) else column
        for name, level in reference.items():
            factor = columns[name] if name in self._column_names else None
            if not isinstance(factor, Factor) or level not in (*factor.levels, MISSING_LEVEL):
                raise InputError(f"`{level}` is not a category of `{name}`. Choose another reference level.")
        return values

    def _lay_out_columns(self) -> None:
        """By name, so that no result depends on the order in which the user listed the terms."""
        widths = {name: self.coding.width(self.definitions[name]) for name in sorted(self.terms)}
        self.width = sum(widths.values())
        self._refuse_oversize(max((width, name) for name, width in widths.items()))
        self._owners = [name for name, width in widths.items() for _ in range(width)]
        ends = zip(widths.items(), itertools.accumulate(widths.values()), strict=True)
        self._spans = {name: range(end - width, end) for (name, width), end in ends}

    @one_blas_thread()
    def _reduce(self) -> None:
        by_name = [self.definitions[name] for name in self._spans]
        matrix = self.coding.matrix([*by_name, self.response_term], self.values, self.index)
        self._adopt(reduce_design(matrix, self.weights))

    def _adopt(self, reduction: Reduction) -> None:
        """Everything that is learned from the rows comes through here."""
        self.reduction, self.tss = reduction, reduction.tss
        if not self.tss:
            raise InputError(f"`{self.response}` is constant, so there is nothing to explain. Choose another response.")
        self._basis = basis = reduction.basis(np.arange(self.width))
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
        rss_full = float(np.sum(reduction.residual(basis) ** 2)) * self.tss
        self.s2 = None if self.saturated or self.leak else rss_full / (self.n - self.p_full)

    def _refuse_oversize(self, widest: tuple[int, str]) -> None:
        limits = Limits.from_environment()
        hint = f"`{widest[1]}` alone needs {widest[0]:,}. " if widest[0] > 20 else ""
        if self.width > limits.design_columns:
            raise InputError(
                f"These terms need {self.width:,} design columns, and the limit is {limits.design_columns:,}. "
                f"{hint}Leave some terms out."
            )
        if self.n * self.width > limits.design_cells:
            raise InputError(
                f"{self.n:,} rows by {self.width:,} design columns is more than the limit of "
                f"{limits.design_cells:,} cells. {hint}Leave some terms or rows out."
            )

    def _too_few_rows(self, needed: int) -> InputError:
        way_out = f"{self.rows.loss} Leave out such columns, or add rows." if self.rows.lost_to else "Add rows."
        return InputError(f"Too few rows: {self.n:,} can be used, and these terms need at least {needed}. {way_out}")


def require_problem(problem: object) -> None:
    if not isinstance(problem, Problem):
        raise InputError("The first argument must be a problem. Make one with `selector.Problem(data, response)`.")


def one_of(what: str, value: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    if (name := str(value).lower()) not in choices:
        raise InputError(f"There is no {what} `{value}`. Choose from {quoted(choices, len(choices))}.")
    return name
