"""What a lesson's words can quote. Every reading comes from the results that the screens draw."""

import string
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pandas as pd

from selector.analysis import demos
from selector.analysis.analysis import Analysis
from selector.analysis.job import Job
from selector.analysis.validation_jobs import averaging_job, contest_job, cross_job, lasso_job
from selector.errors import InputError, counted, listing
from selector.figures.numbers import fixed
from selector.models.criteria import NEAR_BEST
from selector.models.printing import formula
from selector.search.fragility import fragile_rows
from selector.ui.components import Tree, el, prose

Record = SimpleNamespace  # One with `terms` is written as its model.


class Pending(Exception):
    """A reading waits for a search or a job."""


def paragraphs(template: str, analysis: Analysis) -> list[Tree]:
    """Templates are the project's own. What a user wrote never comes here."""
    readings, formatter = Readings(analysis), string.Formatter()

    def pieces(paragraph: str) -> Iterator[Tree]:
        for words, name, style, _ in formatter.parse(paragraph):
            yield words and prose(words)
            if name:
                value, _ = formatter.get_field(f"0.{name}", [readings], {})
                yield el("b", _written(value, style or ""), data_reading=name)

    return [el("p", *pieces(paragraph)) for paragraph in template.split("\n\n")]


def _written(value: Any, style: str) -> str:
    """`style` is a number of decimals, perhaps after `+` for a sign, or else `%`."""
    if style == "%":
        return f"{value:.1%}"
    if style:
        return "+" * bool(style[0] == "+" and value > 0) + fixed(value, int(style))
    if isinstance(value, Record):
        return formula(value.terms)
    return value if isinstance(value, str) else f"{value:,}"


def _records(table: pd.DataFrame) -> dict[Any, Record]:
    return {key: Record(**fields) for key, fields in table.to_dict("index").items()}


def _finished[T](job: Job[T]) -> T:
    if job.running:
        raise Pending
    if job.result is None or job.stopping:
        raise InputError(job.error or "This step's words need a computation that was stopped. Start it again.")
    return job.result


class Readings:
    near_best = NEAR_BEST

    def __init__(self, analysis: Analysis) -> None:
        if analysis.search.running:
            raise Pending
        if not analysis.search.result.complete:
            raise InputError("This step's words need the whole search, and it was stopped. Search again.")
        self._analysis, self._ranked, self.spec = analysis, analysis.ranking.table, analysis.spec
        self.n, self.candidates = analysis.problem.n, len(analysis.problem.terms)
        self.model_count, self.near_count = len(self._ranked), int(self._ranked["near_best"].sum())
        self.haystack, self.bic_price = len(analysis.haystack), demos.prices(analysis)["bic"]

    def _model(self, scores: pd.Series) -> Record:
        name, noise = self._analysis.criterion.name, set(self._analysis.noise_columns)
        behind = abs(scores[name] - self._ranked[name].iloc[0])
        return Record(**scores, behind=behind, noise=len(noise.intersection(scores["terms"])))

    @property
    def winner(self) -> Record:
        return self._model(self._ranked.iloc[0])

    @property
    def runner_up(self) -> Record:
        return self._model(self._ranked.iloc[1])

    @property
    def agreeing(self) -> Record:
        """The best model with every sign as expected."""
        return self._model(self._ranked[~self._ranked["wrong_signs"].map(bool)].iloc[0])

    @property
    def from_haystack(self) -> str:
        return listing(term for term in self.winner.terms if term in self._analysis.haystack)

    @property
    def of_size(self) -> dict[int, Record]:
        return _records(demos.leaders(self._analysis))

    @property
    def sequence(self) -> dict[int, Record]:
        return _records(demos.sequence(self._analysis))

    @property
    def change(self) -> dict[int, Record]:
        return _records(demos.changes(demos.sequence(self._analysis)))

    @property
    def omitted(self) -> dict[int, Record]:
        return _records(demos.omitted_tests(self._analysis))

    @property
    def reign(self) -> dict[int, Record]:
        """By size, the models that win at some price."""
        return _records(demos.reigns(self._analysis).set_index("size"))

    @property
    def aic_in(self) -> pd.Series:
        return demos.aic_by_convention(self._analysis).iloc[0]

    @property
    def stage(self) -> dict[int, Record]:
        return _records(self._analysis.path.models)

    @property
    def end(self) -> Record:
        return self._model(self._analysis.path.models.iloc[-1])

    @property
    def moves(self) -> list[dict[str, Record]]:
        path = self._analysis.path
        return [_records(path.moves(step).set_index("term")) for step in range(len(path.stages))]

    # These describe the selected model, so a step that quotes one cannot leave `selected` free.

    @property
    def coefficient(self) -> dict[str, Record]:
        return _records(self._analysis.model.coefficients)

    @property
    def luckiest(self) -> Record:
        table = self._analysis.model.coefficients
        return Record(**table[table["term"].isin(self._analysis.noise_columns)].nsmallest(1, "p_value").iloc[0])

    @property
    def bias(self) -> dict[str, dict[str, Record]]:
        return {term: _records(demos.control_biases(self._analysis, term)) for term in self._analysis.selected}

    @property
    def row(self) -> dict[int, Record]:
        return _records(self._analysis.model.observations)

    @property
    def strongest(self) -> Record:
        number = self._analysis.model.observations["cooks_d"].idxmax()
        return Record(row=number, **vars(self.row[number]))

    @property
    def herzberg(self) -> Record:
        return _records(demos.herzberg_estimates(self._analysis, own_rows=True))[0]

    # These take longer.

    @property
    def fragile_rows(self) -> str:
        problem, name = self._analysis.problem, self._analysis.criterion.name
        found = self._analysis.kept(
            ("all fragile", self._analysis.problem_key, name), lambda: fragile_rows(problem, name)
        )
        return counted(len(found.changes), "row") if len(found.changes) else "None"

    @property
    def cross(self) -> Record:
        check = _finished(cross_job(self._analysis))
        r2s = {f"{name}_r2": r2 for name, r2 in check.table["r2"].items()}
        return Record(**r2s, models=check.folds["terms"].nunique(), first_rows=check.folds["rows"].iloc[0])

    @property
    def lasso(self) -> Record:
        path = _finished(lasso_job(self._analysis))
        least, simplest = (Record(terms=point.terms, size=len(point.terms)) for point in (path.minimum, path.one_se))
        return Record(minimum=least, one_se=simplest, **path.one_se.coefficients)

    @property
    def average(self) -> Record:
        average = _finished(averaging_job(self._analysis))
        return Record(heaviest=average.models["weight"].iloc[0], importance=average.importance)

    @property
    def contest(self) -> pd.Series:
        return _finished(contest_job(self._analysis)).table["r2"]
