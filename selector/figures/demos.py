"""The figures of the demonstrations."""

import numpy as np
import pandas as pd

from selector.figures.curves import COLUMNS, PANELS, ROWS
from selector.figures.numbers import brief, fixed
from selector.figures.rows import thinned, thinning_words
from selector.figures.theme import (
    GUIDE,
    PALE,
    SECOND,
    STRONG,
    Figure,
    Mark,
    axis,
    count_axis,
    figure,
    line,
    note,
    on_click,
    padded,
    points,
    text,
    values,
)
from selector.figures.validation import with_legend
from selector.models.criteria import CRITERIA
from selector.models.printing import formula

MOST_LABELLED_REIGNS = 6
MOST_CONTROLS = 12


def change_text(name: str, change: float) -> str:
    """With enough digits to show what one worthless term does."""
    return "+" * bool(change > 0) + fixed(change, 6 if CRITERIA[name].larger_is_better else 2)


def sequence_plot(models: pd.DataFrame, changes: pd.DataFrame, shown: int) -> Figure:
    """The axes leave room for the models still to come. A last change is often too small to see, so it is written."""
    traces, labels, axes = [], [], dict[str, object]()
    so_far = models.loc[1:shown]
    for (number, (row, column)), name in zip(PANELS.items(), changes, strict=True):
        on_panel, criterion = {"xaxis": f"x{number}", "yaxis": f"y{number}"}, CRITERIA[name]
        moves = changes.loc[1:shown, name].to_numpy()
        worse = moves < 0 if criterion.larger_is_better else moves > 0
        marker = {"size": 9, "color": STRONG, "symbol": np.where(worse, "x", "circle").tolist()}
        hover = [f"+ {text(term)}<br>{value:.8g}" for term, value in zip(so_far["added"], so_far[name], strict=True)]
        dots = points(so_far.index, so_far[name], marker=marker, hovertext=hover, hoverinfo="text", **on_panel)
        traces += [
            line(so_far.index, so_far[name], PALE, "solid", **on_panel),
            dots | {"meta": on_click("add_in_sequence", so_far.index)},
        ]
        title = "Terms added" if row else ""
        across = count_axis(title, models.index[1:], domain=COLUMNS[column], anchor=f"y{number}", showgrid=False)
        up = axis("", padded(models[name].iloc[1:], 0.1, 0.1), domain=ROWS[row], anchor=f"x{number}", nticks=4)
        axes |= {f"xaxis{number}": across, f"yaxis{number}": up}
        verdict = f"{change_text(name, moves[-1])}, {'worse' if worse[-1] else 'better'}"
        heading = f"<b>{criterion.label}</b> {verdict if shown > 1 and np.isfinite(moves[-1]) else ''}"
        labels.append(note(heading, 0, 1, xref=f"x{number} domain", yref=f"y{number} domain", yanchor="bottom"))
    labels = [label | {"font": {"size": 11}, "xanchor": "left", "xshift": -32} for label in labels]
    return figure(traces, annotations=labels, margin={"l": 44, "r": 8, "t": 20, "b": 36}, **axes)


def sequence_marks(models: pd.DataFrame, names: list[str], selected: tuple[str, ...]) -> list[Mark]:
    same = models[[terms == selected for terms in models["terms"]]]
    return [Mark(at, same.loc[at, name], axes=n) for at in same.index for n, name in zip(PANELS, names, strict=True)]


def penalty_plot(reigns: pd.DataFrame, prices: dict[str, float], highest: float) -> Figure:
    """The winner's size as a staircase over the price."""
    shown = reigns[reigns["lowest"] < highest]
    ends = np.c_[shown["lowest"], shown["highest"].clip(upper=highest)]
    sizes = count_axis("Size of the winner", [shown["size"].min(), shown["size"].max()])
    sizes["range"][1] += 0.3
    stairs = line(ends.ravel(), np.repeat(shown["size"].to_numpy(), 2), STRONG, "solid")
    stairs["line"]["width"] = 3
    names = [text(formula(terms, 8), 120) for terms in shown["terms"]]
    treads = points(ends.mean(axis=1), shown["size"], marker={"opacity": 0}, hovertext=names, hoverinfo="text")
    labels = [
        note(f"<b>{CRITERIA[name].label}</b>", at, 1, yref="paper", yanchor="bottom") for name, at in prices.items()
    ]
    if len(shown) <= MOST_LABELLED_REIGNS:
        labels += [
            note(text(formula(terms, 4), 44), start, size, xanchor="left", yanchor="bottom", xshift=4, yshift=9)
            for terms, start, size in zip(shown["terms"], ends[:, 0], shown["size"], strict=True)
        ]
    return figure(
        [*(line([at, at], sizes["range"]) for at in prices.values()), stairs, treads],
        xaxis=axis("Price of a parameter", [-0.02 * highest, highest], showgrid=False),
        yaxis=sizes,
        annotations=labels,
        margin={"l": 48, "r": 10, "t": 18, "b": 36},
    )


