"""The page paints plain traces and writes labels itself. They must look and answer as plotly's own would."""

from pathlib import Path

from selenium.webdriver import ActionChains

import selector

FAULTS = Path(__file__).with_name("painting_faults.js").read_text()


def assert_as_plotly_draws(page, count):
    faults = page.driver.execute_script(FAULTS)
    assert len(faults) == count and not any(faults.values()), faults


def test_plots_look_as_plotly_draws_them_after_each_change(page):
    page.open("/?example=hitters")
    assert_as_plotly_draws(page, 4)
    page.choose("#criterion", "Cp").click("#selected-model [data-term=Years]")
    assert_as_plotly_draws(page, 4)
    page.click("#tab-diagnose").click("#diagnosed-model [data-term=Hits]")
    assert_as_plotly_draws(page, 7)


def test_a_hover_and_a_touch_reach_the_latest_figure(page):
    plot = page.find("#diagnostic-plot")
    ActionChains(page.driver, duration=0).move_to_element(plot).perform()
    for term, touches in (("weight", False), ("runtime", True)):
        page.click(f"#selected-model [data-term={term}]")
        dots = page.figure("diagnostic-plot")["data"][0]
        at = dots["y"].index(min(dots["y"]) if touches else max(dots["y"]))
        place = dots["x"][at], dots["y"][at]
        if touches:
            x, y = page.place_of("diagnostic-plot", *place)
            for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
                page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        else:
            page.click_point("diagnostic-plot", *place)
        page.until(lambda place=place: page.settle().marks("diagnostic-plot") == [place], 5)


def test_a_swipe_over_a_plot_scrolls_the_page_and_changes_nothing(page):
    page.resize(390, 800)
    page.until(lambda: page.find("#cp-plot").location["y"] > 300)
    before, (x, y) = (page.settle().x_range("cp-plot"), page.selected_terms()), page.place_of("cp-plot", 2, 10)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 6, "touchEnd"]):
        points = [{"x": x + 8 * step, "y": y - 15 * step}] * (kind != "touchEnd")
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.until(lambda: page.driver.execute_script("return scrollY") > 40, 5)
    assert (page.settle().x_range("cp-plot"), page.selected_terms()) == before


def test_names_in_labels_stay_text(page, tmp_path):
    name = "<b>a</b> &lt; <br> 5%"
    selector.example("fitness").rename(columns={"runtime": name}).to_csv(tmp_path / "marked.csv", index=False)
    page.upload(tmp_path / "marked.csv").choose("#response", "oxy").click("#tab-diagnose")
    page.choose("#plotted-term", name)
    assert name in page.texts("#against_term-plot .own > span")
    assert not page.all("#against_term-plot .own b")
