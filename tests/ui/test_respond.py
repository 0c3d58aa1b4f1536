import numpy as np
import pandas as pd
import pytest

import selector
from selector.hosting.site import Site
from selector.tables.examples import EXAMPLES
from tests.samples import mixed_table
from tests.ui.tab import Tab, nodes


@pytest.fixture
def tab():
    return Tab(Site()).do(["open_home"])


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_opens_with_a_proven_winner(tab, name):
    tab.do(["open_example", name]).finish()
    assert (tab.notice, tab.text("proof"), tab.spec.convention) == (None, "✓ proven", EXAMPLES[name].convention)


@pytest.mark.parametrize(("criterion", "winner"), [("adj_r2", "TotBill + Size."), ("bic", "TotBill.")])
def test_tips_winners(tab, criterion, winner):
    assert f" is {winner}" in tab.do(["open_example", "tips"], ["set_criterion", criterion]).text("finding")


def test_fuel_reads_as_the_textbook_does(tab, shared_data):
    tab.upload((shared_data / "fuel.csv").read_bytes()).do(["include", "nlic", False], ["set_criterion", "aic"])
    sentence = "pop + tax + inc + drivers. Two others are within 2; the simplest is tax + inc + drivers."
    assert sentence in tab.text("finding")
    assert "WY" in [label["text"] for label in tab.views["diagnostic-plot"]["figure"]["layout"]["annotations"]]
    rows = {row["terms"]: row for row in tab.do(["set_option", "convention", "sas"]).views["model-table"]["rowData"]}
    published = {
        "drivers": [0.4886, 27.2658, 423.6829],
        "inc + drivers": [0.6175, 11.2968, 411.7369],
        "tax + inc + drivers": [0.6749, 5.3057, 405.9397],
        "pop + tax + inc + drivers": [0.6956, 4.4172, 404.7775],
        "pop + tax + inc + road + drivers": [0.6986, 6.0, 406.3030],
    }
    assert {terms: [round(rows[terms][name], 4) for name in ("r2", "cp", "aic")] for terms in published} == published
    assert " is tax + inc + drivers." in tab.do(["set_criterion", "bic"]).text("finding")
    assert " is pop + tax + inc + drivers." in tab.do(["set_criterion", "sawa_bic"]).text("finding")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.4\n1 0 obj\n<<>>\nendobj", "PDF"),
        (b"name,town\nAnn,Oslo\nBo,Rome\nCy,Oslo\n", "no predictors for `town`"),
        (b"name,town\nAnn,Oslo\nBo,Rome\nCy,Bern\n", "no column of numbers"),
        (b"y\n1.5\n2\n7\n4\n9\n", "no predictors"),
        (b"x,y\n5,2\n3,1\n", "Too few rows"),
    ],
)
def test_a_bad_file_is_refused_and_the_analysis_stays(tab, content, cause):
    before = tab.do(["toggle_term", "weight"]).finish().state
    assert cause in tab.upload(content).notice["text"]
    assert (tab.state, tab.updated) == (before, set())


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (["set_response", "same"], "`same` is constant"),
        (["set_family", "poisson"], "needs counts"),
        (["set_family", "binomial"], "two values"),
        (["set_transform", "log"], "positive values"),
        (["add_term", "log(a)"], "rows"),
        (["add_term", "aa:b"], "no column `aa`"),
        (["filter_range", "a", "least", "99"], "no rows"),
        (["filter_range", "a", "least", "big"], "needs a number"),
        (["set_stepwise", "enter", "7"], "`7` cannot be used"),
        (["set_search", "max_size", "few"], "`few` cannot be used"),
        (["set_weights", "a"], "negative"),
        (["open_example", "nope"], "no example `nope`"),
        (["open_link", "v1.abc"], "damaged"),
    ],
)
def test_a_bad_choice_is_refused_and_the_analysis_stays(tab, action, cause):
    before = tab.upload(mixed_table(0).assign(same=1)).finish().state
    assert cause in tab.do(action).notice["text"]
    assert tab.state == before


def test_the_last_predictor_cannot_be_left_out(tab):
    assert "no predictors" in tab.do(["keep_only", "age"], ["include", "age", False]).notice["text"]
    assert tab.spec.roles == {"age": "candidate"}


def test_a_selection_redraws_no_plot_of_the_search(tab):
    figures = {name: tab.views[name]["figure"] for name in ("cp-plot", "criterion-curves", "subset-heatmap")}
    tab.do(["toggle_term", "weight"])
    assert all(tab.views[name]["figure"] is figure for name, figure in figures.items())
    assert {"cp-plot", "diagnostic-plot", "selected-model"} <= tab.updated


