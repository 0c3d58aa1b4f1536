"""The least-squares search, compiled by numba. `docs/search.md` has the method.

Read `arrays`, then `entry`, `node` and `two_sided`. Nothing here allocates or checks an index, and a vector
instruction reads and writes up to the end of its vector, so every row is padded.
"""
