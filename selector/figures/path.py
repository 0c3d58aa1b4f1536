"""A stepwise path drawn against the best subsets, so that a miss shows as a gap."""

import numpy as np
import pandas as pd

from selector.figures.curves import best_of_each_size
from selector.figures.model_points import losses_of, model_points, span_near_optimum
from selector.figures.theme import PALE, SECOND, SMALL, STRONG, Figure, axis, count_axis, figure, line, on_click
from selector.search.ranking import Ranking

MOST_NUMBERED_STEPS = 30


def path_plot(ranking: Ranking, steps: pd.DataFrame) -> Figure:
    """`steps` holds the start and the model after each step, with the ranking's criterion."""
    criterion = ranking.criterion
    leaders = best_of_each_size(ranking.table, criterion)
    in_reach = leaders[leaders["size"] <= max(steps["size"].iloc[-1], ranking.table["size"].iloc[0]) + 2]
    span = span_near_optimum(criterion, losses_of(criterion, in_reach), must_show=losses_of(criterion, steps)[-1])
    is_winner = leaders["terms"].map(lambda terms: terms == ranking.winner).to_numpy(dtype=bool)
    walk = model_points(steps, "size", criterion, span, color=SECOND, size=6, symbol="square")
    walk |= {"meta": on_click("go_to_step", np.arange(len(steps)))}
    if len(steps) <= MOST_NUMBERED_STEPS:
        at_top = np.array(walk["y"]) > span[1] - 0.1 * (span[1] - span[0])
        places = np.where(at_top, "bottom center", "top right").tolist()
        walk |= {
            "mode": "markers+text",
            "text": list(map(str, range(len(steps)))),
            "textfont": SMALL,
            "textposition": places,
        }
    traces = [
        line(leaders["size"], leaders[criterion.name], PALE, "solid"),
        line(steps["size"], steps[criterion.name], SECOND, "dash"),
        model_points(leaders[~is_winner], "size", criterion, span, color=PALE, size=11 if len(leaders) < 30 else 5),
        model_points(leaders[is_winner], "size", criterion, span, color=STRONG, size=13, symbol="diamond"),
        walk,
    ]
    xaxis = count_axis("Size, p − 1", np.r_[leaders["size"], steps["size"]], showgrid=False)
    return figure(traces, xaxis=xaxis, yaxis=axis(criterion.label, span), margin={"l": 56, "r": 10, "t": 8, "b": 36})
