import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from selenium.webdriver import ActionChains

import selector
from tests.samples import AWKWARD_NAMES, mixed_table

FITNESS = selector.example("fitness")


@pytest.fixture
def csv(tmp_path):
    def save(table, name="table.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


def assert_every_view_shows(page, terms, data=FITNESS, response="oxy", candidates=None):
    """The panel, the three marked plots, the diagnostic plot and the table all agree with a plain fit."""
    fit = smf.ols(f"{response} ~ {' + '.join(terms)}", data).fit()
    full = smf.ols(f"{response} ~ {' + '.join(candidates or data.columns.drop(response))}", data).fit()
    p = len(fit.params)
    cp = fit.ssr / full.scale - (len(data) - 2 * p)
    assert page.selected_terms() == terms
    assert page.score("r2") == round(fit.rsquared, 4)
    assert page.marks("cp-plot") == [pytest.approx((p, cp))]
    assert pytest.approx((p - 1, fit.rsquared_adj)) in page.marks("criterion-curves")
    assert page.texts("#heatmap-columns [aria-pressed=true]") == terms
    assert page.figure("diagnostic-plot")["data"][0]["y"] == pytest.approx(fit.resid.tolist())
    row = "#model-table :is(.ag-row-selected, .ag-row-pinned) [col-id=terms]"
    page.until(lambda: page.texts(row) == [" + ".join(terms)], 5)


def test_it_opens_with_results_and_fetches_nothing_from_elsewhere(page):
    winner = ["age", "runtime", "runpulse", "maxpulse"]
    assert page.texts("#finding .model") == [" + ".join(winner), "age + runtime + runpulse"]
    assert "Three others are within 2" in page.text("#finding")
    assert_every_view_shows(page, winner)
    fetched = page.driver.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert [address for address in fetched if not address.startswith(page.address)] == []
    assert page.all("[data-title*=Cloud], [data-title*=Share]") == []
    assert page.driver.execute_script("return fold.getBoundingClientRect().bottom <= innerHeight")


def test_a_click_in_any_view_moves_all_the_others(page):
    leaders = page.figure("cp-plot")["data"][-1]
    page.click_point("cp-plot", leaders["x"][1], leaders["y"][1])
    assert_every_view_shows(page, ["runtime"])

    curve = page.figure("criterion-curves")["data"][4]
    page.click_point("criterion-curves", curve["x"][3], curve["y"][3], axes="2")
    assert_every_view_shows(page, ["age", "runtime", "runpulse"])

    page.click_point("subset-heatmap", 3, 1)
    assert_every_view_shows(page, ["age", "weight", "runtime", "runpulse", "maxpulse"])
    assert page.marks("subset-heatmap") == [(0, 1)]

    page.click("#model-table .ag-header-cell[col-id=p]").click("#model-table .ag-header-cell[col-id=p]")
    page.until(lambda: page.text("#model-table [row-index='0'] [col-id=p]") == "7", 5)
    page.click("#model-table [row-index='0'] [col-id=terms]")
    assert_every_view_shows(page, list(FITNESS.columns.drop("oxy")))


def test_zoom_survives_a_selection_and_the_ceiling_lifts(page):
    page.drag("cp-plot", (3.5, 14), (6.5, 4))
    zoomed = page.x_range("cp-plot")
    assert zoomed == pytest.approx([3.5, 6.5], abs=0.1)
    page.click("#selected-model [data-term=weight]")
    assert page.x_range("cp-plot") == zoomed
    page.click("#cp-ceiling")
    assert page.figure("cp-plot")["layout"]["yaxis"]["range"][1] > 100


def test_zooming_out_shows_the_present_figure_and_not_the_first(page):
    def span():
        return page.x_range("diagnostic-plot")

    whole = page.choose("#diagnostic", "Normal Q-Q") and span()
    plot = page.find("#diagnostic-plot")
    for zoom_out in (
        lambda: ActionChains(page.driver).double_click(plot).perform(),
        lambda: page.click("#diagnostic-plot [data-title='Zoom out']"),
    ):
        page.drag("diagnostic-plot", (-1, 1), (1, -1))
        assert span() != whole
        zoom_out()
        page.until(lambda: span() == whole, 5)


def test_upload_choose_variables_and_toggle_to_a_model_that_was_not_listed(page, csv):
    hitters = selector.example("hitters")
    page.upload(csv(hitters))
    page.until(lambda: page.all(".proven"))
    assert (page.chosen("#response"), page.text("#row-count")) == ("Salary", "263 of 322 rows")
    page.choose("#criterion", "BIC")
    assert page.selected_terms() == ["AtBat", "Hits", "Walks", "CRBI", "Division", "PutOuts"]

    assert "missing in 59 rows" in page.choose("#response", "Runs").text("#terms [data-name=Salary]")
    page.click("#terms [data-name=Hits] input").click("#terms [data-name=Errors] .force")
    assert page.text("#row-count") == "322 of 322 rows"
    assert "Errors" in page.selected_terms()
    assert page.all("#selected-model [data-term=Hits]") == []

    terms = [term for term in page.selected_terms() if term != "AtBat"]
    page.click("#selected-model [data-term=AtBat]")
    assert "did not list" in page.text("#selected-model .standing")
    candidates = list(hitters.columns.drop(["Name", "Salary", "Hits", "Runs"]))
    assert_every_view_shows(page, terms, hitters, "Runs", candidates)


def test_a_dropped_file_and_pasted_cells_open(page):
    script = """
        const data = new DataTransfer(), [kind, text] = arguments;
        kind === "drop" ? data.items.add(new File([text], "dropped.csv")) : data.setData("text/plain", text);
        const options = {bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data};
        document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));"""
    page.driver.execute_script(script, "drop", mixed_table(0).to_csv(index=False))
    assert (page.settle().chosen("#source select"), page.text("#row-count")) == ("dropped.csv", "60 of 60 rows")
    page.driver.execute_script(script, "paste", mixed_table(0, n=20).to_csv(index=False, sep="\t"))
    assert (page.settle().chosen("#source select"), page.text("#row-count")) == ("Pasted cells", "20 of 20 rows")


def test_bad_input_gets_a_message_and_the_analysis_stays(page, tmp_path):
    page.open("/?example=tips").click("#selected-model [data-term=Day]")
    address = page.driver.current_url
    (tmp_path / "empty.csv").write_text("")
    assert "empty" in page.upload(tmp_path / "empty.csv").text("#notice [role=alert]")
    assert "`" not in page.type("#noise-count", "many").text("#notice")
    assert "many cannot be used" in page.text("#notice")
    page.until(lambda: page.find("#noise-count").get_attribute("value") != "many", 5)
    assert (page.selected_terms(), page.driver.current_url) == (["TotBill", "Day", "Size"], address)


def test_reload_and_back_keep_the_work(page, csv):
    page.upload(csv(mixed_table(0)))
    before = page.selected_terms()
    after = page.click("#selected-model [data-term=h]").selected_terms()
    page.driver.refresh()
    assert page.settle().selected_terms() == after != before
    page.driver.back()
    page.until(lambda: page.selected_terms() == before, 10)


def test_a_long_search_shows_results_then_stops_and_keeps_them(page, csv):
    rng = np.random.default_rng(0)
    page.upload(csv(pd.DataFrame(rng.normal(size=(300, 130)) + rng.normal(size=(300, 1))).add_prefix("x")))
    assert page.all("#proof progress")
    assert "Best so far" in page.text("#finding")
    page.until(lambda: len(page.figure("cp-plot")["data"][-1]["x"]) == 130)
    page.click("#stop")
    assert "Stopped" in page.text("#proof")
    assert len(page.figure("cp-plot")["data"][-1]["x"]) == 130
    assert "best found" in page.text("#model-table [col-id=standing]")


def test_awkward_names_stay_text_on_every_screen(page, csv):
    names = [*AWKWARD_NAMES[:4], "<img src=x onerror=alert(1)>", *AWKWARD_NAMES[4:]]
    data = mixed_table(0).assign(g=lambda d: d.g.replace("x", "<i>%{x}</i>")).set_axis(names, axis="columns")
    page.upload(csv(data)).choose("#response", "1").choose("#criterion", "R²")
    assert page.selected_terms() == names[:-1]
    page.click("#more-terms summary").type("#add-term", "x:y : a b").type("#add-term", "log(=1+1)")
    assert page.selected_terms() == [*names[:-1], "x:y : a b", "log(=1+1)"]
    for screen in ("stepwise", "diagnose", "compare", "predict", "data"):
        page.click(f"#tab-{screen}")
        assert "<b>" in page.find(f".on-{screen}").text
    page.click("#data-rows").until(lambda: "<i>%{x}</i>" in page.text("#row-grid"), 10)
    page.click("#data-correlations")
    assert "<b>" in page.texts("#correlation-plot .ytick text")
    assert page.all("#page img, #page i, #notice > div") == []
