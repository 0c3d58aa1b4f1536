import json
import threading
import time
import zlib

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import selector
from selector.hosting import runner, schema
from selector.hosting.packing import Unpackable, pack, unpack
from selector.hosting.site import Site
from selector.ui.validate import PARTS
from tests.hosting.cases import count
from tests.hosting.web import wait_until
from tests.samples import mixed_table
from tests.ui.tab import Tab

PROBLEM = selector.Problem(mixed_table(0), "y")
FEW = [["set_beyond", "subsamples", 19], ["set_beyond", "shuffles", 19], ["set_validation", "resamples", 10]]


def test_values_come_back_with_their_types_and_identities():
    array = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    plain = [None, True, 2**70, -np.inf, "é\0", b"\xff", (1, ("a",)), {(1, 2): {3}}, range(2, 9, 3), np.float32(0.1)]
    *back, first, second, problem = unpack(pack([*plain, array, array, PROBLEM], PROBLEM), PROBLEM)
    assert repr(back) == repr(plain)
    assert (first is second, first.flags.f_contiguous, first.flags.writeable, problem is PROBLEM) == (True,) * 4
    assert (first == array).all()


@pytest.mark.parametrize(
    "index", [None, pd.MultiIndex.from_product([["a"], [1, 2]]), pd.Index([(1,), ()], tupleize_cols=False)]
)
def test_a_table_comes_back_exactly(index):
    columns = {
        "terms": [("a", "b"), ("c", "d")],
        "text": ["a", None],
        "objects": pd.Series(["a", "b"], dtype=object),
        "fold": pd.Categorical(["z", None], ["z", "a"]),
        "count": pd.array([1, None], "Int64"),
        "day": pd.to_datetime(["2024-01-01", None]),
        7: [np.nan, 1 / 3],
    }
    table = pd.DataFrame(columns) if index is None else pd.DataFrame(columns).set_axis(index)
    assert_frame_equal(unpack(pack(table, PROBLEM), PROBLEM), table, check_exact=True)


def test_only_selectors_own_classes_are_packed_or_made():
    with pytest.raises(Unpackable):
        pack(lambda: 0, PROBLEM)
    for module, name in [("pathlib", "Path"), ("selector.hosting.site", "Path"), ("selector.errors", "listing")]:
        text = zlib.compress(json.dumps(["object", 99, module, name, ["dict", ["list"], ["list"]]]).encode())
        with pytest.raises(Unpackable):
            unpack(len(text).to_bytes(8) + text, PROBLEM)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_another_worker_draws_every_part_of_validate_from_the_store(family, caplog):
    data, site = mixed_table(0)[["a", "b", "g", "y"]], Site()
    tab = Tab(site).upload(data if family == "gaussian" else data.assign(y=(data.a + data.y.rank() % 3 > 1) * 1))
    tab.do(*FEW, ["look", "screen", "validate"])
    assert tab.spec.family == family
    for part in PARTS:
        fresh = Tab(site, name="fresh").do(
            ["open_link", tab.do(["look", "validate_view", part]).finish().state["link"]]
        )
        other = Site()
        other.runner.start = None  # So that it can only read.
        elsewhere = Tab(other)
        wait_until(_all_is_stored)
        assert elsewhere.do(["open_link", tab.state["link"]]).views == fresh.views, part
    assert not caplog.records
    assert count(site, schema.runs, state="whole") > len(PARTS)


def test_a_result_is_stored_even_if_its_tab_asks_while_it_is_packed(monkeypatch):
    monkeypatch.setattr(runner, "pack", lambda *parts: time.sleep(0.15) or pack(*parts))
    site = Site()
    tab = Tab(site).do(["open_example", "tips"], ["look", "screen", "validate"]).finish()
    wait_until(_all_is_stored)
    stored = count(site, schema.runs, state="whole")
    monkeypatch.setattr(runner, "FIRST_WAIT", 0)
    tab.do(["look", "validate_view", "shrinkage"]).finish()
    wait_until(_all_is_stored)
    assert count(site, schema.runs, state="whole") > stored


def _all_is_stored():
    return not any(thread.name == "selector-runner" for thread in threading.enumerate())
