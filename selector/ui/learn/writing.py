"""The editor of the user's own lesson."""

from selector.analysis.analysis import Analysis
from selector.analysis.spec_learn import LONGEST_NOTES, LONGEST_QUESTION, LONGEST_TITLE, MOST_STEPS, OWN, OwnStep
from selector.analysis.teaching import Place, is_as_set, place_of
from selector.errors import InputError
from selector.ui.components import Tree, button, el, entry, link

HOW = (
    "Set the dashboard as you want it shown, then add it as a step. The lesson lives in the address, so a link or a "
    "saved analysis carries all of it."
)


def editor(analysis: Analysis) -> Tree:
    own, place = analysis.spec.learn.own, place_of(analysis.spec)
    title = entry(
        own.title, ["name_lesson"], placeholder="Your lesson's title", maxLength=LONGEST_TITLE, aria_label="Title"
    )
    close = button("✕", ["leave_lesson"], kind="quiet", title="Close. The lesson is kept, on the Learn tab.")

    def item(number: int, step: OwnStep) -> Tree:
        opened = place is not None and place.number == number
        summary = _summary(number, step, len(own.steps), opened)
        return el("li", summary, place and opened and _fields(analysis, place, step))

    steps = (item(number, step) for number, step in enumerate(own.steps))
    play = ["write_lesson", False], ["open_step", OWN, 0]
    return el(
        "section.writing",
        el("div.line.title", title, close),
        el("ol.scroll", *steps) if own.steps else el("p.small", HOW),
        el(
            "div.line",
            button("Add this state as a step", ["add_step"], disabled=len(own.steps) >= MOST_STEPS, id="add-step"),
            button("Play", *play, kind="onward", disabled=not own.steps, id="play-lesson"),
            button("Share", *play, ["share"], disabled=not own.steps, id="share-lesson", title="A link and a QR code"),
        ),
        aria_label="Your lesson",
    )


def _summary(number: int, step: OwnStep, count: int, opened: bool) -> Tree:
    def tool(sign: str, name: str, *action: object, disabled: bool = False) -> Tree:
        return button(sign, action, kind="quiet", title=name, aria_label=name, disabled=disabled)

    words = f"{number + 1}. {step.question or step.notes[:100] or 'Untitled step'}"
    return el(
        "div.summary",
        button(words, ["open_step", OWN, number], kind="quiet", title="Go to this step", aria_expanded=opened),
        tool("↑", "Move up", "move_step", number, number - 1, disabled=number == 0),
        tool("↓", "Move down", "move_step", number, number + 1, disabled=number == count - 1),
        tool("✕", "Delete this step", "delete_step", number),
    )


def _fields(analysis: Analysis, place: Place, step: OwnStep) -> Tree:
    write = ["write_step", place.number]
    asked = {"placeholder": "A question for the room", "aria_label": "Question", "maxLength": LONGEST_QUESTION}
    noted = {"placeholder": "Notes, shown as the answer", "aria_label": "Notes", "maxLength": LONGEST_NOTES}
    try:
        differs = not is_as_set(analysis, place)
    except InputError:
        differs = True
    return el(
        "div.fields",
        entry(step.question, [*write, "question"], id="step-question", prose=True, **asked),
        el("textarea", value=step.notes, action=[*write, "notes"], rows=3, id="step-notes", prose=True, **noted),
        el(
            "p.small",
            differs and "The analysis is no longer this step's. ",
            link("Save the present state here", ["save_step", place.number], id="save-step"),
        ),
    )
