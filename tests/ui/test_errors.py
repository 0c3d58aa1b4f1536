import numpy as np
import pytest

import selector
from benchmarks.coverage import grouped, series
from selector.analysis.links import to_link
from selector.figures.numbers import p_text
from selector.hosting.site import Site
from selector.ui.errors_shown import TO_THE_CONTROL
from tests.ui.tab import Tab

TABLES = {
    "clustered by `subject`": grouped(np.random.default_rng(3), 40).rename(columns={"unit": "subject"}),
    "Newey-West, along `time`": series(np.random.default_rng(3), 100, 0.9),
}
VIEWS = {
    "explore": ["selected-model"],
    "diagnose": ["coefficients", "anova", "additions"],
    "compare": ["comparison"],
    "predict": ["typed-rows"],
}


def texts(tab):
    return {
        view: tab.do(["look", "screen", screen]).finish().text(view)
        for screen, views in VIEWS.items()
        for view in views
    }


@pytest.mark.parametrize("label", TABLES)
def test_every_screen_has_the_apis_errors_until_rows_are_held_out_at_random(label):
    tab, problem = Tab(Site()).upload(TABLES[label]), selector.Problem(TABLES[label], "y")
    tab.do(["open_link", to_link(tab.spec.but(selected=("other",)))])
    for given in ({}, {"groups": False}):
        shown, model = texts(tab), selector.fit(problem, ["other"], **given)
        assert {f"Errors are {label}." in text for text in shown.values()} == {not given}
        for view in ("selected-model", "coefficients", "anova"):
            assert p_text(model.coefficients["p_value"]["other"]) in shown[view]
        assert all(p_text(p) in shown["additions"] for p in selector.additions(problem, ["other"], **given)["p_value"])
        assert "Hold out" in tab.do(*TO_THE_CONTROL).text("cross-options")
        assert ("set Hold out to At random" in tab.text("selected-model")) == (not given)
        tab.do(["set_validation", "scheme", "random"])


def test_groups_that_cannot_be_used_leave_the_estimates_and_say_why():
    data = grouped(np.random.default_rng(0), 8).assign(site=lambda table: table["unit"].mask(table.index == 0) + 0.5)
    tab = Tab(Site()).upload(data.assign(site="s" + data["site"].astype("str"))).do(["set_groups", "site"])
    assert "There are no standard errors. `site` is missing in row 1" in texts(tab)["selected-model"]
