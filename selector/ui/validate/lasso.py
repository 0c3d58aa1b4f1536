"""Lasso: the coefficient path, its cross-validated error, and shrunken beside refitted coefficients."""

from selector.analysis.analysis import Analysis
from selector.analysis.validation_jobs import lasso_job
from selector.errors import counted
from selector.figures.lasso import error_marks, lasso_error_plot, lasso_path_plot, path_marks
from selector.figures.numbers import brief
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    card,
    el,
    field,
    group,
    select,
)
from selector.ui.headings import defined
from selector.ui.headline import model_link
from selector.ui.results import heading, heading_view, result_markup, result_plot
from selector.ui.validate.controls import fold_fields
from selector.ui.validate.parts import part
from selector.ui.validate.tables import coefficients_table
from selector.validation.cross import ONE_STANDARD_ERROR
from selector.validation.lasso import ABOUT_COEFFICIENTS, PENALTY, LassoPath
from selector.validation.wording import wording_of

PATHS = {"lasso": "Lasso", "lar": "Least angle"}
SHRUNKEN = "Shrunken coefficients are the penalised fit. Every other view refits the selected terms by {}."

CARDS = [
    card(heading("The path", "click to select a model; thick lines are those kept at 1 SE"), Plot(id="lasso-path")),
    card("Shrunken and refitted", Markup(id="lasso-coefficients", className="scroll"), kind="tall"),
    card(Markup(id="lasso-error-head", className="card-head"), Plot(id="lasso-error")),
]


def _options(analysis: Analysis) -> list[Tree]:
    chooser = select(PATHS, analysis.spec.beyond.path, ["set_beyond", "path"], name="path")
    return [analysis.problem.law.is_least_squares and field("Path", chooser), *fold_fields(analysis)]


def _finding(analysis: Analysis, path: LassoPath) -> Tree:
    least, simplest = path.minimum.terms, path.one_se.terms
    opening = f"{'The lasso' if path.method == 'lasso' else 'Least angle regression'} predicts best with "
    if least == simplest:
        return group(opening, model_link(analysis, least), ", and nothing simpler is within one standard error.")
    best = model_link(analysis, least, counted(len(least), "term"))
    return group(opening, best, "; the simplest fit within one standard error is ", model_link(analysis, simplest), ".")


def _coefficients(analysis: Analysis, path: LassoPath) -> Tree:
    penalty = path.penalty_of(analysis.selected)
    point = path.one_se if penalty is None else path.at(penalty)
    which = {path.minimum.penalty: ", the least error", path.one_se.penalty: ", the 1 SE choice"}
    where = "The selected model is not on the path. These are" if penalty is None else "The selected terms"
    return group(
        el(
            "p.small",
            f"{where} at ",
            defined(PENALTY, "penalty"),
            f" {brief(point.penalty, 3)}{which.get(point.penalty, '')}.",
        ),
        coefficients_table(point.coefficients, ABOUT_COEFFICIENTS),
    )


def _ids(analysis: Analysis, path: LassoPath) -> list[str]:
    return analysis.model_ids(path.models["terms"])


def _error_head(analysis: Analysis) -> tuple[Tree, Tree]:
    error = "mean squared" if analysis.problem.law.is_least_squares else "mean deviance"
    title = defined(wording_of(analysis.problem).error_definition, "Cross-validated error")
    return title, group(f"{error}, ± ", defined(ONE_STANDARD_ERROR, "one standard error (SE)"))


def _notes(_: Analysis, path: LassoPath) -> list[str]:
    return [SHRUNKEN.format(wording_of(path.problem).fitted_by), *path.notes]


VIEWS = [
    heading_view("lasso-error-head", _error_head),
    *result_plot(
        "lasso-path",
        lasso_job,
        lambda a, path: lasso_path_plot(path, _ids(a, path)),
        lambda a, p: path_marks(p, a.selected),
    ),
    *result_plot(
        "lasso-error",
        lasso_job,
        lambda a, path: lasso_error_plot(path, _ids(a, path)),
        lambda a, path: error_marks(path, a.selected),
    ),
    result_markup("lasso-coefficients", lasso_job, _coefficients),
]

PART = part("lasso", "Lasso", lasso_job, _options, _finding, CARDS, VIEWS, _notes)
