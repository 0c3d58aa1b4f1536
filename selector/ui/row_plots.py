"""Plots with a point for each row, and the picked row that lights up in all of them."""

from collections.abc import Callable

from selector.analysis.analysis import Analysis
from selector.figures import diagnostics
from selector.figures.fit_checks import FIT_CHECKS
from selector.figures.numbers import digits, fixed
from selector.figures.rows import RowPlot, row_figure
from selector.figures.theme import Figure, Mark
from selector.models import row_statistics as by_row
from selector.models.classification import binned, roc_curve
from selector.models.diagnostics import added_variable, box_cox, component, notable_rows
from selector.ui.components import Tree, View, button, el, plot_views
from selector.ui.headings import Defined, briefly

PLOTTED: dict[str, Defined] = {
    "scale_location": by_row.standardized,
    "influence": by_row.cooks_d,
    "observed": by_row.RESIDUAL,
    "box_cox": box_cox,
    "binned": binned,
    "calibration": binned,
    "roc": roc_curve,
    "added_variable": added_variable,
    "component": component,
}


def plotted_statistic(analysis: Analysis, kind: str) -> Defined:
    by_family: dict[str, tuple[Defined, Defined]] = {
        "residuals": (by_row.RESIDUAL, by_row.deviance_residuals),
        "qq": (by_row.studentized, by_row.quantile_residuals),
        "in_order": (by_row.RESIDUAL, by_row.quantile_residuals),
        "against_term": (by_row.RESIDUAL, by_row.quantile_residuals),
    }
    return by_family[kind][not analysis.problem.law.is_least_squares] if kind in by_family else PLOTTED[kind]


def diagnostic_views(id: str, kind: str) -> list[View]:
    """Any of the plots in `diagnostics_for`."""
    if kind in diagnostics.OF_MODEL:
        return row_plot_views(id, kind)

    def figure(analysis: Analysis) -> Figure:
        if kind == "box_cox":
            return diagnostics.box_cox_plot(box_cox(analysis.problem, analysis.selected))
        return FIT_CHECKS[kind](analysis.model)

    return plot_views(id, figure, lambda analysis: (analysis.model_key, kind), lambda _: [])


def row_plot_views(id: str, kind: str, term: Callable[[Analysis], str] | None = None) -> list[View]:
    def key(analysis: Analysis) -> tuple:
        return analysis.model_key, kind, term and term(analysis)

    def plot(analysis: Analysis) -> RowPlot:
        def compute() -> RowPlot:
            model = analysis.model
            return diagnostics.OF_TERM[kind][1](model, term(analysis)) if term else diagnostics.OF_MODEL[kind][1](model)

        return analysis.kept(("row plot", key(analysis)), compute, lambda plot: 16 * len(plot.x))

    def figure(analysis: Analysis) -> Figure:
        notable = analysis.kept(("notable", analysis.model_key), lambda: notable_rows(analysis.model))
        return row_figure(plot(analysis), analysis.problem.index, analysis.row_names, notable)

    def marks(analysis: Analysis) -> list[Mark]:
        if (picked := _picked(analysis)) is None:
            return []
        return plot(analysis).marks(analysis.problem.index.get_loc(picked), *analysis.row_names([picked]))

    return plot_views(id, figure, lambda analysis: (key(analysis), analysis.label), marks)


def _picked(analysis: Analysis) -> int | None:
    row = analysis.spec.view.row
    return row if row is not None and row in analysis.problem.index else None


def exclude_button(analysis: Analysis) -> Tree:
    if (picked := _picked(analysis)) is None:
        return None
    (name,) = analysis.row_names([picked])
    return button(f"Exclude {name}", ["exclude_row", picked], kind="exclude", title="Search again without this row")


def picked_row(analysis: Analysis) -> Tree:
    if (picked := _picked(analysis)) is None:
        return el("p.small", "Click a point to light up its row in every plot, and to exclude it.")
    facts = analysis.model.observations.loc[picked]
    outlying = by_row.studentized if analysis.problem.law.is_least_squares else by_row.likelihood_residuals
    figures = (
        ("Observed", digits(facts["observed"])),
        ("Fitted", digits(facts["fitted"])),
        (briefly(outlying), fixed(facts["studentized"], 2)),
        (briefly(by_row.LEVERAGE), digits(facts["leverage"], 3)),
        (briefly(by_row.cooks_d), digits(facts["cooks_d"], 3)),
        ("Row", f"{picked:,}"),
    )
    listed = (el("div", el("dt", name), el("dd", value)) for name, value in figures)
    return el("div", el("dl.scores.three", *listed), exclude_button(analysis), id="picked-row")
