"""The diagnostic plots of one model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from selector.errors import InputError
from selector.figures.fit_checks import fitted_title
from selector.figures.numbers import fixed
from selector.figures.rows import RowPlot
from selector.figures.theme import SECOND, STRONG, Figure, axis, date_ticks, figure, line, note, padded, points, text
from selector.models import diagnostics
from selector.models.model import Model
from selector.terms.problem import Problem

MOST_TICKS = 12
BOX_COX_DROP = 1.92  # Half of the 95% point of χ² on one degree of freedom.
FAMILIAR_POWERS = {-1: "1/y", -0.5: "1/√y", 0: "log", 0.5: "√y", 1: "none", 2: "y²"}


def residuals(model: Model) -> RowPlot:
    x, y, titles = _column(model, "fitted"), model.weighted_residuals, (fitted_title(model), _residual_title(model))
    if model.problem.law.is_least_squares:
        return _with_trend(x, y, *titles, level=0)
    return RowPlot(x, y, *titles, [line(padded(x), [0, 0])])


def observed(model: Model) -> RowPlot:
    fitted = _column(model, "fitted")
    return RowPlot(
        fitted, model.problem.y, fitted_title(model), model.problem.response, [line(padded(fitted), padded(fitted))]
    )


def qq(model: Model) -> RowPlot:
    kind = "studentized" if model.problem.law.is_least_squares else "quantile_residual"
    y, title = _scaled(model, kind), "Studentized residual" if kind == "studentized" else "Quantile residual"
    x = diagnostics.normal_scores(y)
    return RowPlot(x, y, "Normal quantile", title, [line(padded(x), padded(x))])


def scale_location(model: Model) -> RowPlot:
    spread = np.sqrt(np.abs(_scaled(model, "standardized")))
    return _with_trend(_column(model, "fitted"), spread, fitted_title(model), "√|standardized residual|")


def influence(model: Model) -> RowPlot:
    x, y = _column(model, "leverage"), _scaled(model, "studentized")
    twice_average = 2 * model.p / model.problem.n
    guides = [*(line(padded(x), [level] * 2) for level in (-2, 2)), line([twice_average] * 2, padded(y, above=0.1))]
    return RowPlot(x, y, "Leverage", "Studentized residual", guides, areas=_column(model, "cooks_d"))


def in_order(model: Model) -> RowPlot:
    rows = np.arange(1.0, model.problem.n + 1)
    y, title = _centred_residuals(model)
    return _with_trend(rows, y, "Rows used, in the table's order", title, level=0)


def against_term(model: Model, term: str) -> RowPlot:
    return _along_term(model, term, *_centred_residuals(model), level=0)


def added_variable(model: Model, term: str) -> RowPlot:
    _require(model, term)
    x, y, slope = diagnostics.added_variable(model, term)
    name = term if len(model.positions_of(term)) == 1 else f"Effect of {term}"
    ends = np.array(padded(x))
    response = model.problem.response if model.problem.law.is_least_squares else "Working response"
    return RowPlot(x, y, f"{name} | others", f"{response} | others", [line(ends, slope * ends, dash="solid")])


def component_plus_residual(model: Model, term: str) -> RowPlot:
    _require(model, term)
    effect = diagnostics.component(model, term)
    residual = model.working_residuals / np.sqrt(model.solution.weights)
    plot = _along_term(model, term, effect + residual, "Component + residual")
    columns = model.problem.definitions[term].columns
    if len(columns) == 1 and columns[0] not in model.problem.coding.levels:
        ends = [plot.x.argmin(), plot.x.argmax()]
        plot.guides.append(line(plot.x[ends], effect[ends]))
    return plot


OF_MODEL: dict[str, tuple[str, Callable[[Model], RowPlot]]] = {
    "residuals": ("Residuals against fitted", residuals),
    "qq": ("Normal Q-Q", qq),
    "scale_location": ("Scale-location", scale_location),
    "influence": ("Influence (area: Cook's D)", influence),
    "observed": ("Observed against fitted", observed),
    "in_order": ("Residuals in row order", in_order),
}
OF_TERM: dict[str, tuple[str, Callable[[Model, str], RowPlot]]] = {
    "against_term": ("Residuals against the term", against_term),
    "added_variable": ("Added-variable", added_variable),
    "component": ("Component plus residual", component_plus_residual),
}


_OF_COUNTS = {
    "binned": "Binned residuals",
    "calibration": "Calibration",
    "observed": OF_MODEL["observed"][0],
    "influence": OF_MODEL["influence"][0],
    "residuals": "Deviance residuals",
    "qq": "Q-Q of quantile residuals",
    "in_order": OF_MODEL["in_order"][0],
}


def diagnostics_for(problem: Problem) -> dict[str, str]:
    """The titles of the plots of a model that apply to its family, in the order in which to read them."""
    if problem.family == "gaussian":
        return {name: title for name, (title, _) in OF_MODEL.items()} | {"box_cox": "Box-Cox: which transform?"}
    swap = {"observed": ("roc", "ROC curve")} if problem.family == "binomial" else {}
    return dict(swap.get(name, (name, title)) for name, title in _OF_COUNTS.items())


def box_cox_plot(profile: pd.DataFrame) -> Figure:
    powers, likelihood = profile["power"].to_numpy(), profile["log_likelihood"].to_numpy()
    plausible, best = powers[likelihood > -BOX_COX_DROP], powers[likelihood.argmax()]
    nearest = min(FAMILIAR_POWERS, key=lambda power: abs(power - best))
    interval = f"95%: {fixed(plausible[0], 2)} to {fixed(plausible[-1], 2)}"
    advice = f"Best power {fixed(best, 2)} ({interval}). Nearest scale: <b>{FAMILIAR_POWERS[nearest]}</b>"
    ticks = {
        "tickvals": list(FAMILIAR_POWERS),
        "ticktext": [f"{power:g}<br>{name}" for power, name in FAMILIAR_POWERS.items()],
    }
    curve = points(
        powers, likelihood, mode="lines", line={"color": STRONG}, hovertemplate="%{x:.2f}: %{y:.2f}<extra></extra>"
    )
    span = padded([0, min(np.median(likelihood) * 2, -4)])
    return figure(
        [curve, line([-2, 2], [-BOX_COX_DROP] * 2), line([best, best], span)],
        xaxis=axis("Power of the response", [-2.1, 2.1], **ticks),
        yaxis=axis("Log-likelihood, from its peak", span),
        annotations=[note(advice, 0, 1, xref="paper", yref="paper", yanchor="bottom")],
        margin={"l": 48, "r": 10, "t": 20, "b": 48},
    )


def _column(model: Model, name: str) -> np.ndarray:
    return model.observations[name].to_numpy()


def _scaled(model: Model, name: str) -> np.ndarray:
    if np.isnan(scaled := _column(model, name)).all():
        raise InputError("This model leaves no error to scale the residuals by. Select a smaller one.")
    return scaled


def _residual_title(model: Model) -> str:
    if not model.problem.law.is_least_squares:
        return "Deviance residual"
    return "Residual" if model.problem.weights is None else "Weighted residual"


def _require(model: Model, term: str) -> None:
    if not len(model.positions_of(term)):
        raise InputError(f"`{term}` has no coefficient in the selected model. Add it, or choose another term.")
    if model.separated and model.coefficients.loc[model.coefficients["term"] == term, "separated"].any():
        raise InputError(f"`{term}` has no finite coefficient, because of separation. Choose another term.")


def _centred_residuals(model: Model) -> tuple[np.ndarray, str]:
    if model.problem.law.is_least_squares:
        return model.weighted_residuals, _residual_title(model)
    # Deviance residuals of small counts are not centred on zero, so their trend would mislead.
    return _column(model, "quantile_residual"), "Quantile residual"


def _with_trend(x: np.ndarray, y: np.ndarray, x_title: str, y_title: str, level: float | None = None) -> RowPlot:
    guides = [] if level is None else [line(padded(x), [level] * 2)]
    return RowPlot(x, y, x_title, y_title, [*guides, line(*diagnostics.trend(x, y), SECOND, "solid")])


def _along_term(model: Model, term: str, y: np.ndarray, y_title: str, level: float | None = None) -> RowPlot:
    along = diagnostics.term_axis(model, term)
    if not along.levels:
        plot = _with_trend(along.values, y, along.title, y_title, level)
        return replace(plot, x_ticks=date_ticks(along.values, 2)) if model.problem.is_date(along.title) else plot
    count, codes = len(along.levels), along.values.astype(int)
    places = np.arange(count)[:: -(-count // MOST_TICKS)]
    ticks = {"tickvals": places.tolist(), "ticktext": [text(along.levels[at], 10) for at in places], "automargin": True}
    means = np.bincount(codes, y) / np.bincount(codes)
    bars = line((np.arange(count)[:, None] + [-0.35, 0.35, np.nan]).ravel(), means.repeat(3), SECOND, "solid")
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(y))
    return RowPlot(
        along.values + jitter,
        y,
        along.title,
        y_title,
        [bars],
        x_ticks=ticks | {"showgrid": False, "ticklabeloverflow": "allow"},
    )
