"""The site's optional password. Its form is served in place of the page, so the link in the address survives it."""

import hmac
import threading

import flask
from cachetools import TTLCache

from selector.hosting.site import Site
from selector.ui.cookies import set_cookie

COOKIE = "selector_pass"
MOST_MISSES = 30  # From one address in a minute. A class may share an address.
FORM = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Selector</title>
<link rel="icon" href="data:,">
<style>
  :root {{ color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }}
  form {{ display: grid; gap: 10px; max-width: 300px; margin: 22vh auto; }}
  h1, p {{ margin: 0; }}
  input, button {{ padding: 6px 10px; font: inherit; }}
</style>
<form method="post">
  <h1>Selector</h1>
  <label for="password">{words}</label>
  <input id="password" name="password" type="password" autocomplete="current-password" required autofocus>
  <button>Open</button>
</form></html>"""


def require_password(server: flask.Flask, site: Site) -> None:
    def pass_for(password: str) -> str:
        return hmac.new(site.store.secret.encode(), password.encode(), "sha256").hexdigest()

    right = pass_for(site.settings.password)
    misses: TTLCache[str | None, int] = TTLCache(10_000, 60)
    lock = threading.Lock()

    @server.before_request
    def ask() -> flask.Response | None:
        request = flask.request
        if request.endpoint == "health":
            return None
        if request.path == "/" and request.method == "POST":
            return try_password(request.form.get("password", "").strip(), request.remote_addr)
        if hmac.compare_digest(request.cookies.get(COOKIE, "").encode(), right.encode()):
            return None
        if request.path != "/":
            flask.abort(403, "This site needs its password. Reload the page to give it.")
        return _form("This site needs a password.", 401)

    def try_password(given: str, address: str | None) -> flask.Response:
        with lock:
            if misses.get(address, 0) >= MOST_MISSES:
                return _form("There have been too many wrong passwords. Wait a minute.", 429)
            if not hmac.compare_digest(pass_for(given), right):
                misses[address] = misses.get(address, 0) + 1
                return _form("That is not the password. Try again.", 401)
        response = flask.Response(
            status=303, headers={"Location": f"./?{flask.request.query_string.decode()}".rstrip("?")}
        )
        set_cookie(response, site.settings, COOKIE, right)
        return response


def _form(words: str, status: int) -> flask.Response:
    return flask.Response(FORM.format(words=words), status)
