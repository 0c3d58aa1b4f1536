"""Sums over rows, which is where the time goes. Vectors are named by their numbers among the rows of a matrix."""

import numpy as np
from numba import config
from numba.core.codegen import get_host_cpu_features

from selector.search.deviance.arrays import STRIP
from selector.search.kernel.arrays import LANES
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.lanes import Lanes, Pointer, load, repeat, shift, start_of, store, total

Four = tuple[Lanes, Lanes, Lanes, Lanes]
# Sixteen running sums fit in the registers only with AVX-512. Elsewhere they would spill, so four are kept at a time.
TILE = 4 if "+avx512f" in (config.CPU_FEATURES if config.CPU_FEATURES is not None else get_host_cpu_features()) else 1


@inlined
def from_row(matrix: np.ndarray, vector: int, row: int) -> Pointer:
    return shift(start_of(matrix), vector * matrix.shape[1] + row)


@inlined
def zeros() -> Four:
    return repeat(0.0), repeat(0.0), repeat(0.0), repeat(0.0)


@inlined
def plus(sums: Four, scale: Lanes, four: Four) -> Four:
    return sums[0] + scale * four[0], sums[1] + scale * four[1], sums[2] + scale * four[2], sums[3] + scale * four[3]


@inlined
def strip_at(vector: Pointer) -> Four:
    return load(vector, 0), load(vector, LANES), load(vector, 2 * LANES), load(vector, 3 * LANES)


@inlined
def store_strip(vector: Pointer, four: Four) -> None:
    store(vector, 0, four[0])
    store(vector, LANES, four[1])
    store(vector, 2 * LANES, four[2])
    store(vector, 3 * LANES, four[3])


@compiled
def combine(
    target: Pointer, vectors: Pointer, pitch: int, which: Pointer, amounts: Pointer, count: int, rows: int
) -> None:
    """target = Σ amounts[k] × vector which[k]."""
    for row in range(0, rows, STRIP):
        sums = zeros()
        for k in range(count):
            sums = plus(sums, repeat(amounts[k]), strip_at(shift(vectors, which[k] * pitch + row)))
        store_strip(shift(target, row), sums)


@compiled
def combine_many(
    targets: np.ndarray,
    vectors: Pointer,
    pitch: int,
    which: Pointer,
    amounts: np.ndarray,
    shape: tuple[int, int],
    rows: int,
) -> None:
    """The same for the first rows and columns of `amounts`, a TILE of rows at a time, which share each load."""
    for row in range(0, rows, STRIP):
        for i in range(0, shape[0], TILE):
            one = two = three = four = zeros()
            for k in range(shape[1]):
                strip = strip_at(shift(vectors, which[k] * pitch + row))
                one = plus(one, repeat(amounts[i, k]), strip)
                if TILE > 1:
                    two = plus(two, repeat(amounts[i + 1, k]), strip)
                    three = plus(three, repeat(amounts[i + 2, k]), strip)
                    four = plus(four, repeat(amounts[i + 3, k]), strip)
            store_strip(from_row(targets, i, row), one)
            if TILE > 1:
                store_strip(from_row(targets, i + 1, row), two)
                store_strip(from_row(targets, i + 2, row), three)
                store_strip(from_row(targets, i + 3, row), four)


@compiled
def dot(left: Pointer, right: Pointer, rows: int) -> float:
    one, two, three, four = zeros()
    for row in range(0, rows, STRIP):
        a, b = strip_at(shift(left, row)), strip_at(shift(right, row))
        one, two, three, four = one + a[0] * b[0], two + a[1] * b[1], three + a[2] * b[2], four + a[3] * b[3]
    return total((one + two) + (three + four))


@inlined
def four_from(vectors: Pointer, pitch: int, which: Pointer, k: int, count: int) -> tuple:
    """Four vectors of a list, the last repeated if it runs out."""
    return (
        shift(vectors, pitch * which[k]),
        shift(vectors, pitch * which[min(k + 1, count - 1)]),
        shift(vectors, pitch * which[min(k + 2, count - 1)]),
        shift(vectors, pitch * which[min(k + 3, count - 1)]),
    )


@inlined
def add_totals(target: Pointer, sums: Four) -> None:
    target[0], target[1] = target[0] + total(sums[0]), target[1] + total(sums[1])
    target[2], target[3] = target[2] + total(sums[2]), target[3] + total(sums[3])


@compiled
def add_products(
    target: Pointer,
    stride: int,
    vectors: Pointer,
    pitch: int,
    left: tuple[Pointer, int],
    right: tuple[Pointer, int],
    weights: Pointer,
    rows: int,
    lower: bool,
) -> None:
    """Add the weighted products of two lists of vectors, a TILE by four; with `lower`, only up to the diagonal."""
    for i in range(0, left[1], TILE):
        a = four_from(vectors, pitch, left[0], i, left[1])
        for j in range(0, i + 1 if lower else right[1], 4):
            b = four_from(vectors, pitch, right[0], j, right[1])
            one = two = three = four = zeros()
            row = 0
            while row < rows:
                weight = load(weights, row)
                others = load(b[0], row), load(b[1], row), load(b[2], row), load(b[3], row)
                one = plus(one, weight * load(a[0], row), others)
                if TILE > 1:
                    two = plus(two, weight * load(a[1], row), others)
                    three = plus(three, weight * load(a[2], row), others)
                    four = plus(four, weight * load(a[3], row), others)
                row += LANES
            add_totals(shift(target, i * stride + j), one)
            if TILE > 1:
                add_totals(shift(target, (i + 1) * stride + j), two)
                add_totals(shift(target, (i + 2) * stride + j), three)
                add_totals(shift(target, (i + 3) * stride + j), four)


@compiled
def clear(target: Pointer, stride: int, height: int, width: int) -> None:
    for i in range(height):
        for j in range(0, width, LANES):
            store(target, i * stride + j, repeat(0.0))
