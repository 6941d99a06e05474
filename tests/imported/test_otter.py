"""Notebooks that Otter released, whose cells have no ids and whose tests are not in them."""

import pytest
from courses import scores
from foreign import question, raw, shown
from labs import Lab, messages, text_of
from notebooks import code

MASTER = [
    raw("# ASSIGNMENT CONFIG\ngenerate: {seed: 42}"),
    "import numpy as np",
    *question(
        "name: q1\npoints: 2",
        text="Draw five numbers.",
        solution=["x = np.random.normal(size=5)  # SOLUTION"],
        tests=[shown("x.shape", "(5,)"), shown("# HIDDEN\nround(x[0], 4) == 0.4967", "True")],
    ),
    *question(
        "name: q2\npoints: 2\nall_or_nothing: true",
        text="Now let `x` be their sum.",
        solution=["x = x.sum()  # SOLUTION"],
        tests=[shown("isinstance(x, float)", "True"), shown("bool(2.29 < x < 2.3)", "True")],
    ),
]
START = "import otter\ngrader = otter.Notebook('lab.ipynb')"


def released(lab, first, second, *, checks=True):
    answers = iter([first, second])
    cells = [code(START)]
    for cell in lab.blank:
        text = text_of(cell)
        if "x = ..." in text:
            cells.append(code(next(answers)))
        elif "check_work(" in text:
            cells += [code(text[text.index("grader.") :].replace("check_work", "check"))] * checks
        elif "import grader" not in text:
            cells.append(cell)
    return [*cells, code("grader.export()")]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"), MASTER)
    first, second = "x = np.random.randn(5)", "x = sum(x)"
    students = {
        "right": released(lab, first, second),
        "without_checks": released(lab, first, second, checks=False),
        "wrong_first": released(lab, "x = np.random.randn(4)", second),
        "wrong_second": released(lab, first, "x = x.mean()"),
        "blank": released(lab, "x = ...", "x = ..."),
    }
    return lab.run(students, "--jobs=1")


def test_each_question_is_tested_at_its_place_and_on_the_seed(results):
    assert {name: list(scores(one).values()) for name, one in results.items()} == {
        "right": [2, 2],
        "without_checks": [2, 2],
        "wrong_first": [1, 2],
        "wrong_second": [2, 0],
        "blank": [0, 0],
    }
    assert results["right"]["flags"] == []


def test_a_doctest_says_what_it_showed(results):
    assert "It shows (4,), not (5,)" in messages(results["wrong_first"]["exercises"]["q1"])
    assert "only if all tests" in messages(results["wrong_second"]["exercises"]["q2"])
