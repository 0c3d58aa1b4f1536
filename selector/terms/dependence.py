"""Names exact relations among the columns: terms that repeat one another, and terms that give the response away."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from selector.terms.reduction import Basis, Reduction


def explained_by(reduction: Reduction, basis: Basis, column: int) -> tuple[np.ndarray, float] | None:
    """The design columns that reproduce `column`, and the rounding error in that; None if the basis does not."""
    target = reduction.r[:, column]
    along = basis.q.T @ target
    shares = np.abs(linalg.lapack.dtrtrs(basis.triangle, along)[0])
    error = float(reduction.noise[column] + shares @ reduction.noise[basis.kept])
    if np.linalg.norm(target - basis.q @ along) > error:
        return None
    # A column takes part if the relation would visibly fail without it.
    alone = 1 / np.linalg.norm(linalg.lapack.dtrtri(basis.triangle)[0], axis=1)
    return basis.kept[shares * alone > error], error


def dependent_groups(reduction: Reduction, basis: Basis, owners: Sequence[str]) -> list[frozenset[str]]:
    """Sets of terms whose columns are exactly dependent. `basis` spans the whole design."""
    groups: set[frozenset[str]] = set()
    for column in np.setdiff1d(np.arange(len(owners)), basis.kept).tolist():
        if reduction.lengths[column] > 0 and (relation := explained_by(reduction, basis, column)):
            groups.add(frozenset(owners[other] for other in [column, *relation[0]]))
    return sorted((group for group in groups if len(group) > 1), key=lambda group: (len(group), sorted(group)))


def leak(reduction: Reduction, basis: Basis, saturated: bool) -> tuple[np.ndarray, float] | None:
    """The design columns that fit the response perfectly, and the rounding error in that fit.

    With as many columns as rows everything fits, so only a single column counts then.
    """
    together = None if saturated else explained_by(reduction, basis, -1)
    if not (saturated or together):
        return None
    closest = np.abs(reduction.response @ reduction.r[:, :-1]).argmax(keepdims=True)
    if reduction.lengths[closest] > 0:
        single = reduction.basis(closest)
        return explained_by(reduction, Basis(closest, single.q, single.triangle), -1) or together
    return together