def test_an_ambiguous_file_asks_and_either_answer_opens_it(tab):
    lines = "".join(
        f"{x},{x * 7 % 10}{x}1;{y}\n" for x, y in zip(range(1, 10), [4, 9, 2, 7, 7, 1, 8, 3, 5], strict=True)
    )
    medians = []
    for answer in tab.upload(f"size;y\n{lines}".encode()).notice["choices"].values():
        tab.do(*answer, ["look", "screen", "data"], ["look", "column", "size"])
        medians.append(np.median(tab.views["distribution"]["figure"]["data"][0]["x"]))
    assert medians[0] == pytest.approx(1000 * medians[1])


def test_stray_words_are_named_and_the_user_chooses(tab):
    data = mixed_table(0).round(2).astype({"a": str})
    data.loc[[13, 41], "a"] = ["n/a?", "tbd"]
    assert "numbers mixed with text (`n/a?` and `tbd`)" in tab.upload(data).text("predictors")
    notice = tab.do(["include", "a", True]).notice
    assert "`a` has text in rows 14 and 42" in notice["text"]
    tab.do(*notice["choices"]["Treat as missing"])
    assert (tab.spec.roles["a"], tab.text("row-count")) == ("candidate", "58 of 60 rows")


def test_missing_codes_weights_and_a_reference_level_reach_the_fit(tab):
    data = mixed_table(0)
    tab.upload(data.assign(b=data.b.mask(data.index < 4, -99)))
    tab.do(["set_missing_codes", "−99"], ["set_weights", "w"], ["set_reference", "g", "z"], ["set_criterion", "r2"])
    problem = selector.Problem(data[4:], "y", weights="w")
    assert tab.views["model-table"]["rowData"][0]["aic"] == pytest.approx(
        selector.fit(problem, problem.terms).criteria.aic
    )
    titles = [node[1].get("title") for node in nodes(tab.views["selected-model"]["tree"]) if isinstance(node, list)]
    assert [title for title in titles if title and title.startswith("g[")] == ["g[x]", "g[y]"]


def test_a_new_response_keeps_the_users_choices_and_drops_its_own_copies(tab):
    tab.upload(mixed_table(0).assign(log_w=lambda d: np.log(d.w)))
    tab.do(["include", "b", False], ["set_role", "c", "forced"], ["add_term", "a:w"], ["set_response", "w"])
    assert tab.spec.roles == dict.fromkeys("acdghy", "candidate") | {"c": "forced"}


def test_terms_come_and_go_with_their_hierarchy(tab):
    tab.do(["keep_only", "age"], ["add_term", "weight^2:age"])
    assert set(tab.spec.roles) == {"age", "weight", "weight^2", "age:weight", "weight^2:age"}
    assert set(tab.do(["include", "weight", False]).spec.roles) == {"age"}
    assert len(tab.do(["reset_terms"], ["add_squares"], ["add_pairs"]).finish().spec.roles) == 6 + 6 + 15


def test_all_pairs_of_many_columns_is_refused_at_once(tab):
    tab.upload(pd.DataFrame(np.random.default_rng(0).normal(size=(9, 251))).add_prefix("x")).do(["stop_search"])
    assert "31,125 terms" in tab.do(["add_pairs"]).notice["text"]


def test_a_goal_sets_the_criterion_and_method_and_says_why(tab):
    spec = tab.do(["set_goal", "mine"]).spec
    assert (spec.criterion, spec.stepwise.direction, spec.view.screen) == ("ebic", "forward", "stepwise")
    assert "size of the search" in tab.text("notes")


def test_the_haystack_cannot_displace_a_promising_term(tab):
    tab.do(["open_example", "cement"], ["set_role", "x2", "haystack"], ["set_role", "x3", "haystack"]).finish()
    assert " is x1 + x4." in tab.text("finding")


def test_pinned_models_are_refitted_on_the_new_response(tab):
    tab.do(
        ["select", tab.views["model-table"]["rowData"][5]["id"]], ["pin", tab.views["model-table"]["rowData"][5]["id"]]
    )
    tab.do(["set_transform", "log"], ["look", "screen", "compare"])
    problem = selector.Problem(selector.example("fitness"), "log(oxy)", convention="sas")
    assert f"{-selector.fit(problem, tab.spec.pinned[0]).criteria['aicc']:.2f}" in tab.text("comparison")


def test_a_leak_is_named_on_top(tab):
    tab.upload(mixed_table(0).assign(y=lambda d: d.a + d.c))
    assert "`a` and `c` fit `y` perfectly, which is likely a leak" in tab.text("notes")
    assert " is a + c." in tab.text("finding")


def test_a_workbook_whose_first_sheet_is_no_use_offers_the_others(tab, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"name": list("abcd"), "width": [4, 1, 9, 3]}).to_excel(book, sheet_name="Key", index=False)
        mixed_table(0).to_excel(book, sheet_name="Data", index=False)
    choices = tab.upload((tmp_path / "book.xlsx").read_bytes(), "book.xlsx").notice["choices"]
    assert tab.do(*choices["Open sheet Data"]).text("row-count") == "60 of 60 rows"


