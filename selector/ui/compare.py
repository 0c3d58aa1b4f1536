"""Compare: pinned models side by side. They are refitted on the present response and rows, so criteria compare."""

from collections.abc import Callable, Iterable
from functools import partial
from string import ascii_uppercase

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.errors import InputError, quoted
from selector.figures.numbers import digits, fixed, p_text, score
from selector.models.comparison import compare, nested_tests
from selector.models.criteria import CRITERIA
from selector.models.model import AFTER_SELECTION, checked_terms
from selector.models.printing import formula
from selector.ui.components import (
    Markup,
    Screen,
    Tree,
    card,
    el,
    group,
    link,
    markup_view,
    name_cell,
    number_cell,
    prose,
    row,
    table,
)

SCORES = ("r2", "adj_r2", "cp", "aic", "aicc", "bic", "mse")

LAYOUT = [card("Models side by side", Markup(id="comparison", className="scroll"))]


def _comparison(analysis: Analysis) -> Tree:
    problem, pinned, lapsed = analysis.problem, [], []
    for terms in analysis.spec.pinned:
        try:
            pinned.append(problem.ordered(checked_terms(problem, terms)))
        except InputError:
            gone = quoted(term for term in terms if term not in problem.terms)
            cause = f"include {gone} again" if gone else "it cannot be fitted with the present options"
            lapsed.append(
                el(
                    "p.small",
                    prose(f"Pinned but not shown: `{formula(terms, 6)}`; {cause}. "),
                    link("Unpin", ["unpin", terms]),
                )
            )
    models = list(dict.fromkeys([*pinned, analysis.ranking.winner, analysis.selected]))
    scores = compare(problem, models, analysis.criterion.name)
    hint = "Pin the selected model to keep it here, then select another. The winner and the selected model always show."
    return group(
        len(pinned) < 2 and el("p.small", hint),
        table(
            [
                "",
                *(
                    _heading(analysis, letter, terms, terms in pinned)
                    for letter, terms in zip(ascii_uppercase, models, strict=False)
                ),
            ],
            [*_score_rows(analysis, scores), *_coefficient_rows(analysis, models)],
            "side-by-side",
        ),
        el("p.small", f"Standard errors are in brackets. {AFTER_SELECTION}"),
        *lapsed,
        len(models) > 1 and _tests(nested_tests(problem, scores)),
    )


def _heading(analysis: Analysis, letter: str, terms: tuple[str, ...], is_pinned: bool) -> Tree:
    (model_id,) = analysis.model_ids([terms])
    name = f"{letter}, the winner" if terms == analysis.ranking.winner else letter
    return group(
        link(name, ["select", model_id], aria_pressed=terms == analysis.selected, title=f"Select {formula(terms)}"),
        el("div", link("unpin", ["unpin", terms]) if is_pinned else link("pin", ["pin", model_id])),
    )


def _score_rows(analysis: Analysis, scores: pd.DataFrame) -> Iterable[Tree]:
    def line(label: str, column: str, spell: Callable[[float], str], kind: str = "") -> Tree:
        return row(
            [name_cell(label), *(number_cell(value, spell) for value in scores[column])], kind=kind, data_row=column
        )

    criterion, yardstick = analysis.criterion, analysis.ranking.yardstick
    yield line(criterion.label, criterion.name, lambda value: score(criterion, value), "taken")
    yield line("Behind the best here by", "delta", lambda value: score(criterion, value))
    yield line(f"Akaike weight among these ({yardstick.label})", "weight", lambda value: fixed(value, 3))
    yield line("Parameters", "p", "{:.0f}".format, "ruled")
    for other in (CRITERIA[name] for name in SCORES if name != criterion.name):
        yield line(other.label, other.name, partial(score, other))


def _coefficient_rows(analysis: Analysis, models: list[tuple[str, ...]]) -> Iterable[Tree]:
    def of(terms: tuple[str, ...]) -> pd.DataFrame:
        return analysis.kept(("coefficients", analysis.problem_key, terms), lambda: analysis.fit(terms).coefficients)

    found = [{(line.term, line.Index): line for line in of(terms).itertuples()} for terms in models]
    places = {term: place for place, term in enumerate(["", *analysis.problem.terms])}
    for key in sorted(dict.fromkeys(key for lines in found for key in lines), key=lambda key: places[key[0]]):
        cells = (
            el("td", digits(line.estimate), el("small", f" ({digits(line.std_error, 3)})"), title=repr(line.estimate))
            if (line := lines.get(key))
            else ""
            for lines in found
        )
        yield row([name_cell(key[1]), *cells], kind="" if key[0] else "ruled")


def _tests(tests: pd.DataFrame) -> Tree:
    if tests.empty:
        return el("p.small", "None of these models lies within another, so no F test applies.")
    rows = (
        row(
            [
                name_cell(f"{ascii_uppercase[test.larger]} against {ascii_uppercase[test.smaller]}, which it contains"),
                f"{test.df}, {test.error_df:,}",
                number_cell(test.f, lambda f: fixed(f, 2)),
                number_cell(test.p_value, p_text),
            ]
        )
        for test in tests.itertuples()
    )
    return el("div", table(["F tests of nested models", "df", "F", "p"], rows, "side-by-side"), id="nested-tests")


SCREEN = Screen("compare", "Compare", LAYOUT, lambda _: [markup_view("comparison", _comparison)])
