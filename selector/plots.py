"""The dashboard's figures as plotly figures, for notebooks and scripts."""

import pandas as pd
from plotly.graph_objects import Figure

from selector.errors import InputError, one_of
from selector.figures import (
    cp,
    curves,
    data,
    diagnostics,
    estimates,
    heatmap,
    lab,
    lasso,
    luck,
    path,
    rows,
    shares,
    validation,
)
from selector.figures.fit_checks import FIT_CHECKS
from selector.models.criteria import criterion_named
from selector.models.diagnostics import box_cox, notable_rows
from selector.models.model import Model
from selector.search.ranking import Ranking, rank, with_criterion
from selector.search.result import SearchResult
from selector.search.stepwise import StepwisePath
from selector.simulation.noise import FalseFindings
from selector.simulation.recovery import Recovery
from selector.simulation.studies import Simulation
from selector.terms.problem import Problem
from selector.terms.profile import correlations, profile_of
from selector.validation.averaged_model import AveragedModel
from selector.validation.contest import Contest
from selector.validation.cross import CrossValidation
from selector.validation.holdout import Holdout
from selector.validation.lasso import LassoPath
from selector.validation.luck import LuckTest
from selector.validation.shrinkage import Shrinkage
from selector.validation.stability import Stability


def cp_plot(problem: Problem, result: SearchResult, criterion: str | None = None, capped: bool = True) -> Figure:
    return _wrapped(cp.cp_plot(_ranking(problem, result, criterion), capped))


def criterion_curves(problem: Problem, result: SearchResult, criterion: str | None = None) -> Figure:
    return _wrapped(curves.criterion_curves(_ranking(problem, result, criterion)))


def subset_heatmap(problem: Problem, result: SearchResult, criterion: str | None = None) -> Figure:
    return _wrapped(heatmap.subset_heatmap(_ranking(problem, result, criterion), problem.terms))


def path_plot(walk: StepwisePath, result: SearchResult, criterion: str | None = None) -> Figure:
    ranking = _ranking(walk.problem, result, criterion)
    return _wrapped(path.path_plot(ranking, with_criterion(walk.problem, walk.models, ranking.criterion)))


def diagnostic_plot(model: Model, kind: str = "residuals", term: str | None = None) -> Figure:
    """`kind` is residuals, qq, scale_location, influence, observed or in_order; with a `term`, against_term,
    added_variable or component. Other families have binned and calibration, and logistic models roc.
    Notable points carry the data's index."""
    if term is None and kind in diagnostics.OF_TERM:
        raise InputError(f"The plot `{kind}` is of one term. Name it, as in `term={model.problem.terms[0]!r}`.")
    if term is None:
        kind = one_of(
            "plot of this model",
            kind,
            [name for name in diagnostics.diagnostics_for(model.problem) if name != "box_cox"],
        )
        if kind in FIT_CHECKS:
            return _wrapped(FIT_CHECKS[kind](model))
        plot = diagnostics.OF_MODEL[kind][1](model)
    else:
        draw = diagnostics.OF_TERM[one_of("plot of a term", kind, diagnostics.OF_TERM)][1]
        plot = draw(model, *model.problem.named([term]))
    return _wrapped(
        rows.row_figure(plot, model.problem.index, lambda index: list(map(str, index)), notable_rows(model))
    )


def box_cox_plot(model: Model) -> Figure:
    return _wrapped(diagnostics.box_cox_plot(box_cox(model.problem, model.terms)))


def distribution(column: pd.Series) -> Figure:
    return _wrapped(data.distribution(str(column.name), profile_of(column)))


def correlation_heatmap(problem: Problem) -> Figure:
    return _wrapped(data.correlation_heatmap(correlations(problem)))


def scatter_matrix(problem: Problem) -> Figure:
    return _wrapped(data.scatter_matrix(problem))


def fold_plot(check: CrossValidation) -> Figure:
    return _wrapped(validation.fold_plot(check, lambda index: list(map(str, index))))


def size_plot(check: CrossValidation) -> Figure:
    return _wrapped(validation.size_plot(check))


def error_path_plot(holdout: Holdout, show_test: bool = False) -> Figure:
    return _wrapped(validation.error_path_plot(holdout.test_path() if show_test else holdout.path, holdout.step))


def optimism_plot(result: Shrinkage) -> Figure:
    return _wrapped(estimates.optimism_plot(result))


def contest_plot(result: Contest) -> Figure:
    return _wrapped(estimates.contest_plot(result))


def lasso_path_plot(result: LassoPath) -> Figure:
    return _wrapped(lasso.lasso_path_plot(result))


def lasso_error_plot(result: LassoPath) -> Figure:
    return _wrapped(lasso.lasso_error_plot(result))


def stability_plot(result: Stability) -> Figure:
    return _wrapped(shares.stability_plot(result))


def luck_plot(result: LuckTest) -> Figure:
    return _wrapped(luck.luck_plot(result))


def importance_plot(average: AveragedModel) -> Figure:
    return _wrapped(shares.importance_plot(average))


def false_findings_plot(result: FalseFindings) -> Figure:
    return _wrapped(lab.false_findings_plot(result))


def simulated_r2_plot(result: Simulation) -> Figure:
    return _wrapped(lab.r2_plot(result))


def simulated_coefficients_plot(result: Simulation) -> Figure:
    return _wrapped(lab.coefficients_plot(result))


def simulated_intervals_plot(result: Simulation, term: str = "noise") -> Figure:
    """`term` is a true one, or "noise" for all the others."""
    return _wrapped(lab.intervals_plot(result, one_of("simulated term", term, result.groups)))


def recovery_plot(result: Recovery) -> Figure:
    return _wrapped(lab.recovery_plot(result))


def _ranking(problem: Problem, result: SearchResult, name: str | None) -> Ranking:
    return rank(problem, result.table, result.criterion if name is None else criterion_named(problem, name), 1)


def _wrapped(figure: dict) -> Figure:
    return Figure(figure["data"], figure["layout"] | {"template": "none", "paper_bgcolor": "white"})
