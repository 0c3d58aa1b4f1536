"""Real servers in processes of their own, and a tab that talks to them as the page does. The benchmarks use it too."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urljoin

import psutil
import requests

from tests.ui.tab import Tab

ROOT = Path(__file__).resolve().parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return met


def new_session():
    session = requests.Session()
    session.trust_env = False  # No proxy of the environment's.
    return session


def is_healthy(address):
    with suppress(requests.ConnectionError), new_session() as session:
        return session.get(f"{address}health").ok
    return False


@contextmanager
def running(command, settings=None, **options):
    """A process, which ends with all that it started."""
    environment = os.environ | {f"SELECTOR_{name.upper()}": str(value) for name, value in (settings or {}).items()}
    process = psutil.Popen(list(map(str, command)), env=environment, **{"cwd": ROOT} | options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


@contextmanager
def serving(port, settings=None, workers=0, **options):
    """`selector`, or gunicorn with so many workers."""
    command = ["app.py", "--no-browser", "--port", port]
    if workers:
        command = ["-m", "gunicorn", "app:server", "--bind", f"127.0.0.1:{port}", "--workers", workers]
        # A connection for each request, as nginx makes, so that a click goes to whichever worker is free.
        command += ["--threads", 8, "--keep-alive", 0, "--log-level", "warning", "--no-control-socket"]
    with running([sys.executable, *command], settings, stdout=subprocess.DEVNULL, **options) as process:
        wait_until(lambda: process.poll() is not None or is_healthy(f"http://127.0.0.1:{port}/"))
        assert process.poll() is None, "the server did not start"
        yield process


class WebTab(Tab):
    def __init__(self, address, session=None, name="tab"):
        super().__init__(None, name=name)
        self.address, self.session = address, session or new_session()
        self.session.headers["Origin"] = re.match(r"\w+://[^/]+", address)[0]

    def load(self):
        """Fetch all that a browser with an empty cache would, and return its size as sent."""
        page = self.session.get(self.address)
        page.raise_for_status()
        paths = [*re.findall(r'(?:src|href)="([^"]+)"', page.text), "_dash-layout", "_dash-dependencies"]
        paths += ["assets/inter.woff2", "_dash-component-suites/dash_ag_grid/async-community.js"]
        size = 0
        for path in paths:
            with self.session.get(urljoin(self.address, path), stream=True) as response:
                response.raise_for_status()
                size += len(response.raw.read())
        return size

    def send(self, fields):
        response = self.session.post(f"{self.address}respond", json=fields | {"address": self.address})
        response.raise_for_status()
        return response.json()

    def put(self, content, name):
        headers = {"File-Name": quote(name), "Tab": self.name}
        return self.session.put(f"{self.address}upload", content, headers=headers).json()

    def saved(self):
        response = self.session.post(f"{self.address}save/{self.name}", self.state["link"])
        response.raise_for_status()
        return response.content
