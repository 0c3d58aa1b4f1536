"""The report: one HTML file that holds its plots' library and its typeface, and so needs no network."""

import base64
import platform
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from importlib.metadata import version
from importlib.resources import files

import numpy as np
import pandas as pd
from plotly.io.json import to_json_plotly

from selector.errors import InputError
from selector.exports.checks import section_of
from selector.exports.findings import Findings
from selector.exports.methods import loss_in_words, methods_paragraph
from selector.exports.printed import Printed, printed, printed_table
from selector.exports.tables import TABLES, row_table
from selector.exports.templating import filled
from selector.figures import diagnostics
from selector.figures.cp import cp_marks, cp_plot, plotted_criterion
from selector.figures.curves import criterion_curves, curve_marks
from selector.figures.fit_checks import FIT_CHECKS
from selector.figures.heatmap import subset_heatmap
from selector.figures.numbers import fixed
from selector.figures.rows import row_figure
from selector.figures.theme import Figure, Mark
from selector.models.diagnostics import box_cox, notable_rows
from selector.models.differences import differences
from selector.models.printing import formula
from selector.search.ranking import Ranking
from selector.validation.wording import wording_of

LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "numba", "plotly")
MOST_MODELS, MOST_ROWS, MOST_HEATMAP_TERMS = 15, 300, 45
MOST_TERMS_SPELLED = 6
LETTERS_ACROSS = 95
ACCENT = "#c2410c"


def report(findings: Findings) -> str:
    model, problem, cross, searched = findings.model, findings.problem, findings.cross, findings.searched
    figures: list[Figure] = []

    def numbered(group: Mapping[str, Figure]) -> list[tuple[int, str, Figure]]:
        figures.extend(group.values())
        return [(number, *item) for number, item in enumerate(group.items(), len(figures) - len(group))]

    notable = notable_rows(model)
    checks = sorted(findings.checks, key=lambda check: check is not cross)
    sections = [section_of(check, findings) for check in checks]
    return filled(
        "report.html",
        findings=findings,
        problem=problem,
        model=model,
        formula=formula(findings.terms),
        today=date.today().isoformat(),
        methods=methods_paragraph(findings),
        r2=wording_of(problem).r2,
        honest=cross and [fixed(value, 3) for value in cross.table.loc["honest", ["r2", "std_error"]]],
        scores=printed(findings, pd.DataFrame([model.criteria.drop(["terms", "size"]).dropna().to_dict()])),
        references={name: levels[0] for name, levels in problem.coding.levels.items() if name in findings.terms},
        losses=[(count, loss_in_words(findings, kind, column)) for kind, column, count in findings.losses if count],
        table=partial(_table, findings),
        best_models=searched and _best_models(findings, searched.ranking),
        search_figures=numbered(_search_figures(findings, searched.ranking) if searched else {}),
        heatmap=numbered(_heatmap(findings, searched.ranking) if searched else {}),
        diagnostics=numbered(_diagnostics(findings, notable)),
        notable=_shortened(row_table(findings, notable), partial(printed_table, findings, "rows")),
        sections=[
            (one, _shortened(one.labelled, partial(printed, findings)), numbered(one.figures)) for one in sections
        ],
        versions=_versions(),
        figures=to_json_plotly(figures).replace("<", "\\u003c"),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
        typeface=base64.b64encode((files("selector.assets") / "inter.woff2").read_bytes()).decode(),
    )


def _versions() -> dict[str, str]:
    own = {"Selector": version("regression-selector"), "Python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}


def _shortened(
    table: pd.DataFrame | None, spell: Callable[[pd.DataFrame], Printed], most: int = MOST_ROWS
) -> tuple[Printed, int] | None:
    """The first rows, and how many there are in all."""
    return None if table is None or table.empty else (spell(table.head(most)), len(table))


def _table(findings: Findings, name: str, most: int = MOST_ROWS) -> tuple[Printed, int] | None:
    return _shortened(TABLES[name].make(findings), partial(printed_table, findings, name), most)


def _best_models(findings: Findings, ranking: Ranking) -> tuple[Printed, int]:
    """Long models are told by how they differ from the best, which a reader could not otherwise spot."""
    table, winner = TABLES["models"].make(findings).head(MOST_MODELS), ranking.winner
    if len(winner) > MOST_TERMS_SPELLED:
        for place, terms in enumerate(ranking.table["terms"][1:MOST_MODELS], 1):
            table.loc[place, "terms"] = differences(winner, terms).from_first
    return printed_table(findings, "models", table), len(ranking.table)


def _ringed(figure: Figure, marks: list[Mark]) -> Figure:
    style = {"symbol": "circle-open", "size": 14, "color": ACCENT, "line": {"width": 2}}
    rings = [
        {"x": [mark.x], "y": [mark.y], "xaxis": f"x{mark.axes}", "yaxis": f"y{mark.axes}", "marker": style}
        for mark in marks
    ]
    return figure | {"data": [*figure["data"], *rings]}


def _search_figures(findings: Findings, ranking: Ranking) -> dict[str, Figure]:
    scores = findings.model.criteria
    return {
        f"{plotted_criterion(ranking).label} against the number of parameters. The reported model is ringed.": _ringed(
            cp_plot(ranking), cp_marks(ranking, scores)
        ),
        "The best listed model of each size; ◆ optimum.": _ringed(
            criterion_curves(ranking), curve_marks(ranking, scores)
        ),
    }


def _heatmap(findings: Findings, ranking: Ranking) -> dict[str, Figure]:
    best = replace(ranking, table=ranking.table.head(MOST_MODELS))
    terms = findings.problem.terms
    if len(terms) > MOST_HEATMAP_TERMS:
        terms = findings.problem.ordered(term for model in best.table["terms"] for term in model)
    if not 0 < len(terms) <= MOST_HEATMAP_TERMS:
        return {}
    caption = f"The terms in the best models, with their {ranking.criterion.label}. Solid rows are near-best."
    figure = subset_heatmap(best, terms)
    upright = len(terms) * max(map(len, terms)) > LETTERS_ACROSS
    figure["layout"]["xaxis"]["tickangle"] = -90 * upright
    figure["layout"]["height"] -= 0 if upright else 80
    return {caption: figure}


def _diagnostics(findings: Findings, notable: np.ndarray) -> dict[str, Figure]:
    figures, model = {}, findings.model
    for kind, title in diagnostics.diagnostics_for(findings.problem).items():
        with suppress(InputError):  # The model's notes say why it has no such plot.
            if kind in FIT_CHECKS:
                figures[title] = FIT_CHECKS[kind](model)
            elif kind == "box_cox":
                figures[title] = diagnostics.box_cox_plot(box_cox(model.problem, model.terms))
            else:
                plot = diagnostics.OF_MODEL[kind][1](model)
                figures[title] = row_figure(plot, model.problem.index, findings.row_names, notable)
    return figures
