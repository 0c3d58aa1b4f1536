from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import selector

PLOTS = ["residuals", "qq", "scale_location", "influence", "against_term", "added_variable", "component"]


def test_stepwise_steps_both_ways_and_shows_a_miss(page):
    page.open("/?example=cement").click("#tab-stepwise").choose("#walk-preset", "SPSS")
    assert page.selected_terms() == ["x1", "x4"]
    assert "It missed the winner" in page.text("#walk-outcome")
    page.choose("#walk-preset", "SAS")
    assert [line[1] for line in page.cells("#walk-summary")] == ["start", "+ x4", "+ x1", "+ x2", "− x4"]
    assert "That is the winner" in page.text("#walk-outcome")

    page.click("#step-back").click("#step-back")
    assert page.selected_terms() == ["x1", "x4"]
    taken, none, *_ = page.cells("#moves")
    assert (taken[:7], none[0]) == (["+ x2", "◂ taken", "1", "0.0532", "0.9823", "5.03", "0.0517"], "none: stop here")
    assert page.click("#step-next").selected_terms() == ["x1", "x2", "x4"]

    walk = page.figure("path-plot")["data"][-1]
    assert page.click_point("path-plot", walk["x"][2], walk["y"][2]).selected_terms() == ["x1", "x4"]
    page.click("#walk-summary tbody tr:nth-child(2)").click("#tab-explore")
    assert (page.selected_terms(), page.marks("cp-plot")[0][0]) == (["x4"], 2)


def test_a_row_picked_in_one_plot_lights_up_in_all_and_can_be_excluded(page):
    page.open("/?example=hitters").until(lambda: page.all(".proven"))
    page.click("#tab-diagnose")
    data = selector.example("hitters").dropna().set_index("Name")
    fit = smf.ols("Salary ~ AtBat + Hits + Walks + CRBI + Division + PutOuts", data).fit()
    assert "Mike Schmidt" in page.texts("#qq-plot .own > span")
    assert float(page.exact("#coefficients")[2][1]) == pytest.approx(fit.params["Hits"])

    page.click_point("residuals-plot", fit.fittedvalues["Mike Schmidt"], fit.resid["Mike Schmidt"])
    for plot in PLOTS:
        assert page.find(f"#{plot}-plot .mark").get_attribute("data-label") == "Mike Schmidt"
    influence = fit.get_influence().summary_frame().loc["Mike Schmidt"]
    assert page.marks("influence-plot") == [pytest.approx((influence.hat_diag, influence.student_resid))]
    page.choose("#plotted-term", "Walks")
    assert page.marks("against_term-plot")[0][0] == data.loc["Mike Schmidt", "Walks"]

    assert "Mike Schmidt" in page.click("#check-rows").text("#fragile-rows")
    page.click("#picked-row .exclude")
    assert page.text("#row-count") == "262 of 322 rows"
    assert "Without Mike Schmidt, the winner gains" in page.text("#notice")
    assert page.click("#excluded-rows button").text("#row-count") == "263 of 322 rows"


def test_pinned_models_compare_and_a_contrary_sign_is_flagged(page):
    page.click("#pin").click("#selected-model [data-term=maxpulse]").click("#tab-compare")
    data = selector.example("fitness")
    small, large = (smf.ols(f"oxy ~ age + runtime + runpulse{more}", data).fit() for more in ("", " + maxpulse"))
    assert [float(title) for title in page.exact("#nested-tests")[0][2:]] == pytest.approx(
        large.compare_f_test(small)[:2]
    )

    page.click("#terms [data-name=maxpulse] .more").choose("#terms .editor label:nth-child(2) select", "Negative")
    assert "contradicts the expected sign of maxpulse" in page.text("#notes")
    page.click("#tab-explore")
    assert page.figure("subset-heatmap")["layout"]["yaxis"]["ticktext"][0].startswith("⚠")


def test_ames_from_the_file_to_predictions_equals_r(page, r_says, tmp_path):
    r, path = r_says["ames"], files("selector.data") / "ames.csv"
    page.upload(path).click("#terms [data-name='Gr.Liv.Area'] .more").press("Use only this", "#terms")
    for name in ("Overall.Qual", "Year.Built", "Total.Bsmt.SF", "Central.Air", "Mo.Sold"):
        page.click(f"#terms [data-name='{name}'] input")
    page.click("#terms [data-name='Mo.Sold'] .force").choose("#transform", "Log").choose("#criterion", "BIC")
    page.choose("#terms .editor label:last-of-type select", "Overall.Qual")

    page.click("#tab-data").click("#columns [data-column='House.Style'] td")
    page.click("#levels [data-name='1Story'] .link").click("#levels [data-name='2Story'] input")
    assert "576 outside the filter on House.Style" in page.text("#row-ledger")
    assert "1 without Total.Bsmt.SF" in page.text("#row-ledger")

    page.click("#tab-diagnose").choose("#plotted-term", "Gr.Liv.Area")
    while max((drawn := page.figure("against_term-plot")["data"][0])["x"]) > 4000:
        largest = int(np.argmax(drawn["x"]))
        page.click_point("against_term-plot", drawn["x"][largest], drawn["y"][largest]).click("#picked-row .exclude")
    assert page.text("#row-count") == f"{r['n']:,} of 2,930 rows"

    page.click("#tab-predict")
    assert (set(page.selected_terms()), page.score("bic")) == (set(r["winner"]), round(r["winner_bic"], 2))
    page.click("#selected-model [data-term='Gr.Liv.Area:Overall.Qual']")
    names = {"Intercept": "(Intercept)", "Central.Air[Y]": "Central.AirY"}
    shown = {names.get(name, name): float(estimate) for name, estimate, *_ in page.exact("#selected-model")}
    assert shown == pytest.approx(r["coefficients"], rel=1e-8)

    houses = {"Gr.Liv.Area": [1500, 2400], "Overall.Qual": [6, 8], "Year.Built": [1975, 2004]}
    houses |= {"Total.Bsmt.SF": [900, 1300], "Mo.Sold": [6, 11]}
    for name, (first, _) in houses.items():
        page.type(f"#typed-rows [data-column='{name}']", str(first))
    page.choose("#typed-rows [data-column='Central.Air']", "N")
    pd.DataFrame(houses | {"Central.Air": ["N", "Y"]}).to_csv(tmp_path / "houses.csv", index=False)
    page.upload(tmp_path / "houses.csv", "#upload-new-rows")
    expected = [
        [median, mean, low, high] for (median, low, high), mean in zip(r["prediction"], r["smeared_mean"], strict=True)
    ]
    found = [list(map(float, line[1:5])) for line in page.exact(".predictions")]
    np.testing.assert_allclose(found, [expected[0], *expected], rtol=1e-8)
    assert page.texts("#file-rows th")[1:3] == ["Predicted median", "Mean (Duan's smearing)"]

    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.click("#download-predictions").until((tmp_path / "predictions.csv").exists, 10)
    assert pd.read_csv(tmp_path / "predictions.csv")["smeared_mean"].tolist() == pytest.approx(r["smeared_mean"])
