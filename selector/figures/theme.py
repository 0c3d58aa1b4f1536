"""One look for every figure.

Figures are built as plain dictionaries, which is some ten times quicker than through plotly's classes. The colours
are middle tones that read on light and dark alike. None is the accent, which the page keeps for "selected".
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selector.figures.ticks import with_room_for_ticks
from selector.models.printing import shortened
from selector.terms.columns import day_name

Figure = dict[str, Any]

STRONG, GUIDE, INK, GRID = "#2c7cc7", "#7d8894", "#3b4550", "#e9edf1"
PALE = "rgba(117,141,164,0.7)"  # The page shows through, so it recedes on a dark one too.
SECOND = "#1a9176"
FONT = "Inter, system-ui, sans-serif"
SMALL, HOVER_FONT = {"size": 10}, {"family": FONT, "size": 12, "color": "#fff"}


@dataclass(frozen=True)
class Mark:
    """Where the page should ring a point, on the numbered pair of axes, without redrawing the figure."""

    x: float
    y: float
    label: str = ""
    axes: str = ""
    whole_row: bool = False


@lru_cache(maxsize=16_384, typed=True)
def text(words: object, most: int = 60) -> str:
    """A user's words made inert in a plot's markup and templates, and shortened in the middle."""
    return escape(shortened(str(words), most), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def values(array: ArrayLike) -> list:
    return np.asarray(array).tolist()


def padded(array: ArrayLike, below: float = 0.06, above: float = 0.06) -> list[float]:
    numbers = np.asarray(array, dtype=float)
    numbers = numbers[np.isfinite(numbers)]
    low, high = (float(numbers.min()), float(numbers.max())) if numbers.size else (0.0, 0.0)
    span = high - low if high - low > 1e-12 * abs(high) else 10 * (abs(high) / 10 or 0.1)
    return [low - below * span, high + above * span]


def axis(title: str, span: Sequence[float], letters: int = 44, /, **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": text(title, letters), "standoff": 4, "font": {"size": 11}},
        "range": list(span),
        "gridcolor": GRID,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 3,
        "tickfont": SMALL,
        "exponentformat": "B",
        **more,
    }


def date_ticks(days: ArrayLike, count: int = 3) -> dict[str, Any]:
    """Models count dates in days; an axis names them."""
    first, last = padded(days, -0.12, -0.12)
    places = np.unique(np.linspace(first, last, count).round())
    return {"tickvals": values(places), "ticktext": list(map(day_name, places))}


def count_axis(title: str, counts: ArrayLike, **more: Any) -> dict[str, Any]:
    low, high = int(np.asarray(counts).min()), int(np.asarray(counts).max())
    margin = max(0.5, (high - low) / 25)
    return axis(title, [low - margin, high + margin], **({"dtick": 1} if high - low < 9 else {}), **more)


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    base = {
        "font": {"family": FONT, "size": 11, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 48, "r": 10, "t": 8, "b": 36},
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#232b33", "bordercolor": GUIDE, "font": HOVER_FONT, "align": "left"},
    }
    # Otherwise plotly measures every label, in case it runs off the figure, which takes longer than drawing it.
    unmeasured = {name: {"ticklabeloverflow": "allow"} | layout[name] for name in layout if name.startswith("yaxis")}
    return {"data": traces, "layout": with_room_for_ticks(base | layout | unmeasured)}


def points(x: ArrayLike, y: ArrayLike, **more: Any) -> dict[str, Any]:
    return {"type": "scatter", "mode": "markers", "x": values(x), "y": values(y), **more}


def line(x: ArrayLike, y: ArrayLike, color: str = GUIDE, dash: str = "dot", **more: Any) -> dict[str, Any]:
    style = {"color": color, "width": 1.25, "dash": dash}
    return points(x, y, mode="lines", line=style, hoverinfo="skip", **more)


def note(words: str, x: float, y: float, **more: Any) -> dict[str, Any]:
    return {"text": words, "x": x, "y": y, "showarrow": False, "font": SMALL, **more}


def on_click(edit: str, arguments: ArrayLike) -> dict[str, Any]:
    """A trace's `meta`: the edit that a click on one of its points asks for, and each point's argument."""
    return {"edit": edit, "arguments": values(arguments)}