def control_plot(term: str, estimate: float, biases: pd.DataFrame) -> Figure:
    shown = biases.loc[biases["bias"].abs().nlargest(MOST_CONTROLS).index]
    estimates, places = np.r_[estimate, shown["estimate"]], np.arange(len(shown) + 1)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values(estimates),
        "y": values(places),
        "width": 0.5,
        "marker": {"color": [STRONG, *[PALE] * len(shown)]},
        "text": [brief(value, 5) for value in estimates],
        "textposition": "outside",
        "cliponaxis": False,
        "textfont": {"color": GUIDE},
        "hoverinfo": "skip",
    }
    rows, names = [len(shown) + 0.5, -0.5], ["With its controls", *(f"Without {text(n, 16)}" for n in shown.index)]
    return figure(
        [bars, line([0, 0], rows, dash="solid")],
        xaxis=axis(f"Coefficient of {term}", padded(np.r_[0, estimates], 0.5, 0.5), nticks=5),
        yaxis=axis("", rows, showgrid=False, tickvals=values(places), ticktext=names),
        margin={"l": 130, "r": 10, "t": 4, "b": 36},
    )


def herzberg_plot(estimates: pd.DataFrame) -> Figure:
    curves = {
        "r2": ("As fitted", GUIDE, "dot"),
        "fixed": ("Same X", SECOND, "dash"),
        "random": ("New rows", STRONG, "solid"),
    }
    hover = {
        "customdata": values(estimates["ratio"]),
        "hovertemplate": "n/k %{customdata:.3~g}: %{y:.3f}<extra></extra>",
    }
    traces = [
        points(np.log10(estimates["ratio"]), estimates[column], mode="lines", name=name, **hover)
        | {"line": {"color": colour, "width": 2.5, "dash": dash}}
        for column, (name, colour, dash) in curves.items()
    ]
    ticks = [2, 5, 10, 20, 50, 100, 1000, 10_000, 100_000]
    named = {"tickvals": values(np.log10(ticks)), "ticktext": [f"{tick:,}" for tick in ticks]}
    r2 = estimates["r2"].iloc[0]
    return figure(
        traces,
        xaxis=axis("Rows per predictor, n/k", padded(np.log10(estimates["ratio"]), 0.02, 0.02), **named),
        yaxis=axis("R²", padded([max(np.nan_to_num(estimates["random"].min()), r2 - 1), r2])),
        **with_legend(),
    )


def herzberg_marks(own: pd.Series) -> list[Mark]:
    return [Mark(np.log10(own["ratio"]), own["random"], f"These rows: {fixed(own['random'], 3)}")]


def drawn_folds_plot(predictions: pd.DataFrame, folds: list[str], response: str) -> Figure:
    """The held-out predictions of these folds, the last of them solid, on axes that will hold every fold."""
    kept = thinned(predictions["honest"].to_numpy(), predictions["observed"].to_numpy(), np.zeros(0, np.intp))
    rows, span = predictions.iloc[kept], padded(predictions[["observed", "honest"]])
    size, hover = 9 if len(rows) < 120 else 5, "observed %{x:.6~g}, predicted %{y:.6~g}<extra></extra>"
    traces = [line(span, span, showlegend=False)]
    for name, colour, symbol, among in (
        ("Earlier folds", GUIDE, "circle-open", folds[:-1]),
        (f"Fold {text(folds[-1])}", STRONG, "circle", folds[-1:]),
    ):
        held, marker = rows[rows["fold"].isin(among)], {"color": colour, "size": size, "symbol": symbol}
        traces.append(points(held["observed"], held["honest"], name=name, marker=marker, hovertemplate=hover))
    words = thinning_words(f"{len(rows):,}", len(predictions))
    return figure(
        traces,
        xaxis=axis(f"Observed {response}", padded(predictions["observed"])),
        yaxis=axis("Predicted while hidden", padded(predictions["honest"])),
        annotations=[note(words, 1, 0, xref="paper", yref="paper", yanchor="bottom")] * (len(rows) < len(predictions)),
        **with_legend(),
    )
