"""Assembles the dashboard."""

import importlib
import threading
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State
from threadpoolctl import threadpool_limits

from selector.analysis.analysis import Analysis
from selector.analysis.links import from_link
from selector.hosting.site import Site, Visit
from selector.search.subsets import warm_up
from selector.ui import data_rows, frame, predict
from selector.ui.respond import Request, respond
from selector.ui.routes import add_routes, visitor


def create_app(site: Site | None = None) -> Dash:
    site = site or Site()
    # BLAS threads spin while they wait for one another, which is ruinous once a search has the cores.
    threadpool_limits(1, "blas")
    app = Dash(
        __name__,
        title="Selector",
        update_title="",
        assets_folder=str(files("selector.assets")),
        external_scripts=[f"plotly.min.js?v={version('plotly')}"],
        compress=True,
        suppress_callback_exceptions=True,
        add_log_handler=False,
        hooks={"callback_resolved": "(callback, result) => window.selector.resolved(callback, result)"},
    )
    app.layout = frame.layout(site.limits)
    add_routes(app.server, site)

    @app.callback(Output("reply", "data"), Input("request", "data"), prevent_initial_call=True)
    def answer(fields: dict[str, Any]) -> dict[str, Any]:
        request = Request.model_validate(fields)
        return respond(request, Visit(site, visitor(), request.tab))

    app.clientside_callback(
        ClientsideFunction("selector", "receive"), Input("reply", "data"), State("largest-file", "data")
    )

    def analysis_of(link: str) -> Analysis:
        return Analysis(from_link(link), Visit(site, visitor(), ""))

    data_rows.register(app, analysis_of)
    predict.register(app, analysis_of)

    # Both load while the browser is still fetching its scripts.
    threading.Thread(target=importlib.import_module, args=["statsmodels.regression.linear_model"], daemon=True).start()
    warm_up()
    return app
