"""A share for each term: how often it is chosen, or how much weight it holds."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from selector.figures.theme import GUIDE, PALE, STRONG, Figure, Mark, axis, figure, line, note, on_click, points, text
from selector.validation.averaged_model import AveragedModel
from selector.validation.stability import Stability

MOST_UNSCROLLED = 20
FEWEST_LINES = 6
LINE_PIXELS = 17


def stability_plot(found: Stability) -> Figure:
    return _share_plot(found.terms["share"], "Chosen in", found.noise_share)


def importance_plot(average: AveragedModel) -> Figure:
    return _share_plot(average.importance, "Weight of the models with the term")


def _share_plot(shares: pd.Series, title: str, noise: float | None = None) -> Figure:
    """`shares` is by term, largest first. Terms at or below the `noise` yardstick are pale."""
    rows, names = np.arange(len(shares)), [text(term, 22) for term in shares.index]
    colours = np.where(shares > (-1 if noise is None else noise), STRONG, PALE).tolist()
    stems = {"type": "data", "array": [0] * len(rows), "arrayminus": shares.tolist(), "width": 0, "color": PALE}
    hover = [f"{text(term)}: {share:.1%}<br>Click to add or remove it" for term, share in shares.items()]
    # An unseen bar under each line takes its hover and its click.
    targets = {"x": [1] * len(rows), "width": 1, "marker": {"opacity": 0}, "hovertext": hover, "hoverinfo": "text"}
    traces = [
        points(shares, rows, marker={"color": colours, "size": 8}, error_x=stems, hoverinfo="skip"),
        targets
        | {"type": "bar", "orientation": "h", "y": rows.tolist(), "meta": on_click("toggle_term", shares.index)},
    ]
    lines, notes = max(len(rows), FEWEST_LINES), []
    if noise is not None:
        traces.insert(0, line([noise, noise], [-0.7, lines], GUIDE, "dash"))
        notes = [note(f"pure noise, {noise:.0%}", noise, -1, xanchor="left" if noise < 0.5 else "right")]
    top = -0.6 if noise is None else -1.4
    labels = {"tickvals": rows.tolist(), "ticktext": names, "automargin": True}
    return figure(
        traces,
        xaxis=axis(title, [-0.04, 1.05], tickformat=".0%", dtick=0.25, side="top", fixedrange=True),
        yaxis=axis("", [lines - 0.4, top], showgrid=False, fixedrange=True, **labels),
        annotations=notes,
        margin={"l": 48, "r": 10, "t": 36, "b": 2},
        **({"height": LINE_PIXELS * lines + 60} if lines > MOST_UNSCROLLED else {}),
    )


def share_marks(shares: pd.Series, selected: Iterable[str]) -> list[Mark]:
    return [Mark(float(shares[term]), shares.index.get_loc(term)) for term in selected]
