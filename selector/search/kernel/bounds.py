"""Lower bounds on what dropping d columns adds to the RSS, for every d at once.

Dropping a set D costs max_u 2u'b − u'Cu over u supported on D. With z_i = b_i / C_ii, cost_i = z_i b_i and
T_i = Σ_j max(0, z_i C_ij z_j), the choice u_i = z_i cost_i / T_i shows that it costs at least Σ_D cost_i² / T_i.
The same holds for whole terms, with z a block's solution and the sums taken block by block.
"""

from selector.search.kernel.arrays import (
    COSTS,
    DIRECTIONS,
    GROUPED,
    HUGE,
    LANES,
    LEAST,
    ONES,
    PRODUCT,
    SLOTS,
    TERM_COSTS,
    WEIGHTS,
    WIDTHS,
    Scratch,
)
from selector.search.kernel.compiling import compiled, inlined
from selector.search.kernel.factor import padded, solve_block
from selector.search.kernel.lanes import (
    Pointer,
    add_multiple,
    distinct,
    fill,
    first,
    greater,
    greatest,
    lesser,
    load,
    repeat,
    row_of,
    shift,
    store,
    total,
    where_below,
)
from selector.search.kernel.sides import HEAD
from selector.search.kernel.turns import spend

TINY = 1e-200
SHRINK = 1 - 2.0**-35  # Makes up for the bits that `distinct` overwrites.


@inlined
def weigh(matrix: Pointer, stride: int, count: int, directions: Pointer, costs: Pointer, weights: Pointer) -> None:
    """Each weight is cost_i² / T_i."""
    j = 0
    while j < count:
        overlap, own = repeat(TINY), load(directions, j)
        for i in range(count):
            overlap = overlap + greater(directions[i] * own * load(matrix, i * stride + j), 0.0)
        cost = load(costs, j)
        store(weights, j, first(count - j, distinct(SHRINK * cost * cost / overlap + TINY, j), 0.0))
        j += LANES


@inlined
def bound_columns(side: Pointer, stride: int, free: int, most_kept: int, vectors: Pointer, pitch: int) -> float:
    """Fill the rows COSTS and LEAST when every free term is one column; return the least cost."""
    least, costs = shift(vectors, LEAST * pitch), shift(vectors, COSTS * pitch)
    directions, weights = shift(vectors, DIRECTIONS * pitch), shift(vectors, WEIGHTS * pitch)
    cheapest, j = repeat(HUGE), 0
    while j < free:
        direction = load(side, j) / load(side, stride + j)
        cost = first(free - j, direction * load(side, j), HUGE)
        store(directions, j, direction)
        store(costs, j, cost)
        cheapest = lesser(cost, cheapest)
        j += LANES
    weigh(shift(side, HEAD * stride), stride, free, directions, costs, weights)

    # Few columns are still to be kept in most nodes, so taking the greatest weights off the sum beats a sort.
    sums, j = repeat(0.0), 0
    while j < free:
        sums = sums + load(weights, j)
        j += LANES
    left, taken = total(sums), HUGE
    for kept in range(1, most_kept + 1):
        heaviest, j = repeat(0.0), 0
        while j < free:
            heaviest = greater(where_below(load(weights, j), taken, load(weights, j), 0.0), heaviest)
            j += LANES
        taken = greatest(heaviest)
        left -= taken
        least[free - kept] = left
    return -greatest(0.0 - cheapest)


@inlined
def group_by_term(grouped: Pointer, owners: Pointer, free: int, widths: Pointer, next_places: Pointer) -> None:
    """List the free columns so that those of one term are together."""
    filled = 0
    for j in range(free):
        next_places[owners[j]] = -1
    for j in range(free):
        if next_places[owners[j]] < 0:
            next_places[owners[j]], filled = filled, filled + widths[owners[j]]
        grouped[next_places[owners[j]]] = j
        next_places[owners[j]] += 1


@inlined
def add_to_knapsack(least: Pointer, columns: int, width: int, weight: float) -> None:
    """`least[d]` is the least weight of terms with d columns, among terms with `columns` in all. Admit one more."""
    for dropped in range(columns, -1, -1):
        least[dropped + width] = min(least[dropped + width], least[dropped] + weight)


@compiled
def bound_terms(side: Pointer, stride: int, free: int, owners: Pointer, scratch: Scratch, spare: Pointer) -> float:
    """As `bound_columns`, for terms of any width. A number of columns that no terms add up to gets a huge bound."""
    vectors, indices = scratch.vectors, scratch.indices
    least, costs, weights = row_of(vectors, LEAST), row_of(vectors, COSTS), row_of(vectors, WEIGHTS)
    solution, ones = row_of(vectors, DIRECTIONS), row_of(vectors, ONES)
    product, term_costs = row_of(vectors, PRODUCT), row_of(vectors, TERM_COSTS)
    widths, grouped, slots = row_of(indices, WIDTHS), row_of(indices, GROUPED), row_of(indices, SLOTS)
    group_by_term(grouped, owners, free, widths, slots)

    # Each term's own cost, and its z. From here `slots` numbers the free terms.
    matrix, terms, start, cheapest = shift(side, HEAD * stride), 0, 0, HUGE
    while start < free:
        term, columns = owners[grouped[start]], shift(grouped, start)
        width = widths[term]
        for i in range(width):
            solution[start + i] = side[columns[i]]
            for j in range(i + 1):
                spare[i * padded(width) + j] = matrix[columns[i] * stride + columns[j]]
        cost = solve_block(spare, shift(solution, start), width, 0.0)[0]
        for i in range(width):
            costs[columns[i]] = cost / width**0.5
        slots[term], term_costs[terms], ones[terms], cheapest = terms, cost, 1.0, min(cheapest, cost)
        terms, start = terms + 1, start + width

    # z'Cz for each pair of terms, which then stand in for columns.
    step, start = padded(terms), 0
    for slot in range(terms):
        fill(product, 0.0, free)
        for i in range(start, start + widths[owners[grouped[start]]]):
            add_multiple(product, product, solution[i], shift(matrix, grouped[i] * stride), free)
        start += widths[owners[grouped[start]]]
        fill(shift(spare, slot * step), 0.0, terms)
        for i in range(start):
            spare[slot * step + slots[owners[grouped[i]]]] += solution[i] * product[grouped[i]]
        for other in range(slot):
            spare[other * step + slot] = spare[slot * step + other]
    weigh(spare, step, terms, ones, term_costs, weights)

    fill(least, HUGE, free + 1)
    least[0], start = 0.0, 0
    for slot in range(terms):
        width = widths[owners[grouped[start]]]
        add_to_knapsack(least, start, width, weights[slot])
        start += width
    spend(scratch, free * (terms + 20))
    return cheapest
