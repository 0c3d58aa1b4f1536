import json
import re

import pytest
from plotly.graph_objects import Figure

import selector
from selector.analysis.analysis import Analysis
from selector.analysis.links import to_link
from selector.figures.numbers import fixed
from selector.hosting.jobs import FAULT
from selector.hosting.site import Site, Visit
from selector.ui.validate import PARTS
from tests.samples import mixed_table
from tests.ui.tab import Tab, nodes
from tests.ui.test_wandering import TABLES

HITTERS = selector.Problem(selector.example("hitters"), "Salary")


def validating(part="cross"):
    tab = Tab(Site()).do(["open_example", "hitters"])
    return tab.do(["look", "screen", "validate"], ["look", "validate_view", part]).finish()


@pytest.mark.parametrize("example", ["pima", "ships"])
def test_every_part_shows_the_familys_own_figures(example):
    tab = Tab(Site()).do(["open_example", example], ["look", "screen", "validate"], ["set_beyond", "path", "lar"])
    tab.do(["set_beyond", "subsamples", 20], ["set_beyond", "shuffles", 20], ["set_validation", "resamples", 10])
    for part in PARTS:
        tab.do(["look", "validate_view", part]).finish()
        assert "pending" not in json.dumps(tab.views[f"{part}-finding"]), tab.text(f"{part}-finding")
        if part == "holdout":
            tab.do(*control(tab, "test-verdict", "show-test")["actions"])
    shown = json.dumps({view: props for view, props in tab.views.items() if view != "sidebar"}, ensure_ascii=False)
    assert not re.findall(
        r"MSE|PRESS|Herzberg|SSE|[Ss]quared correlation|Least angle|[Ss]huffles? |squared errors", shown
    )

    problem = Analysis(tab.spec, Visit(tab.site, tab.visitor, tab.name)).problem
    figures = selector.cross_validate(problem).table.loc["honest"]
    assert f"Honest deviance R²: {fixed(figures['r2'], 2)} ± {fixed(figures['std_error'], 2)}" in tab.text("finding")
    own = (
        f"AUC {fixed(figures['auc'], 3)}"
        if example == "pima"
        else f"Mean deviance {fixed(figures['mean_deviance'], 3)}"
    )
    assert own in tab.text("cross-figures")
    assert ("QAIC weights" in tab.text("averaging-finding")) == (example == "ships")


def test_choosing_a_time_order_rules_every_part_but_an_older_link_keeps_its_split():
    tab = validating("holdout").do(["set_validation", "scheme", "ordered"], ["set_validation", "column", "Years"])
    assert "in order of `Years`" in tab.finish().text("holdout-finding")
    older = tab.spec.but(validation=tab.spec.validation.but(order_throughout=False))
    tab.do(["set_beyond", "shuffles", 19], ["look", "validate_view", "luck"]).finish()
    assert "Time order is kept" in tab.text("luck-finding")
    tab.state["link"] = to_link(older)
    assert "This split is at random" in tab.do().finish().text("holdout-finding")


def control(tab, view, id):
    return next(
        node[1] for node in nodes(tab.views[view]["tree"]) if isinstance(node, list) and node[1].get("id") == id
    )


def honest(**options):
    figure, error = selector.cross_validate(HITTERS, **options).table.loc["honest"]
    return f"Honest R²: {fixed(figure, 2)} ± {fixed(error, 2)}"


def test_the_top_sentence_never_shows_the_honest_r2_of_other_inputs():
    tab = Tab(Site()).do(["open_example", "hitters"]).finish()
    assert tab.text("finding").endswith(honest(criterion="bic"))
    assert tab.do(["set_criterion", "aic"]).text("finding").endswith("Honest R²: …")
    assert tab.finish().text("finding").endswith(honest(criterion="aic"))


def test_a_split_column_is_used_unasked_and_the_selected_model_can_be_tested_on_it(shared_data):
    tab = Tab(Site()).upload((shared_data / "fitness_split.csv").read_bytes()).do(["set_response", "oxy"])
    tab.do(["include", "rstpulse", False], ["include", "maxpulse", False], ["set_criterion", "r2"])
    tab.do(["look", "screen", "validate"], ["look", "validate_view", "holdout"], ["set_validation", "path", "selected"])
    shown = tab.do(*control(tab.finish(), "test-verdict", "show-test")["actions"]).finish().text("test-verdict")
    assert "−0.053" in shown
    assert "0.396" in shown


