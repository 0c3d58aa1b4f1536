"""The server's addresses besides Dash's own."""

import shutil
import tempfile
from importlib.resources import files
from typing import IO, Any
from urllib.parse import unquote

import flask
from plotly.io.json import to_json_plotly
from pydantic import ValidationError
from sqlalchemy import select

from selector.analysis.analysis import Analysis
from selector.analysis.links import from_link
from selector.errors import InputError
from selector.hosting import saved, sharing
from selector.hosting.schema import facts
from selector.hosting.site import Site, Visit
from selector.hosting.store import StoreTrouble, full_disk_explained
from selector.hosting.uploads import CHUNK_BYTES
from selector.ui import loading
from selector.ui.cookies import visitor
from selector.ui.respond import Request, respond

A_YEAR = 365 * 24 * 3600
COMPILE_AT_ONCE = b"//# allFunctionsCalledOnLoad\n"  # Chromium then compiles it off the page's thread.
TAB = "<string(maxlength=64):tab>"


def add_routes(server: flask.Flask, site: Site) -> None:
    def scratch_file() -> IO[bytes]:
        return tempfile.SpooledTemporaryFile(CHUNK_BYTES, dir=str(site.store.folder) if site.store.folder else None)

    @server.post("/respond")
    def answer() -> flask.Response:
        """Not a callback, since Dash would spend a fifth of a click's time on telling every component of it."""
        try:
            request = Request.model_validate(flask.request.get_json())
        except ValidationError:
            flask.abort(400, "Selector could not read that request. Reload the page.")
        with site.runner.traffic.click():
            reply = respond(request, Visit(site, visitor(), request.tab))
        loading.answered.set()
        return flask.Response(to_json_plotly(reply), mimetype="application/json")

    @server.put("/upload")
    def upload() -> tuple[dict[str, str], int]:
        """The file's name and the tab come as headers, which proxies do not log."""
        request = flask.request
        name, tab = unquote(request.headers.get("File-Name", ""))[:200], request.headers.get("Tab", "")[:64]
        request.max_content_length = saved.largest(site.limits.file_bytes)
        try:
            if not name.lower().endswith(saved.SUFFIX):
                site.limits.check_size(request.content_length or 0)
            with full_disk_explained(), scratch_file() as copy:
                shutil.copyfileobj(request.stream, copy, CHUNK_BYTES)
                copy.seek(0)
                return sharing.upload(Visit(site, visitor(), tab), copy, name), 200
        except InputError as error:
            return {"error": str(error)}, 507 if isinstance(error, StoreTrouble) else 413

    @server.post(f"/save/{TAB}")
    def save(tab: str) -> Any:
        visit, copy = Visit(site, visitor(), tab), scratch_file()
        try:
            with full_disk_explained():
                sharing.save(visit, Analysis(from_link(flask.request.get_data(as_text=True)), visit), copy)
        except InputError as error:
            copy.close()
            flask.abort(400, str(error))
        copy.seek(0)
        return flask.send_file(copy, "application/zip", as_attachment=True, download_name=f"analysis{saved.SUFFIX}")

    @server.post(f"/leave/{TAB}")
    def leave(tab: str) -> tuple[str, int]:
        Visit(site, visitor(), tab).follower.leave()
        return "", 204

    @server.get("/health")
    def health() -> dict[str, str]:
        site.store.rows(select(facts.c.name))
        return {"status": "ok"}

    @server.get("/plotly.min.js")
    def plotly_script() -> flask.Response:
        script = COMPILE_AT_ONCE + (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
        return flask.Response(script, mimetype="text/javascript", headers={"Cache-Control": f"max-age={A_YEAR}"})
