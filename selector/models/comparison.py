"""Models of one problem set against one another, against their neighbours, and against expected signs."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import linalg, special

from selector.errors import InputError
from selector.models.criteria import criterion_named, default_criterion, model_table, score_models
from selector.models.definitions import Definition
from selector.models.model import Model, checked_terms, fit
from selector.models.moves import Neighbourhood, nested_test
from selector.models.opened import wald_statistic
from selector.models.sandwich import Dependence, Wald
from selector.terms.problem import Problem, require_problem
from selector.terms.question import Names

DELTA = Definition(
    "Behind the best", "Within 2 on an information criterion is a near tie.", "Δ = |criterion − its best value|"
)


@Definition("Akaike weight", "A model's share of the evidence, among those compared.", "exp(−Δ/2)/Σ exp(−Δ/2)")
def akaike_weights(information: np.ndarray) -> np.ndarray:
    return special.softmax(-information / 2)


def compare(problem: Problem, models: Iterable[Names | Model], criterion: str | None = None) -> pd.DataFrame:
    """The models' criteria, each one's `delta` from the best of them, and its Akaike `weight` among them.

    Weights are on `criterion` if that is an information criterion, and otherwise on the problem's default.
    """
    chosen = criterion_named(problem, criterion)
    checked = [problem.ordered(checked_terms(problem, m.terms if isinstance(m, Model) else m)) for m in models]
    if not checked:
        raise InputError("There are no models to compare. Give at least one list of terms.")
    table = score_models(problem, checked, with_press=chosen.source == "press")
    losses = chosen.losses(problem, table)
    information = (chosen if chosen.is_information else default_criterion(problem)).losses(problem, table)
    with np.errstate(invalid="ignore"):
        return table.assign(delta=losses - losses.min(), weight=akaike_weights(information))


def nested_tests(problem: Problem, table: pd.DataFrame) -> pd.DataFrame:
    """The family's test for each pair of rows of `table` in which one model holds all of the other's terms."""
    terms, rss, p = table["terms"].tolist(), table[problem.law.fit_column].to_numpy(), table["p"].to_numpy()
    pairs = [
        (i, j) for i, few in enumerate(terms) for j, many in enumerate(terms) if set(few) < set(many) and p[i] < p[j]
    ]
    smaller, larger = np.array(pairs, dtype=int).reshape(-1, 2).T
    df, error_df = p[larger] - p[smaller], problem.n - p[larger]
    error = np.where(rss[larger] > problem.perfect_rss, rss[larger], np.nan)
    statistic, log_p = nested_test(problem, np.maximum(rss[smaller] - rss[larger], 0), df, error, error_df)
    tested = {"smaller": smaller, "larger": larger, "df": df, "error_df": error_df}
    return pd.DataFrame(tested | {problem.law.statistic: statistic, "p_value": np.exp(log_p)})


def wald_tests(problem: Problem, table: pd.DataFrame, opened: Callable[[tuple[str, ...]], Model]) -> pd.DataFrame:
    """The same pairs, for models that are `opened` with groups or an order."""
    pairs, terms = nested_tests(problem, table), table["terms"].tolist()
    tests = [opened(terms[many]).wald_test(terms[few]) for few, many in pairs[["smaller", "larger"]].to_numpy()]
    return _with_tests(problem, pairs, tests)


def retested(
    problem: Problem, added: pd.DataFrame, dependence: Dependence, track: Callable[[list], Iterable] = iter
) -> pd.DataFrame:
    """A table of `additions` with Wald's tests, each in the larger model. Those that `track` cuts off are dropped."""
    tests = [
        fit(problem, terms, dependence).wald_test([other for other in terms if other != term])
        for term, terms in track(list(zip(added["term"], added["terms"], strict=True)))
    ]
    return _with_tests(problem, added.head(len(tests)), tests)


def _with_tests(problem: Problem, table: pd.DataFrame, tests: list[Wald]) -> pd.DataFrame:
    f, error_df, p_value = np.reshape(tests, (-1, 3)).T
    statistic = wald_statistic(problem, f, table["df"].to_numpy())
    return table.assign(**{problem.law.statistic: statistic}, error_df=error_df, p_value=p_value)


def additions(problem: Problem, terms: Names) -> pd.DataFrame:
    """What each omitted term would do if it alone were added. Terms that hierarchy still bars are not listed."""
    model = Neighbourhood(problem, checked_terms(problem, terms))
    inside = set(model.terms)
    ready = [term for term in problem.terms if term not in inside and problem.needs[term] <= inside]
    moves = [move for move in model.entries(ready) if 0 < move.df < problem.n - model.p]
    statistic, log_p = model.tests(moves)
    models = [problem.ordered([*inside, move.term]) for move in moves]
    table = model_table(problem, models, [move.rss for move in moves], [model.p + move.df for move in moves])
    effects = {
        "term": [move.term for move in moves],
        "df": [move.df for move in moves],
        "estimate": [model.slope_if_added(move.term) for move in moves],
        "partial_r2": [move.squares / problem.tss for move in moves],
        problem.law.statistic: statistic,
        "p_value": np.exp(log_p),
    }
    return pd.DataFrame(effects).join(table).iloc[np.argsort(log_p, kind="stable")].reset_index(drop=True)


def wrong_signs(problem: Problem, models: Sequence[tuple[str, ...]], signs: Mapping[str, int]) -> list[tuple[str, ...]]:
    """For each model, the terms whose coefficient contradicts its expected sign, +1 or −1."""
    require_problem(problem)
    names = problem.named(signs)
    if odd := [name for name, sign in signs.items() if sign not in (1, -1)]:
        raise InputError(f"The expected sign of `{odd[0]}` must be 1 or -1.")
    if wide := [name for name in names if len(problem.columns_of([name])) > 1]:
        raise InputError(f"`{wide[0]}` has several coefficients, so it has no one sign. Clear its expected sign.")
    expected = {
        int(problem.columns_of([name])[0]): (name, sign) for name, sign in zip(names, signs.values(), strict=True)
    }

    def contradictions(terms: tuple[str, ...]) -> tuple[str, ...]:
        if not any(name in terms for name in names):
            return ()
        columns = problem.columns_of(terms)
        basis = problem.reduction.basis(columns)
        if problem.law.is_least_squares:
            slopes = linalg.solve_triangular(basis.triangle, basis.q.T @ problem.reduction.response, check_finite=False)
        else:
            slopes = problem.likelihood.fit(columns).coefficients[1:]
        found = zip(columns[basis.kept].tolist(), slopes, strict=True)
        return tuple(
            expected[column][0] for column, slope in found if column in expected and slope * expected[column][1] < 0
        )

    return [contradictions(terms) for terms in models]
