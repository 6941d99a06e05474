"""The worked examples of the handout."""

import numpy as np
import pytest
from course_data import running_example

from grader import Portable, check, expect, one_of, shaped

y, X, tX = running_example()


@check("computeSubgradientMAE")
def test_mae_example(student):
    """The running example at (0, 0)"""
    expect(student.computeSubgradientMAE(y, tX, np.zeros(2)), np.array([-1 / 3, 1.0]))


@check("sampleBatch")
def test_batch_example(student):
    """Ten distinct rows out of twelve, repeated by the same seed"""
    first, second = (
        shaped(student.sampleBatch(12, 10, np.random.default_rng(1)), np.zeros(10, int)).tolist()
        for _ in range(2)
    )
    assert set(first) <= set(range(12)), f"The rows are 0 to 11, but the batch is {first}."
    assert len(set(first)) == 10, f"An index appears twice in {first}."
    assert first == second, f"The same seed gave {first} and then {second}. Draw only from rng."


@check("computeStochasticGradient")
def test_batch_gradient_example(student):
    """Rows 0 and 1 of the running example at (0, 0)"""
    g = student.computeStochasticGradient(y, tX, np.zeros(2), np.array([0, 1]))
    expect(g, np.array([-0.5, 1.5]))


@check("robbinsMonro")
def test_schedule_example(student):
    """Step 15 with r = 0.75"""
    expect(student.robbinsMonro(15, 0.75), 0.125)


@check("satisfiesRobbinsMonro")
def test_exponent_examples(student):
    """r = 0.75 and r = 2"""
    expect(student.satisfiesRobbinsMonro(0.75), True)
    expect(student.satisfiesRobbinsMonro(2.0), False)


@check("stochasticGradientDescent")
def test_sgd_example(student):
    """One step on one row of the running example, then two steps on copies of row 0"""
    source = np.random.default_rng(1)
    beta = student.stochasticGradientDescent(y, tX, np.zeros(2), lambda k: 0.1, 1, 1, source)
    beta = shaped(beta, np.zeros(2), what="beta")
    ends = [[0.2, -0.2], [-0.1, -0.1], [0.15, -0.15]]
    assert any(np.allclose(beta, end) for end in ends), f"One step leads to one of {ends}."

    # Every batch has the gradient (-2, 2) in the first step, and (-1.6, 1.6) in the second.
    copies = [0, 0, 0, 0]
    beta = student.stochasticGradientDescent(
        y[copies], tX[copies], np.zeros(2), lambda k: 0.1 / (1 + k), 2, 2, source
    )
    expect(beta, np.array([0.28, -0.28]))


@check("subgradientDescent")
def test_descent_example(student):
    """|x| from 2, with two steps and with five"""
    f, subgradient = Portable(np.linalg.norm), Portable(np.sign)
    for steps, best in [(2, 0.292893), (5, 0.215543)]:
        x = student.subgradientDescent(f, subgradient, np.array([2.0]), 1.0, steps)
        expect(x, np.array([best]), atol=1e-6)


@check("perceptronLoss")
def test_perceptron_loss_example(student):
    """The running example's signs at (0, 1) and (2, 1)"""
    expect(student.perceptronLoss(np.sign(y), tX, np.array([0.0, 1.0])), 1.0)
    expect(student.perceptronLoss(np.sign(y), tX, np.array([2.0, 1.0])), 1.0)


@check("perceptronSubgradient")
def test_perceptron_subgradient_example(student):
    """The running example's signs at (0, 1) and (2, 1)"""
    for beta, g in [([0.0, 1.0], [-1 / 3, 1.0]), ([2.0, 1.0], [1 / 3, 1 / 3])]:
        expect(student.perceptronSubgradient(np.sign(y), tX, np.array(beta)), np.array(g))


@check("questions")
@pytest.mark.parametrize("question", ["stepCost", "largerBatch", "whyStepsShrink"])
def test_answered(student, question):
    """The answer is one of the options"""
    one_of(getattr(student, question), "a", "b", "c", "d")
