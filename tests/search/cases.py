"""Small seeded problems, each awkward in its own way."""

import numpy as np
import pandas as pd

from selector.terms.problem import Problem


def numeric_table(random, rows, columns, correlation=0.6):
    shared = np.sqrt(correlation) * random.normal(size=(rows, 1)) * random.choice([-1, 1], columns)
    x = shared + np.sqrt(1 - correlation) * random.normal(size=(rows, columns))
    table = pd.DataFrame(x, columns=[f"x{j:02}" for j in random.permutation(columns)])
    return table.assign(
        y=x @ (random.normal(size=columns) * (random.random(columns) < 0.5)) + 2 * random.normal(size=rows)
    )


def with_factors(random, table, level_counts):
    for number, levels in enumerate(level_counts):
        codes = random.permutation(np.arange(len(table)) % levels)
        table = table.assign(**{f"f{number}": [f"level {code}" for code in codes]})
        table["y"] += random.normal(size=levels)[codes] * random.random()
    return table


def problem_of(table, extra=(), **options):
    return Problem(table, "y", [*table.columns.drop("y"), *extra], **options)


def plain(random):
    return problem_of(numeric_table(random, 40, 10, random.random()))


def factors(random):
    return problem_of(with_factors(random, numeric_table(random, 60, 5), random.integers(2, 7, 4)))


def only_even_sizes(random):
    return problem_of(with_factors(random, numeric_table(random, 60, 1).drop(columns="x00"), [3, 3, 5, 3, 5, 3, 3]))


def hierarchy(random):
    table = with_factors(random, numeric_table(random, 70, 3), [3, 2])
    table["y"] += table["x00"] * table["x01"]
    return problem_of(table, ["x00:x01", "x00^2", "x00^3", "f0:x02", "f0:f1"], hierarchy=random.random() < 0.8)


def forced_and_weighted(random):
    table = with_factors(random, numeric_table(random, 50, 7), [4, 3])
    weights = random.exponential(size=50) * (random.random(50) < 0.9)
    return problem_of(table, ["x01:x02"], force_in=random.choice(["x00", "f0", "x01:x02"], 2), weights=weights)


def exactly_dependent(random):
    table = numeric_table(random, 30, 6)
    table = table.assign(twin=-3 * table["x01"], total=table["x02"] + table["x03"] + table["x04"], flat=1.0)
    return problem_of(table, ["twin^2"], force_in=["total"] if random.random() < 0.3 else None)


def partly_dependent(random):
    """Factors that share a level, one nested in another, a number that a factor spans, and empty cells."""
    table = with_factors(random, numeric_table(random, 60, 3), [4, 3, 6])
    absent = random.random(60) < 0.25
    table.loc[absent, ["f0", "f1"]] = random.choice(["absent", "none"])
    table["coarse"] = np.where(table["f2"] < "level 3", "low", "high")
    table["code"] = table["f2"].str[-1].astype(float)
    return problem_of(table, ["f0:f1"])


def more_columns_than_rows(random):
    return problem_of(with_factors(random, numeric_table(random, 11, 9), [3, 4]))


def wide_with_hierarchy(random):
    table = numeric_table(random, 10, 7)
    return problem_of(table.assign(twin=table["x00"]), ["x00:x01", "x02^2", "twin:x03"])


def more_than_64_columns(random):
    return problem_of(with_factors(random, numeric_table(random, 200, 3), [25, 20, 14, 9, 9]))


def leak(random):
    table = numeric_table(random, 30, 8)
    return problem_of(table.assign(x04b=2 * table["y"] - table["x01"] * random.integers(2)))


def nearly_perfect(random):
    table = numeric_table(random, 40, 9)
    table["y"] = table["x00"] - table["x03"] + 10.0 ** -random.integers(3, 7) * random.normal(size=40)
    return problem_of(table)


def equal_effects(random):
    """An orthogonal design in which many models tie exactly."""
    signs = np.array([[(-1.0) ** (row & column).bit_count() for column in range(1, 11)] for row in range(16)])
    table = pd.DataFrame(signs[:, :9], columns=[f"x{j}" for j in random.permutation(9)])
    return problem_of(table.assign(y=signs @ np.append(random.integers(0, 3, 9), 1)))


CASES = [
    plain,
    factors,
    only_even_sizes,
    hierarchy,
    forced_and_weighted,
    exactly_dependent,
    partly_dependent,
    more_columns_than_rows,
    wide_with_hierarchy,
    more_than_64_columns,
    leak,
    nearly_perfect,
    equal_effects,
]
