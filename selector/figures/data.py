"""Figures of the data themselves."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from selector.figures.rows import thinned, thinning_words
from selector.figures.theme import INK, STRONG, Figure, axis, date_ticks, figure, note, padded, points, text, values
from selector.terms.columns import day_name
from selector.terms.problem import Problem
from selector.terms.profile import Profile, closest_columns

MOST_BARS = 30
MOST_WITH_NUMBERS = 12
MATRIX_SAMPLE = 150
# Faint enough to write on, and told apart by the colour-blind.
NEGATIVE, POSITIVE = "rgba(150,110,20,0.7)", "rgba(44,124,199,0.7)"


def distribution(name: str, profile: Profile) -> Figure:
    bar = {"type": "bar", "marker": {"color": STRONG}, "hoverinfo": "text"}
    if profile.levels:
        order = np.sort(np.argsort(-profile.counts, kind="stable")[:MOST_BARS])
        counts, x, names = profile.counts[order], np.arange(len(order)), [profile.levels[at] for at in order]
        title = name if len(order) == len(profile.levels) else f"{name}: the {MOST_BARS} commonest"
        ticks = {"tickvals": values(x), "ticktext": [text(level, 10) for level in names], "automargin": True}
        xaxis = axis(title, [-0.6, len(x) - 0.4], showgrid=False, **ticks)
    else:
        edges, counts = profile.edges, profile.counts
        spell = (lambda day: day_name(round(day))) if profile.kind == "date" else "{:.6g}".format
        x, names = (edges[1:] + edges[:-1]) / 2, [f"{spell(a)} to {spell(b)}" for a, b in pairwise(edges)]
        ticks = date_ticks(edges) if profile.kind == "date" else {}
        xaxis = axis(name, padded(edges, 0.02, 0.02), showgrid=False, **ticks)
    hover = [f"{text(label)}: {count:,}" for label, count in zip(names, counts, strict=True)]
    bar |= {"x": values(x), "y": values(counts), "hovertext": hover}
    return figure([bar], xaxis=xaxis, yaxis=axis("Rows", [0, 1.05 * max(counts.max(), 1)]), bargap=0.08)


def correlation_heatmap(correlations: pd.DataFrame) -> Figure:
    names, count = [text(name, 16) for name in correlations], len(correlations)
    heatmap = {
        "type": "heatmap",
        "z": values(correlations),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, NEGATIVE], [0.5, "rgba(160,170,180,0.08)"], [1, POSITIVE]],
        "colorbar": {"thickness": 10, "outlinewidth": 0, "tickfont": {"size": 10}},
        "hovertext": [[f"{row} and {column}" for column in names] for row in names],
        "hovertemplate": "%{hovertext}: %{z:.4f}<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    }
    if count <= MOST_WITH_NUMBERS:
        heatmap |= {"texttemplate": "%{z:.2f}", "textfont": {"size": 10, "color": INK}}
    ticks = {"tickvals": list(range(count)), "ticktext": names, "automargin": True, "showgrid": False}
    return figure(
        [heatmap],
        xaxis=axis("", [-0.5, count - 0.5], tickangle=-90, **ticks),
        yaxis=axis("", [count - 0.5, -0.5], **ticks),
    )


def scatter_matrix(problem: Problem) -> Figure:
    """Each pair once, below the diagonal; the first column takes the bottom row."""
    columns = closest_columns(problem)
    names = [*columns.columns[1:], columns.columns[0]]
    side, traces, axes, most = len(names) - 1, list[dict](), {}, 0

    def edge(name: str, along: np.ndarray, shown: np.ndarray, named: bool, **more: Any) -> dict[str, Any]:
        dates = date_ticks(along, 1) if problem.is_date(name) else {}
        return axis(name if named else "", padded(along[shown]), 16, showticklabels=named, **more) | dates

    for row in range(side):
        for column in range(row + 1):
            number = str(len(traces) + 1) if traces else ""
            x, y = columns[names[column]].to_numpy(), columns[names[row + 1]].to_numpy()
            shown = thinned(x, y, np.zeros(0, int), MATRIX_SAMPLE)
            most = max(most, len(shown))
            marker = {"color": STRONG, "size": 5 if len(shown) < 100 else 3, "opacity": 0.7}
            traces.append(
                points(x[shown], y[shown], marker=marker, xaxis=f"x{number}", yaxis=f"y{number}", hoverinfo="x+y")
            )
            across, up = [column / side, (column + 0.93) / side], [1 - (row + 1) / side, 1 - (row + 0.07) / side]
            axes[f"xaxis{number}"] = edge(
                names[column], x, shown, row == side - 1, domain=across, anchor=f"y{number}", nticks=4
            )
            axes[f"xaxis{number}"]["ticklabeloverflow"] = "hide past domain"
            axes[f"yaxis{number}"] = edge(
                names[row + 1], y, shown, column == 0, domain=up, anchor=f"x{number}", nticks=5
            )
    words = thinning_words(f"at most {most:,}", len(columns))
    notes = [note(words, 1, 1, xref="paper", yref="paper")] if most < len(columns) else []
    return figure(traces, annotations=notes, margin={"l": 56, "r": 6, "t": 8, "b": 38}, **axes)
