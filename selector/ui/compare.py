"""Compare: pinned models side by side. They are refitted on the present response and rows, so criteria compare."""

from collections.abc import Callable, Iterable
from functools import partial
from string import ascii_uppercase
from typing import Any

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.errors import InputError, quoted
from selector.figures.numbers import digits, fixed, p_text, score
from selector.models.comparison import DELTA, akaike_weights, compare, nested_tests, wald_tests
from selector.models.criteria import DEVIANCE, PARAMETERS
from selector.models.model import AFTER_SELECTION, checked_terms
from selector.models.moves import DF, P_VALUE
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
from selector.ui.errors_shown import both_df, errors_line, model_test_heading, tests_line
from selector.ui.headings import defined

SCORES = ("r2", "adj_r2", "cp", "aic", "aicc", "bic", "qaic", "qbic", "mse")

SCALES = {"gaussian": "", "binomial": "Coefficients are log odds. ", "poisson": "Coefficients are log rates. "}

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
        el("p.small", f"{SCALES[problem.family]}Standard errors are in brackets. {AFTER_SELECTION}"),
        errors_line(analysis),
        *lapsed,
        len(models) > 1 and _tests(analysis, scores),
    )


def _heading(analysis: Analysis, letter: str, terms: tuple[str, ...], is_pinned: bool) -> Tree:
    (model_id,) = analysis.model_ids([terms])
    name = f"{letter}, the winner" if terms == analysis.ranking.winner else letter
    return group(
        link(name, ["select", model_id], aria_pressed=terms == analysis.selected, title=f"Select {formula(terms)}"),
        el("div", link("unpin", ["unpin", terms]) if is_pinned else link("pin", ["pin", model_id])),
    )


def _score_rows(analysis: Analysis, scores: pd.DataFrame) -> Iterable[Tree]:
    def line(label: Tree, column: str, spell: Callable[[float], str], kind: str = "") -> Tree:
        return row(
            [el("td.name", label), *(number_cell(value, spell) for value in scores[column])], kind=kind, data_row=column
        )

    criterion, yardstick = analysis.criterion, analysis.ranking.yardstick
    yield line(defined(criterion), criterion.name, lambda value: score(criterion, value), "taken")
    yield line(defined(DELTA, "Behind the best here by"), "delta", lambda value: score(criterion, value))
    yield line(
        defined(akaike_weights, f"Akaike weight among these ({yardstick.label})"),
        "weight",
        lambda value: fixed(value, 3),
    )
    yield line(defined(PARAMETERS, "Parameters"), "p", "{:.0f}".format, "ruled")
    if "deviance" in scores:
        yield line(defined(DEVIANCE), "deviance", lambda value: fixed(value, 2))
    own = analysis.ranking.criteria
    for other in (own[name] for name in SCORES if name in own and name != criterion.name):
        yield line(defined(other), other.name, partial(score, other))


def _coefficient_rows(analysis: Analysis, models: list[tuple[str, ...]]) -> Iterable[Tree]:
    def of(terms: tuple[str, ...]) -> pd.DataFrame:
        return analysis.kept(("coefficients", analysis.fitting_key, terms), lambda: analysis.fit(terms).coefficients)

    found = [{(line.term, line.Index): line for line in of(terms).itertuples()} for terms in models]
    places = {term: place for place, term in enumerate(["", *analysis.problem.terms])}
    for key in sorted(dict.fromkeys(key for lines in found for key in lines), key=lambda key: places[key[0]]):
        cells = (_estimate(line) if (line := lines.get(key)) else "" for lines in found)
        yield row([name_cell(key[1]), *cells], kind="" if key[0] else "ruled")


def _estimate(line: Any) -> Tree:
    if getattr(line, "separated", False):
        return "separated"
    return el("td", digits(line.estimate), el("small", f" ({digits(line.std_error, 3)})"), title=repr(line.estimate))


def _tests(analysis: Analysis, scores: pd.DataFrame) -> Tree:
    problem = analysis.problem
    if analysis.dependence:
        key = "wald tests", analysis.fitting_key, scores["terms"].tolist()
        name, tests = "Wald test", analysis.kept(key, lambda: wald_tests(problem, scores, analysis.fit))
    else:
        name, tests = (
            "F test" if problem.law.is_least_squares else "likelihood-ratio test",
            nested_tests(problem, scores),
        )
    if tests.empty:
        return el("p.small", f"None of these models lies within another, so no {name} applies.")
    rows = (
        row(
            [
                name_cell(f"{ascii_uppercase[test.larger]} against {ascii_uppercase[test.smaller]}, which it contains"),
                _df(analysis, test),
                number_cell(getattr(test, problem.law.statistic), lambda f: fixed(f, 2)),
                number_cell(test.p_value, p_text),
            ]
        )
        for test in tests.itertuples()
    )
    headings = [f"{name.capitalize()}s of nested models", defined(DF), model_test_heading(analysis), defined(P_VALUE)]
    blanks = tests["p_value"].isna().any() and tests_line(analysis, True)
    return el("div", table(headings, rows, "side-by-side"), blanks or None, id="nested-tests")


def _df(analysis: Analysis, test: Any) -> str:
    if analysis.dependence:
        return both_df(test.df, test.error_df)
    return f"{test.df}, {test.error_df:,}" if analysis.problem.law.is_least_squares else str(test.df)


SCREEN = Screen("compare", "Compare", LAYOUT, lambda _: [markup_view("comparison", _comparison)])
