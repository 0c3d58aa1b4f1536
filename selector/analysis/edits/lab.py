"""Edits of the simulation lab, and opening one of its studies as the analysis."""

import re
from dataclasses import asdict, replace
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from selector.analysis.analysis import Analysis
from selector.analysis.edits.selection import go_to_step
from selector.analysis.spec import Source, Spec, StepwiseOptions, Viewpoint
from selector.analysis.spec_lab import Study, StudyNumber, World
from selector.analysis.spec_validation import FRESH
from selector.errors import InputError, one_of
from selector.search.stepwise import PRESETS
from selector.simulation.scenario import RESPONSE

__all__ = ["open_study", "set_lab", "set_lab_effects", "set_lab_preset", "set_lab_world"]

Option = Literal["studies", "method", "criterion", "direction", "by", "enter", "stay", "part", "term"]
Typed = Annotated[str, Field(max_length=1000)]
WHOLE, NUMBER = TypeAdapter(int), TypeAdapter(float)


def set_lab(analysis: Analysis, field: Option, value: str | int | None) -> Spec:
    if field in ("enter", "stay", "studies"):
        value = str(value).replace(",", "" if field == "studies" else ".")
    return analysis.spec.but(lab=analysis.spec.lab.but(**{field: value}))


def set_lab_preset(analysis: Analysis, name: str) -> Spec:
    preset, lab = PRESETS[one_of("preset", name, PRESETS)], analysis.spec.lab
    enter, stay = preset.levels(lab.direction)
    return analysis.spec.but(lab=lab.but(by=preset.by, enter=enter, stay=stay))


def set_lab_world(
    analysis: Analysis, field: Literal["rows", "candidates", "correlation", "seed"], value: Typed | int | float
) -> Spec:
    """Candidates that go take their effects with them."""
    if field == "correlation":
        return _in_world(analysis, correlation=NUMBER.validate_python(str(value).replace(",", ".")))
    number, effects = WHOLE.validate_python(str(value).replace(",", "")), analysis.spec.lab.world.effects
    return _in_world(analysis, **{field: number}, effects=effects[:number] if field == "candidates" else effects)


def set_lab_effects(analysis: Analysis, typed: Typed) -> Spec:
    """Numbers between spaces, commas or semicolons. As in other fields, "0,5" alone is a half."""
    words = [re.sub(r"^(-?\d+),(\d+),?$", r"\1.\2", word) for word in re.split(r"[\s;]+", typed.replace("−", "-"))]
    try:
        effects = [float(number) for word in words for number in word.split(",") if number]
    except ValueError as error:
        raise InputError(
            "The true effects are the coefficients of x1, x2 and so on. Type numbers, as in `0.5, 0.3`, or nothing."
        ) from error
    return _in_world(analysis, effects=effects)


def open_study(analysis: Analysis, number: StudyNumber) -> Spec:
    """The study's table, with the model that the lab's method chose selected. The lab's choices come along."""
    lab = analysis.spec.lab
    world = lab.world.but(effects=()) if lab.part == "noise" else lab.world
    spec = Spec(
        source=Source(kind="study", id="study", name=f"Study {number}", study=Study(world=world, number=number)),
        response=RESPONSE,
        roles=dict.fromkeys(world.scenario.terms, "candidate"),
        criterion=lab.criterion if lab.method == "best_subsets" else None,
        selected=tuple(world.scenario.terms) if lab.method == "full" else None,
        lab=lab,
        validation=FRESH,
        view=Viewpoint(**analysis.spec.view.model_dump(include={"presenting"})),
    )
    if lab.method != "stepwise":
        return spec
    walk = StepwiseOptions(direction=lab.direction, by=lab.by, enter=lab.enter, stay=lab.stay)
    spec = spec.but(stepwise=walk, validation=spec.validation.but(method="stepwise")).looking(screen="stepwise")
    opened = analysis.of(spec)
    return go_to_step(opened, len(opened.path.stages) - 1)


def _in_world(analysis: Analysis, **changes: object) -> Spec:
    lab = analysis.spec.lab
    scenario = replace(lab.world.scenario, **changes)  # type: ignore[arg-type]  # It words its own refusals.
    return analysis.spec.but(lab=lab.but(world=World(**asdict(scenario))))
