"""A lesson's step, beside the live dashboard."""

from selector.analysis.analysis import Analysis
from selector.analysis.spec_learn import OWN
from selector.analysis.teaching import Place, is_as_set, place_of, spec_at
from selector.errors import InputError
from selector.lessons import lessons
from selector.ui.components import Action, Markup, Tree, button, el, group, link, markup_view, prose
from selector.ui.learn.readings import Pending, paragraphs
from selector.ui.learn.writing import editor

CHANGED = "You have changed the analysis, so this step's words may no longer be true, and are hidden."
TO_CATALOGUE = ["leave_lesson"], ["look", "screen", "learn"]

LAYOUT = [Markup(id="lesson")]


def _panel(analysis: Analysis) -> Tree:
    learn, place = analysis.spec.learn, place_of(analysis.spec)
    if learn.writing:
        return editor(analysis)
    if place is None:
        return None
    return el(
        "section.playing",
        _head(place),
        el("div.words.scroll", *_words(analysis, place), aria_live="polite"),
        _foot(place),
        aria_label="Lesson",
        data_step=place.step.name,
    )


def _head(place: Place) -> Tree:
    lesson = place.lesson
    steps = (
        button(
            str(number + 1),
            ["open_step", lesson.name, number],
            title=step.title or step.question,
            aria_current="step" if number == place.number else None,
        )
        for number, step in enumerate(lesson.steps)
    )
    leave = button("✕", ["leave_lesson"], kind="quiet", title="Leave the lesson", aria_label="Leave the lesson")
    return group(
        el("div.line.title", el("h2", lesson.title), place.is_own and link("Edit", ["write_lesson", True]), leave),
        el("div.steps", *steps),
    )


def _words(analysis: Analysis, place: Place) -> list[Tree]:
    step = place.step
    title = step.title and el("h3", step.title)
    question = step.question and el("p.question", step.question if place.is_own else prose(step.question))
    back = link("Back to the step", ["reset_step"], id="reset-step")
    try:
        if not is_as_set(analysis, place):
            return [title, el("p.changed", CHANGED, " ", back), question]
        # An answer that changes the analysis leaves the opening words behind.
        text = step.text and not (place.answered and step.then) and el("div.text", *paragraphs(step.text, analysis))
        answer = (place.answered or not step.question) and el("div.answer", *_answer(analysis, place))
    except Pending:
        return [title, el("p.pending", "Working it out…"), question]
    except InputError as error:
        return [title, el("p.changed", prose(str(error))), question]
    now, meant = analysis.spec.view, spec_at(analysis, place).view
    away = (now.screen, now.validate_view, now.demo.shown) != (meant.screen, meant.validate_view, meant.demo.shown)
    return [title, text, question, answer, away and el("p.small", "This step is about another screen. ", back)]


def _answer(analysis: Analysis, place: Place) -> list[Tree]:
    return [el("p.notes", place.step.answer)] if place.is_own else paragraphs(place.step.answer, analysis)


def way_on(place: Place) -> tuple[str, Action] | None:
    """What the forward key does, and its label."""
    if following := place.turned(1):
        return "Show the answer" if following.answered else "Next step", ["turn_page", 1]
    names = list(lessons())
    if place.lesson.name in (OWN, names[-1]):
        return None
    return "Next lesson", ["open_step", names[names.index(place.lesson.name) + 1], 0]


def _foot(place: Place) -> Tree:
    back = button("‹ Back", ["turn_page", -1], disabled=place.turned(-1) is None, id="lesson-back")
    onward = button("All lessons", *TO_CATALOGUE, kind="onward")
    if way := way_on(place):
        onward = button(f"{way[0]} ›", way[1], kind="onward", id="lesson-next")
    return el("div.line.spread.turning", back, onward)


VIEWS = [markup_view("lesson", _panel)]
