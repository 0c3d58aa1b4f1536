"""Predict: the selected model's answer for typed or uploaded rows."""

from functools import partial
from typing import Any

import pandas as pd

from selector.analysis.analysis import Analysis
from selector.analysis.predictions import predicted_file, typed_rows, typical_value
from selector.analysis.spec import MOST_TYPED_ROWS
from selector.errors import InputError, counted
from selector.figures.numbers import digits, fixed
from selector.models.prediction import ABOUT_PREDICTIONS
from selector.models.printing import shortened
from selector.terms.columns import level_name
from selector.terms.defaults import guess_label
from selector.ui.components import (
    Markup,
    Screen,
    Tree,
    button,
    card,
    el,
    entry,
    field,
    group,
    link,
    markup_view,
    name_cell,
    number_cell,
    prose,
    row,
    select,
    sheet_menu,
    table,
)
from selector.ui.errors_shown import errors_line
from selector.ui.headings import defined

LEVELS = {0.8: "80%", 0.9: "90%", 0.95: "95%", 0.99: "99%"}
MOST_SHOWN = 100

LONGEST_NUMBER = 10

LAYOUT = [
    card(Markup(id="typed-head", className="card-head"), Markup(id="typed-rows", className="scroll")),
    card(Markup(id="file-head", className="card-head"), Markup(id="file-rows", className="scroll")),
]


def _headings(analysis: Analysis, predictions: pd.DataFrame) -> dict[str, str]:
    spec = analysis.spec
    level, centre = f"{spec.new_rows.level:.0%}", "Mean" if spec.transform == "none" else "Median"
    if spec.family == "binomial":
        return {
            "predicted": f"Probability of {analysis.problem.event}",
            "fit_lower": f"{level} from",
            "fit_upper": "to",
        }
    names = {
        "predicted": "Expected count"
        if spec.family == "poisson"
        else "Predicted"
        if spec.transform == "none"
        else "Predicted median",
        "smeared_mean": "Mean (Duan's smearing)",
        "lower": f"New value, {level} from",
        "upper": "to",
        "fit_lower": f"{centre}, {level} from",
        "fit_upper": "to",
    }
    return {column: name for column, name in names.items() if column in predictions}


def _caution(prediction: Any) -> str:
    if pd.isna(prediction.predicted):
        return "lacks a usable value"
    flags = [
        "⚠ separated: only a limit" * bool(getattr(prediction, "separated", False)),
        "⚠ extrapolation" * bool(prediction.extrapolation),
        f"⚠ unseen category of {prediction.unseen}" * bool(prediction.unseen),
    ]
    return "; ".join(filter(None, flags))


def _results(analysis: Analysis, predictions: pd.DataFrame) -> Tree:
    headings = _headings(analysis, predictions)
    counts = ("lower", "upper") if analysis.spec.family == "poisson" else ()
    spellers = {
        name: partial(fixed, decimals=0) if name in counts else partial(digits, significant=5) for name in headings
    }
    rows = (
        row(
            [
                name_cell(str(line.Index)),
                *(number_cell(getattr(line, name), spell) for name, spell in spellers.items()),
                name_cell(_caution(line)),
            ]
        )
        for line in predictions.itertuples()
    )
    named = (
        defined(ABOUT_PREDICTIONS[name], words) if name in ABOUT_PREDICTIONS else words
        for name, words in headings.items()
    )
    has_blanks = bool((predictions["fit_lower"].isna() & predictions["predicted"].notna()).any())
    blank = (
        "Where too few groups or periods inform a fit, it has no interval, and a new value's is classical. "
        * has_blanks
    )
    unseen = (predictions["unseen"] != "").any() and el("p.small", "An unseen category is given the average effect.")
    return group(table(["Row", *named, ""], rows, "predictions"), unseen or None, errors_line(analysis, blank))


