"""`Portable`, `draws` and `keeps_defaults`: ways to check much at little cost."""

import numpy as np
import pytest
from courses import run_class, scores, write_class, write_course

from grader import Portable

MASTER = """
import numpy as np

def apply(f, x):
    return f(x)  # SOLUTION

def twice(f, x, times=2):
    return apply(f, apply(f, x))  # SOLUTION

def roll(sides, rng):
    return rng.integers(sides, size=1)  # SOLUTION
"""
HIDDEN = """
@check("apply")
def test_apply(compare, rng):
    compare.apply(Portable(np.multiply, rng.normal(size=2)), rng.normal(size=2))
    compare.apply(Portable(np.linalg.norm, ord=1), rng.normal(size=2))

@check("twice")
def test_twice(compare, rng):
    keeps_defaults(compare.twice, Portable(np.add, rng.normal()), rng.normal())

@check("roll")
def test_roll(student, rng):
    rolls = shaped(draws(student.roll, 4, rng, times=600), np.zeros((600, 1), int))
    expect_frequency((rolls == np.arange(4)).sum(axis=0), 600, 1 / 4, what="side {}")
"""
RIGHT = MASTER.replace("  # SOLUTION", "")
CLASS = {
    "right": RIGHT,
    "needs_it_local": RIGHT.replace("return f(x)", "return f.func(*f.args, x, **f.keywords)"),
    "wrong_apply": RIGHT.replace("return f(x)", "return f(-x)"),
    "other_default": RIGHT.replace("times=2", "times=3"),
    "same_default": RIGHT.replace("times=2", "n=2.0, verbose=0"),
    "never_the_last": RIGHT.replace("(sides, size", "(sides - 1, size"),
    "refills_an_array": RIGHT.replace(
        "return rng.integers(sides, size=1)", "OUT[0] = rng.integers(sides); return OUT"
    ).replace("def roll", "OUT = np.zeros(1, int)\ndef roll"),
}
FULL = {"apply": 1, "twice": 1, "roll": 1}


def graded(folder, scripts, settings=""):
    exercises = list(FULL)
    course = write_course(
        folder / "course", exercises=exercises, master=MASTER, hidden=HIDDEN, settings=settings
    )
    return run_class(course, write_class(folder / "class", scripts), folder / "out")


def test_scores_and_feedback(tmp_path):
    results = graded(tmp_path, CLASS)
    assert {name: scores(result) for name, result in results.items()} == {
        "right": FULL,
        "needs_it_local": FULL,
        "wrong_apply": FULL | {"apply": 0},
        "other_default": FULL | {"twice": 0},
        "same_default": FULL,
        "never_the_last": FULL | {"roll": 0},
        "refills_an_array": FULL,
    }
    assert "should stay 2" in results["other_default"]["exercises"]["twice"]["diagnosis"]
    assert "Side 3 came up 0 times" in str(results["never_the_last"]["exercises"]["roll"])
    assert "f = lambda point: np.multiply(" in str(results["wrong_apply"]["exercises"]["apply"])


def test_a_checks_own_function_is_no_forbidden_call(tmp_path):
    results = graded(tmp_path, {"right": RIGHT}, "[forbid]\napply = ['numpy.linalg.norm']")
    assert scores(results["right"]) == FULL


@pytest.mark.parametrize("arguments", [(lambda x: x,), (np.apply_along_axis, lambda x: x)])
def test_no_code_of_a_test_can_travel(arguments):
    with pytest.raises(TypeError, match="Portable"):
        Portable(*arguments)
