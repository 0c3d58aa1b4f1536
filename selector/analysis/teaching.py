"""Where a spec stands in its lesson, and the analysis that each step sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from selector.analysis.analysis import Analysis
from selector.analysis.opening import example_source, opening_spec
from selector.analysis.spec import Spec
from selector.analysis.spec_learn import OWN, OwnStep
from selector.errors import InputError
from selector.lessons import Lesson, Step, lessons

ALWAYS_FREE = ("view", "learn", "pinned", "new_rows")


@dataclass(frozen=True)
class Place:
    lesson: Lesson
    number: int  # From 0.
    answered: bool

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number]

    @property
    def is_own(self) -> bool:
        return self.lesson.name == OWN

    def turned(self, by: int) -> Place | None:
        """The page after or before this one. A step is two pages, unless it lacks a question or an answer."""
        pages = [
            (number, answered)
            for number, step in enumerate(self.lesson.steps)
            for answered in ((False, True) if step.question and step.answer else (False,))
        ]
        here = max(at for at, page in enumerate(pages) if page <= (self.number, self.answered))
        return Place(self.lesson, *pages[here + by]) if 0 <= here + by < len(pages) else None


def lesson_named(spec: Spec, name: str | None) -> Lesson | None:
    if name != OWN:
        return lessons().get(name or "")
    steps = tuple(
        Step(name=str(number), title="", text="", question=step.question, answer=step.notes)
        for number, step in enumerate(spec.learn.own.steps, 1)
    )
    return Lesson(name=OWN, title=spec.learn.own.title or "Your lesson", about="", example="", steps=steps)


def place_of(spec: Spec) -> Place | None:
    lesson = lesson_named(spec, spec.learn.lesson)
    if lesson is None or spec.learn.step not in (names := [step.name for step in lesson.steps]):
        return None
    return Place(lesson, names.index(spec.learn.step), spec.learn.answered)


def spec_at(analysis: Analysis, place: Place) -> Spec:
    """The analysis that a step sets, with no place in a lesson."""
    if place.is_own:
        return restored(analysis.spec, analysis.spec.learn.own.steps[place.number])
    key = "step", place.lesson.name, place.number, place.answered
    return analysis.kept(key, lambda: _written_spec(analysis, place))


def is_as_set(analysis: Analysis, place: Place) -> bool:
    """Whether the analysis is still the one that the step's words describe."""
    specs = analysis.spec, spec_at(analysis, place)
    free = _nested(ALWAYS_FREE if place.is_own else (*ALWAYS_FREE, "lab", *place.step.free))
    now, then = ((spec.model_dump(exclude=free), list(spec.roles)) for spec in specs)
    return now == then


def state_of(spec: Spec) -> dict[str, Any]:
    """What a step of the user's own lesson keeps."""
    left_out = _nested(("source", "learn", "new_rows.source", "view.presenting"))
    return spec.model_dump(mode="json", exclude_defaults=True, exclude=left_out)


def restored(around: Spec, step: OwnStep) -> Spec:
    try:
        spec = Spec.model_validate(step.state | {"source": around.source, "learn": {}})
    except ValidationError as error:
        raise InputError("This step of the lesson is damaged. Save it again, or delete it.") from error
    return spec.but(new_rows=spec.new_rows.but(source=around.new_rows.source))


def _written_spec(analysis: Analysis, place: Place) -> Spec:
    fields = opening_spec(example_source(place.lesson.example), analysis.host).model_dump()
    # A lesson deals the folds once, where the class can follow them, and stored links hold its steps so.
    fields["validation"] |= {"auto_repeats": False, "auto_order": False}
    for layer in (place.lesson.spec, place.step.spec, place.step.then if place.answered else {}):
        fields = _laid_over(fields, layer)
    walked = fields.pop("walked", None)
    spec = Spec(**fields)
    noise = analysis.of(spec).noise_columns
    spec = spec.but(roles=spec.roles | {name: spec.roles.get(name, "candidate") for name in noise})
    if walked is None:
        return spec
    stages = analysis.of(spec).path.stages
    return spec.but(selected=stages[walked].terms).looking(step=walked % len(stages))


def _laid_over(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    return dict(base) | {
        name: _laid_over(base.get(name, {}), value) if isinstance(value, dict) and name != "roles" else value
        for name, value in layer.items()
    }


def _nested(paths: tuple[str, ...]) -> dict[str, Any]:
    """Dotted names of fields, as pydantic's `exclude` takes them."""
    tree: dict[str, Any] = {}
    for path in paths:
        *parents, name = path.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = True
    return tree
