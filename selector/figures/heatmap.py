"""Which terms the best models hold: a row per model, best on top, stronger for better."""

from collections.abc import Sequence

import numpy as np

from selector.figures.model_points import clickable
from selector.figures.numbers import score
from selector.figures.theme import STRONG, Figure, Mark, axis, figure, text
from selector.search.ranking import Ranking

MOST_ROWS = 64
ROW_PIXELS = 15
LABEL_PIXELS = 64
FADED = "rgba(44,124,199,0.28)"  # Recedes on light and dark alike.


def subset_heatmap(ranking: Ranking, terms: Sequence[str], named_columns: bool = True) -> Figure:
    models, criterion = ranking.table.head(MOST_ROWS), ranking.criterion
    rows = list(range(len(models)))
    # Near-best models form the solid band, and the others fade by rank.
    shades = np.where(models["near_best"], 1, np.linspace(0.3, 0, len(models))).tolist()
    cells = [
        [shade if term in held else None for term in terms]
        for held, shade in zip(map(set, models["terms"]), shades, strict=True)
    ]
    flags = ["⚠ " if wrong else "" for wrong in models.get("wrong_signs", [()] * len(models))]
    labels = [flag + score(criterion, value) for flag, value in zip(flags, models[criterion.name], strict=True)]
    colours = {"colorscale": [[0, FADED], [1, STRONG]], "zmin": 0, "zmax": 1, "showscale": False}
    heatmap = {"type": "heatmap", "z": cells, "xgap": 2, "ygap": 2, "hoverinfo": "skip", **colours}
    # An unseen bar under each row takes its hover and its click, empty cells included.
    bars = {"type": "bar", "orientation": "h", "x": [len(terms)] * len(rows), "y": rows, "base": -0.5, "width": 1}
    fixed = {"showgrid": False, "fixedrange": True}
    names = {"tickvals": list(range(len(terms))), "ticktext": [text(term, 20) for term in terms], "automargin": True}
    return figure(
        [heatmap, bars | {"marker": {"opacity": 0}} | clickable(models, criterion)],
        xaxis=axis(
            "", [-0.5, len(terms) - 0.5], side="top", **fixed, **(names if named_columns else {"visible": False})
        ),
        yaxis=axis("", [len(rows) - 0.5, -0.5], tickvals=rows, ticktext=labels, **fixed),
        margin={"l": LABEL_PIXELS, "r": 0, "t": 0, "b": 0},
        height=max(ROW_PIXELS * len(rows), 10) + 110 * named_columns,
    )


def heatmap_marks(ranking: Ranking, selected: tuple[str, ...]) -> list[Mark]:
    return [
        Mark(0, row, whole_row=True)
        for row, terms in enumerate(ranking.table["terms"][:MOST_ROWS])
        if terms == selected
    ]
