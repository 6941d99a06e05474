"""Random regression problems for hidden tests. Not handed out."""

# Just past the round numbers at which code is cut short, and no multiple of a likely chunk.
MANY_ROWS = 1031
MANY_FEATURES = 33
# Past the round numbers at which values are clipped, or taken for zero.
HUGE, TINY = 1e7, 1e-9


def regression(rng, n, d):
    """`(y, tX, beta)` for n rows, d features and the intercept, with residuals of order 1."""
    tX = rng.standard_normal((n, d + 1))
    tX[:, 0] = 1.0
    beta = rng.standard_normal(d + 1)
    return tX @ beta + rng.standard_normal(n), tX, beta


def scaled(problem, factor):
    """The same problem, with its residuals multiplied by the factor."""
    y, tX, beta = problem
    return factor * y, tX, factor * beta
