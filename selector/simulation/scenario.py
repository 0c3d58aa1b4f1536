"""A world whose true model is known, and the numbered studies that can be drawn from it.

Links name a study by its scenario and number, so what `draw` returns must never change.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from selector.errors import InputError, counted, whole_number

MOST_ROWS, MOST_CANDIDATES, MOST_STUDIES = 2000, 30, 10_000
MOST_EFFECT, MOST_CORRELATION = 10, 0.99
SPARE_ROWS = 4  # With this many more rows than candidates, every criterion has a value for every model.
DECIMALS = 4  # Rounding hides the last bits, in which one machine's logarithm may differ from another's.
RESPONSE = "y"


@dataclass(frozen=True)
class Scenario:
    """y = Σ effects[j] · x(j+1) + error. Candidates beyond the effects have none.

    The candidates and the error are standard normal, and every two candidates have the same `correlation`.
    """

    rows: int = 50
    candidates: int = 10
    effects: Sequence[float] = ()
    correlation: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("candidates", self.candidates, 1, MOST_CANDIDATES)
        whole_number("rows", self.rows, 1 + SPARE_ROWS, MOST_ROWS)
        whole_number("seed", self.seed, 0, 2**32 - 1)
        if self.rows < (needed := self.candidates + SPARE_ROWS):
            raise InputError(
                f"Fitting all {self.candidates} candidates takes at least {needed} rows, and there are {self.rows}. "
                "Use more rows or fewer candidates."
            )
        if not _is_between(self.correlation, 0, MOST_CORRELATION):
            raise InputError(f"The correlation must be from 0 to {MOST_CORRELATION}, not {self.correlation!r}.")
        object.__setattr__(self, "effects", self._checked_effects())

    @property
    def terms(self) -> list[str]:
        return [f"x{number}" for number in range(1, self.candidates + 1)]

    @property
    def coefficients(self) -> np.ndarray:
        """The true one of every candidate."""
        return np.r_[self.effects, np.zeros(self.candidates - len(self.effects))]

    @property
    def true_terms(self) -> tuple[str, ...]:
        return tuple(term for term, effect in zip(self.terms, self.effects, strict=False) if effect)

    @property
    def true_r2(self) -> float:
        """The share of the response's variance that the true model explains in the population."""
        return float(1 - 1 / (1 + self.variance_of(self.coefficients)))

    @property
    def equation(self) -> str:
        parts = [f"{effect:g}·{term}" for term, effect in zip(self.terms, self.effects, strict=False) if effect]
        return f"{RESPONSE} = {' + '.join([*parts, 'error'])}".replace("+ -", "− ").replace("= -", "= −")

    def variance_of(self, slopes: np.ndarray) -> np.ndarray:
        """Of the candidates' sum with these weights, in the population."""
        return (1 - self.correlation) * np.sum(slopes**2, axis=-1) + self.correlation * np.sum(slopes, axis=-1) ** 2

    def table(self, study: int) -> pd.DataFrame:
        """One study's data. Studies are numbered from 1."""
        cells = self.draw([whole_number("study", study, 1, MOST_STUDIES)])[0]
        return pd.DataFrame(cells, columns=[*self.terms, RESPONSE])[[RESPONSE, *self.terms]]

    def draw(self, studies: Sequence[int]) -> np.ndarray:
        """By study, row and column, with the response last. More rows extend a study and leave its first ones alone."""
        return self.cells_from(self.normals(studies))

    def normals(self, studies: Sequence[int]) -> np.ndarray:
        """Each study's random numbers. A smaller scenario with the same seed uses the first of them."""
        # numpy has frozen the stream of RandomState, and reserves the right to change that of Generator.
        random, normals = np.random.RandomState(0), np.empty((len(studies), self.rows * (self.candidates + 2)))
        for place, study in enumerate(studies):
            random.seed([self.seed, study])
            normals[place] = random.standard_normal(normals.shape[1])
        return normals

    def cells_from(self, normals: np.ndarray) -> np.ndarray:
        normals = normals[:, : self.rows * (self.candidates + 2)].reshape(len(normals), self.rows, -1)
        shared, cells = normals[..., :1], normals[..., 1:].copy()
        x, y = cells[..., :-1], cells[..., -1]
        x[:] = (np.sqrt(1 - self.correlation) * x + np.sqrt(self.correlation) * shared).round(DECIMALS)
        for column, effect in enumerate(self.effects):
            y += effect * x[..., column]
        return cells.round(DECIMALS)

    def _checked_effects(self) -> tuple[float, ...]:
        effects = tuple(self.effects) if isinstance(self.effects, Iterable) else (self.effects,)
        if len(effects) > self.candidates:
            raise InputError(
                f"There are {counted(len(effects), 'true effect')} for {counted(self.candidates, 'candidate')}. "
                "List fewer effects, or use more candidates."
            )
        if not all(_is_between(effect, -MOST_EFFECT, MOST_EFFECT) for effect in effects):
            raise InputError(f"Each true effect must be a number from −{MOST_EFFECT} to {MOST_EFFECT}, such as 0.5.")
        return tuple(map(float, effects))


def _is_between(value: object, least: float, most: float) -> bool:
    return isinstance(value, Real) and least <= float(value) <= most
