"""`selector [FILE]` serves the dashboard."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from selector import importing
from selector.errors import InputError

USUAL_PORT, ANY_PORT = 8050, 0


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="selector", description="Serve the dashboard for choosing a regression model."
    )
    parser.add_argument(
        "file", nargs="?", type=Path, help="a table or a saved analysis to open in place of the example"
    )
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, help=f"default: {USUAL_PORT}, or a free port if that is taken")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args(arguments)
    ports = [USUAL_PORT, ANY_PORT] if options.port is None else [options.port]
    with importing.for_good():
        from selector.serving import serve  # Late, so that `--help` need not wait for it.
    try:
        serve(options.file, options.host, ports, not options.no_browser)
    except InputError as error:
        sys.exit(f"selector: {error}")
