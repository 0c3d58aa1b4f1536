"""The search by deviance, compiled by numba on the records, tasks and ranks of `selector.search.kernel`.

Read `arrays`, then `entry`, `node` and `dual`.
"""
