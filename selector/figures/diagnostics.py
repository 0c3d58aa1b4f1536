"""The diagnostic plots of one model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from selector.errors import InputError
from selector.figures.numbers import fixed
from selector.figures.rows import RowPlot
from selector.figures.theme import SECOND, STRONG, Figure, axis, date_ticks, figure, line, note, padded, points, text
from selector.models import diagnostics
from selector.models.model import Model

MOST_TICKS = 12
BOX_COX_DROP = 1.92  # Half of the 95% point of χ² on one degree of freedom.
FAMILIAR_POWERS = {-1: "1/y", -0.5: "1/√y", 0: "log", 0.5: "√y", 1: "none", 2: "y²"}


def residuals(model: Model) -> RowPlot:
    return _with_trend(_column(model, "fitted"), model.weighted_residuals, "Fitted", _residual_title(model), level=0)


def observed(model: Model) -> RowPlot:
    fitted = _column(model, "fitted")
    return RowPlot(fitted, model.problem.y, "Fitted", model.problem.response, [line(padded(fitted), padded(fitted))])


def qq(model: Model) -> RowPlot:
    y = _scaled(model, "studentized")
    x = diagnostics.normal_scores(y)
    return RowPlot(x, y, "Normal quantile", "Studentized residual", [line(padded(x), padded(x))])


def scale_location(model: Model) -> RowPlot:
    spread = np.sqrt(np.abs(_scaled(model, "standardized")))
    return _with_trend(_column(model, "fitted"), spread, "Fitted", "√|standardized residual|")


def influence(model: Model) -> RowPlot:
    x, y = _column(model, "leverage"), _scaled(model, "studentized")
    twice_average = 2 * model.p / model.problem.n
    guides = [*(line(padded(x), [level] * 2) for level in (-2, 2)), line([twice_average] * 2, padded(y, above=0.1))]
    return RowPlot(x, y, "Leverage", "Studentized residual", guides, areas=_column(model, "cooks_d"))


def against_term(model: Model, term: str) -> RowPlot:
    return _along_term(model, term, model.weighted_residuals, _residual_title(model), level=0)


def added_variable(model: Model, term: str) -> RowPlot:
    _require(model, term)
    x, y, slope = diagnostics.added_variable(model, term)
    name = term if len(model.positions_of(term)) == 1 else f"Effect of {term}"
    ends = np.array(padded(x))
    return RowPlot(
        x, y, f"{name} | others", f"{model.problem.response} | others", [line(ends, slope * ends, dash="solid")]
    )


def component_plus_residual(model: Model, term: str) -> RowPlot:
    _require(model, term)
    effect = diagnostics.component(model, term)
    plot = _along_term(model, term, effect + _column(model, "residual"), "Component + residual")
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
}
OF_TERM: dict[str, tuple[str, Callable[[Model, str], RowPlot]]] = {
    "against_term": ("Residuals against the term", against_term),
    "added_variable": ("Added-variable", added_variable),
    "component": ("Component plus residual", component_plus_residual),
}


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
    return "Residual" if model.problem.weights is None else "Weighted residual"


def _require(model: Model, term: str) -> None:
    if not len(model.positions_of(term)):
        raise InputError(f"`{term}` has no coefficient in the selected model. Add it, or choose another term.")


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
