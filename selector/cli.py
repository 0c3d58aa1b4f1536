"""`selector [FILE]` serves the dashboard."""

import argparse
import logging
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from dash import Dash
from waitress.server import create_server

from selector.errors import InputError
from selector.hosting.site import Site
from selector.ui.app import create_app

USUAL_PORT = 8050
THREADS = 8
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="selector", description="Serve the dashboard for choosing a regression model."
    )
    parser.add_argument("file", nargs="?", type=Path, help="a table to open in place of the example")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, help=f"default: {USUAL_PORT}, or a free port if that is taken")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args(arguments)
    try:
        site = Site()
        if options.file:
            site.open_on(options.file)
        serve(create_app(site), site, _listen(options.host, options.port), options.host, not options.no_browser)
    except InputError as error:
        sys.exit(f"selector: {error}")


def serve(app: Dash, site: Site, listener: socket.socket, host: str, open_browser: bool) -> None:
    if host in LOOPBACK:
        # Refuses pages of other sites whose names were pointed at this machine.
        app.server.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost", "[::1]"]
        app.server.config["COMPRESS_MIMETYPES"] = []  # Nothing crosses a network, so compressing only costs time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app.server, sockets=[listener], threads=THREADS, max_request_body_size=site.limits.file_bytes + 1
    )
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{listener.getsockname()[1]}/"
    print(f"Selector is at {address} (Ctrl-C stops it)", flush=True)
    if open_browser:
        webbrowser.open(address)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that the folder of uploads is removed.
    server.run()


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(host, 0)
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another `--host` or `--port`."
        ) from error