def test_a_costly_honest_r2_waits_to_be_asked_for_and_then_stays():
    tab = Tab(Site()).do(["open_example", "hitters"], ["set_validation", "repeats", "6"]).finish()
    assert tab.text("finding").endswith("work it out")
    tab.do(*control(tab, "finding", "honest-r2")["actions"]).finish().do(["look", "screen", "explore"])
    assert tab.text("finding").endswith(honest(criterion="bic", repeats=6))


def test_choices_made_by_hand_are_named():
    tab = validating()
    assert "judges the procedure, best subsets by BIC" in tab.text("cross-finding")
    assert "cannot repeat" not in tab.text("cross-finding")
    tab.do(["exclude_row", 2], ["toggle_term", "Errors"]).finish()
    assert "the model you picked and 1 row excluded" in tab.text("cross-finding")


def test_the_test_figure_is_hidden_until_asked_for_and_again_after_a_change():
    tab, figure = validating("holdout"), fixed(selector.train_validate_test(HITTERS).test().r2, 3)

    def shown():
        curves = [trace.get("name") for trace in tab.views["error-path-plot"]["figure"]["data"]]
        return ["Test R²" in tab.text("test-verdict"), "Test" in curves, "Test" in tab.text("path-table")]

    assert not any(shown())
    tab.do(*control(tab, "test-verdict", "show-test")["actions"])
    assert all(shown())
    assert figure in tab.text("test-verdict")
    tab.do(["set_validation", "seed", "1"]).finish()
    assert not any(shown())


def test_a_refusal_shows_in_place_of_the_result():
    tab = validating().do(["set_validation", "scheme", "grouped"]).finish()
    assert tab.text("cross-finding") == "Choose the column that marks the groups."
    assert tab.views["size-plot"]["message"]
    tab.do(["set_validation", "column", "Years"]).finish()
    assert "grouped by `Years`" in tab.text("folds-head")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", TABLES)
def test_every_part_copes_with_an_awkward_table(table):
    tab = Tab(Site()).upload(TABLES[table]()).do(["look", "screen", "validate"], ["set_validation", "resamples", "20"])
    for method in ("best_subsets", "stepwise"):
        for name in list(PARTS)[:4]:
            tab.do(["look", "validate_view", name], ["set_validation", "method", method]).finish()
            assert tab.notice is None
            assert FAULT not in tab.text(f"{name}-finding")
    for props in tab.views.values():
        if "figure" in props:
            Figure(props["figure"])


@pytest.mark.parametrize("response", ["y", "event", "count"])
def test_every_column_of_statistics_explains_itself(response):
    data = mixed_table(3)[[*"abcy"]]
    data["twin"] = data["a"] + 0.05 * data["c"].to_numpy()[::-1]
    y = data.pop("y")
    data[response] = {"y": y, "event": y > y.median(), "count": (y.rank() // 10).astype(int)}[response]
    few = [["set_beyond", "subsamples", 40], ["set_beyond", "shuffles", 19], ["set_validation", "resamples", 5]]
    tab = Tab(Site()).upload(data).do(["set_response", response], *few, ["look", "screen", "validate"])
    tab.do(*[["set_family", "poisson"]] * (response == "count"))
    assert not tab.notice
    for part in PARTS:
        tab.do(["look", "validate_view", part]).finish()
    tab.do(["look", "validate_view", "holdout"]).finish()
    reveal = next(node for node in nodes(tab.views["test-verdict"]["tree"]) if node and node[0] == "button")
    tab.do(*reveal[1]["actions"]).finish()

    def explains(tree):
        return any(isinstance(node, list) and node[1].get("data-formula") for node in nodes(tree))

    drawn = [node for view in tab.views.values() for node in nodes(view.get("tree")) if isinstance(node, list)]
    bare = {node[2] for node in drawn if node[0] == "th" and len(node) > 2 and not explains(node)}
    words = {"Fold", "Rows", "Row", "Step", "Model", "Selected model", "Method", "How", "Pair", "Corrected by"}
    # In Shrinkage, each row has its own formula.
    assert bare <= words | {"What it estimates", "R²", "Deviance R²", "Apparent"}
    assert explains(tab.views["luck-finding"]["tree"]) and explains(tab.views["stability-finding"]["tree"])
