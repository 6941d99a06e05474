import numpy as np

from grader.feedback.evidence.values import same


def test_tiny_values_differ_unless_they_are_rounding():
    assert not same(1e-10, 2e-10)
    assert not same(np.array([0.0, 1e-12]), np.array([0.0, -1e-12]))
    assert same(np.array([1e-26, 1e-12]), np.array([0.0, 1e-12]))
    assert same(-3e-16, 1e-16)
