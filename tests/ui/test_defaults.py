import threading

import numpy as np
import pytest

import selector
from benchmarks.honesty import ROWS, table
from selector.analysis import walking
from selector.analysis.links import to_link
from selector.analysis.spec_validation import ValidationOptions
from selector.hosting.site import Site
from selector.search.stepwise import paths_so_far
from tests.ui.tab import Tab

SERIES = table("A series", np.random.default_rng(1))[:ROWS]
VALIDATE = ["look", "screen", "validate"]


def shows(tab, check):
    return f"{check.honest_r2:.3f}".replace("-", "−") in tab.finish().text("cross-figures")


def test_a_fresh_analysis_repeats_as_the_api_does_and_an_older_link_as_it_did():
    tab, problem = Tab(Site()).do(["open_example", "tips"], VALIDATE), selector.Problem(selector.example("tips"), "Tip")
    usual, once = (selector.cross_validate(problem, criterion=tab.spec.criterion, repeats=one) for one in (None, 1))
    assert shows(tab, usual) and not shows(tab, once)
    assert shows(tab.do(["set_validation", "repeats", "1"]), once)
    assert shows(tab.do(["set_validation", "repeats", ""]), usual)
    assert shows(tab.do(["open_link", to_link(tab.spec.but(validation=ValidationOptions()))]), once)


@pytest.mark.parametrize("data", [SERIES, SERIES.assign(month=np.arange(ROWS))], ids=["rows", "column"])
def test_a_series_is_validated_in_order_until_the_user_says_otherwise(data):
    tab, problem = Tab(Site()).upload(data).do(VALIDATE), selector.Problem(data, "y")
    assert shows(tab, selector.cross_validate(problem))
    assert "Residuals follow one another" in tab.text("cross-finding")
    assert shows(tab.do(["set_validation", "scheme", "random"]), selector.cross_validate(problem, order=False))
    assert shows(tab.do(["set_validation", "scheme", "ordered"]), selector.cross_validate(problem))
    assert "order of" in tab.do(["look", "validate_view", "holdout"]).finish().text("holdout-finding")


def test_a_slow_walk_shows_its_progress_and_can_be_stopped(monkeypatch):
    gate = threading.Event()

    def held(*arguments):
        for path in paths_so_far(*arguments):
            if len(path.stages) == 2:
                gate.wait(20)
            yield path

    monkeypatch.setattr(walking, "QUICK_TERMS", 0)
    monkeypatch.setattr(walking, "paths_so_far", held)
    tab = Tab(Site()).do(["open_example", "cement"], ["look", "screen", "stepwise"])
    assert "Working out step" in tab.text("walk-outcome")
    tab.do(["stop_job", "stepwise"])
    gate.set()
    assert "stopped after 1 step" in tab.finish().text("walk-outcome")
    assert "After 4 steps it ends at x1 + x2" in tab.do(["restart_job", "stepwise"]).finish().text("walk-outcome")
    assert tab.do(["go_to_step", 1]).spec.selected == ("x4",)


@pytest.mark.parametrize(("meanwhile", "selected"), [([], ("x1", "x4")), ([["toggle_term", "x3"]], None)])
def test_a_slow_walk_selects_its_last_model_unless_the_user_has_picked_another(monkeypatch, meanwhile, selected):
    gate = threading.Event()

    def held(*arguments):
        gate.wait(20)
        yield from paths_so_far(*arguments)

    tab = Tab(Site()).do(["open_example", "cement"], ["look", "screen", "stepwise"])
    monkeypatch.setattr(walking, "QUICK_TERMS", 0)
    monkeypatch.setattr(walking, "paths_so_far", held)
    picked = tab.do(["set_preset", "spss"], *meanwhile).spec.selected
    assert tab.searching and picked != ("x1", "x4")
    gate.set()
    assert tab.finish().spec.selected == (selected or picked) and tab.spec.view.awaited_walk is None


def test_rows_that_share_a_name_are_told_apart():
    data = selector.example("fitness").assign(runner=["Pair", "Pair", *(f"R{row}" for row in range(3, 32))])
    tab = Tab(Site()).upload(data).do(["look", "screen", "diagnose"])
    assert "Exclude Pair, row 2" in tab.do(["pick_row", 2]).text("focus")
    assert tab.do(["pick_row", 3]).text("focus").endswith("Exclude R3")
