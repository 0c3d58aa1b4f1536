"""The table's rows in a grid that fetches only those in sight."""

from collections.abc import Callable
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash_ag_grid import AgGrid

from selector.analysis.analysis import Analysis
from selector.analysis.cache import digest
from selector.analysis.links import to_link
from selector.analysis.spec import Spec
from selector.models.printing import shortened
from selector.ui.components import LONG_LETTERS, View
from selector.ui.grid import GRID_OPTIONS

BLOCK_ROWS = 100

LAYOUT = [html.Div(id="rows", className="card")]


def register(app: Dash, analysis_of: Callable[[str], Analysis]) -> None:
    @app.callback(
        Output("row-grid", "getRowsResponse"),
        Input("row-grid", "getRowsRequest"),
        State("row-grid-link", "data"),
        prevent_initial_call=True,
    )
    def fetch_rows(request: dict[str, Any], link: str) -> dict[str, Any]:
        return rows_block(analysis_of(link), request["startRow"], request.get("sortModel", []))


def rows_block(analysis: Analysis, start: int, sorting: list[dict[str, str]]) -> dict[str, Any]:
    typed = analysis.typed
    positions = np.arange(len(typed))
    if sorting and sorting[0]["colId"] == "row":
        positions = positions[:: 1 if sorting[0]["sort"] == "asc" else -1]
    elif sorting:
        column, rising = typed.iloc[:, int(sorting[0]["colId"])], sorting[0]["sort"] == "asc"
        key = ("order", analysis.typed_key, column.name, rising)
        positions = analysis.kept(
            key, lambda: column.sort_values(ascending=rising, kind="stable").index - 1, lambda order: order.nbytes
        )
    block = typed.iloc[positions[start : start + BLOCK_ROWS]]
    excluded, kept, used = set(analysis.spec.data.excluded_rows), analysis.rows.index, analysis.problem.index

    def use(row: int) -> str:
        if row in used:
            return "used"
        return "excluded" if row in excluded else "incomplete" if row in kept else "filtered out"

    cells = {"row": block.index.tolist(), "use": list(map(use, block.index))}
    for place, (_, column) in enumerate(block.items()):
        shown = column if column.dtype.kind in "fiu" else column.astype("str")
        cells[str(place)] = shown.astype(object).where(column.notna(), None).tolist()
    return {
        "rowData": [dict(zip(cells, values, strict=True)) for values in zip(*cells.values(), strict=True)],
        "rowCount": len(typed),
    }


def _rows_link(analysis: Analysis) -> str:
    """Only what decides the rows and their use, so that no other change resets the grid."""
    spec = analysis.spec
    kept = {name: getattr(spec, name) for name in ("source", "response", "family", "event", "exposure", "data")}
    return to_link(Spec(roles=dict.fromkeys(spec.roles, "candidate"), **kept))


def _grid(analysis: Analysis) -> list[Component]:
    columns: list[dict[str, Any]] = [
        {"field": "row", "headerName": "Row", "width": 80, "pinned": "left", "type": "rightAligned"},
        {"field": "use", "headerName": "Use", "width": 100, "pinned": "left", "sortable": False},
    ]
    for place, (name, dtype) in enumerate(analysis.typed.dtypes.items()):
        numeric = {"type": "rightAligned"} if dtype.kind in "fiu" else {}
        shown = shortened(name, LONG_LETTERS)
        heading = {"headerName": shown, "headerTooltip": name, "width": max(120, 8 * len(shown) + 24)}
        columns.append({"field": str(place), **heading, **numeric})
    grid = AgGrid(
        id="row-grid",
        columnDefs=columns,
        rowModelType="infinite",
        rowClassRules={"unused": "params.data && params.data.use != 'used'"},
        dashGridOptions=GRID_OPTIONS
        | {
            "cacheBlockSize": BLOCK_ROWS,
            "maxBlocksInCache": 20,
            "maxConcurrentDatasourceRequests": 1,
            "blockLoadDebounceMillis": 50,
        },
        style={"height": "100%"},
    )
    # A new key mounts a new grid, which forgets the rows that the old one fetched.
    return [
        html.Div([dcc.Store(id="row-grid-link", data=_rows_link(analysis)), grid], key=digest(_rows_link(analysis)))
    ]


VIEWS = [View("rows", "children", _grid, _rows_link)]
