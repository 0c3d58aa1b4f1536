"""Edits of the rows to predict."""

from typing import Any

from selector.analysis.analysis import Analysis
from selector.analysis.opening import OpenQuestion, other_sheets
from selector.analysis.predictions import predicted_file
from selector.analysis.spec import Source, Spec
from selector.errors import InputError

__all__ = ["add_new_row", "predict_file", "predict_sheet", "remove_new_row", "set_level", "type_value"]


def type_value(analysis: Analysis, place: int, column: str, text: str) -> Spec:
    typed = analysis.spec.new_rows.typed
    return _changed(analysis, typed=[row | {column: text} if at == place else row for at, row in enumerate(typed)])


def add_new_row(analysis: Analysis) -> Spec:
    typed = analysis.spec.new_rows.typed
    return _changed(analysis, typed=[*typed, typed[-1] if typed else {}])


def remove_new_row(analysis: Analysis, place: int) -> Spec:
    return _changed(analysis, typed=[row for at, row in enumerate(analysis.spec.new_rows.typed) if at != place])


def set_level(analysis: Analysis, level: float) -> Spec:
    return _changed(analysis, level=level)


def predict_file(analysis: Analysis, source: Source | None) -> Spec:
    spec = _changed(analysis, source=source)
    if source:
        table = analysis.host.table(source)
        try:
            predicted_file(analysis.of(spec))
        except InputError as error:
            raise OpenQuestion(str(error), other_sheets(source, table)) from error
    return spec


def predict_sheet(analysis: Analysis, sheet: str) -> Spec:
    source = analysis.spec.new_rows.source
    return predict_file(analysis, source and source.reading("sheet", sheet))


def _changed(analysis: Analysis, **changes: Any) -> Spec:
    return analysis.spec.but(new_rows=analysis.spec.new_rows.but(**changes))
