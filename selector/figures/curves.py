"""The best of each size by four criteria, each with its optimum marked."""

import numpy as np
import pandas as pd

from selector.figures.model_points import losses_of, model_points, span_near_optimum
from selector.figures.theme import PALE, STRONG, Figure, Mark, axis, count_axis, figure, line, note
from selector.models.criteria import QUASI, Criterion, lack_of_fit
from selector.search.ranking import Ranking

COMPANIONS = ("bic", "cp", "adj_r2", "aicc", "aic")
PANELS = {"": (0, 0), "2": (0, 1), "3": (1, 0), "4": (1, 1)}
COLUMNS, ROWS = ([0, 0.44], [0.56, 1]), ([0.59, 1], [0, 0.41])
ROOM_FOR_RING = 6  # A model beyond the axis is ringed on the top edge, just under the heading.


def curve_criteria(ranking: Ranking) -> list[Criterion]:
    companions = COMPANIONS if "cp" in ranking.criteria else ("bic", "aic", "r2", "ebic")
    if ranking.yardstick.name in QUASI.values():
        companions = ("qaic", "qbic", "aic", "r2")
    names = dict.fromkeys([ranking.criterion.name, *companions])
    return [ranking.criteria[name] for name in names if ranking.table[name].notna().any()][: len(PANELS)]


def best_of_each_size(models: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """Large factors leave some sizes to poor models alone. A size that fits worse than a smaller one is passed over."""
    order = np.argsort(losses_of(criterion, models), kind="stable")
    leaders = order[np.unique(models["size"].to_numpy()[order], return_index=True)[1]]
    leaders = leaders[models[criterion.name].notna().to_numpy()[leaders]]
    fit = lack_of_fit(models).to_numpy()[leaders]
    return models.iloc[leaders[(fit <= np.minimum.accumulate(fit)) | (leaders == order[0])]]


def criterion_curves(ranking: Ranking) -> Figure:
    traces, labels, axes = [], [], {}
    criteria = curve_criteria(ranking)
    for (number, (row, column)), criterion in zip(PANELS.items(), criteria, strict=False):
        leaders = best_of_each_size(ranking.table, criterion)
        losses = losses_of(criterion, leaders)
        span, is_best = span_near_optimum(criterion, losses), np.arange(len(losses)) == losses.argmin()
        on_panel = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        dot = 6 if len(leaders) < 30 else 3
        traces += [
            line(leaders["size"], leaders[criterion.name], PALE, "solid", **on_panel),
            model_points(leaders[~is_best], "size", criterion, span, color=PALE, size=dot) | on_panel,
            model_points(leaders[is_best], "size", criterion, span, color=STRONG, size=9, symbol="diamond") | on_panel,
        ]
        # A column's lowest panel gives the sizes for both, which leaves room for its heading.
        is_lowest = criterion in criteria[-len(COLUMNS) :]
        placed = {"domain": COLUMNS[column], "anchor": f"y{number}", "showticklabels": is_lowest}
        axes[f"xaxis{number}"] = count_axis("Size, p − 1" * is_lowest, ranking.table["size"], **placed)
        axes[f"yaxis{number}"] = axis("", span, domain=ROWS[row], anchor=f"x{number}", nticks=4)
        heading = f"<b>{criterion.label}</b> best at {leaders['size'][is_best].item()}"
        on_domain = {"xref": f"x{number} domain", "yref": f"y{number} domain"}
        labels.append(note(heading, 0, 1, yanchor="bottom", yshift=ROOM_FOR_RING, **on_domain))
    return figure(traces, annotations=labels, margin={"l": 44, "r": 8, "t": 18 + ROOM_FOR_RING, "b": 36}, **axes)


def curve_marks(ranking: Ranking, model: pd.Series) -> list[Mark]:
    panels = zip(PANELS, curve_criteria(ranking), strict=False)
    return [Mark(model["size"], model[criterion.name], axes=number) for number, criterion in panels]
