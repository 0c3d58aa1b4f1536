"""Stepwise on a batch of studies, all moving together.

`search.stepwise` keeps every move's table and allows for factors, hierarchy and dependence, which makes it too slow
for thousands of studies. The tests hold this walk to that one's choices.
"""

import numpy as np
from scipy import special

from selector.models.criteria import Criterion
from selector.simulation.batch import Batch, Fits

STAY_PUT = -1


def walk(batch: Batch, direction: str, criterion: Criterion | None, enter: float, stay: float) -> np.ndarray:
    """Where each study's walk ends, as booleans by study and candidate."""
    members = np.full((batch.studies, batch.candidates), direction == "backward")
    walking, visited = np.ones(batch.studies, bool), []
    error_df = batch.rows - 1 - np.arange(batch.candidates + 2)
    to_enter, to_stay = (special.stdtrit(error_df, level / 2) ** 2 for level in (enter, stay))
    while walking.any():
        visited.append(members.copy())
        fits = batch.fit(members)
        may_leave, may_enter = members & (direction != "forward"), ~members & (direction != "backward")
        if criterion:
            moves = _by_criterion(fits, may_leave | may_enter, criterion)
        else:
            moves = _by_p(fits, may_leave, may_enter, to_enter, to_stay)
        walking &= moves != STAY_PUT
        members[walking, moves[walking]] ^= True
        walking &= ~(np.array(visited) == members).all(axis=2).any(axis=0)
    return members


def _by_criterion(fits: Fits, is_open: np.ndarray, criterion: Criterion) -> np.ndarray:
    rss, sizes, growth = fits.rss[:, None], fits.sizes[:, None], np.where(fits.members, -1, 1)
    moved = fits.batch.losses(criterion, rss - growth * fits.explained_by_each(), sizes + growth)
    improves = is_open & (moved < fits.batch.losses(criterion, rss, sizes))
    return np.where(improves.any(axis=1), np.where(improves, moved, np.inf).argmin(axis=1), STAY_PUT)


def _by_p(
    fits: Fits, may_leave: np.ndarray, may_enter: np.ndarray, to_enter: np.ndarray, to_stay: np.ndarray
) -> np.ndarray:
    """`to_enter` and `to_stay` are the F that a term needs, by the size of the model that holds it."""
    squares, sizes = fits.explained_by_each(), fits.sizes
    losses, gains = np.where(may_leave, squares, np.inf), np.where(may_enter, squares, -np.inf)
    loss, gain = losses.min(axis=1), gains.max(axis=1)
    leaves = loss < to_stay[sizes] * fits.mse
    enters = gain * (fits.error_df - 1) >= to_enter[sizes + 1] * (fits.rss - gain.clip(0))
    return np.where(leaves, losses.argmin(axis=1), np.where(enters, gains.argmax(axis=1), STAY_PUT))
