"""A sample: only the chords are done, and isConvex builds on a search that tries only t = 0.5."""

from itertools import combinations


def chordGap(f, a, b, t):
    return (1 - t) * f(a) + t * f(b) - f((1 - t) * a + t * b)


def findViolation(f, points, tol=1e-9):
    for a, b in combinations(points, 2):
        if chordGap(f, a, b, 0.5) < -tol:
            return a, b, 0.5
    return None


def isConvex(f, points, tol=1e-9):
    return findViolation(f, points, tol) is None
