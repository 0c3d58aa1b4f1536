"""The server's addresses besides Dash's own, and the cookie that tells one visitor's uploads from another's."""

import secrets
from importlib.resources import files

import flask

from selector.errors import InputError
from selector.hosting.site import Site, Visit

COOKIE = "selector_visitor"
A_YEAR = 365 * 24 * 3600


def visitor() -> str:
    if "visitor" not in flask.g:
        flask.g.visitor = flask.request.cookies.get(COOKIE) or secrets.token_urlsafe(24)
    return flask.g.visitor


def add_routes(server: flask.Flask, site: Site) -> None:
    @server.after_request
    def remember_visitor(response: flask.Response) -> flask.Response:
        if "visitor" in flask.g and COOKIE not in flask.request.cookies:
            secure = flask.request.is_secure
            response.set_cookie(COOKIE, visitor(), A_YEAR, httponly=True, samesite="Lax", secure=secure)
        return response

    @server.put("/upload")
    def upload() -> tuple[dict[str, str], int]:
        """PUT, because another site's page cannot send one without our leave."""
        try:
            site.limits.check_size(flask.request.content_length or 0)
            return {"id": site.uploads.save(visitor(), flask.request.stream)}, 200
        except InputError as error:
            return {"error": str(error)}, 413
        except OSError:
            return {"error": "The server could not store the file. Its disk may be full."}, 507

    @server.post("/leave/<tab>")
    def leave(tab: str) -> tuple[str, int]:
        leaving = Visit(site, visitor(), tab).tab
        site.searches.forget(leaving)
        site.jobs.forget(leaving)
        return "", 204

    @server.get("/plotly.min.js")
    def plotly_script() -> flask.Response:
        return flask.send_file(str(files("plotly") / "package_data" / "plotly.min.js"), max_age=A_YEAR)
