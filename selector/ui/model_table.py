"""The sortable table of models. `assets/model-table.js` sends its clicks and scrolls to the selected row."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from dash_ag_grid import AgGrid

from selector.analysis.analysis import Analysis
from selector.errors import counted
from selector.figures.numbers import decimals_of
from selector.models.criteria import DEVIANCE, PARAMETERS
from selector.models.differences import differences
from selector.models.printing import formula
from selector.ui.components import Markup, Tree, View, card, el, group, markup_view
from selector.ui.grid import GRID_OPTIONS
from selector.ui.headings import in_a_line

LONGEST_SPELLED = 80
SHOWN = ("r2", "adj_r2", "cp", "qaic", "qbic", "aic", "aicc", "bic", "sawa_bic", "ebic", "mse")

LAYOUT = card(
    Markup(id="model-table-head", className="card-head"),
    AgGrid(
        id="model-table",
        getRowId="params.data.id",
        rowData=[],
        columnDefs=[],
        defaultColDef={"resizable": True, "sortingOrder": ["asc", "desc"]},
        dashGridOptions=GRID_OPTIONS | {"rowSelection": {"mode": "singleRow", "checkboxes": False}},
        style={"height": "420px"},
    ),
    Markup(id="model-table-selection"),
    kind="models on-explore",
)


def _names(analysis: Analysis) -> list[str]:
    return [name for name in dict.fromkeys([analysis.criterion.name, *SHOWN]) if name in analysis.ranking.criteria]


def _fit_columns(analysis: Analysis) -> list[str]:
    return [] if analysis.problem.law.is_least_squares else ["deviance"]


def _columns(analysis: Analysis) -> list[dict[str, Any]]:
    number, own = {"type": "rightAligned", "width": 92}, analysis.ranking.criteria
    two_decimals = {"valueFormatter": {"function": "figure(params.value, 2)"}}
    criteria = [
        {
            "field": name,
            "headerName": own[name].label,
            "headerTooltip": in_a_line(own[name]),
            "tooltipField": name,
            "valueFormatter": {"function": f"figure(params.value, {decimals_of(own[name]) or 0})"},
            **number,
            "width": 104 if len(own[name].label) > 6 else 66 if name in ("r2", "cp") else 80,
        }
        for name in _names(analysis)
    ]
    return [
        {"field": "rank", "headerName": "#", **number, "width": 52},
        {"field": "terms", "headerName": "Terms", "tooltipField": "formula", "flex": 1, "minWidth": 440},
        {"field": "standing", "headerName": "Standing", "tooltipField": "standing", "width": 104},
        {"field": "p", "headerName": "p", "headerTooltip": PARAMETERS.meaning, **number, "width": 44},
        *criteria[:1],
        *(
            {"field": name, "headerName": "Deviance", "headerTooltip": in_a_line(DEVIANCE), **two_decimals, **number}
            for name in _fit_columns(analysis)
        ),
        *criteria[1:],
    ]


def _told_apart(terms: tuple[str, ...], winner: tuple[str, ...]) -> str:
    """Models too long for the column would all look alike, so they are given by how they differ from the first."""
    if len(whole := formula(terms)) <= LONGEST_SPELLED or terms == winner:
        return whole
    return min(whole, differences(winner, terms).from_first, key=len)


def _records(analysis: Analysis, models: pd.DataFrame, **more: Iterable) -> list[dict[str, Any]]:
    winner, terms = analysis.ranking.winner, models["terms"].tolist()
    columns = {name: models[name].tolist() for name in ("p", *_fit_columns(analysis), *_names(analysis))}
    columns |= {"terms": [_told_apart(model, winner) for model in terms], "formula": list(map(formula, terms)), **more}
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _rows(analysis: Analysis) -> list[dict[str, Any]]:
    models, complete = analysis.ranking.table, analysis.search.result.complete

    def standing(place: int, near: bool, proven: bool, wrong: tuple[str, ...]) -> str:
        rank = "winner" if not place else "near-best" if near else ""
        certainty = "" if complete else "proven" if proven else "best found"
        return ", ".join(filter(None, ["⚠ sign" if wrong else "", rank, certainty]))

    standings = map(standing, models.index, models["near_best"], models["proven"], models["wrong_signs"], strict=True)
    return _records(analysis, models, id=models["id"].tolist(), rank=range(1, len(models) + 1), standing=standings)


def _selection(analysis: Analysis) -> Tree:
    """A model that the search did not list gets a row of its own on top."""
    (model_id,) = analysis.model_ids([analysis.selected])
    listed = (analysis.ranking.table["id"] == model_id).any()
    unlisted = {"id": [model_id], "standing": ["not listed"]}
    own = [] if listed else _records(analysis, analysis.model.criteria.to_frame().T, **unlisted)
    return el("table-selection", grid="model-table", selected=model_id, unlisted=own)


def _head(analysis: Analysis) -> Tree:
    scope = "every subset" if analysis.n_best is None else f"the {analysis.n_best} best of each size"
    if largest := analysis.max_size:
        scope += f", up to size {largest}"
    count = counted(len(analysis.ranking.table), "model")
    return group(el("h2", "Models"), el("small", f"{count}: {scope}. Click a heading to sort, or a row to select it."))


VIEWS = [
    markup_view("model-table-head", _head),
    View("model-table", "columnDefs", _columns),
    View("model-table", "rowData", _rows, lambda analysis: analysis.ranking_key),
    View(
        "model-table",
        "selectedRows",
        lambda a: {"ids": a.model_ids([a.selected])},
        lambda a: (a.ranking_key, a.selected),
    ),
    markup_view("model-table-selection", _selection),
]
