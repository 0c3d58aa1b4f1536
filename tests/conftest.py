import json
import os
import uuid
from pathlib import Path

import pandas as pd
import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Processes take a file at a time. The tests that share the browser, or ports and a queue, stay together."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder in ("browser", "hosting") else f"{folder}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """No test sees the settings or the store of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SELECTOR_")]:
            patch.delenv(name)
        patch.setenv("SELECTOR_STORE", str(tmp_path_factory.mktemp("store")))
        patch.setenv("SELECTOR_LOG_DETAILS", "1")
        yield


@pytest.fixture(autouse=True)
def own_store(own_settings, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SELECTOR_STORE", str(tmp_path_factory.getbasetemp() / "stores" / uuid.uuid4().hex))


@pytest.fixture(scope="session")
def shared_data():
    """Reference tables that we may not redistribute; tests that need them are skipped without them."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the reference tables are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def shared_table(shared_data):
    def read(name):
        return pd.read_csv(shared_data / name, keep_default_na=False, na_values=[""])

    return read


@pytest.fixture(scope="session")
def r_says():
    """R's answers, as written by reference.R."""
    return json.loads(Path(__file__).with_name("reference.json").read_text())
