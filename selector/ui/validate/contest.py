"""The contest: rival ways of predicting, on the same folds."""

from selector.analysis.analysis import Analysis
from selector.analysis.validating import procedure_of
from selector.analysis.validation_jobs import contest_job
from selector.errors import listing
from selector.figures.estimates import contest_plot
from selector.figures.numbers import brief, fixed
from selector.models.classification import auc, brier
from selector.ui.components import Markup, Plot, Tree, card, el, group, name_cell, number_cell, row, table
from selector.ui.headings import Defined, briefly, defined
from selector.ui.results import heading, result_markup, result_plot
from selector.ui.validate.controls import fold_fields, seconds_field
from selector.ui.validate.parts import part
from selector.validation.contest import DIFFERENCE, ENTRANTS, PAIRED_ERROR, ROOT_MSE, Contest
from selector.validation.scores import STANDARD_ERROR
from selector.validation.wording import wording_of

HOW = {
    "mean": "no predictors",
    "full": "every candidate",
    "lasso": "penalty by inner folds",
    "ridge": "penalty by inner folds",
    "average": "best 100 models, weighted",
    "neighbours": "k by leave-one-out",
}

CARDS = [
    card(Markup(id="contest-table"), kind="wide"),
    card(heading("Paired differences", "± 2 SE; ○ clearly behind"), Plot(id="contest-plot"), kind="wide"),
]


def _finding(analysis: Analysis, result: Contest) -> Tree:
    others = result.table.iloc[1:]
    close, behind = ([ENTRANTS[name].lower() for name in others.index[others["behind"] == b]] for b in (False, True))
    if ENTRANTS["mean"].lower() in close:
        verdict = f"No method clearly beats predicting {wording_of(result.problem).null_model}."
    elif not close:
        verdict = "Every other method is clearly behind."
    elif not behind:
        verdict = "No other method is clearly behind it."
    elif len(behind) < len(close):
        verdict = f"Clearly behind it: {listing(behind)}, and no other."
    else:
        verdict = f"These rows cannot tell it from {listing(close)}."
    leads = f" leads on new rows, with {wording_of(result.problem).r2} {fixed(result.table['r2'].iloc[0], 2)}. "
    return group(el("strong", ENTRANTS[result.leader]), leads, verdict)


def _notes(analysis: Analysis, result: Contest) -> list[str]:
    fair = f"All use the same held-out rows ({result.scheme}), and are chosen and tuned on the training rows alone."
    return [*result.notes, fair, "The leader's own figure is a little flattered by having won."]


def _table(analysis: Analysis, result: Contest) -> Tree:
    def places(value: float) -> Tree:
        return number_cell(value, lambda value: fixed(value, 3))

    how = HOW | {name: procedure_of(analysis, name).describe(analysis.problem) for name in ("best_subsets", "stepwise")}
    how |= {"neighbours": "k by predicting later rows"} if analysis.order else {}
    wording = wording_of(result.problem)
    own: dict[str, Defined] = {"auc": auc, "brier": brier}
    if "auc" not in result.table:
        own = {"rmse": ROOT_MSE} if "rmse" in result.table else {"mean_deviance": wording.error_definition}
    rows = (
        row(
            [
                name_cell(ENTRANTS[entrant.Index]),
                places(entrant.r2),
                places(entrant.std_error),
                *(
                    number_cell(entrant.rmse, brief) if name == "rmse" else places(getattr(entrant, name))
                    for name in own
                ),
                *(map(places, (entrant.difference, entrant.difference_error)) if place else ("", "")),
                name_cell(how[entrant.Index]),
            ],
            kind="" if place else "taken",
        )
        for place, entrant in enumerate(result.table.itertuples())
    )
    r2 = briefly(wording.r2_definition), defined(STANDARD_ERROR, "SE")
    others = map(briefly, [*own.values(), DIFFERENCE, PAIRED_ERROR])
    return table(["Method", *r2, *others, "How"], rows, "ends-in-model")


PART = part(
    "contest",
    "Contest",
    contest_job,
    lambda analysis: [*fold_fields(analysis), seconds_field(analysis)],
    _finding,
    CARDS,
    [
        result_markup("contest-table", contest_job, _table),
        *result_plot("contest-plot", contest_job, lambda _, result: contest_plot(result)),
    ],
    _notes,
)
