"""Estimates side by side: the contest's paired differences, and the bootstrap's optimism."""

import numpy as np

from selector.figures.theme import GUIDE, PALE, STRONG, Figure, axis, figure, line, padded, points, values
from selector.figures.validation import with_legend
from selector.validation.contest import CLEAR_GAP, ENTRANTS, Contest
from selector.validation.shrinkage import Shrinkage
from selector.validation.wording import wording_of

HATCHED = {"shape": "/", "size": 5, "solidity": 0.45}
BINS = 40


def contest_plot(result: Contest) -> Figure:
    """An entrant far behind sits at the edge, as a triangle, so that the close ones can be told apart."""
    table = result.table
    gaps, reach = table["difference"].to_numpy(), CLEAR_GAP * table["difference_error"].fillna(0).to_numpy()
    lowest = max((gaps - reach).min(), min(3 * np.median(gaps - reach), -0.05))
    span = padded([lowest, max(min((gaps + reach).max(), -lowest), 0)])
    beyond, places = gaps < lowest, np.arange(len(table))
    marker = {
        "color": np.where(table["behind"], GUIDE, STRONG).tolist(),
        "symbol": np.select(
            [beyond, places == 0, table["behind"]], ["triangle-left", "diamond", "circle-open"], "circle"
        ).tolist(),
        "size": 9,
    }
    dots = points(
        np.maximum(gaps, lowest),
        places,
        marker=marker,
        error_x={"array": values(np.where(beyond, 0, reach)), "color": PALE, "thickness": 2, "width": 0},
        hovertext=[f"{gap:.4f} ± {half:.4f}" for gap, half in zip(gaps, reach, strict=True)],
        hoverinfo="text",
    )
    rows = [len(table) - 0.5, -0.5]
    names = {"tickvals": values(places), "ticktext": [ENTRANTS[name] for name in table.index]}
    return figure(
        [line([0, 0], rows), dots],
        xaxis=axis(f"{wording_of(result.problem).r2_title} less the leader's", span),
        yaxis=axis("", rows, showgrid=False, **names),
        margin={"l": 112, "r": 10, "t": 4, "b": 36},
    )


def optimism_plot(result: Shrinkage) -> Figure:
    """Each resample's model, scored on its own rows and on the original ones. The gap is the optimism."""
    both = result.resamples[["resample", "original"]].to_numpy()
    low, high = padded([max(np.quantile(both, 0.01), min(-1, both[:, 1].max())), both.max()])
    edges = np.linspace(low, high, BINS + 1)
    counts = [np.histogram(column.clip(low, high), edges)[0] for column in both.T]
    styles = (
        ("On its own resample", {"color": GUIDE, "pattern": HATCHED}),
        (f"On the {'rows left out' if result.out_of_bag else 'original rows'}", {"color": STRONG, "opacity": 0.6}),
    )
    bars = [
        {
            "type": "bar",
            "x": values((edges[1:] + edges[:-1]) / 2),
            "y": values(count),
            "name": name,
            "marker": marker,
            "hovertemplate": "%{y} near %{x:.3f}<extra></extra>",
        }
        for count, (name, marker) in zip(counts, styles, strict=True)
    ]
    return figure(
        bars,
        xaxis=axis(f"{wording_of(result.problem).r2_title} of a resample's model", [low, high], showgrid=False),
        yaxis=axis("Resamples", [0, 1.05 * float(np.max(counts))]),
        barmode="overlay",
        bargap=0.05,
        **with_legend(),
    )
