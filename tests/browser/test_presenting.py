import pytest
from selenium.webdriver import Keys

from selector.analysis.links import from_link
from tests.browser.classroom import Classroom

SHOWN = "return [...document.querySelectorAll('#fold .plot')].filter(p => p.checkVisibility()).map(p => p.id)"


def test_a_presenter_steps_through_large_views_and_resets_to_the_link(page):
    room = Classroom(page)
    page.resize(1024, 768)
    page.choose("#criterion", "BIC").driver.refresh()
    room.ready().press("p")
    assert page.driver.execute_script(SHOWN) == ["cp-plot"]
    tick = page.driver.execute_script("return document.querySelector('#cp-plot .xtick text').getBoundingClientRect()")
    assert tick["height"] > 16 and tick["bottom"] < 768 and tick["right"] < 1024

    # A click must still land on the point under the pointer.
    solid = page.figure("cp-plot")["data"][-1]
    page.click_point("cp-plot", solid["x"][2], solid["y"][2])
    assert page.marks("cp-plot") == [pytest.approx((solid["x"][2], solid["y"][2]))]

    room.press(Keys.PAGE_DOWN)
    assert page.driver.execute_script(SHOWN) == ["criterion-curves"]
    page.choose("#criterion", "Cp")
    room.press(Keys.PAGE_UP)  # The menu has the focus, and must not take a clicker's key.
    assert (page.driver.execute_script(SHOWN), page.chosen("#criterion")) == (["cp-plot"], "Cp")
    room.press("r")
    assert page.chosen("#criterion") == "BIC" and page.all("body.presenting")
    room.press("p")
    assert len(page.driver.execute_script(SHOWN)) == 4


def test_a_lecturer_writes_a_lesson_and_a_student_follows_its_link(page):
    room = Classroom(page)
    page.type("#noise-count", "2").click("#tab-learn").click("#write-lesson").click("#add-step")
    page.type("#step-question", "Press n or p?")
    page.find("#step-notes").send_keys("<b>No</b>", Keys.ENTER, "keys fire")
    page.until(lambda: "keys fire" in str(from_link(page.driver.current_url.partition("#")[2])), 10)
    page.choose("#criterion", "BIC").click("#add-step")
    assert "seed 0" in page.find("#redraw-noise").get_attribute("title") and not page.texts("body.presenting")
    page.click("#share-lesson")
    assert page.find("#share-dialog[open] :is(svg, img)").is_displayed()

    link = page.driver.current_url
    page.driver.get("about:blank")
    page.driver.get(link)
    assert room.ready().words() == "Press n or p?" and page.chosen("#criterion") != "BIC"
    assert room.press(Keys.ARROW_RIGHT).text("#lesson .notes") == "<b>No</b>\nkeys fire"
    room.press(Keys.ARROW_RIGHT)
    assert page.chosen("#criterion") == "BIC"

    page.press("Edit", "#lesson").click("#add-step").click("#play-lesson").driver.refresh()
    room.ready().press("n").press("r")
    assert len(page.all("#lesson .steps button")) == 3 and page.text("#lesson .question") == "Press n or p?"
    assert "seed 0" in page.find("#redraw-noise").get_attribute("title")

    page.click("#tab-learn").click("#demo-penalty").find("#penalty").send_keys(Keys.HOME)
    assert len(room.ready().selected) == 8
