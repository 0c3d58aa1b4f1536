"""Serves the dashboard from this process, with waitress."""

import logging
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import ifaddr
from dash import Dash
from waitress.server import create_server

from selector.errors import InputError
from selector.hosting import saved
from selector.hosting.settings import Settings
from selector.hosting.site import Site
from selector.search.kernel import loader
from selector.ui import compression
from selector.ui.app import create_app

THREADS = 64  # Clicks wait for their turn on these, and scripts should not wait behind them.
CONNECTIONS = 480  # Each browser in a class holds up to six.
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve(file: Path | None, host: str, ports: Sequence[int], open_browser: bool) -> None:
    """On the first of the ports that is free, until the process is stopped."""
    site = Site(_settings(host))
    if file:
        site.open_on(file)
    app = create_app(site)
    if file:
        loader.kernel()  # Its first screen is likely to need this, unlike the example's.
    _run(app, site, _listen(host, *ports), host, open_browser)


def _run(app: Dash, site: Site, listener: socket.socket, host: str, open_browser: bool) -> None:
    port = listener.getsockname()[1]
    if host in EVERY_ADDRESS:
        site.address = site.address or next((f"http://{ip}:{port}/" for ip in _network_addresses()), "")
    if host in LOOPBACK and not site.settings.url:
        app.server.config[compression.SWITCH] = False  # Nothing crosses a network, so compressing only costs time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app.server,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        recv_bytes=1 << 20,
        asyncore_use_poll=True,
        max_request_body_size=saved.largest(site.limits.file_bytes),
    )
    shown = EVERY_ADDRESS.get(host, f"[{host}]" if ":" in host else host)
    address = site.settings.url or f"http://{shown}:{port}/"
    print(f"Selector is at {address} (Ctrl-C stops it)", flush=True)
    if site.address not in ("", address):
        print(f"Others on your network reach it at {site.address}", flush=True)
    if open_browser:
        webbrowser.open(address)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that a file given here is taken out of the store.
    server.run()


def _settings(host: str) -> Settings:
    settings = Settings.from_environment(loopback=host in LOOPBACK)
    return settings if ":" in host else settings.model_copy(update={"hosts": f"{settings.hosts},{host}"})


def _network_addresses() -> list[str]:
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    return [ip for ip in found if isinstance(ip, str) and not ip.startswith(("127.", "169.254."))]


def _listen(host: str, port: int, *others: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        if others:
            return _listen(host, *others)
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another `--host` or `--port`."
        ) from error
