"""Drives the dashboard as a person would, with real clicks and keys. The benchmarks use it too."""

import os
import shutil

from selenium.webdriver import ChromeOptions, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


def browser_options():
    options = ChromeOptions()
    if binary := next(filter(None, map(shutil.which, BROWSERS)), None):
        options.binary_location = binary
    if driver := shutil.which("chromedriver"):
        os.environ.setdefault("SE_CHROMEDRIVER", driver)
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for argument in ("--headless", "--no-first-run", *QUIET, *["--no-sandbox"] * as_root):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return options


class Page:
    def __init__(self, driver, address):
        self.driver, self.address = driver, address.rstrip("/")
        self.resize(1366, 768)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def open(self, path="/"):
        self.driver.get(self.address + path)
        return self.settle()

    def until(self, condition, seconds=60):
        return WebDriverWait(self.driver, seconds, poll_frequency=0.02).until(lambda _: condition())

    def settle(self):
        # The grid reports a click a moment after it happens, hence the frame's wait.
        idle = """const page = document.body, done = arguments[0];
            requestAnimationFrame(() => setTimeout(() => done(page.dataset.screen && !page.matches(".busy"))));"""
        self.until(lambda: self.driver.execute_async_script(idle))
        return self

    def all(self, css):
        return self.driver.find_elements(By.CSS_SELECTOR, css)

    def find(self, css):
        return self.until(lambda: self.all(css), 10)[0]

    def texts(self, css):
        script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
        return self.driver.execute_script(script, css)

    def text(self, css):
        return " ".join(self.texts(css))

    def cells(self, css):
        script = "return [...document.querySelectorAll(arguments[0])].map(r => [...r.cells].map(c => c.textContent))"
        return self.driver.execute_script(script, f"{css} tbody tr")

    def click(self, target):
        element = self.find(target) if isinstance(target, str) else target
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center', inline: 'nearest'})", element)
        element.click()
        return self.settle()

    def press(self, label, within="body"):
        return self.click(next(button for button in self.all(f"{within} button") if button.text == label))

    def choose(self, css, label):
        Select(self.find(css)).select_by_visible_text(label)
        return self.settle()

    def chosen(self, css):
        return Select(self.find(css)).first_selected_option.text

    def type(self, css, words):
        field = self.find(css)
        self.driver.execute_script("arguments[0].focus(); arguments[0].select()", field)
        field.send_keys(words or Keys.BACKSPACE, Keys.ENTER)
        return self.settle()

    def upload(self, path, css="#upload"):
        self.find(f"{css} input[type=file]").send_keys(str(path))
        return self.settle()

    def place_of(self, plot, x, y, axes=""):
        """Where on the screen a plot's data coordinates are."""
        script = """
            const [id, x, y, axes] = arguments, graph = document.querySelector(`#${id} .graph`);
            const box = graph.getBoundingClientRect(), across = graph._fullLayout[`xaxis${axes}`];
            const up = graph._fullLayout[`yaxis${axes}`];
            const zoom = box.width / graph._fullLayout.width;
            return [box.left + zoom * (across._offset + across.l2p(x)), box.top + zoom * (up._offset + up.l2p(y))];"""
        return [round(pixel) for pixel in self.driver.execute_script(script, plot, x, y, axes)]

    def click_point(self, plot, x, y, axes=""):
        self.driver.execute_script("scrollTo(0, 0)")
        mouse = ActionBuilder(self.driver, duration=0)
        mouse.pointer_action.move_to_location(*self.place_of(plot, x, y, axes)).pause(0.1).click()
        mouse.perform()
        return self.settle()

    def drag(self, plot, start, end):
        mouse = ActionBuilder(self.driver, duration=50)
        mouse.pointer_action.move_to_location(*self.place_of(plot, *start)).pointer_down()
        mouse.pointer_action.move_to_location(*self.place_of(plot, *end)).pointer_up()
        mouse.perform()

    def figure(self, plot):
        return self.driver.execute_script("return document.querySelector(`#${arguments[0]} .graph`).figure", plot)

    def x_range(self, plot):
        """As zoomed."""
        script = "return document.querySelector(`#${arguments[0]} .graph`).layout.xaxis.range"
        return self.driver.execute_script(script, plot)

    def marks(self, plot):
        return [
            (float(m.get_attribute("data-x")), float(m.get_attribute("data-y"))) for m in self.all(f"#{plot} .mark")
        ]

    def selected_terms(self):
        return self.texts("#selected-model .chip[aria-pressed=true]")

    def exact(self, css):
        """The unrounded numbers that a table's cells show on hover."""
        script = "return [...document.querySelectorAll(arguments[0])].map(r => [...r.cells].map(c => c.title))"
        return self.driver.execute_script(script, f"{css} tbody tr")

    def score(self, name):
        return float(self.text(f"#selected-model [data-score={name}]").replace(",", "").replace("−", "-"))

    def console(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] in ("SEVERE", "WARNING")]
