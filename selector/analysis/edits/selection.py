"""Edits of how models are chosen, which one is selected, and where the user is looking."""

from typing import Any, Literal

from selector.analysis.analysis import Analysis
from selector.analysis.cache import digest
from selector.analysis.goals import GOALS
from selector.analysis.spec import MOST_PINNED, CriterionName, Spec
from selector.analysis.walking import path_on_show, step_on_show, walk_job
from selector.errors import InputError, one_of
from selector.models.criteria import counterpart, criterion_named
from selector.models.model import checked_terms
from selector.search.stepwise import PRESETS

__all__ = [
    "go_to_step",
    "look",
    "pick_row",
    "pin",
    "select",
    "set_criterion",
    "set_goal",
    "set_option",
    "set_preset",
    "set_search",
    "set_start",
    "set_stepwise",
    "toggle_term",
    "unpin",
]


def look(analysis: Analysis, field: str, value: Any) -> Spec:
    return analysis.spec.looking(**{field: value})


def pick_row(analysis: Analysis, row: int) -> Spec:
    return analysis.spec.looking(row=None if row == analysis.spec.view.row else row)


def select(analysis: Analysis, model_id: str) -> Spec:
    return _selecting(analysis, analysis.model_with_id(model_id))


def toggle_term(analysis: Analysis, name: str) -> Spec:
    """Under hierarchy, a term enters with what it needs and leaves with what needs it."""
    problem, selected, (term,) = analysis.problem, analysis.selected, analysis.problem.named([name])
    if term in problem.forced:
        raise InputError(f"`{term}` is forced into every model. Release it in the list of predictors first.")
    if term in selected:
        return _selecting(analysis, tuple(other for other in selected if term not in (other, *problem.needs[other])))
    return _selecting(analysis, problem.with_needs([*selected, term]))


def pin(analysis: Analysis, model_id: str) -> Spec:
    pinned = list(dict.fromkeys([*analysis.spec.pinned, analysis.model_with_id(model_id)]))
    if len(pinned) > MOST_PINNED:
        raise InputError(f"At most {MOST_PINNED} models can be pinned. Unpin one on the Compare screen.")
    return analysis.spec.but(pinned=pinned)


def unpin(analysis: Analysis, terms: tuple[str, ...]) -> Spec:
    return analysis.spec.but(pinned=[other for other in analysis.spec.pinned if set(other) != set(terms)])


def set_criterion(analysis: Analysis, name: CriterionName) -> Spec:
    criterion_named(analysis.problem, name)
    return analysis.spec.but(criterion=name, goal=None, selected=None)


def set_goal(analysis: Analysis, name: str | None) -> Spec:
    if name is None:
        return analysis.spec.but(goal=None)
    goal = GOALS[one_of("goal", name, GOALS)]
    walk = goal.stepwise.but(direction="forward") if analysis.problem.saturated else goal.stepwise
    criterion = counterpart(analysis.problem, goal.criterion).name
    spec = analysis.spec.but(goal=name, criterion=criterion, stepwise=walk.but(by=criterion), selected=None)
    spec = spec.looking(screen=goal.screen, step=None)
    return _at_end_of_path(analysis, spec) if goal.screen == "stepwise" else spec


def set_option(analysis: Analysis, field: Literal["convention", "label"], value: str | None) -> Spec:
    return analysis.spec.but(**{field: value})


def set_search(analysis: Analysis, field: Literal["n_best", "max_size", "time_limit"], value: str | int) -> Spec:
    return analysis.spec.but(search=analysis.spec.search.but(**{field: None if value == "" else value}), selected=None)


def set_stepwise(analysis: Analysis, field: Literal["direction", "by", "enter", "stay"], value: str) -> Spec:
    changes = {field: value.replace(",", ".")}
    return _at_end_of_path(analysis, analysis.spec.but(stepwise=analysis.spec.stepwise.but(**changes)))


def set_preset(analysis: Analysis, name: str) -> Spec:
    preset, options = PRESETS[one_of("preset", name, PRESETS)], analysis.spec.stepwise
    enter, stay = preset.levels(options.direction)
    return _at_end_of_path(analysis, analysis.spec.but(stepwise=options.but(by=preset.by, enter=enter, stay=stay)))


def set_start(analysis: Analysis, start: Literal["usual", "selected", "all"]) -> Spec:
    terms = {"usual": None, "selected": analysis.selected, "all": analysis.problem.terms}[start]
    return _at_end_of_path(analysis, analysis.spec.but(stepwise=analysis.spec.stepwise.but(start=terms)))


def go_to_step(analysis: Analysis, step: int | Literal["back", "next"]) -> Spec:
    stages = path_on_show(analysis).stages
    number = step if isinstance(step, int) else step_on_show(analysis) + (1 if step == "next" else -1)
    number = max(0, min(number, len(stages) - 1))
    return analysis.spec.but(selected=stages[number].terms).looking(step=number)


def _selecting(analysis: Analysis, terms: tuple[str, ...]) -> Spec:
    checked_terms(analysis.problem, terms)
    return analysis.spec.but(selected=None if terms == analysis.ranking.winner else terms)


def _at_end_of_path(analysis: Analysis, spec: Spec) -> Spec:
    """A walk that takes a while leaves the selected model as it is, until `after_waiting` finds that it has ended."""
    changed = analysis.of(spec)
    if walk_job(changed).running:
        return spec.looking(step=None, awaited_walk=_walk_name(changed))
    return go_to_step(changed, len(path_on_show(changed).stages) - 1).looking(awaited_walk=None)


def after_waiting(analysis: Analysis) -> Analysis:
    """With the end of a slow walk selected, once there is one, unless the user has since chosen otherwise."""
    spec = analysis.spec
    if spec.view.awaited_walk is None:
        return analysis
    if spec.view.awaited_walk == _walk_name(analysis):
        if (job := walk_job(analysis)).result is None or job.stopping:
            return analysis
        spec = go_to_step(analysis, len(job.result.stages) - 1)
    return analysis.of(spec.looking(awaited_walk=None))


def _walk_name(analysis: Analysis) -> str:
    return digest(analysis.problem_key, analysis.spec.stepwise, analysis.spec.selected, analysis.spec.criterion)
