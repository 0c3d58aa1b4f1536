"""Every screen, from a phone to a wide monitor: nothing overlaps or is cut off, and all is within everyone's reach."""

import json
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium_axe_python import Axe

import selector
from tests.samples import mixed_table

FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
SCREENS = ("explore", "stepwise", "diagnose", "validate", "compare", "predict", "data", "learn")


def serious_violations(page):
    axe = Axe(page.driver)
    axe.inject()
    found = axe.run(options=json.dumps({"resultTypes": ["violations"]}))["violations"]
    return [(rule["id"], rule["nodes"][0]["target"]) for rule in found if rule["impact"] in ("serious", "critical")]


def test_no_screen_is_broken_at_any_size_with_long_names(page, tmp_path):
    mixed_table(0).add_prefix("Mean daily concentration of fine particles at station ").to_csv(
        tmp_path / "air.csv", index=False
    )
    page.upload(tmp_path / "air.csv").press("✕", "#notice")
    for size in ((390, 800), (1024, 768), (1920, 1080)):
        page.resize(*size)
        for screen in SCREENS:
            assert page.click(f"#tab-{screen}").driver.execute_script(FAULTS) == [], (size, screen)


def test_the_demonstrations_fit_a_phone(page):
    page.click("#tab-learn").click("#demo-sequence").resize(390, 800)
    for title in ("Cp and the F test", "From AIC to BIC", "Terms added in turn"):
        assert page.choose("#demo-choice select", title).driver.execute_script(FAULTS) == [], title


def test_long_numbers_on_axes_leave_the_titles_clear(page, tmp_path):
    table = selector.example("fitness")
    table.assign(oxy=table["oxy"] / 5000 - 0.01, age=1e6 + table["age"] / 4).to_csv(tmp_path / "a.csv", index=False)
    page.upload(tmp_path / "a.csv").choose("#response", "oxy").click("#tab-diagnose")
    assert "0.002" in page.text("#residuals-plot .xtick")
    assert page.driver.execute_script(FAULTS) == []


@pytest.mark.parametrize(("scheme", "screens"), [("light", SCREENS[::2]), ("dark", SCREENS[1::2])])
def test_axe_finds_nothing_serious(page, scheme, screens):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    page.find("#model-table .ag-row")  # It loads after the views in sight.
    # The browser skips the grid while it is out of sight, and axe would then take it for empty.
    page.driver.execute_script("document.querySelector('.ag-root-wrapper').style.contentVisibility = 'visible'")
    for screen in screens:
        assert serious_violations(page.click(f"#tab-{screen}")) == [], screen
    assert serious_violations(page.click("#share" if scheme == "light" else "#export-button")) == []


def test_a_model_can_be_chosen_and_checked_by_keyboard_alone(page):
    def press(*keys):
        ActionChains(page.driver, duration=0).send_keys(*keys).perform()
        page.settle()

    def tab_to(css):
        for _ in range(150):
            if page.driver.execute_script("return document.activeElement.matches(arguments[0])", css):
                return
            ActionChains(page.driver, duration=0).send_keys(Keys.TAB).perform()
        pytest.fail(f"Tab never reaches {css}")

    tab_to("#response")
    press("runt")
    tab_to("#terms [data-name=oxy] input")
    press(Keys.SPACE)
    tab_to("#criterion")
    press("B")
    problem = selector.Problem(selector.example("fitness"), "runtime", exclude=["oxy"])
    winner = set(selector.best_models(problem, "bic").table["terms"][0])
    assert set(page.selected_terms()) == winner
    tab_to("#selected-model [data-term=weight]")
    press(Keys.ENTER)
    assert set(page.selected_terms()) == winner ^ {"weight"}
    tab_to("#selected-model .spread button:last-child")
    press(Keys.ENTER)
    assert page.find("#qq-plot").is_displayed()
