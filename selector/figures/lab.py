"""The simulation lab's figures, in type that a room can read. A click on a study's mark opens that study."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selector.figures.theme import (
    GUIDE,
    PALE,
    SECOND,
    STRONG,
    Figure,
    axis,
    figure,
    line,
    note,
    on_click,
    padded,
    points,
    values,
)
from selector.simulation.batch import LEVEL
from selector.simulation.noise import FalseFindings
from selector.simulation.recovery import Recovery
from selector.simulation.studies import NOISE, Simulation

Style = tuple[str, str, str]  # A curve's colour, dash and symbol.

MOST_STUDIES_DRAWN, MOST_ESTIMATES_DRAWN, MOST_INTERVALS_DRAWN = 1000, 1500, 100
LARGE = {"size": 15}
KEY_ON_TOP = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": LARGE}
# Criteria that agree when rows are many share a colour. No two rules share a symbol.
RULE_STYLES = {
    "Adjusted R²": (GUIDE, "solid", "triangle-down"),
    "Cp": (SECOND, "dot", "x"),
    "AIC": (SECOND, "solid", "square"),
    "AICc": (SECOND, "dash", "diamond"),
    "BIC": (STRONG, "solid", "circle"),
    "Extended BIC": (STRONG, "dash", "triangle-up"),
}
STEPWISE_STYLE = ("#a05eb5", "solid", "star")


def false_findings_plot(result: FalseFindings) -> Figure:
    table, span = result.table, [0.5, result.counts[-1] + 0.5]

    def curve(name: str, prefix: str, style: Style) -> dict[str, Any]:
        errors = {"array": values(table[f"{prefix}std_error"]), "color": style[0], "width": 0}
        return _curve(name, table.index, table[f"{prefix}significant"], style, "candidates", error_y=errors)

    curves = [curve(result.method.description, "", (STRONG, "solid", "circle"))] * (result.method.name != "full")
    top = max(0.2, min(1.02, 1.15 * table[["significant", "full_significant"]].max(axis=None)))
    return _figure(
        [
            *curves,
            curve("the full model", "full_", (SECOND, "solid", "square")),
            line(span, [LEVEL] * 2, name=f"the {LEVEL:.0%} promised"),
        ],
        _axis("Candidates, all of them noise", span, tickvals=result.counts, showgrid=False),
        _axis(f"Studies with p < {LEVEL}", [0, top], tickformat=".0%"),
        legend=KEY_ON_TOP,
    )


def studies_grid(result: FalseFindings, planned: int) -> Figure:
    """A square for each study with the most candidates, leaving room for those of the `planned` still to come."""
    p, room = result.p_values[:MOST_STUDIES_DRAWN, -1], min(planned, MOST_STUDIES_DRAWN)
    across = 25 if room > 200 else 10
    numbers = np.arange(1, math.ceil(room / across) * across + 1)
    shades = [*(1 * (p < LEVEL)).tolist(), *[None] * (len(numbers) - len(p))]
    words = [f"Study {n}: " + ("no term chosen" if math.isnan(v) else f"p = {v:.2g}") for n, v in enumerate(p, 1)]
    # A heatmap's cells fill whatever room the card has, which markers would not.
    squares = {
        "type": "heatmap",
        "x": values((numbers - 1) % across),
        "y": values((numbers - 1) // across),
        "z": shades,
        "text": words + [""] * (len(numbers) - len(p)),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "rgba(159,178,196,0.2)"], [1, STRONG]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "hovertemplate": "%{text}<extra></extra>",
        "meta": on_click("open_study", numbers[: len(p)]),
    }
    hidden = {"visible": False, "fixedrange": True}
    margin = dict.fromkeys("lrtb", 4)
    return figure([squares], xaxis=hidden, yaxis=hidden | {"autorange": "reversed"}, margin=margin)


def r2_plot(result: Simulation) -> Figure:
    reported, earned = result.r2[:MOST_STUDIES_DRAWN], result.new_r2[:MOST_STUDIES_DRAWN]
    truth = result.scenario.true_r2
    across, up = padded(np.r_[reported, truth]), padded(np.r_[earned, truth], below=0.12)
    hover = "reports %{x:.3f}, earns %{y:.3f}"
    return _figure(
        [
            _studies(np.arange(len(reported)), reported, earned, hover, STRONG),
            line(across, across),
            line([truth] * 2, up, SECOND, "solid"),
        ],
        _axis("R² that the study reports", across),
        _axis("R² of its model on new data", up),
        annotations=[
            note(f"The truth, {truth:.3f}", truth, up[0], xanchor="left", yanchor="bottom", xshift=4, font=LARGE)
        ],
    )


def coefficients_plot(result: Simulation) -> Figure:
    """A strip for each true term and one for noise, of the estimates in the studies that chose it."""
    shown = max(1, int(np.searchsorted(result.chosen.sum(axis=1).cumsum(), MOST_ESTIMATES_DRAWN, side="right")))
    strip = np.zeros(result.scenario.candidates)
    for place, columns in enumerate(result.groups.values()):
        strip[columns] = place
    studies, columns = np.nonzero(result.chosen[:shown])
    estimates, table = result.estimates[studies, columns], result.terms
    # Irrational steps spread the dots evenly, and each stays put as more studies arrive.
    scatter = 0.6 * ((studies * 0.618034 + columns * 0.414214) % 1 - 0.5)
    places, real = np.arange(len(table)), table.index != NOISE
    ticks = np.repeat(table["true"], 3), (places[:, None] + [-0.42, 0.42, np.nan]).ravel()
    truth = points(*ticks, name="the truth", mode="lines", line={"color": SECOND, "width": 4}, hoverinfo="skip")
    diamond = {"symbol": "diamond", "size": 15, "color": STRONG, "line": {"color": "#fff", "width": 1}}
    return _figure(
        [
            _studies(studies, estimates, strip[columns] + scatter, "%{x:.3f}", PALE),
            points(table["estimate"][real], places[real], name="mean when chosen", marker=diamond, hoverinfo="skip"),
            truth,
        ],
        _axis("Coefficient, in the studies that chose the term", padded(np.r_[estimates, table["true"], 0])),
        _axis("", [len(table) - 0.5, -0.5], tickvals=values(places), ticktext=list(table.index), showgrid=False),
        legend=KEY_ON_TOP,
    )


def intervals_plot(result: Simulation, group: str) -> Figure:
    """The first intervals reported for one true term, or for the noise terms."""
    columns = result.groups[group]
    studies, places = (found[:MOST_INTERVALS_DRAWN] for found in np.nonzero(result.chosen[:, columns]))
    estimates, margins = result.estimates[studies, columns[places]], result.margins[studies, columns[places]]
    covers, truth = result.covers()[studies, columns[places]], result.scenario.coefficients[columns[0]]
    order, span = np.arange(1, len(studies) + 1), [0, max(len(studies), 10) + 1]
    title = f"Coefficient of {'a noise term' if group == NOISE else group}"

    def bars(name: str, which: np.ndarray, colour: str, symbol: str) -> dict[str, Any]:
        errors = {"array": values(margins[which]), "color": colour, "width": 0, "thickness": 3}
        trace = _studies(studies[which], order[which], estimates[which], "%{y:.3f}", colour, error_y=errors)
        trace["marker"]["symbol"] = symbol
        return trace | {"name": f"{name} ({which.sum()})", "showlegend": True}

    return _figure(
        [
            bars("holds the truth", covers, PALE, "circle"),
            bars("misses it", ~covers, STRONG, "x"),
            points(span, [truth] * 2, name="the truth", mode="lines", line={"color": SECOND}, hoverinfo="skip"),
        ],
        _axis("Intervals, in the order reported", span, showgrid=False),
        _axis(title, padded(np.r_[estimates - margins, estimates + margins, truth])),
        legend=KEY_ON_TOP,
    )


def recovery_plot(result: Recovery) -> Figure:
    curves = [
        _curve(rule, result.counts, shares, RULE_STYLES.get(rule, STEPWISE_STYLE), "rows")
        for rule, shares in result.table.items()
    ]
    return _figure(
        curves,
        _axis("Rows", padded(np.log10(result.counts)), type="log", tickvals=result.counts, tickformat=",d"),
        _axis("True model found", [-0.02, 1.03], tickformat=".0%"),
        legend=KEY_ON_TOP | {"itemwidth": 44},
    )


def _curve(name: str, x: ArrayLike, y: ArrayLike, style: Style, unit: str, **more: Any) -> dict[str, Any]:
    colour, dash, symbol = style
    look = {"line": {"color": colour, "width": 3, "dash": dash}, "marker": {"size": 10, "symbol": symbol}}
    hover = f"{name}, %{{x}} {unit}: %{{y:.1%}}<extra></extra>"
    return points(x, y, name=name, mode="lines+markers", hovertemplate=hover, **look, **more)


def _studies(places: np.ndarray, x: ArrayLike, y: ArrayLike, hover: str, colour: str, **more: Any) -> dict[str, Any]:
    return points(
        x,
        y,
        customdata=values(places + 1),
        hovertemplate=f"Study %{{customdata}}: {hover}<extra></extra>",
        meta=on_click("open_study", places + 1),
        marker={"color": colour, "size": 7, "opacity": 0.75},
        showlegend=False,
        **more,
    )


def _axis(title: str, span: Sequence[float], **more: Any) -> dict[str, Any]:
    return axis(title, span, tickfont=LARGE, **more) | {"title": {"text": title, "standoff": 8, "font": LARGE}}


def _figure(traces: list[dict[str, Any]], across: dict, up: dict, **layout: Any) -> Figure:
    margin = {"l": 70, "r": 14, "t": 8, "b": 52}
    return figure(traces, xaxis=across, yaxis=up, showlegend="legend" in layout, margin=margin, **layout)
