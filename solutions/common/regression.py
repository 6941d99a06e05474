"""Random regression problems for hidden tests. Not handed out."""


def regression(rng, n, d):
    """`(y, tX, beta)` for n rows, d features and the intercept, with residuals of order 1."""
    tX = rng.standard_normal((n, d + 1))
    tX[:, 0] = 1.0
    beta = rng.standard_normal(d + 1)
    return tX @ beta + rng.standard_normal(n), tX, beta
