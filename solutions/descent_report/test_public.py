"""The worked examples of the handout."""

import numpy as np
from course_data import running_example

from grader import check, expect

y, X, tX = running_example()


@check("descentCosts")
def test_descent_example(student):
    """One step of 0.5 on the running example"""
    expect(student.descentCosts(y, tX, np.zeros(2), 0.5, 1), np.array([29 / 24, 5 / 24]))


@check("batchCosts")
def test_batch_example(student):
    """One step of 0.5 on the rows 0 and 1"""
    costs = student.batchCosts(y, tX, np.zeros(2), 0.5, [np.array([0, 1])])
    expect(costs, np.array([29 / 24, 0.25]))
