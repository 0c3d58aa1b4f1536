"""Train, validate, test: the error along a path, and the test rows' verdict once it is asked for."""

import math
from dataclasses import replace

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.validation_jobs import holdout_job
from selector.errors import InputError, counted
from selector.figures.numbers import brief, fixed, p_text
from selector.figures.theme import Mark
from selector.figures.validation import error_curves, error_path_plot
from selector.models.classification import auc, brier
from selector.models.definitions import Definition
from selector.models.differences import differences
from selector.models.printing import formula
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    button,
    card,
    el,
    group,
    link,
    name_cell,
    number_cell,
    prose,
    row,
    short_formula,
    table,
)
from selector.ui.errors_shown import errors_line
from selector.ui.headings import defined
from selector.ui.headline import model_link
from selector.ui.results import heading, heading_view, result_markup, result_plot
from selector.ui.validate.controls import METHODS, choice_field, column_choices, number_field, seed_field
from selector.ui.validate.parts import part, tile
from selector.validation.holdout import SQUARED_CORRELATION, HeldOutScore, Holdout
from selector.validation.wording import wording_of

CARDS = [
    card(heading("Error along the path"), Plot(id="error-path-plot")),
    card(heading("The test rows"), Markup(id="test-verdict", className="scroll"), kind="tall"),
    card(Markup(id="path-table-head", className="card-head"), Markup(id="path-table", className="scroll")),
]


def _options(analysis: Analysis) -> list[Tree]:
    column = analysis.spec.validation.split_column
    hint = "A column that holds train, validate and test"
    at_random = [
        number_field(analysis, "Validate %", "validate_percent"),
        number_field(analysis, "Test %", "test_percent"),
        not analysis.order and seed_field(analysis),
    ]
    return [
        choice_field(
            analysis,
            "Path",
            "path",
            METHODS | {"lasso": "Lasso", "selected": "Selected model"},
            "The models to choose among",
        ),
        choice_field(
            analysis,
            "Split",
            "split_column",
            column_choices(analysis, "By time" if analysis.order else "At random", column),
            hint,
        ),
        *(at_random if column is None else []),
    ]


def _test_is_shown(analysis: Analysis) -> bool:
    return analysis.spec.validation.test_shown == holdout_job(analysis).key


def _path(analysis: Analysis, result: Holdout) -> pd.DataFrame:
    return result.test_path() if _test_is_shown(analysis) and len(result.split.test) else result.path


def _finding(analysis: Analysis, result: Holdout) -> Tree:
    split = result.split
    tested = _test_is_shown(analysis) and len(split.test)
    scores = f"Its {wording_of(result.problem).r2} is {fixed(result.train_r2, 2)} in training"
    if len(split.validate):
        scores += f"{',' if tested else ' and'} {fixed(result.validation().r2, 2)} in validation"
    return group(
        "The selected model is "
        if analysis.spec.validation.path == "selected"
        else f"{result.chosen_by[0].upper()}{result.chosen_by[1:]} chooses ",
        model_link(analysis, result.terms, short_formula(result.terms, 5)),
        f". {scores}",
        tested and group(" and ", el("strong", f"{fixed(result.test().r2, 2)} on the test rows")),
        ".",
    )


def _notes(analysis: Analysis, result: Holdout) -> list[str]:
    train, validate, test = map(len, result.split)
    groups = analysis.spec.validation.split_column is None and analysis.groups
    together = f", keeping each `{groups}` together" if groups else ""
    if analysis.spec.validation.split_column is None and (order := analysis.order):
        together = ", in the order of the rows" if order is True else f", in order of `{order}`"
    flattered = "The validation rows made the choice, so their figure is too good; with few rows, far too good."
    by_hand = analysis.spec.validation.path == "selected"
    if by_hand:
        flattered = "You chose this model with every row in view, so its held-out figures are too good."
    return [
        f"{counted(train, 'row')} train, {validate:,} validate and {test:,} test{together}.",
        *([flattered] if validate or by_hand else []),
        *result.notes,
        *_order_ignored(analysis),
    ]


def _order_ignored(analysis: Analysis) -> list[str]:
    options = analysis.spec.validation
    at_random = options.scheme == "ordered" and options.split_column is None and not options.order_throughout
    return [
        "This split is at random, not in time order. For that, choose the time order again under Cross-validation."
    ] * at_random


def _verdict(analysis: Analysis, result: Holdout) -> Tree:
    count = len(result.split.test)
    if not count:
        return el("p.reason", "This split has no test rows.")
    by_hand = analysis.spec.validation.path == "selected"
    if not _test_is_shown(analysis):
        advice = (
            f"{counted(count, 'row')} took no part in this fit{'' if by_hand else ' or this choice'}. "
            "Settle your options first: a figure that you have seen and then tried to improve is no longer a test."
        )
        reveal = ["set_validation", "test_shown", holdout_job(analysis).key]
        return group(el("p.reason", advice), button("Show the test figure", reveal, id="show-test"))
    score = result.test()
    tiles, small_print = el("dl.tiles", *_tiles(result, score)), (el("p.small", prose(words)) for words in score.notes)
    hide = link("Hide the test rows", ["set_validation", "test_shown", None])
    refit = not by_hand and group(el("h2", "Refitted on the test rows"), _refit(analysis, result))
    return group(tiles, *small_print, refit, hide)


