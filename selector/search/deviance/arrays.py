"""The arrays that Python and the deviance kernel share. Importing this does not import numba.

Column 0 is the intercept, so the space's column j is column j + 1 here. Every deviance is a share of the null's.
"""

from typing import NamedTuple, Protocol

import numpy as np

from selector.search.kernel.arrays import LANES, Space, aligned, padded
from selector.terms.reduction import sound_columns

STRIP = 4 * LANES  # Rows come in whole strips, padded with rows of no weight.
CHUNK = 16 * STRIP  # Rows worked on at a time, so that they stay in cache.
DOWNHILL = -1  # In place of a leg's patience: go on only while the criterion improves.


class Rows(Protocol):
    """The data. `x` holds the space's columns, centred and scaled, without an intercept."""

    @property
    def family(self) -> str: ...
    @property
    def x(self) -> np.ndarray: ...
    @property
    def y(self) -> np.ndarray: ...
    @property
    def weights(self) -> np.ndarray: ...
    @property
    def offset(self) -> np.ndarray: ...
    @property
    def null_deviance(self) -> float: ...


class Data(NamedTuple):
    """The rows as the kernel reads them, shared by all threads."""

    x: np.ndarray  # By column and row.
    given: np.ndarray  # RESPONSE, LOG_RESPONSE, WEIGHT and OFFSET, by row.
    height: int  # Rows, padding included.
    binomial: bool
    independent: bool  # Whether no column is explained by the others.
    intercept: float  # Near that of the null model.
    least_variance: float  # Smaller variances are raised to this, which keeps Newton's steps finite.


RESPONSE, LOG_RESPONSE, WEIGHT, OFFSET = range(4)


class Fit(NamedTuple):
    """A point on the way to one model's maximum likelihood, and the quadratic that touches the deviance there."""

    columns: np.ndarray  # The intercept and a basis of the model. The other arrays go by place in this list.
    places: np.ndarray  # By column: its place, or -1.
    vectors: np.ndarray
    hessian: np.ndarray  # H = X'VX.
    root: np.ndarray  # Lower triangular, with root'root = H⁻¹.
    inverse: np.ndarray  # H⁻¹, filled on request.
    by_row: np.ndarray
    facts: np.ndarray  # One record of FACTS.


# Rows of Fit.vectors. WHITENED is root × GRADIENT, and TARGET is COEFFICIENTS + STEP.
COEFFICIENTS, GRADIENT, WHITENED, STEP, TARGET = range(5)
VARIANCE, RESIDUAL, HEADROOM = range(3)  # Rows of Fit.by_row: wV(μ), w(y − μ), and 1 − μ (1 for counts).
FACTS = np.dtype(
    [
        ("count", np.int64),  # Of columns.
        ("inverted", np.int64),
        ("separated", np.int64),  # Whether the coefficients put every row on its own side.
        ("deviance", np.float64),  # At the coefficients.
        ("least", np.float64),  # A lower bound on the model's deviance.
        ("estimate", np.float64),
        ("margin", np.float64),  # For rounding.
        ("inflation", np.float64),  # The sum of the Hessian's variance inflation factors.
        ("extent", np.float64),  # The largest |η|.
    ]
)


class Bench(NamedTuple):
    """One thread's working memory, besides its two fits and the `Scratch` that settles ranks."""

    chunk: np.ndarray  # Some vectors over one chunk of rows.
    counting: np.ndarray  # 0, 1, 2 and so on.
    start: np.ndarray  # By column: where the next fit begins.
    starts: np.ndarray  # The same for waiting nodes, by their number of kept terms.
    directions: np.ndarray  # Changes of a fit's coefficients, one in each row.
    overlaps: np.ndarray  # Products of directions, or of columns.
    spare: np.ndarray
    vectors: np.ndarray
    lists: np.ndarray


(  # Rows of Bench.vectors.
    SOLUTION,  # By column: the step that drops or adds its term.
    COSTS,  # By place in TERMS: what dropping the term seems to cost,
    GAINS,  # or adding it to gain.
    PULLS,  # This and the next two are the working of `bounds`.
    SCALES,
    WEIGHTS,
    LEAST,  # By number of columns dropped: a lower bound on the deviance.
    SPARE,  # For use within one function.
    VECTOR_ROWS,
) = range(9)
(  # Rows of Bench.lists.
    TERMS,  # The terms in question.
    RANKS,  # By place in TERMS: the columns that moving the term adds or takes away,
    DOUBTFUL,  # and whether only a fit can rule it out.
    COLUMNS,  # For use within one function.
    ANCHORED,  # By term: whether it is in the last node's fit,
    TANGLED,  # and part of a dependence there.
    LIST_ROWS,
) = range(7)


def new_data(space: Space, rows: Rows) -> Data:
    (n, width), y, binomial = rows.x.shape, rows.y, rows.family == "binomial"
    height = -(-n // STRIP) * STRIP
    x, given = aligned(width + 1, height + LANES), aligned(4, height + LANES)
    x[0, :n], x[1:, :n] = 1, rows.x.T
    weights = rows.weights / (rows.null_deviance if rows.null_deviance > 0 else 1)
    given[RESPONSE, :n], given[WEIGHT, :n], given[OFFSET, :n] = y, weights, rows.offset
    total = weights.sum()
    mean = max(float(weights @ y / total), 1e-12)
    if binomial:
        intercept = np.log(mean / max(1 - mean, 1e-12)) - weights @ rows.offset / total
    else:
        np.log(y, out=given[LOG_RESPONSE, :n], where=y > 0)
        highest = rows.offset.max()
        intercept = np.log(mean * total / (weights @ np.exp(rows.offset - highest))) - highest
    return Data(x, given, height, binomial, _is_independent(space), float(intercept), 1e-15 * mean)


def _is_independent(space: Space) -> bool:
    width = int(space.starts[-1])
    return 0 < width <= space.height and sound_columns(space.rows[:width, :width], space.noise[:width]) == width


def new_fit(space: Space, data: Data) -> Fit:
    width, side = len(data.x), padded(min(len(data.x), space.height + 1) + 4)
    columns, places = np.zeros(width, np.int64), np.full(width, -1)
    small = aligned(3 * side + 5, side)
    hessian, root, inverse = small[5:].reshape(3, side, side)
    return Fit(columns, places, small[:5], hessian, root, inverse, aligned(3, data.x.shape[1]), np.zeros(1, FACTS))


def new_bench(space: Space, data: Data) -> Bench:
    side = padded(max(len(data.x), len(space.forced)) + 5)
    basis = min(side, padded(space.height + 6))
    return Bench(
        aligned(basis + 4, CHUNK + LANES),
        np.arange(side),
        np.zeros(side),
        np.zeros((len(space.forced) + 1, side)),
        aligned(basis + 4, side),
        aligned(basis, side),
        aligned(side, side),
        aligned(VECTOR_ROWS, side),
        np.full((LIST_ROWS, side), -1),
    )
