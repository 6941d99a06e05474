"""Sizes just past a limit that a student's code seems to have. Most code has none."""

from common.regression import MANY_FEATURES, MANY_ROWS

from grader import own_limits

# As the handouts say, a guard beyond this many steps is fine.
MOST_STEPS = 5000
MOST_ROWS = 10_000
MOST_COLUMNS = 500


def past_limit(student, name, above, most):
    """A list of one size, or of none. Three more than the limit leave room at both ends."""
    return [limit + 3 for limit in own_limits(student, name, above=above, most=most)[-1:]]


def large_shapes(student, name, rows=MANY_ROWS - 1, features=MANY_FEATURES):
    """Pairs `(n, d)` past such a limit. Ordinary checks go beyond `rows` and `features`."""
    tall = [(n, 1) for n in past_limit(student, name, rows, MOST_ROWS)]
    return tall + [(3, d) for d in past_limit(student, name, features, MOST_COLUMNS)]
