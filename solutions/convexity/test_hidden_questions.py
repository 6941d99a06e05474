import pytest

from grader import check, choice

WHY_WRONG = {
    "absoluteValueShape": {
        "a": "Take the chord from 1 to 2. How far above the graph is it?",
        "c": "Take the chord from -1 to 1. A concave function has no chord above its graph.",
        "d": "A kink does not matter: the definition speaks of chords, not of derivatives.",
    },
    "fourthPowerShape": {
        "b": "The second derivative is 0 at a single point only. Does any chord lie on the graph?",
        "c": "The second derivative is 12x², but that of a concave function is never positive.",
        "d": "That needs a second derivative of both signs, and here it is 12x².",
    },
    "negativeExponentialShape": {
        "a": "Differentiate twice. The inner minus cancels out, and the outer one does not.",
        "b": "The function rises, but convexity is about whether its slope rises.",
        "d": "That needs a second derivative of both signs, and an exponential is never 0.",
    },
    "sumRule": {
        "a": "Try f = 0 and g = x².",
        "b": "Try f = x and g = -x. Both are straight lines, and so convex.",
        "c": "Try v = -1 and w = 0 with f = x².",
    },
    "maximumRule": {
        "b": "Draw the lower of x and -x, and the chord from -1 to 1.",
        "c": "Draw both for (x - 1)² and (x + 1)². One of the two has a hump.",
        "d": "Draw both for a few pairs. One of the two never has a chord below its graph.",
    },
    "affineRule": {
        "a": "A = -1 only mirrors the graph from left to right. Does that move a chord below it?",
        "b": "A need not even be square. What does x -> Ax + b make of a straight segment?",
        "d": "Adding b only shifts the graph sideways, together with its chords.",
    },
    "compositionRule": {
        "a": "Try g(u) = u² and f(x) = x² - 1: the result has two valleys.",
        "c": "Try g(u) = u³ and f(x) = x.",
        "d": "Try g(u) = -u and f(x) = x².",
    },
    "convexLosses": {
        "a": "A kink does not break convexity. Of which two functions of beta is that a maximum?",
        "b": "Work out the square loss's Hessian, 2xxᵀ. Can vᵀHv be negative?",
        "c": "Both are functions of the one number x·beta. Draw them against that number.",
    },
    "localMinimum": {
        "a": "Look at max(0, x) at x = -1: its neighbours are just as low.",
        "b": "max(0, x) is convex. Count its local minima.",
        "d": "x⁴ is convex, and its second derivative at the minimum is 0.",
    },
    "strictMinimum": {
        "b": "exp(x) is strictly convex. Where is its minimum?",
        "c": "A flat bottom would hold a chord that lies on the graph.",
        "d": "Between two equally low points, a strictly convex graph goes lower still.",
    },
    "descentGuarantee": {
        "a": "On x², a step size above 1 lands further from the minimum each time.",
        "c": "Small steps cannot leave a valley. Start in the higher one of two.",
        "d": "A flat bottom does no harm: every point of it is a global minimum.",
    },
}


@check("questions", points=len(WHY_WRONG) / 2)
@pytest.mark.parametrize("question", WHY_WRONG)
def test_question(student, reference, question):
    """The answer is right"""
    choice(getattr(student, question), getattr(reference, question), **WHY_WRONG[question])
