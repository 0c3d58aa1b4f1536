"""What a problem asks, apart from what its rows answer. A sample of the rows shares this and nothing else."""

import inspect
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from selector.errors import InputError, quoted
from selector.terms.design import Coding
from selector.terms.families import Family
from selector.terms.term import Part, Term, parse_term

Names = str | Iterable[str]


class Question:
    """The response, the candidates and their design columns. Nothing that is learned from rows belongs here."""

    response: str
    response_term: Term
    family: str
    law: Family
    event: str | None
    exposure: str | None
    scale_errors: bool
    convention: str
    hierarchy: bool
    missing_as_category: bool

    terms: tuple[str, ...]
    forced: tuple[str, ...]
    definitions: dict[str, Term]
    needs: dict[str, frozenset[str]]
    _column_names: dict[str, None]
    _names: dict[frozenset[Part], str]
    _places: dict[str, int]

    coding: Coding
    width: int
    candidate_columns: int  # Unlike `width`, this survives narrowing.
    _owners: list[str]
    _spans: dict[str, range]

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `Problem` that ask the same of other rows or candidates."""
        names = ("family", "convention", "hierarchy", "missing_as_category", "event", "exposure", "scale_errors")
        return {"force_in": self.forced} | {name: getattr(self, name) for name in names}

    def ordered(self, terms: Iterable[str]) -> tuple[str, ...]:
        """These candidates, in the order that the user listed them."""
        return tuple(sorted(self._places.keys() & terms, key=self._places.__getitem__))

    def named(self, terms: Names) -> tuple[str, ...]:
        """The candidates that a user means by these names, in the user's order and without repeats."""
        parsed = dict.fromkeys(self._parse(terms))
        if strangers := [term.name for term in parsed if term.key not in self._names]:
            raise InputError(
                f"{quoted(strangers)} must be among the problem's predictors, so that all models share their rows."
            )
        return tuple(self._names[term.key] for term in parsed)

    def with_needs(self, terms: Iterable[str]) -> tuple[str, ...]:
        return self.ordered(need for term in terms for need in (term, *self.needs[term]))

    def columns_of(self, terms: Iterable[str]) -> np.ndarray:
        return np.array([column for term in terms for column in self._spans[term]], dtype=np.intp)

    def widths_of(self, terms: Iterable[str]) -> list[int]:
        return [len(self._spans[term]) for term in terms]

    def named_columns(self, terms: Iterable[str]) -> list[tuple[str, str]]:
        """Each design column's term and name."""
        return [(term, name) for term in terms for name in self.coding.column_names(self.definitions[term])]

    def columns_to_fit(self, terms: Iterable[str]) -> np.ndarray:
        """Lower-order terms first, so that of two dependent columns a fit keeps the simpler."""
        return self.columns_of(sorted(terms, key=lambda term: (len(self.needs[term]), term)))

    def _ask_as(self, other: Question) -> None:
        vars(self).update({name: getattr(other, name) for name in _FIELDS})

    def _parse(self, names: Names | None) -> list[Term]:
        if isinstance(names, str) or not isinstance(names, Iterable):
            names = [] if names is None else [names]
        return [parse_term(name, self._column_names) for name in names]

    def _widths(self) -> dict[str, int]:
        """By name, so that no result depends on the order in which the user listed the terms."""
        return {name: self.coding.width(self.definitions[name]) for name in sorted(self.terms)}

    def _lay_out_columns(self, widths: dict[str, int]) -> None:
        self.width = sum(widths.values())
        self._owners = [name for name, width in widths.items() for _ in range(width)]
        ends = zip(widths.items(), itertools.accumulate(widths.values()), strict=True)
        self._spans = {name: range(end - width, end) for (name, width), end in ends}


_FIELDS = tuple(inspect.get_annotations(Question))
