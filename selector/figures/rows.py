"""Plots with a point for each row. Large ones are thinned, keeping every extreme point."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from selector.figures.theme import STRONG, Figure, Mark, axis, figure, note, on_click, padded, points, text

SAMPLED_POINTS = 500
LONELY = 2  # A cell of the grid with no more points than this keeps them all.
OUTERMOST = 15
LINE_SHARES = (0.035, 0.05, 0.065)  # Of a plot's height, for a line of type.

RowNames = Callable[[Iterable[int]], list[str]]


@dataclass(frozen=True)
class RowPlot:
    x: np.ndarray
    y: np.ndarray
    x_title: str
    y_title: str
    guides: list[dict[str, Any]] = field(default_factory=list)
    areas: np.ndarray | None = None
    x_ticks: dict[str, Any] = field(default_factory=dict)

    def marks(self, position: int, label: str) -> list[Mark]:
        return [Mark(self.x[position], self.y[position], label)]


def thinned(x: np.ndarray, y: np.ndarray, keep: np.ndarray, sampled: int = SAMPLED_POINTS) -> np.ndarray:
    """Positions to draw: a sample for the density, and all that stands apart from it."""
    finite = np.isfinite(x) & np.isfinite(y)
    if np.count_nonzero(finite) <= 2 * sampled:
        return np.flatnonzero(finite)
    if not finite.all():
        shown = np.flatnonzero(finite)
        return shown[thinned(x[shown], y[shown], np.searchsorted(shown, keep[finite[keep]]), sampled)]
    side = int(1.25 * sampled**0.5)
    cells = _bins(x, side) * side + _bins(y, side)
    sample = np.random.default_rng(0).choice(len(x), sampled, replace=False)
    is_lonely = np.bincount(cells) <= LONELY
    needs_a_point = np.ones(len(is_lonely), bool)
    needs_a_point[cells[sample]] = False
    apart = np.flatnonzero((is_lonely | needs_a_point)[cells])
    one_of_each = apart[np.unique(cells[apart], return_index=True)[1]]
    outer = [end for v in (x, y) for end in _outermost(v, v[sample])]
    return np.unique(np.concatenate([sample, one_of_each, apart[is_lonely[cells[apart]]], *outer, keep]))


def thinning_words(shown: str, total: int) -> str:
    return f"Thinned to {shown} of {total:,} rows; extremes kept"


def _bins(numbers: np.ndarray, count: int) -> np.ndarray:
    shifted = numbers - numbers.min()
    shifted *= (count - 1e-6) / (shifted.max() or 1)
    return shifted.astype(np.int16)


def row_figure(plot: RowPlot, index: pd.Index, names_of: RowNames, notable: np.ndarray) -> Figure:
    shown = thinned(plot.x, plot.y, notable)
    x, y = plot.x[shown], plot.y[shown]
    x_span, y_span = padded(x), padded(y, above=0.1)
    marker: dict[str, Any] = {
        "color": STRONG,
        "size": 6 if len(shown) < 120 else 4.5 if len(shown) < 500 else 3.5,
        "opacity": 0.6,
    }
    if plot.areas is not None:
        areas, growth = np.nan_to_num(plot.areas[shown]), 5 * (marker["size"] - 2)
        marker["size"] = (3 + growth * np.sqrt(areas / (areas.max(initial=0) or 1))).round(1).tolist()
        marker["line"] = {"width": 0}
    hover = {
        "text": [text(name) for name in names_of(index[shown])],
        "hovertemplate": "%{text}<br>%{x:.6~g}, %{y:.6~g}<extra></extra>",
    }
    labels = _labels(plot.x[notable], plot.y[notable], names_of(index[notable]), x_span, y_span)
    # With room for half of a number at the right, plotly need not measure the ticks' labels.
    margin, ticks = {"l": 48, "r": 15, "t": 8, "b": 36}, plot.x_ticks or {"ticklabeloverflow": "allow"}
    if len(plot.x) > 2 * SAMPLED_POINTS and len(shown) < len(plot.x):
        words = thinning_words(f"{len(shown):,}", len(plot.x))
        labels.append(note(words, 1, 1, xref="paper", yref="paper", yanchor="bottom"))
        margin["t"] = 16
    return figure(
        [points(x, y, marker=marker, meta=on_click("pick_row", index[shown]), **hover), *plot.guides],
        xaxis=axis(plot.x_title, x_span, 34, **ticks),
        yaxis=axis(plot.y_title, y_span, 30),
        annotations=labels,
        margin=margin,
    )


def _outermost(every: np.ndarray, sample: np.ndarray) -> Iterable[np.ndarray]:
    """The sample tells where the tails begin, which spares sorting every row."""
    low, high = np.sort(sample)[[OUTERMOST, -OUTERMOST]]
    for tail, sign in ((np.flatnonzero(every <= low), 1), (np.flatnonzero(every >= high), -1)):
        yield tail[np.argpartition(sign * every[tail], OUTERMOST - 1)[:OUTERMOST]]


def _labels(x: np.ndarray, y: np.ndarray, names: list[str], x_span: list[float], y_span: list[float]) -> list[dict]:
    """Each label leans towards the middle, and steps aside from those placed before it."""
    labels, taken = [], list[tuple[float, float, int]]()
    for x_at, y_at, name in zip(x.tolist(), y.tolist(), names, strict=True):
        if np.isfinite([x_at, y_at]).all():
            across, up = (x_at - x_span[0]) / (x_span[1] - x_span[0]), (y_at - y_span[0]) / (y_span[1] - y_span[0])
            side = -1 if across > 0.5 else 1
            middle = across + 0.12 * side
            near = [(height, lift) for other, height, lift in taken if abs(middle - other) < 0.26]
            if (lift := _free_lift(up, near)) is not None:
                taken.append((middle, up, lift))
                anchor = "right" if side < 0 else "left"
                labels.append(note(text(name, 18), x_at, y_at, xanchor=anchor, xshift=6 * side, yshift=12 * lift))
    return labels


def _free_lift(up: float, near: list[tuple[float, int]]) -> int | None:
    """By how many lines to move a label, so that it clears those `near` in a low plot and in a tall one."""
    for lift in (0, -1, 1, -2, 2):
        gaps = (abs((up - height) / line + lift - other) for height, other in near for line in LINE_SHARES)
        if 0.02 < up + max(LINE_SHARES) * lift < 0.97 and all(gap > 0.85 for gap in gaps):
            return lift
    return None
