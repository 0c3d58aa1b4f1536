"""The selected model: its terms as switches, its criteria and its coefficients."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from selector.analysis.analysis import Analysis
from selector.errors import quoted
from selector.figures.numbers import brief, fixed, p_text, ratio_text, score
from selector.models.classification import auc, brier
from selector.models.comparison import wrong_signs
from selector.models.criteria import DEVIANCE
from selector.models.model import AFTER_SELECTION
from selector.models.row_statistics import dispersion_of
from selector.ui.components import (
    Markup,
    Tree,
    button,
    el,
    group,
    link,
    long_name,
    markup_view,
    number_cell,
    prose,
    row,
    table,
)
from selector.ui.errors_shown import df_text, errors_line, is_at_the_control
from selector.ui.headings import Defined, briefly, defined
from selector.ui.sidebar import CONVENTIONS

STEADY_CHIPS = 24  # With more candidates than this, those in the model come first.
SCORES = {
    "gaussian": ("r2", "adj_r2", "cp", "aic", "aicc", "bic", "mse", "press"),
    "binomial": ("deviance", "r2", "auc", "brier", "aic", "aicc", "bic", "ebic"),
    "poisson": ("deviance", "r2", "dispersion", "qaic", "aic", "aicc", "bic", "qbic"),
}
OTHER_SCORES: dict[str, tuple[Defined, int]] = {
    "deviance": (DEVIANCE, 2),
    "auc": (auc, 4),
    "brier": (brier, 4),
    "dispersion": (dispersion_of, 2),
}

RATIOS = ["ratio", "ratio_lower", "ratio_upper"]
SPELLERS: dict[str, Callable[[float], str]] = {
    "lower": lambda value: brief(value, 3),
    "upper": lambda value: brief(value, 3),
    "t": lambda value: fixed(value, 2),
    "df": df_text,
    "p_value": p_text,
    "standardized": lambda value: fixed(value, 3),
    "vif": lambda value: fixed(value, 2),
    **dict.fromkeys(RATIOS, ratio_text),
}

LAYOUT = [Markup(id="selected-model", className="card")]


def chips(analysis: Analysis) -> Tree:
    problem, inside = analysis.problem, set(analysis.selected)
    terms = problem.terms
    if len(terms) > STEADY_CHIPS:
        terms = tuple(sorted(terms, key=lambda term: term not in inside))

    def chip(term: str) -> Tree:
        forced = term in problem.forced
        hint = f"{term} is forced in" if forced else f"{'Remove' if term in inside else 'Add'} {term}"
        state = {"aria_pressed": term in inside, "disabled": forced, "title": hint, "data_term": term, "key": term}
        return button(long_name(term), ["toggle_term", term], kind="chip", **state)

    return el("div.chips", *map(chip, terms))


def standing(analysis: Analysis) -> Tree:
    """How the selected model compares with the winner."""
    ranking, criterion = analysis.ranking, analysis.criterion
    if analysis.selected == ranking.winner:
        words = "The winner" if analysis.search.result.winner_proven else "The best so far"
        return el("p.standing", f"{words} by {criterion.label}.")
    gap = analysis.model.criteria[criterion.name] - ranking.table[criterion.name].iloc[0]
    better = gap > 0 if criterion.larger_is_better else gap < 0
    words = f"{criterion.label} is {score(criterion, abs(gap))} {'better' if better else 'worse'} than "
    if np.isnan(gap):
        words = f"It cannot be compared on {criterion.label} with "
    elif score(criterion, abs(gap)) == score(criterion, 0):
        words = f"On {criterion.label} it ties with "
    listed = analysis.selected in set(ranking.table["terms"])
    winner = link("the winner.", ["select", ranking.table["id"].iloc[0]])
    return el("p.standing", words, winner, not listed and " The search did not list it.")


def _coefficient_rows(analysis: Analysis, columns: list[str], contrary: tuple[str, ...]) -> Iterator[Tree]:
    """A factor with several coefficients is named once, above its levels."""
    coefficients, spellers = analysis.model.coefficients, [SPELLERS.get(name, brief) for name in columns]
    separated = coefficients.get("separated", [False] * len(coefficients))
    lines = zip(coefficients["term"], coefficients.index, coefficients[columns].to_numpy(), separated, strict=True)
    for term, of_term in itertools.groupby(lines, key=lambda line: line[0]):
        levels = list(of_term)
        if grouped := len(levels) > 1 and levels[0][1].startswith(f"{term}["):
            known = analysis.problem.coding.levels.get(term)
            against = known and el("small", f"  against {known[0]}")
            yield row([el("td.name", term, against, colSpan=len(columns) + 1, title=term)])
        for _, name, values, unbounded in levels:
            shown = f"  {name[len(term) + 1 : -1]}" if grouped else "⚠ " * (term in contrary) + name
            cells = map(number_cell, values, spellers, strict=True)
            blank = el("td", "⚠ separated", title="No finite estimate", colSpan=len(columns))
            yield row([el("td.name", long_name(shown), title=name), *([blank] if unbounded else cells)])


def coefficient_table(analysis: Analysis, columns: list[str]) -> Tree:
    (contrary,) = wrong_signs(analysis.problem, [analysis.selected], analysis.signs)
    rows = _coefficient_rows(analysis, columns, contrary)
    warning = contrary and f"⚠ The sign of {quoted(contrary)} is not the one you expected."
    notes = (el("p.small", prose(note)) for note in [warning, *analysis.model.notes, AFTER_SELECTION] if note)
    ends = {f"{kind}{end}": share for kind in ("", "ratio_") for end, share in (("lower", "2.5%"), ("upper", "97.5%"))}
    words, about = ends | {"ratio": analysis.problem.law.ratio}, analysis.model.about_coefficients
    return group(
        table(["", *(defined(about[name], words.get(name)) for name in columns)], rows), errors_line(analysis), *notes
    )


def _score(analysis: Analysis, name: str) -> Tree:
    value, criterion = float(analysis.model.criteria[name]), analysis.ranking.criteria.get(name)
    statistic, decimals = (criterion, 0) if criterion else OTHER_SCORES[name]
    shown = score(criterion, value) if criterion else fixed(value, decimals)
    return el("div", el("dt", briefly(statistic)), el("dd", shown, data_score=name, title=repr(value)))


def _panel(analysis: Analysis) -> Tree:
    usual, least_squares = SCORES[analysis.problem.family], analysis.problem.law.is_least_squares
    names = usual if analysis.criterion.name in usual else (*usual[:-1], analysis.criterion.name)
    scores = (_score(analysis, name) for name in names)
    is_pinned = any(set(terms) == set(analysis.selected) for terms in analysis.spec.pinned)
    pin = ["unpin", analysis.selected] if is_pinned else ["pin", *analysis.model_ids([analysis.selected])]
    return group(
        el("div.card-head", el("h2", "Selected model"), el("small", "Click a term to add or drop it")),
        chips(analysis),
        standing(analysis),
        el("dl.scores", *scores),
        analysis.spec.convention != "r"
        and least_squares
        and el("p.small.convention", f"AIC and BIC as in {CONVENTIONS[analysis.spec.convention]}."),
        el(
            "div.scroll",
            coefficient_table(analysis, [*(["estimate", "lower", "upper"] if least_squares else RATIOS), "p_value"]),
        ),
        el(
            "div.line.spread",
            button("Unpin" if is_pinned else "Pin to compare", pin, id="pin"),
            button("Diagnose →", ["look", "screen", "diagnose"]),
        ),
    )


VIEWS = [
    markup_view(
        "selected-model",
        _panel,
        lambda a: (a.model_key, a.ranking_key, a.spec.pinned, a.search.result.winner_proven, is_at_the_control(a)),
    )
]
