"""Cross-validation: the three R²s, the held-out predictions, the error by size, and what each fold chose."""

from selector.analysis.analysis import Analysis
from selector.analysis.validating import cross_repeats, order_notes, what_is_judged
from selector.analysis.validation_jobs import cross_job
from selector.figures.numbers import brief, fixed
from selector.figures.theme import Mark
from selector.figures.validation import fold_plot, size_plot
from selector.models.classification import auc, brier
from selector.ui.components import (
    Markup,
    Plot,
    Tree,
    card,
    el,
    group,
    name_cell,
    number_cell,
    prose,
    row,
    short_formula,
    table,
)
from selector.ui.headings import Defined, briefly, defined
from selector.ui.headline import model_link
from selector.ui.results import heading, heading_view, result_markup, result_plot
from selector.ui.validate.controls import fold_fields, method_field, seconds_field
from selector.ui.validate.parts import part, tile
from selector.validation.cross import ESTIMATES, ONE_STANDARD_ERROR, SIZE, CrossValidation
from selector.validation.wording import wording_of

MOST_FOLDS_LISTED = 100

CARDS = [
    card(Markup(id="cross-figures"), kind="wide"),
    card(Markup(id="fold-plot-head", className="card-head"), Plot(id="fold-plot")),
    card(
        heading("Error by size", group("± 1 SE  ◆ ", defined(ONE_STANDARD_ERROR, "the one-SE choice"))),
        Plot(id="size-plot"),
    ),
    card(Markup(id="folds-head", className="card-head"), Markup(id="fold-table", className="scroll"), kind="wide"),
]


def _finding(analysis: Analysis, check: CrossValidation) -> Tree:
    honest = el("strong", f"{wording_of(check.problem).r2} {fixed(check.honest_r2, 2)}")
    apparent = fixed(check.apparent_r2, 2)
    if check.honest_r2 <= 0:
        verdict = group("On new rows this search explains nothing: ", honest)
    else:
        verdict = group("On new rows, expect ", honest)
    simplest = check.one_standard_error
    return group(
        verdict,
        f", against {apparent} on the rows fitted. The smallest model within one standard error of the best is ",
        model_link(analysis, simplest["terms"], short_formula(simplest["terms"], 4)),
        ".",
    )


def _figures(analysis: Analysis, check: CrossValidation) -> Tree:
    tiles = (
        tile(check.estimates[name], ESTIMATES[name][1], figures["r2"], figures["std_error"], name, _others(check, name))
        for name, figures in check.table.iterrows()
    )
    return el("dl.tiles", *tiles)


def _others(check: CrossValidation, name: str) -> Tree:
    """The family's own measures."""
    shown: dict[str, Defined] = {"auc": auc, "brier": brier}
    if "auc" not in check.table:
        shown = {"mean_deviance": wording_of(check.problem).error_definition}
    figures = check.table.loc[name]
    return "mean_deviance" in figures and el(
        "dd.others",
        *(
            el(
                "span",
                briefly(statistic),
                " ",
                el(
                    "span",
                    fixed(figures[key], 3),
                    title=f"± {fixed(figures[f'{key}_error'], 3)} SE",
                    data_figure=f"{name}-{key}",
                ),
            )
            for key, statistic in shown.items()
        ),
    )


def _fold_plot_head(analysis: Analysis) -> tuple[str, str]:
    if analysis.problem.family == "binomial":
        return "Calibration", "held out, in tenths; ± 2 SE"
    return "Predicted against observed", "held out; marked by fold"


def _folds_head(analysis: Analysis, check: CrossValidation) -> Tree:
    same = sum(terms == check.terms for terms in check.folds["terms"])
    words = f"{check.scheme}; {same:,} of {len(check.folds):,} chose the model that all the rows choose"
    return group(el("h2", "What each fold chose"), el("small", prose(words)))


def _folds(analysis: Analysis, check: CrossValidation) -> Tree:
    folds, repeated = check.folds.head(MOST_FOLDS_LISTED), check.folds["repeat"].max() > 1
    rows = (
        row(
            [
                name_cell(f"{fold.repeat}.{fold.fold}" if repeated else fold.fold),
                f"{fold.rows:,}",
                number_cell(getattr(fold, check.error_column), brief),
                str(fold.size),
                name_cell(short_formula(fold.terms, 20)),
            ],
            ["select", model_id],
            kind="same" if fold.terms == analysis.selected else "",
        )
        for fold, model_id in zip(folds.itertuples(), analysis.model_ids(folds["terms"]), strict=True)
    )
    more = len(check.folds) > len(folds) and el("p.small", f"The first {len(folds)} of {len(check.folds):,} folds.")
    error = defined(wording_of(check.problem).error_definition)
    return group(table(["Fold", "Rows", error, defined(SIZE), "Model"], rows, "ends-in-model"), more)


def _size_marks(analysis: Analysis, check: CrossValidation) -> list[Mark]:
    sizes = check.by_size[["size", check.error_column, "terms"]].itertuples(index=False)
    return [Mark(size, error) for size, error, terms in sizes if terms == analysis.selected]


PART = part(
    "cross",
    "Cross-validation",
    cross_job,
    lambda analysis: [method_field(analysis), *fold_fields(analysis, cross_repeats(analysis)), seconds_field(analysis)],
    _finding,
    CARDS,
    [
        heading_view("fold-plot-head", _fold_plot_head),
        result_markup("cross-figures", cross_job, _figures),
        result_markup("folds-head", cross_job, _folds_head),
        result_markup("fold-table", cross_job, _folds),
        *result_plot("fold-plot", cross_job, lambda a, check: fold_plot(check, a.row_names), depends=lambda a: a.label),
        *result_plot(
            "size-plot", cross_job, lambda a, check: size_plot(check, a.model_ids(check.by_size["terms"])), _size_marks
        ),
    ],
    lambda analysis, check: [*order_notes(analysis), *check.notes, what_is_judged(analysis)],
)
