"""Holds a lesson's words against the screen. Whatever it reads from the dashboard must be on show."""

import re

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys


def number(text):
    return float(re.sub(r"[,%⚠ ]", "", text).replace("−", "-"))


def terms(text):
    return set(text.split(" + "))


def noise_in(model):
    return {term for term in model if term.startswith("~noise")}


class Classroom:
    def __init__(self, page):
        self.page, self.checked, self.visited = page, set(), []

    def press(self, key):
        ActionChains(self.page.driver, duration=0).send_keys(key).perform()
        return self.ready()

    def ready(self):
        self.page.settle().until(lambda: not self.page.texts("#lesson .pending, .part-finding .pending"))
        self.page.settle()
        return self

    def words(self):
        return self.page.text("#lesson .words")

    def readings(self):
        script = "return [...document.querySelectorAll('[data-reading]')].map(b => [b.dataset.reading, b.textContent])"
        return dict(self.page.driver.execute_script(script))

    def reveal(self):
        assert self.page.texts("#lesson .question") and not self.page.texts("#lesson .answer")
        before = self._leave_page()
        self.press(Keys.PAGE_DOWN)
        # Words that stay on the page, with the same figures, are checked already.
        self.checked = {name for name, shown in self.readings().items() if before.get(name) == shown}
        assert self.page.text("#lesson .answer")

    def next(self, step):
        """Goes on to this step, which may be the first of the next lesson."""
        self._leave_page()
        self.press(Keys.ARROW_RIGHT)
        self.arrived(step)

    def arrived(self, step):
        assert self.ready().page.find("#lesson section").get_attribute("data-step") == step
        self.visited.append(step)

    def _leave_page(self):
        readings = self.readings()
        assert set(readings) <= self.checked, "every figure in the words must be held against the screen"
        assert self.page.all("[data-focus]"), "the step must point at a view"
        assert not self.page.texts("[data-focus] :is(.reason, .explained), #lesson .changed, #notice .refusal")
        self.checked = set()
        return readings

    def finish(self):
        self._leave_page()

    def can_read(self, css):
        script = "return document.querySelector(arguments[0]).checkVisibility({visibilityProperty: true})"
        return self.page.driver.execute_script(script, css)

    def claims(self, phrase, holds):
        assert phrase in self.words()
        assert holds, phrase

    def quotes(self, name, value, slack=0):
        """The words give this value, to the digits that they show. `slack` allows for the screen's own rounding."""
        shown = self.readings()[name]
        if isinstance(value, set):
            assert terms(shown) == value
        elif isinstance(value, str):
            assert shown == value
        else:
            decimals = len(shown.rstrip("%").partition(".")[2])
            value *= 100 if shown.endswith("%") else 1
            assert number(shown) == pytest.approx(value, abs=0.5001 * 10**-decimals + slack), name
        self.checked.add(name)

    def _shown(self, css):
        assert self.page.driver.execute_script("return document.querySelector(arguments[0]).checkVisibility()", css), (
            css
        )
        return css

    def text(self, css):
        return self.page.text(self._shown(css))

    def value(self, css):
        return number(self.page.find(self._shown(css)).get_attribute("value"))

    def figure(self, plot):
        self._shown(f"#{plot}")
        return self.page.figure(plot)

    def table(self, css, name_column=0):
        """By row name and then column heading: the unrounded number where the cell has one, or else its text."""
        headings = self.page.texts(f"{self._shown(css)} thead th")
        return {
            texts[name_column].lstrip("⚠ "): {
                heading: float(title) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", title) else text
                for heading, text, title in zip(headings, texts, titles, strict=False)
            }
            for texts, titles in zip(self.page.cells(css), self.page.exact(css), strict=True)
        }

    def column(self, css, heading):
        return np.array([cells[heading] for cells in self.table(css).values()])

    @property
    def n(self):
        return number(self.text("#row-count").split()[0])

    @property
    def selected(self):
        self._shown("#selected-model")
        return set(self.page.selected_terms())

    def model_in(self, css):
        return terms(self.page.find(f"{self._shown(css)} a.model").get_attribute("title"))

    @property
    def winner(self):
        return self.model_in("#finding")

    @property
    def end(self):
        return self.model_in("#walk-outcome")

    def score(self, name):
        self._shown("#selected-model")
        return self.page.score(name)

    def tile(self, name):
        return float(self.page.find(self._shown(f"[data-figure={name}]")).get_attribute("title"))

    def heatmap(self):
        """Each row's terms, its score, and whether it is solid."""
        figure, names = self.figure("subset-heatmap"), self.page.texts("#heatmap-columns button")
        return [
            ({name for name, cell in zip(names, cells, strict=True) if cell is not None}, number(label), 1 in cells)
            for cells, label in zip(figure["data"][0]["z"], figure["layout"]["yaxis"]["ticktext"], strict=True)
        ]

    def picked_row(self):
        names, values = (self.page.texts(f"{self._shown('#picked-row')} {tag}") for tag in ("dt", "dd"))
        return dict(zip(names, map(number, values), strict=True))
