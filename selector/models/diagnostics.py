"""What the diagnostic plots show: one table per plot, on the rows that the model used."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from selector.errors import InputError
from selector.importing import late
from selector.models.classification import binned
from selector.models.definitions import Definition
from selector.models.model import Model
from selector.terms.columns import Factor
from selector.terms.problem import Problem
from selector.terms.term import Term

MOST_NOTABLE = 4
BOX_COX_POWERS = np.linspace(-2, 2, 81)
TREND_ROWS = 5_000
BOX_COX_ROWS = 20_000


@dataclass(frozen=True)
class TermAxis:
    """A term as one coordinate per row: its value, or its category's place in `levels`."""

    title: str
    values: np.ndarray
    levels: tuple[str, ...] = ()


def notable_rows(model: Model) -> np.ndarray:
    """Positions of the few rows that deserve a label: the most influential, and the most outlying."""
    rows, n = model.observations, model.problem.n
    tests = (
        (rows["cooks_d"], 4 / n),
        (rows["studentized"].abs(), 2.0),
        (rows["leverage"].where(rows["cooks_d"].notna()), 3 * model.p / n),
    )
    leaders = []
    for (values, threshold), count in zip(tests, (2, 2, 1), strict=True):
        scores = values.to_numpy()
        above = np.flatnonzero(scores > threshold)
        leaders += above[np.argsort(-scores[above], kind="stable")[:count]].tolist()
    return np.array(list(dict.fromkeys(leaders))[:MOST_NOTABLE], dtype=np.intp)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Each value's expected place in a normal sample, as in R's `qqnorm`; NaN stays NaN."""
    count = int(np.count_nonzero(~np.isnan(values)))
    scores = np.full(len(values), np.nan)
    scores[np.argsort(values)[:count]] = _normal_quantiles(count)
    return scores


@lru_cache(maxsize=2)
def _normal_quantiles(count: int) -> np.ndarray:
    offset = 3 / 8 if count <= 10 else 1 / 2
    return special.ndtri((np.arange(1, count + 1) - offset) / (count + 1 - 2 * offset))


def trend(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A lowess curve through a sample of the points; empty where there are too few values to smooth."""
    lowess = late("statsmodels.nonparametric.smoothers_lowess").lowess
    rows = np.random.default_rng(0).choice(len(x), min(len(x), TREND_ROWS), replace=False)
    x, y = x[rows], y[rows]
    if len(np.unique(x.round(9 - int(np.log10(np.ptp(x) or 1))))) < 8 or np.isnan(y).all():
        return x[:0], y[:0]
    with np.errstate(all="ignore"):
        curve = lowess(y, x, frac=0.75, it=0, delta=np.ptp(x) / 30)
    curve = curve[np.unique(np.searchsorted(curve[:, 0], np.linspace(curve[0, 0], curve[-1, 0], 60)))]
    return curve[:, 0], curve[:, 1]


def term_axis(model: Model, term: str) -> TermAxis:
    """Any candidate can be an axis, so that residuals can be read against a term that the model omits."""
    problem = model.problem
    definition = problem.definitions[term]
    numeric = [part for part in definition.parts if part.column not in problem.coding.levels]
    if numeric:
        product = Term.of(":".join(part.name for part in numeric), numeric)
        return TermAxis(product.name, problem.coding.matrix([product], problem.values, problem.index)[:, 0])
    factors = [factor for name in definition.columns if isinstance(factor := problem.values[name], Factor)]
    shape = [len(factor.levels) for factor in factors]
    cells, codes = np.unique(np.ravel_multi_index([factor.codes for factor in factors], shape), return_inverse=True)
    names = (
        [factor.levels[code] for code in part]
        for factor, part in zip(factors, np.unravel_index(cells, shape), strict=True)
    )
    return TermAxis(term, codes.astype(float), tuple(":".join(cell) for cell in zip(*names, strict=True)))


@Definition(
    "Added-variable plot",
    "What the term adds to the others; the slope is its coefficient.",
    "residuals of y on the others, against residuals of x on the others",
)
def added_variable(model: Model, term: str) -> tuple[np.ndarray, np.ndarray, float]:
    """The term and the response, each adjusted for the model's other columns, and the slope that links them.

    A term of several columns is represented by its fitted effect, so its slope is 1.
    """
    places, fitted = model.positions_of(term), model.results.model
    slopes = np.asarray(model.results.params)[places]
    effect = np.ones(1) if len(places) == 1 else slopes
    covariance = np.asarray(model.results.normalized_cov_params)
    x = fitted.exog @ (covariance[:, places] @ np.linalg.solve(covariance[np.ix_(places, places)], effect))
    x *= np.sqrt(model.solution.weights)
    slope = float(slopes[0]) if len(places) == 1 else 1.0
    return x, slope * x + model.working_residuals, slope


@Definition(
    "Component plus residual", "A bend away from the dotted line suggests a transform.", "b·(x − mean) + residual"
)
def component(model: Model, term: str) -> np.ndarray:
    """The term's centred contribution to each fitted value."""
    places = model.positions_of(term)
    effect = model.results.model.exog[:, places] @ np.asarray(model.results.params)[places]
    return effect - np.average(effect, weights=model.problem.weights)


def binned_fit(model: Model, along: np.ndarray | None = None, bins: int | None = None) -> pd.DataFrame:
    """Observed and fitted means in groups of rows, by default in the order of the fit."""
    problem, rows = model.problem, model.observations
    fitted, variances = rows["fitted"].to_numpy(), problem.law.variance(rows["linear_predictor"].to_numpy())
    along = fitted if along is None else along
    return binned(along, problem.y, fitted, problem.dispersion * variances, problem.row_weights, bins)


@Definition(
    "Box-Cox", "Which power of the response makes the errors most nearly normal.", "the profile ln L of (yᵏ − 1)/k"
)
def box_cox(problem: Problem, terms: tuple[str, ...]) -> pd.DataFrame:
    """The profile log-likelihood of each power of the untransformed response, relative to the best power."""
    if not problem.law.is_least_squares:
        raise InputError(f"Box-Cox is for least squares, and {problem.law.label} regression has its own link.")
    name = problem.response_term.columns[0]
    raw = problem.values[name]
    assert isinstance(raw, np.ndarray)
    if raw.min() <= 0:
        raise InputError(f"Box-Cox needs a positive response, and `{name}` goes down to {raw.min():g}.")
    rows = np.random.default_rng(0).permutation(problem.n)[:BOX_COX_ROWS]
    root = np.sqrt(problem.row_weights[rows])
    values = {column: values[rows] for column, values in problem.values.items()}
    x = problem.coding.matrix([problem.definitions[term] for term in terms], values, problem.index[rows], True)
    x[:, 1:] -= x[:, 1:].mean(axis=0)
    x *= root[:, None] / np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    # Dividing by the geometric mean makes the Jacobian 1.
    scaled = raw[rows] / np.exp(np.log(raw[rows]).mean())
    z = special.boxcox(scaled[:, None], BOX_COX_POWERS) * root[:, None]
    rss = np.sum((z - x @ np.linalg.lstsq(x, z)[0]) ** 2, axis=0)
    likelihood = -len(rows) / 2 * np.log(np.maximum(rss, 1e-300))
    return pd.DataFrame({"power": BOX_COX_POWERS, "log_likelihood": likelihood - likelihood.max()})
