"""Held-out rows: predicted against observed, error by size, and error along a path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from selector.figures.fit_checks import CALIBRATION_BINS
from selector.figures.rows import RowNames, thinned, thinning_words
from selector.figures.theme import (
    GUIDE,
    PALE,
    SECOND,
    SMALL,
    STRONG,
    Figure,
    axis,
    count_axis,
    figure,
    line,
    note,
    on_click,
    padded,
    points,
    text,
    values,
)
from selector.models.classification import binned
from selector.models.printing import formula
from selector.validation.cross import CrossValidation
from selector.validation.wording import wording_of

THIRD = "#9061c2"
FOLD_COLOURS = (STRONG, SECOND, THIRD, "#b89b1e", GUIDE)
FOLD_SYMBOLS = ("circle", "diamond-open")
MOST_FOLDS_APART = len(FOLD_COLOURS) * len(FOLD_SYMBOLS)
ERROR_CURVES = {"train": ("Training", GUIDE), "validate": ("Validation", STRONG), "test": ("Test", SECOND)}
ERROR_SYMBOLS = {"Training": "circle-open", "Validation": "circle", "Test": "square"}
LEGEND = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "font": SMALL}


def fold_plot(check: CrossValidation, names_of: RowNames) -> Figure:
    """A yes/no outcome says little alone, so those are shown in groups of like predictions."""
    if check.problem.family == "binomial":
        return _calibration(check)
    every = check.predictions
    shown = every.iloc[thinned(every["honest"].to_numpy(), every["observed"].to_numpy(), np.zeros(0, np.intp))]
    apart = shown["fold"].nunique() <= MOST_FOLDS_APART
    span = padded(np.r_[shown["observed"], shown["honest"]])
    traces = [line(span, span)]
    for place, (name, rows) in enumerate(shown.groupby("fold") if apart else [("", shown)]):
        symbol, colour = divmod(place, len(FOLD_COLOURS))
        marker = {"color": FOLD_COLOURS[colour], "symbol": FOLD_SYMBOLS[symbol], "size": 6 if len(shown) < 120 else 4.5}
        labels = [f"{text(row)}, fold {text(f)}" for row, f in zip(names_of(rows.index), rows["fold"], strict=True)]
        hover = "%{text}<br>observed %{x:.6~g}, predicted %{y:.6~g}<extra></extra>"
        traces.append(
            points(
                rows["observed"], rows["honest"], name=text(name, 10), marker=marker, text=labels, hovertemplate=hover
            )
        )
    words = thinning_words(f"{len(shown):,}", len(every))
    thinning = [note(words, 1, 1, xref="paper", yref="paper", yanchor="bottom")] if len(shown) < len(every) else []
    return figure(
        traces,
        xaxis=axis(f"Observed {check.problem.response}", padded(shown["observed"])),
        yaxis=axis("Predicted", padded(shown["honest"])),
        annotations=thinning,
        margin={"l": 48, "r": 10, "t": 16 if thinning else 8, "b": 36},
    )


def _calibration(check: CrossValidation) -> Figure:
    y, predicted, weights = (check.predictions[name].to_numpy() for name in ("observed", "honest", "weight"))
    bins = binned(predicted, y, predicted, predicted * (1 - predicted), weights, CALIBRATION_BINS)
    span = padded(np.r_[bins["fitted"], bins["observed"], 0])
    dots = points(
        bins["fitted"],
        bins["observed"],
        marker={"color": STRONG, "size": 7},
        error_y={"array": values(2 * bins["std_error"]), "color": PALE, "thickness": 1.5, "width": 0},
        hovertext=[f"{b.rows:,} rows: predicted {b.fitted:.3g}, observed {b.observed:.3g}" for b in bins.itertuples()],
        hoverinfo="text",
    )
    return figure(
        [line(span, span), dots], xaxis=axis("Predicted probability", span), yaxis=axis("Observed share", span)
    )


def size_plot(check: CrossValidation, ids: Sequence[str] | None = None) -> Figure:
    """`ids` makes a click on a size select the best model of that size on all the rows."""
    sizes, least, simplest = check.by_size, check.least_error, check.one_standard_error
    errors, many = sizes["std_error"].fillna(0), len(sizes) > 30
    error, apparent = check.error_column, sizes[f"apparent_{check.error_column}"]
    reach = least[error] + errors[least.name]
    # The first sizes, or one wild one, must not flatten the bottom of the curve.
    ceiling = min((sizes[error] + errors).max(), 3 * reach)
    span = padded(np.r_[(sizes[error] - errors).clip(lower=0), apparent.min(), ceiling], above=0.1)
    chosen = sizes["size"] == simplest["size"]
    marker = {
        "color": STRONG,
        "symbol": np.where(chosen, "diamond", "circle").tolist(),
        "size": np.where(chosen, 11, 3 if many else 6).tolist(),
        "opacity": 1,
        "line": {"width": 0},
    }
    whiskers = {"array": values(errors), "color": PALE, "thickness": 1, "width": 0}
    traces = [
        line(sizes["size"], apparent, GUIDE, "solid", name="On the rows fitted"),
        line(padded(sizes["size"]), [reach, reach], showlegend=False),
        _models(sizes, "size", error, ids, name="Held out", marker=marker, error_y=whiskers),
    ]
    words = f"Least at {least['size']}; within one SE from {simplest['size']}"
    return figure(
        traces,
        xaxis=count_axis("Size, p − 1", sizes["size"], showgrid=False),
        yaxis=axis(wording_of(check.problem).error_title, span),
        annotations=[note(words, 1, 1, xref="paper", yref="paper", yanchor="top")],
        **with_legend(),
    )


def error_curves(path: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """The label and colour of each of a path's columns of errors."""
    return {name: ERROR_CURVES[role] for name in path.columns if (role := name.split("_")[0]) in ERROR_CURVES}


def error_path_plot(path: pd.DataFrame, step: int, ids: Sequence[str] | None = None) -> Figure:
    """The average squared error plot. `path` has a column for each kind of row that is to be shown."""
    curves = error_curves(path)
    steps, errors = path.reset_index(), path[list(curves)].to_numpy()
    span = padded([errors.min(), min(errors.max(), 4 * errors[step].max())], above=0.1)
    dot = 6 if len(path) < 30 else 3
    traces = [
        _models(steps, "step", name, ids, name=label, line={"width": 1.25})
        | {"mode": "lines+markers", "marker": {"color": colour, "size": dot, "symbol": ERROR_SYMBOLS[label]}}
        for name, (label, colour) in curves.items()
    ]
    return figure(
        [line([step, step], [span[0], 0.08 * span[0] + 0.92 * span[1]], showlegend=False), *traces],
        xaxis=count_axis("Step", steps["step"], showgrid=False),
        yaxis=axis("Average squared error" if "train_ase" in path else "Mean deviance", span),
        annotations=[note("chosen", step, 0.85, yref="paper", xanchor="left" if 2 * step < len(path) else "right")],
        **with_legend(),
    )


def _models(models: pd.DataFrame, x: str, y: str, ids: Sequence[str] | None, **more: Any) -> dict[str, Any]:
    facts = zip(models["terms"], models[y], strict=True)
    hover = [f"{text(formula(terms, 5), 90)}<br>{error:.6g}" for terms, error in facts]
    selects = {"meta": on_click("select", list(ids))} if ids else {}
    return points(models[x], models[y], hovertext=hover, hoverinfo="text", **selects, **more)


def with_legend() -> dict[str, Any]:
    return {"showlegend": True, "legend": LEGEND, "margin": {"l": 52, "r": 10, "t": 24, "b": 36}}
