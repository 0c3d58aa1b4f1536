"""Terms → design columns. The same coding serves the fitted rows and any new ones."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from selector.terms.columns import LARGEST, Factor, Values, part_values, require_defined
from selector.terms.term import Part, Term


class Coding:
    """How each term becomes columns. A factor loses its reference level only where a lower term makes up for it."""

    def __init__(
        self, terms: Collection[Term], values: Mapping[str, Values], weights: np.ndarray | None, hierarchy: bool
    ) -> None:
        factors = {name: column for name, column in values.items() if isinstance(column, Factor)}
        self.levels = {name: factor.levels for name, factor in factors.items()}
        self._codes, self._weights = {name: factor.codes for name, factor in factors.items()}, weights
        self._margins = {frozenset(), *(term.key for term in terms if hierarchy)}

    def coded_levels(self, term: Term, part: Part) -> range:
        count = len(self.levels[part.column])
        return range(1 if count > 1 and term.key - {part} in self._margins else 0, count)

    def width(self, term: Term) -> int:
        if not self.levels:
            return 1
        return math.prod(len(self.coded_levels(term, part)) for part in term.parts if part.column in self.levels)

    def column_names(self, term: Term) -> list[str]:
        if not any(column in self.levels for column in term.columns):
            return [term.name]
        names = [
            [f"{part.column}[{self.levels[part.column][code]}]" for code in self.coded_levels(term, part)]
            if part.column in self.levels
            else [part.name]
            for part in term.parts
        ]
        return [":".join(choice) for choice in itertools.product(*names)]

    @np.errstate(all="ignore")
    def matrix(
        self, terms: Sequence[Term], values: Mapping[str, Values], row_names: pd.Index, intercept: bool = False
    ) -> np.ndarray:
        """The terms' columns side by side, each contiguous in memory."""
        matrix = np.empty((len(row_names), intercept + sum(map(self.width, terms))), order="F")
        matrix[:, :intercept] = 1
        position = int(intercept)
        for term in terms:
            blocks = [self._block(term, part, values[part.column]) for part in term.parts]
            for first, *others in itertools.product(*blocks):
                matrix[:, position] = first
                for other in others:
                    matrix[:, position] *= other
                position += 1
        if not max(matrix.max(initial=0), -matrix.min(initial=0)) < LARGEST:
            for part in (part for term in terms for part in term.parts):
                if isinstance(column := values[part.column], np.ndarray):
                    require_defined(part, column, row_names)
        return matrix

    def _block(self, term: Term, part: Part, values: Values) -> list[np.ndarray]:
        if isinstance(values, Factor):
            block = [values.codes == code for code in self.coded_levels(term, part)]
            if (unseen := values.codes < 0).any():
                # A category that the fit never saw gets the average effect.
                shares = np.bincount(self._codes[part.column], self._weights, len(values.levels))
                shares = (shares / shares.sum())[self.coded_levels(term, part)]
                return [np.where(unseen, share, dummy) for share, dummy in zip(shares, block, strict=True)]
            return block
        return [part_values(part, values)]
