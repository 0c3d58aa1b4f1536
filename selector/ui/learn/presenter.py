"""Presenter mode, and the keys. `assets/presenter.js` enlarges the view, and presses the button that names a key."""

from selector.analysis.analysis import Analysis
from selector.analysis.teaching import is_as_set, place_of
from selector.ui.components import Action, Markup, Stage, Tree, View, button, el, markup_view
from selector.ui.lab import PARTS as LAB_PARTS
from selector.ui.learn.panel import way_on

BACK, FORWARD = "ArrowLeft PageUp", "ArrowRight PageDown"
SIGNS = {BACK: "←", FORWARD: "→"}

LAYOUT = [Markup(id="keys"), Stage(id="stage")]


def _stage(analysis: Analysis) -> dict[str, object]:
    spec = analysis.spec
    return {
        "presenting": spec.view.presenting,
        "teaching": spec.learn.writing or place_of(spec) is not None,
        "enlarged": spec.view.enlarged,
        "veiled": " ".join(_veiled(analysis)),
    }


def _veiled(analysis: Analysis) -> tuple[str, ...]:
    place = place_of(analysis.spec)
    if place is None or place.answered or not place.step.veiled:
        return ()
    return place.step.veiled if is_as_set(analysis, place) else ()


def _key(keys: str, label: str, *actions: Action) -> Tree:
    return button(el("span", el("kbd", SIGNS.get(keys, keys)), label), *actions, kind="quiet", aria_keyshortcuts=keys)


def _stepping(analysis: Analysis) -> tuple[str, Action, Action]:
    """What the arrows step through: a lesson, else a path, else the parts of the lab, else the views."""
    spec = analysis.spec
    if place := place_of(spec):
        label, forward = way_on(place) or ("The end", ["turn_page", 1])
        return label, ["turn_page", -1], forward
    if spec.view.screen == "stepwise":
        return "Next step", ["go_to_step", "back"], ["go_to_step", "next"]
    if spec.view.screen == "lab":
        parts = list(LAB_PARTS)
        before, after = (parts[(parts.index(spec.lab.part) + by) % len(parts)] for by in (-1, 1))
        return "Next part", ["set_lab", "part", before], ["set_lab", "part", after]
    return "Next view", ["turn_view", -1], ["turn_view", 1]


def _keys(analysis: Analysis) -> Tree:
    """P and N work everywhere, so they are there even while the bar is hidden."""
    spec = analysis.spec
    presenting, playing = spec.view.presenting, place_of(spec) is not None and not spec.learn.writing
    label, back, forward = _stepping(analysis)
    keys = [
        (presenting or playing) and _key(BACK, "Back", back),
        (presenting or playing) and _key(FORWARD, label, forward),
        presenting and _key("V", "View", ["turn_view", 1]),
        spec.data.noise.count > 0
        and spec.view.screen not in ("lab", "learn")
        and _key("N", "New noise", ["redraw_noise"]),
        playing and _key("S", "Reset step", ["reset_step"]),
        (presenting or playing) and _key("R", "Reset to link", ["reset_to_link"]),
        _key("P", "Exit" if presenting else "Present", ["look", "presenting", not presenting]),
    ]
    return el("div", *keys, role="toolbar", aria_label="Keys")


VIEWS = [markup_view("keys", _keys), View("stage", "tree", _stage)]
