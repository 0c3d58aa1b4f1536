"""Assembles the dashboard."""

import re
import sys
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import flask
from dash import ClientsideFunction, Dash, Input
from threadpoolctl import threadpool_limits

from selector.analysis.analysis import Analysis
from selector.analysis.links import from_link
from selector.hosting.site import Site, Visit
from selector.ui import data_rows, export, frame, loading
from selector.ui.compression import compress_responses
from selector.ui.cookies import remember_visitors, visitor
from selector.ui.guards import add_guards
from selector.ui.password import require_password
from selector.ui.routes import add_routes

SWITCH_SECONDS = 0.001


class _Dash(Dash):
    def interpolate_index(self, *parts: Any, **named: Any) -> str:
        """Without Dash's polyfill for Internet Explorer, which swaps built-in functions for slower ones."""
        return re.sub(r"<script [^>]*/polyfill@[^>]*></script>", "", super().interpolate_index(*parts, **named))


def create_app(site: Site | None = None) -> Dash:
    site = site or Site()
    # BLAS threads spin while they wait for one another, which is ruinous once a search has the cores.
    threadpool_limits(1, "blas")
    # A click gives up the GIL at every array or query, and would wait 5 ms for a job to hand it back.
    sys.setswitchinterval(SWITCH_SECONDS)
    server = flask.Flask(__name__)
    app = _Dash(
        __name__,
        server=False,
        requests_pathname_prefix=site.settings.prefix if site.settings.url else None,
        title="Selector",
        update_title="",
        assets_folder=str(files("selector.assets")),
        external_scripts=[f"plotly.min.js?v={version('plotly')}"],
        suppress_callback_exceptions=True,
        add_log_handler=False,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">')
    app.layout = frame.layout(site.limits)
    compress_responses(server, site.cache)
    add_guards(server, site, app.csp_hashes())  # Before Dash's own hooks, which a refused request must not reach.
    if site.settings.password:
        require_password(server, site)
    remember_visitors(server, site.settings)
    app.init_app(server)
    add_routes(server, site)
    app.clientside_callback(ClientsideFunction("selector", "begin"), Input("largest-file", "data"))

    def analysis_of(link: str) -> Analysis:
        return Analysis(from_link(link), Visit(site, visitor(), ""))

    data_rows.register(app, analysis_of)
    export.register(app.server, lambda tab: Visit(site, visitor(), tab))

    loading.begin()
    return app
