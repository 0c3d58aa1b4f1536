"""Starts an installed `selector`, and checks that it serves every script and style, and an example's results."""

import json
import re
import subprocess
import sys
from urllib.parse import urljoin
from urllib.request import Request, urlopen

with subprocess.Popen([sys.argv[1], "--no-browser", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        address = re.search(r"http\S+", server.stdout.readline())[0]
        paths = re.findall(r'(?:src|href)="([^"]+)"', urlopen(address).read().decode())
        assert any("assets/app.js" in path for path in paths), paths
        for path in [*paths, "assets/inter.woff2"]:
            assert urljoin(address, path).startswith(address), path
            assert urlopen(urljoin(address, path)).read(), path
        opening = json.dumps({"tab": "check", "actions": [["open_home"]]}).encode()
        request = Request(f"{address}respond", opening, {"Content-Type": "application/json"})
        assert b"age + runtime + runpulse + maxpulse" in urlopen(request).read()
        print(f"The installed dashboard serves {len(paths)} files and its first results.")
    finally:
        server.terminate()
