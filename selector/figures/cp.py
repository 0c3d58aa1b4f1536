"""Mallows' Cp against the parameter count; models with little bias lie near the line Cp = p."""

import math
from html import unescape
from itertools import pairwise

import numpy as np
import pandas as pd

from selector.errors import counted
from selector.figures.model_points import losses_of, model_points, span_near_optimum
from selector.figures.theme import PALE, STRONG, Figure, Mark, axis, count_axis, figure, line, note, padded, text
from selector.models.criteria import CRITERIA, QUASI, Criterion
from selector.models.differences import differences
from selector.search.ranking import Ranking

MOST_LABELS = 26
MOST_LEVEL_LABELS = 7
LEAST_PIXELS = 170  # The height of the axes in a small window.
LETTER_PIXELS, LINE_PIXELS, GAP_PIXELS = 6, 13, 8


def plotted_criterion(ranking: Ranking) -> Criterion:
    """Cp where it exists, and otherwise the criterion that ranks. A likelihood has AIC or QAIC in its place."""
    if "cp" not in ranking.criteria:
        return CRITERIA["qaic" if ranking.yardstick.name in QUASI.values() else "aic"]
    return CRITERIA["cp"] if ranking.table["cp"].notna().any() else ranking.criterion


def cp_ceiling(models: pd.DataFrame) -> float:
    """High enough for the line Cp = p and every serious model; the rest would only flatten those."""
    most = float(models["p"].max())
    return max(2 * most, most + 12, 2 * float(models["cp"].min()))


def cp_plot(ranking: Ranking, capped: bool = True) -> Figure:
    models, criterion = ranking.table, plotted_criterion(ranking)
    leaders = models[models["leader"]].sort_values("p")
    places = models["p"].max() - models["p"].min() + 1  # A factor can leave most of them empty.
    crowded, dense, is_cp = places > MOST_LABELS, len(leaders) > MOST_LABELS, criterion.name == "cp"
    upright = places > MOST_LEVEL_LABELS and not crowded
    heights = models[criterion.name]
    if is_cp:
        heights = np.r_[heights.clip(upper=cp_ceiling(models) if capped else None), models["p"].max()]
    elif capped:
        heights = np.array(span_near_optimum(criterion, losses_of(criterion, leaders)))
    span, changes = padded(heights, below=0.17, above=0.05), [] if crowded else _changes(leaders, upright)
    if changes:
        span[0] = min(span[0], _floor_for(changes, upright, leaders[criterion.name].clip(*span), span[1]))
    others = models[~models["leader"] & models[criterion.name].between(*span)]
    near, far = others[others["near_best"]], others[~others["near_best"]]
    best = model_points(leaders, "p", criterion, span, color=STRONG, size=4 if dense else 8)
    traces = [
        model_points(far, "p", criterion, span, color=PALE, size=3 if dense else 6, opacity=0.8),
        model_points(near, "p", criterion, span, color=STRONG, size=6, symbol="circle-open"),
        best,
    ]
    if crowded:
        winner = models.iloc[0]
        words = f"Best by {ranking.criterion.label}: {counted(len(winner['terms']), 'term')}"
        side = "right" if winner["p"] > models["p"].mean() else "left"
        height = np.clip(winner[criterion.name], span[0], span[1])
        labels = [note(words, winner["p"], height, xanchor=side, yanchor="top", yshift=-10)]
    else:
        labels = _leader_labels(changes, best, upright, span[1] - span[0])
    if is_cp:
        ends = [0, int(models["p"].max()) + 1]
        traces.insert(0, line(ends, ends))
        at = _clear_place(best, places, span)
        labels.append(note("Cp = p", at, at, xanchor="right", yanchor="bottom", xshift=-6, yshift=2))
    xaxis = count_axis("Parameters, p", models["p"], showgrid=False)
    return figure(traces, xaxis=xaxis, yaxis=axis(criterion.label, span), annotations=labels)


def cp_marks(ranking: Ranking, model: pd.Series) -> list[Mark]:
    return [Mark(model["p"], model[plotted_criterion(ranking).name])]


def _clear_place(leaders: dict, places: int, span: list[float]) -> float:
    """The last point of the line Cp = p whose label, above and to the left, meets the fewest leaders and theirs."""
    p, heights, reach = np.array(leaders["x"]), np.array(leaders["y"]), span[1] - span[0]
    last, width = p.max(initial=1), places / 4
    tried = np.linspace(last, min(last, max(span[0] + 0.03 * reach, last - places + 1 + width)), 9)[:, None]
    meets = (tried - width < p) & (p < tried) & (tried < heights) & (heights < tried + 0.4 * reach)
    return float(tried[meets.sum(axis=1).argmin(), 0])


def _changes(leaders: pd.DataFrame, upright: bool) -> list[str]:
    """Each leader is named by how it differs from the one before, since whole models would not fit."""
    labels = []
    for before, terms in pairwise([(), *leaders["terms"]]):
        added, dropped = differences(before, terms)
        signed = [*(("+", term) for term in added), *(("−", term) for term in dropped)]
        cut = upright and len(signed) > 1
        changes = [sign + text(term, 9 if cut else 11) for sign, term in signed]
        labels.append(f"{changes[0]}, …" if cut else "<br>".join(changes if len(changes) <= 3 else [*changes[:2], "…"]))
    return labels


def _floor_for(labels: list[str], upright: bool, heights: pd.Series, top: float) -> float:
    """Where the axis must start for every label to hang clear of it."""
    # A level label may step down by a line.
    lengths = [LETTER_PIXELS * len(unescape(w)) if upright else LINE_PIXELS * (w.count("<br>") + 2) for w in labels]
    shares = (GAP_PIXELS + np.array(lengths)) / LEAST_PIXELS
    return float(((heights - shares * top) / (1 - shares)).min())


def _leader_labels(changes: list[str], leaders: dict, upright: bool, reach: float) -> list[dict]:
    labels, last_drop = list[dict](), 0
    for words, p, height in zip(changes, leaders["x"], leaders["y"], strict=True):
        if words and math.isfinite(height):
            # Level labels are wider than their column, so one steps down from a neighbour at its height.
            crowded = not upright and labels and abs(labels[-1]["y"] - height) < 0.05 * reach and not last_drop
            last_drop = LINE_PIXELS if crowded else 0
            drop = GAP_PIXELS + last_drop
            labels.append(note(words, p, height, yanchor="top", yshift=-drop, textangle=-90 * upright))
    return labels
