from pytest import approx

import selector

TOP = "return document.querySelector('#cp-plot').getBoundingClientRect().top"


def test_the_honest_r2_arrives_in_place_and_leads_to_its_evidence(page):
    page.open("/?example=hitters").choose("#criterion", "AIC")
    before = page.driver.execute_script(TOP)
    check = selector.cross_validate(selector.Problem(selector.example("hitters"), "Salary"), criterion="aic")
    page.until(lambda: page.text("#honest-r2") == "{:.2f} ± {:.2f}".format(*check.table.loc["honest"]))
    assert page.driver.execute_script(TOP) == before

    page.click("#honest-r2")
    shown = [float(figure.get_attribute("title")) for figure in page.all("#cross-figures b")]
    assert shown == approx([check.honest_r2, check.fixed_r2, check.apparent_r2])
    simplest = check.one_standard_error
    page.click_point("size-plot", int(simplest["size"]), simplest["mse"])
    assert page.selected_terms() == list(simplest["terms"])

    page.click("#validate-holdout").click("#show-test")
    assert "Refitted on the test rows" in page.text("#test-verdict")


def test_stop_keeps_what_is_done(page):
    page.open("/?example=hitters").click("#tab-validate").click("#validate-shrinkage")
    page.type("#shrinkage-options [name=resamples]", "10000").press("Stop", "#shrinkage-status")
    page.until(lambda: "Stopped at" in page.text("#shrinkage-status"))
    assert "of 10,000 resamples" in page.text("#shrinkage-finding")
    assert len(page.cells("#shrinkage-table")) == 7
