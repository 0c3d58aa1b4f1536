import re
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from selector.cli import main

ROOT = Path(__file__).resolve().parents[1]


def test_the_server_answers_on_this_machines_names_only():
    command = [sys.executable, ROOT / "app.py", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            assert b"<title>Selector</title>" in urlopen(address).read()
            with pytest.raises(HTTPError, match="400") as refusal:
                urlopen(Request(address, headers={"Host": "elsewhere.example"}))
            refusal.value.close()
        finally:
            server.terminate()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"gone\.csv` cannot be opened"):
        main([str(tmp_path / "gone.csv")])


def test_importing_the_library_loads_nothing_heavy():
    script = "import sys, selector; print(*{'dash', 'plotly', 'numba', 'statsmodels'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
