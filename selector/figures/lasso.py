"""A lasso's coefficients and its cross-validated error, against a penalty that falls from left to right."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from selector.figures.theme import (
    GUIDE,
    PALE,
    SECOND,
    STRONG,
    Figure,
    Mark,
    axis,
    figure,
    line,
    note,
    on_click,
    padded,
    points,
    text,
)
from selector.models.printing import formula
from selector.validation.lasso import LassoPath

MOST_LABELS = 12
MOST_CORNERS = 100
LEAD_IN = 0.2  # Powers of ten shown before the first term enters.
CURVES = {True: {"color": STRONG, "width": 2}, False: {"color": PALE, "width": 1}}  # By whether it is kept.
MARGIN = {"l": 52, "r": 98, "t": 16, "b": 36}


def lasso_path_plot(path: LassoPath, model_ids: Sequence[str] | None = None) -> Figure:
    """`model_ids` name the path's models, for clicks."""
    grid, corners = path.errors["penalty"].to_numpy(), path.coefficients.index.to_numpy()
    shown = corners[corners > grid[-1]] if len(corners) <= MOST_CORNERS else []
    slopes = path.standardized(np.unique(np.r_[grid[0] * 10**LEAD_IN, grid, shown])[::-1])
    x, ends = np.log10(slopes.index), slopes.iloc[-1].to_numpy()
    curves, span = slopes.to_numpy().round(5).T, padded(np.r_[slopes.to_numpy().ravel(), 0])
    kept = path.standardized(path.one_se.penalty).iloc[0].to_numpy() != 0
    traces = [
        line(x.round(4), curves[column], name=text(slopes.columns[column])) | {"line": CURVES[kept[column]]}
        for column in np.argsort(kept, kind="stable")
        if curves[column].any()
    ]
    named = [column for column in np.lexsort((-abs(ends), ~kept))[:MOST_LABELS] if curves[column].any()]
    named.sort(key=ends.__getitem__)
    gap = (span[1] - span[0]) / (MOST_LABELS + 5)
    # Each label hangs on a hairline to its curve, since crowded ones have to move.
    leader = {"showarrow": True, "arrowwidth": 0.5, "arrowcolor": GUIDE, "arrowhead": 0, "ax": 12, "ayref": "y"}
    labels = [
        note(text(slopes.columns[column], 12), x[-1], ends[column], xanchor="left", ay=height, **leader)
        for column, height in zip(named, _spread(ends[named], gap, span), strict=True)
    ]
    title = "Standardised coefficient" if path.problem.law.is_least_squares else "Coefficient per standard deviation"
    return _against_penalty(path, traces, axis(title, span), model_ids, labels)


def lasso_error_plot(path: LassoPath, model_ids: Sequence[str] | None = None) -> Figure:
    penalties, error, reach = path.errors.iloc[np.r_[0, : len(path.errors)]].to_numpy().T
    x = np.log10(penalties)
    x[0] += LEAD_IN
    low, high = error - reach, error + reach
    band = points(np.r_[x, x[::-1]], np.r_[high, low[::-1]], mode="none", fill="toself", fillcolor="#9fb2c444")
    traces = [
        band | {"hoverinfo": "skip"},
        line(x[[0, -1]], [high[error.argmin()]] * 2),
        line(x, error, STRONG, "solid"),
    ]
    # Overfitting can raise the error without bound, which would flatten the part that matters.
    span = padded(np.r_[low[error.argmin()], high.clip(max=2 * high[0])])
    return _against_penalty(
        path, traces, axis("Error" if path.problem.law.is_least_squares else "Mean deviance", span, nticks=5), model_ids
    )


def path_marks(path: LassoPath, selected: tuple[str, ...]) -> list[Mark]:
    penalty = path.penalty_of(selected)
    return [] if penalty is None else [Mark(float(np.log10(penalty)), 0)]


def error_marks(path: LassoPath, selected: tuple[str, ...]) -> list[Mark]:
    x, error = -np.log10(path.errors["penalty"]), path.errors["error"]
    return [Mark(mark.x, float(np.interp(-mark.x, x, error))) for mark in path_marks(path, selected)]


def _against_penalty(
    path: LassoPath,
    traces: list[dict[str, Any]],
    yaxis: dict[str, Any],
    model_ids: Sequence[str] | None,
    labels: Sequence[dict[str, Any]] = (),
) -> Figure:
    grid, (bottom, top) = path.errors["penalty"], yaxis["range"]
    left, right = np.log10(grid.iloc[0]) + LEAD_IN, np.log10(grid.iloc[-1])
    upper, lower = (np.log10(path.models[end].clip(10**right, 10**left)) for end in ("upper", "lower"))
    # An unseen bar over each model's stretch of the path takes its hover and its click.
    stretches = {
        "type": "bar",
        "x": ((upper + lower) / 2).tolist(),
        "width": (upper - lower).tolist(),
        "y": [top - bottom] * len(upper),
        "base": bottom,
        "marker": {"opacity": 0},
        "hovertext": [_named(terms) for terms in path.models["terms"]],
        "hoverinfo": "text",
    } | ({} if model_ids is None else {"meta": on_click("select", model_ids)})
    one_se, least = np.log10([path.one_se.penalty, path.minimum.penalty])
    rules = [line([at, at], [bottom, top], SECOND, "dash") for at in (one_se, least)]
    above: dict[str, Any] = {"yref": "paper", "yanchor": "bottom"}
    names = [note("1 SE", one_se, 1, xanchor="right", **above), note("least error", least, 1, xanchor="left", **above)]
    powers = list(range(int(np.ceil(right)), int(np.floor(left)) + 1))
    ticks = {"tickvals": powers, "ticktext": [f"{10.0**power:,g}" for power in powers]}
    xaxis = axis("Penalty, falling", [left, right], **ticks)
    return figure([*traces, *rules, stretches], xaxis=xaxis, yaxis=yaxis, annotations=[*names, *labels], margin=MARGIN)


def _named(terms: tuple[str, ...]) -> str:
    lines = [text(formula(terms[start : start + 4]), 70) for start in range(0, min(len(terms), 16) or 1, 4)]
    return " +<br>".join(lines + [f"{len(terms) - 16} more"] * (len(terms) > 16))


def _spread(heights: np.ndarray, gap: float, span: Sequence[float]) -> list[float]:
    """Rising heights, moved until they are a gap apart within the span."""
    steps = gap * np.arange(len(heights))
    closed = heights - steps
    level = (np.maximum.accumulate(closed) + np.minimum.accumulate(closed[::-1])[::-1]) / 2
    return (level.clip(span[0] + gap / 2, span[1] - gap * (len(heights) - 0.5)) + steps).tolist()