def _typed_head(analysis: Analysis) -> Tree:
    new_rows = analysis.spec.new_rows
    return group(
        el("h2", f"Predict {shortened(analysis.spec.response, 30)} for typed rows"),
        el("small", "A cell left alone holds the median or the commonest category"),
        field("Intervals", select(LEVELS, new_rows.level, ["set_level"])),
        button("Add a row", ["add_new_row"], id="add-row", disabled=len(new_rows.typed) >= MOST_TYPED_ROWS),
    )


def _typed(analysis: Analysis) -> Tree:
    cells, given = typed_rows(analysis), analysis.spec.new_rows.typed

    def cell(place: int, column: str) -> Tree:
        action, named = (
            ["type_value", place, column],
            {"aria_label": f"{column}, row {place + 1}", "data_column": column},
        )
        if levels := analysis.problem.coding.levels.get(column):
            value = cells[column].iloc[place]
            return select({level: level for level in [*levels, value]}, value, action, **named)
        usual = typical_value(analysis, column)
        shown = usual if len(usual) <= LONGEST_NUMBER or analysis.problem.is_date(column) else f"{float(usual):.6g}"
        return entry(given[place].get(column), action, placeholder=shown, **named)

    rows = (
        row(
            [
                str(place + 1),
                *(cell(place, column) for column in cells),
                len(given) > 1 and link("Remove", ["remove_new_row", place]),
            ],
            data_place=place,
        )
        for place in range(len(given))
    )
    try:
        results = _results(analysis, analysis.model.predict(cells, analysis.spec.new_rows.level))
    except InputError as error:
        results = el("p.reason", prose(str(error)))
    return group(
        el(
            "div.scroll",
            table(["Row", *(el("span", shortened(name, 20), title=name) for name in cells), ""], rows, "inputs"),
        ),
        results,
    )


def _attrs(analysis: Analysis) -> dict:
    """Empty once the file has gone, so that it can still be removed or replaced."""
    try:
        return analysis.host.table(source).attrs if (source := analysis.spec.new_rows.source) else {}
    except InputError:
        return {}


def _file_head(analysis: Analysis) -> Tree:
    source = analysis.spec.new_rows.source
    chooser = el("input", type="file", upload="predict_file", aria_label="Upload new rows")
    return group(
        el("h2", "Predict for a file"),
        el("small", source.name if source else ""),
        source and sheet_menu(_attrs(analysis), ["predict_sheet"]),
        source and link("Remove", ["predict_file", None]),
        source
        and el("button", "Download CSV", id="download-predictions", type="button", data_export="predictions.csv"),
        el("label.button", "Upload new rows", chooser, id="upload-new-rows"),
    )


def _file(analysis: Analysis) -> Tree:
    if analysis.spec.new_rows.source is None:
        return el("p.small", "Upload a table with a column for each predictor in the selected model.")
    rows, predictions = predicted_file(analysis)
    counts = {
        "extrapolated": predictions["extrapolation"].sum(),
        "with an unseen category": (predictions["unseen"] != "").sum(),
        "lacking a value": predictions["predicted"].isna().sum(),
    }
    tally = ", ".join(
        [counted(len(predictions), "row"), *(f"{count:,} {what}" for what, count in counts.items() if count)]
    )
    rest = f" The first {MOST_SHOWN} are shown; the download has all." * (len(predictions) > MOST_SHOWN)
    shown, label = predictions.head(MOST_SHOWN), guess_label(rows)
    shown = shown if label is None else shown.set_axis(rows[label].head(MOST_SHOWN).map(level_name))
    # Unlike the reader, a prediction matches a category in any letter case.
    read = [note for note in _attrs(analysis).get("notes", []) if "look alike" not in note]
    notes = prose(" ".join([f"{tally}.{rest}", *read]))
    return group(el("p.small", notes), _results(analysis, shown))


VIEWS = [
    markup_view("typed-head", _typed_head),
    markup_view("typed-rows", _typed),
    markup_view("file-head", _file_head),
    markup_view("file-rows", _file),
]

SCREEN = Screen("predict", "Predict", LAYOUT, lambda _: VIEWS)
