"""A search that was cut short, as links and saved files keep it, since running it again would find other models.

This is stored, so its fields are only ever added to. The criteria are worked out afresh when it is opened.
"""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt

from selector.analysis.analysis import Analysis
from selector.errors import InputError
from selector.models.criteria import lack_of_fit, model_table, score_models
from selector.search.result import SearchResult, by_size_and_fit

MOST_MODELS, MOST_REFITTED = 100_000, 2_000


class KeptModel(BaseModel):
    terms: list[NonNegativeInt]  # Places in the search's list of terms.
    p: PositiveInt
    loss: Annotated[FiniteFloat, Field(ge=0)]  # The residual sum of squares, or the deviance.
    proven: bool
    tier: Literal["promising", "haystack"] | None = None


class KeptSearch(BaseModel):
    terms: list[str]
    winner_proven: bool
    models: Annotated[list[KeptModel], Field(min_length=1, max_length=MOST_MODELS)]

    @classmethod
    def of(cls, analysis: Analysis) -> Self | None:
        """None for a whole search, which comes out the same every time."""
        result, terms = analysis.search.result, analysis.problem.terms
        if result.complete:
            return None
        table, places = result.table, {term: place for place, term in enumerate(terms)}
        columns = table["terms"], table["p"], lack_of_fit(table), table["proven"]
        models = [
            KeptModel(terms=[places[term] for term in model], p=p, loss=loss, proven=proven, tier=tier)
            for model, p, loss, proven, tier in zip(*columns, table.get("tier", [None] * len(table)), strict=True)
        ]
        return cls(terms=list(terms), winner_proven=result.winner_proven, models=models)

    def result(self, analysis: Analysis) -> SearchResult:
        problem, models = analysis.problem, self.models
        if set(self.terms) != set(problem.terms) or any(max(m.terms, default=0) >= len(self.terms) for m in models):
            raise InputError("The search that was kept with this analysis does not fit its terms. Get a fresh copy.")
        named = [problem.ordered(self.terms[place] for place in model.terms) for model in models]
        loss, p, proven = (np.array([getattr(model, name) for model in models]) for name in ("loss", "p", "proven"))
        title = f"Best subsets for {problem.response}"
        if p.max() > problem.p_full or not np.isclose(problem.solve(named[-1])[0], loss[-1], 1e-5, 1e-7 * problem.tss):
            # A later release has read the file better. The models are fitted to what it read, and nothing is proven.
            best_first = np.argsort(np.arange(len(p)) - np.searchsorted(p, p), kind="stable")[:MOST_REFITTED]
            table = by_size_and_fit(score_models(problem, [named[at] for at in best_first]).assign(proven=False))
            return SearchResult(table, False, False, title, analysis.criterion)
        table = model_table(problem, named, loss, p, False, proven=proven)
        if models[0].tier:
            table = table.assign(tier=[model.tier for model in models])
        return SearchResult(table, False, self.winner_proven, title, analysis.criterion)
