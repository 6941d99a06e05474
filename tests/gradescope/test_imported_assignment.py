"""An assignment from nbgrader or Otter, graded from the wheel in its autograder zip."""

import json

import pytest
from foreign import MEAN, filled, imported_course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return imported_course(tmp_path_factory.mktemp("imported"))


def by_name(results):
    return {entry["name"]: entry for entry in results["tests"]}


def shown_at_once(results):
    entries = [entry for entry in results["tests"] if entry["visibility"] == "visible"]
    return results["output"] + json.dumps(entries)


def test_otters_hidden_tests_score_and_only_its_public_ones_show(make_platform, course):
    platform = make_platform(course, "shop")
    answers = {"def taxed": "def taxed(price):\n    return 5.0", "total =": "total = 14"}
    work = filled(course / "assignments/shop/shop.ipynb", **answers)
    results = platform.submit({"shop.ipynb": work})
    entries = by_name(results)
    assert (results["score"], entries["q1"]["max_score"]) == (1.5, 3)
    assert entries["q1: public checks"]["status"] == "passed"
    assert "total is 14" in entries["q2: public checks"]["output"]
    assert "leaves them out: q3" in results["output"]
    assert [word for word in ("8888", "q1 - 2") if word in shown_at_once(results)] == []


def test_the_public_run_has_no_file_that_is_only_for_grading(make_platform, course):
    answers = {"total =": "import os\ntotal = sorted(os.listdir())"}
    work = filled(course / "assignments/shop/shop.ipynb", **answers)
    shown = shown_at_once(make_platform(course, "shop").submit({"shop.ipynb": work}))
    assert "prices.txt" in shown and "answers.txt" not in shown


def test_nbgraders_hidden_lines_count_and_stay_hidden(make_platform, course):
    platform, blank = make_platform(course, "lab"), course / "assignments/lab/averages.ipynb"
    right = filled(blank, **{"def mean": MEAN, '"typical"': "typical = 170"})
    assert platform.submit({"averages.ipynb": right})["score"] == 3.5
    results = platform.submit(
        {"averages.ipynb": filled(blank, **{"def mean": "mean = lambda x: 2"})}
    )
    assert by_name(results)["mean: public checks"]["status"] == "passed"
    assert results["score"] == 0 and "7177" not in json.dumps(results)
