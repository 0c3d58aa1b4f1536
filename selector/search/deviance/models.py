"""From a set of terms to its columns, its starting point and its place in the records."""

from selector.search.deviance.arrays import COLUMNS, SPARE, TARGET, Bench, Data, Fit
from selector.search.deviance.newton import fit_model
from selector.search.kernel.arrays import MODEL, PIVOTS, SOURCES, SUSPECTS, Records, Scratch, Space
from selector.search.kernel.compiling import compiled
from selector.search.kernel.factor import padded, solve_block
from selector.search.kernel.fitting import fit_marked, has_idle_term
from selector.search.kernel.lanes import Pointer, row_of, start_of
from selector.search.kernel.records import is_known, record
from selector.search.kernel.terms import keeps_hierarchy, term_count, width_of
from selector.search.kernel.turns import halted


@compiled
def list_basis(space: Space, data: Data, scratch: Scratch, fit: Fit) -> tuple[int, bool]:
    """Give a fit the marked model's columns. Returns its rank and whether they are dependent; marks terms that are."""
    rank, dependent = 0, False
    for term in range(term_count(space)):
        scratch.marks[SUSPECTS, term] = 0
        if data.independent and scratch.marks[MODEL, term]:
            for column in range(space.starts[term], space.starts[term + 1]):
                rank += 1
                fit.columns[rank] = column + 1
    if not data.independent:
        _, rank, dependent = fit_marked(space, scratch)
        for k in range(rank):
            fit.columns[k + 1] = scratch.indices[SOURCES, scratch.indices[PIVOTS, k]] + 1
    for term in range(term_count(space)):
        if scratch.marks[MODEL, term] and width_of(space, term) == 0:  # A factor of one level.
            scratch.marks[SUSPECTS, term], dependent = 1, True
    for column in range(len(fit.places)):
        fit.places[column] = -1
    for k in range(rank + 1):
        fit.places[fit.columns[k]] = k
    fit.facts[0].count = rank + 1
    return rank, dependent


@compiled
def foresee(space: Space, data: Data, bench: Bench, fit: Fit, model: Pointer, start: Pointer) -> None:
    """Guess a model's coefficients, by column: the least point of a fit's quadratic without the terms that it lacks."""
    count, staying, pull, left = fit.facts[0].count, row_of(bench.lists, COLUMNS), row_of(bench.vectors, SPARE), 1
    start[0], staying[0] = fit.vectors[TARGET, 0] if count else data.intercept, 0
    for term in range(term_count(space)):
        for column in range(space.starts[term] + 1, space.starts[term + 1] + 1):
            start[column] = 0.0
            if model[term] and fit.places[column] >= 0:
                start[column], staying[left] = fit.vectors[TARGET, fit.places[column]], fit.places[column]
                left += 1
    if left >= count:
        return
    block = start_of(bench.spare)
    for i in range(left):
        row, pull[i] = row_of(fit.hessian, staying[i]), 0.0
        for k in range(count):
            pull[i] += row[k] * (fit.vectors[TARGET, k] - start[fit.columns[k]])
        for j in range(i + 1):
            block[i * padded(left) + j] = row[staying[j]]
    solve_block(block, pull, left, 1e-9 * fit.hessian[0, 0])
    for i in range(left):
        start[fit.columns[staying[i]]] += pull[i]


@compiled
def offer(space: Space, data: Data, records: Records, scratch: Scratch, bench: Bench, trial: Fit, aim: int) -> bool:
    """Record the marked model if it is allowed and good enough; returns whether that took a fit, from `bench.start`."""
    model = row_of(scratch.marks, MODEL)
    if not keeps_hierarchy(space, model):
        return False
    size, dependent = list_basis(space, data, scratch, trial)
    if size > space.largest or records.to_beat[aim, size] <= 0 or is_known(records, model, size):
        return False
    if dependent and has_idle_term(space, scratch, size):
        return False
    bar = records.to_beat[aim, size]
    fit_model(data, scratch, bench, trial, bar, bar)
    if trial.facts[0].least < bar and not halted(scratch):
        record(records, model, size, max(trial.facts[0].estimate, space.perfect))
    return True