def test_a_file_whose_only_numbers_have_stray_words_can_still_be_opened(tab):
    notice = tab.upload(mixed_table(0)[["g", "y"]].assign(y=lambda d: d.y.astype(str).mask(d.index == 2, "tbd"))).notice
    assert "`y` has text in row 3" in notice["text"]
    assert tab.do(*notice["choices"]["Treat as missing"]).text("row-count") == "59 of 60 rows"


def test_a_table_wider_than_a_design_may_be_opens_with_the_columns_that_fit(tab, monkeypatch):
    monkeypatch.setenv("SELECTOR_MAX_DESIGN_COLUMNS", "3")
    assert list(tab.upload(mixed_table(0)).spec.roles) == ["a", "b", "c"]
    assert "past the limit of 3 design columns" in tab.text("predictors")


def test_another_encoding_can_be_named(tab):
    tab.upload(mixed_table(0).rename(columns={"a": "длит"}).to_csv(index=False).encode("cp1251"))
    assert "длит" in tab.do(["read_again", "encoding", "cp1251"]).spec.roles


@pytest.mark.parametrize("seed", range(4))
def test_with_more_columns_than_rows_noise_does_not_win_by_default(tab, seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(24, 30))).add_prefix("x")
    data["y"] = 3 * data.x3 + rng.normal(size=24)
    assert "up to size" in tab.upload(data).finish().text("finding")
    winner = selector.best_models(selector.Problem(data, "y")).table["terms"][0]
    assert tab.views["model-table"]["rowData"][0]["terms"] == " + ".join(winner)
    assert "x3" in winner
    assert len(winner) < 10  # The cap on size, which extended BIC alone runs to, is 12.


def test_a_few_rows_that_share_a_trend_are_no_copy_of_the_response(tab):
    years = np.arange(12)
    data = pd.DataFrame(
        {
            "gdp": 100 + years**2 + 3 * years,
            "log_y": np.log(50 + 7 * years + years % 2),
            "y": 50 + 7 * years + years % 2,
        }
    )
    assert list(tab.upload(data).spec.roles) == ["gdp"]
    assert list(tab.upload(data[["log_y", "y"]]).spec.roles) == ["log_y"]


def test_a_largest_size_is_named_beside_the_proof(tab):
    assert " up to size 1 is runtime." in tab.do(["set_search", "max_size", "1"]).text("finding")


def test_an_upload_left_for_an_example_is_one_click_away(tab):
    link = tab.upload(mixed_table(0), "mine.csv").do(["set_role", "c", "forced"]).state["link"]
    assert tab.do(*tab.do(["open_example", "tips"]).notice["choices"]["Back to mine.csv"]).state["link"] == link


def test_new_rows_can_come_from_any_sheet(tab, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        mixed_table(0).to_excel(book, sheet_name="Other", index=False)
        selector.example("fitness").head(7).to_excel(book, sheet_name="New", index=False)
    tab.do(["look", "screen", "predict"]).upload((tmp_path / "book.xlsx").read_bytes(), "book.xlsx", "predict_file")
    assert tab.do(*tab.notice["choices"]["Open sheet New"]).text("file-rows").startswith("7 rows")


def test_a_column_chosen_for_the_groups_stops_being_a_candidate(tab):
    tab.upload(mixed_table(0)).do(["set_validation", "scheme", "grouped"], ["set_validation", "column", "g"])
    assert "g" not in tab.spec.roles
    assert "divides the rows" in tab.text("predictors")


def test_a_repeated_column_is_named_and_left_out_in_one_click():
    data = selector.example("cement")
    tab = Tab(Site()).upload(data.assign(twice=2 * data["x1"]))
    assert "`twice` only repeats another term" in tab.text("notes")
    (offer,) = (node[1] for node in nodes(tab.views["notes"]["tree"]) if isinstance(node, list) and node[0] == "button")
    assert list(tab.do(*offer["actions"]).spec.roles) == ["x1", "x2", "x3", "x4"]


def test_a_plain_criterion_on_overdispersed_counts_offers_the_scaled_one():
    tab = Tab(Site()).do(["open_example", "biochemists"], ["set_criterion", "bic"])
    assert "BIC ignores overdispersion" in tab.text("notes") and "Use QBIC" in tab.text("notes")


def test_the_value_that_the_column_is_named_for_is_the_event():
    data = selector.example("cement").assign(y=(["homeless", "housed"] * 7)[:13]).rename(columns={"y": "Homeless"})
    tab = Tab(Site()).upload(data).do(["set_response", "Homeless"])
    assert tab.spec.event == selector.Problem(data, "Homeless").event == "homeless"
