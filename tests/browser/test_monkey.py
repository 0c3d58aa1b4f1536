"""Seeded clicks, choices and typing on whatever the page shows."""

import random
from contextlib import suppress

from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver import Keys

from selector.ui.respond import UNEXPECTED
from tests.ui.test_wandering import TYPED, awkward_table

# Files are chosen in a window of the system's, and saved outside the test's folder.
CONTROLS = """
    const scope = document.querySelector("dialog[open]") ?? document, byRegion = {};
    const spared = ":disabled, [readonly], [type=file], [type=range], #source *, #export-button, #save-analysis";
    const every = "button, select, input, summary, a[role], tr.clickable, .ag-row, .nsewdrag";
    for (const control of scope.querySelectorAll(every)) {
      const box = control.getBoundingClientRect();
      if (control.matches(spared) || control.closest(".ag-header, .explained, .copyable, .skip")) continue;
      if (!box.width || !box.height || !control.checkVisibility({ visibilityProperty: true })) continue;
      (byRegion[control.parentElement.closest("[id]").id] ??= []).push(control);
    }
    return Object.values(byRegion);
"""
SHOWN = """
    const seen = (css, within = document) => [...within.querySelectorAll(css)].filter((one) => one.checkVisibility());
    const drawn = seen(".plot:not(.explained) > .graph").map(({ parentElement: plot, figure }) => [
      plot.id, figure?.data.map(({ x, y }) => [x, y]), plot.querySelector("div.own")?.textContent,
      seen(".mark", plot).map(({ dataset }) => [dataset.x, dataset.y]),
    ]);
    const words = seen("#fold [id]").filter((region) => !region.matches(":is(.plot, #rows), :is(.plot, #rows) *"));
    return [words.filter((region) => !seen(".plot, #rows", region).length).map((r) => r.innerText).join("\\n"), drawn];
"""
WATCH = "addEventListener('selector:reply', ({ detail }) => (window.working = detail.searching))"


def act(page, rng):
    control = rng.choice(rng.choice(page.driver.execute_script(CONTROLS)))
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", control)
    if control.tag_name == "select":
        rng.choice(control.find_elements("tag name", "option")).click()
    elif control.get_attribute("type") == "text":
        control.send_keys(Keys.CONTROL, "a", Keys.NULL, rng.choice(TYPED), Keys.ENTER)
    else:
        control.click()


def at_rest(page):
    page.settle().until(lambda: not page.driver.execute_script("return window.working"), 120)
    return page.settle().driver.execute_script(SHOWN)


def monkey(page, seed, rounds):
    """After each burst of actions, the page must show what a fresh load of its address does."""
    rng, links = random.Random(seed), set()
    page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH})
    page.driver.execute_script(WATCH)
    for _ in range(rounds):
        for _ in range(10):
            with suppress(
                ElementClickInterceptedException, ElementNotInteractableException, StaleElementReferenceException
            ):
                act(page, rng)
            if rng.random() < 0.7:  # Otherwise the next action comes while this one is on its way.
                assert UNEXPECTED not in page.settle().text("#notice")
        shown = at_rest(page)
        links.add(page.driver.current_url)
        page.driver.refresh()
        assert at_rest(page) == shown, page.driver.current_url
    return links


def test_no_random_actions_fail_or_leave_an_older_model_on_show(page, tmp_path):
    awkward_table().to_csv(tmp_path / "awkward.csv", index=False)
    assert len(monkey(page.upload(tmp_path / "awkward.csv"), seed=0, rounds=4)) > 2