def _spread(std_error: float) -> str:
    return "too few rows for an SE" if math.isnan(std_error) else f"± {fixed(std_error, 3)} SE"


def _tiles(result: Holdout, score: HeldOutScore) -> list[Tree]:
    problem, wording = result.problem, wording_of(result.problem)
    r2 = Definition(f"Test {wording.r2}", "What the predictions earn on the test rows.", wording.held_out)
    if problem.law.is_least_squares:
        correlation = tile(
            SQUARED_CORRELATION, "forgives level and scale", score.squared_correlation, None, "correlation"
        )
        return [tile(r2, "1 − SSE/SST", score.r2, score.std_error, "test"), correlation]
    leader = tile(r2, "0 is their own rate", score.r2, score.std_error, "test")
    if problem.family == "binomial":
        ranking = tile(auc, _spread(score.auc_error), score.auc, None, "auc")
        return [
            tile(r2, _spread(score.std_error), score.r2, None, "test"),
            ranking,
            tile(brier, _spread(score.brier_error), score.brier, None, "brier"),
        ]
    return [
        leader,
        tile(wording.error_definition, "less is better", score.mean_deviance, score.mean_deviance_error, "deviance"),
    ]


def _refit(analysis: Analysis, result: Holdout) -> Tree:
    try:
        refit = replace(result, dependence=analysis.dependence).refit
        model = analysis.kept(("refit", holdout_job(analysis).key, analysis.fitting_key, result.terms), refit)
    except InputError as error:
        return el("p.small", prose(str(error)))
    ratio = result.problem.law.ratio
    shown = ["ratio", "ratio_lower", "ratio_upper"] if ratio else ["estimate", "lower", "upper"]
    rows = (
        row(
            [
                name_cell(term.Index),
                *(
                    number_cell(value, lambda value: brief(value, 3))
                    for value in (getattr(term, column) for column in shown)
                ),
                number_cell(term.p_value, p_text),
            ]
        )
        for term in model.coefficients.itertuples()
    )
    caveat = f"{model.caveat} That holds unless the other screens, which use every row, guided your options."
    notes = [*model.notes[: bool(model.separated)], *model.notes_on_errors]
    about = (model.about_coefficients[column] for column in (*shown, "p_value"))
    headings = map(defined, about, [ratio or "Estimate", "2.5%", "97.5%", "p"], strict=True)
    return group(
        table(["", *headings], rows), errors_line(analysis), *(el("p.small", prose(note)) for note in [*notes, caveat])
    )


def _steps(analysis: Analysis, result: Holdout) -> Tree:
    path = _path(analysis, result)
    errors, models = error_curves(path), path["terms"].tolist()
    steps = zip(models, [(), *models], analysis.model_ids(models), path[list(errors)].to_numpy(), strict=False)
    rows = (
        row(
            [str(step), name_cell(_change(before, terms)), *(number_cell(error, brief) for error in values)],
            ["select", model_id],
            kind="taken" if step == result.step else "",
            aria_selected=terms == analysis.selected,
            title=formula(terms),
        )
        for step, (terms, before, model_id, values) in enumerate(steps)
    )
    wording = wording_of(result.problem)
    headings = (
        defined(replace(wording.error_definition, meaning=f"{wording.error_title} of the {label.lower()} rows."), label)
        for label, _ in errors.values()
    )
    return table(["Step", "", *headings], rows, "numbered")


def _change(before: tuple[str, ...], after: tuple[str, ...]) -> str:
    return " ".join(differences(before, after).signed) or formula(after)


def _marks(analysis: Analysis, result: Holdout) -> list[Mark]:
    errors = result.path[list(error_curves(result.path))[-1]]
    return [Mark(step, errors[step]) for step, terms in result.path["terms"].items() if terms == analysis.selected]


PART = part(
    "holdout",
    "Hold-out",
    holdout_job,
    _options,
    _finding,
    CARDS,
    [
        heading_view(
            "path-table-head",
            lambda a: ("The path", "average squared errors" if a.problem.law.is_least_squares else "mean deviances"),
        ),
        result_markup("test-verdict", holdout_job, _verdict),
        result_markup("path-table", holdout_job, _steps),
        *result_plot(
            "error-path-plot",
            holdout_job,
            lambda a, result: error_path_plot(_path(a, result), result.step, a.model_ids(result.path["terms"])),
            _marks,
            _test_is_shown,
        ),
    ],
    _notes,
)
