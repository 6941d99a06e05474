import pytest
from notebooks import markdown, notebook

from grader.source import SubmissionCode, Task

NAMES = frozenset({"computeCost", "computeGradient", "descend", "question1", "question2"})
STUB = "def computeCost():\n    '''Doc.'''\n    raise NotImplementedError"


def cost(value, name="computeCost"):
    return f"def {name}():\n    return {value}"


def read(*cells, **files):
    task = Task(name="a", names=NAMES)
    return SubmissionCode({"a.ipynb": notebook(*cells), **files}, task, "a.ipynb")


def misplaced(cells):
    return read(*cells).entries[0].short.misplaced


@pytest.mark.parametrize(
    ("text", "reached"),
    [
        ("def descend(computeCost):\n    return computeCost", set()),
        ("def help():\n    computeCost()\ndef descend():\n    help()", {"computeCost"}),
        ("class C:\n    def m(self):\n        computeCost()\ndescend = C().m", {"computeCost"}),
        ("def descend(f=computeGradient):\n    f()", {"computeCost", "computeGradient"}),
        ("from own import descend", {"computeCost"}),
    ],
)
def test_reaches(text, reached):
    own = f"{cost(1)}\n{cost('computeCost()', 'descend')}".encode()
    submission = read(cost(1), cost("computeCost()", "computeGradient"), text, **{"own.py": own})
    assert submission.entries[0].whole.reaches["descend"] & NAMES == {"descend", *reached}


@pytest.mark.parametrize(
    ("cells", "clue"),
    [
        ([cost(1, "compute_cost")], "compute_cost, in cell 1"),
        ([STUB, cost(1, "ComputeCost")], "ComputeCost, in cell 2"),
        ([cost(1, "computCost")], "computCost"),
        ([STUB, markdown(cost(1))], "cell 2, which is a Markdown"),
        ([markdown(f"Here:\n```python\n{cost(1)}\n```")], "cell 1"),
        ([{"cell_type": "raw", "source": cost(1)}], "raw"),
        ([STUB, f'"""{cost(1)}"""'], "between quotes"),
    ],
)
def test_a_misplaced_answer_is_found(cells, clue):
    assert clue in misplaced(cells)["computeCost"]


@pytest.mark.parametrize(
    "cells",
    [
        [STUB, markdown(STUB)],
        [STUB, markdown("Write `computeCost()`, which starts with\n\ndef computeCost():")],
        [cost(1), cost(2, "compute_cost"), markdown(cost(3))],
        [STUB, cost(1, "computeMAE"), cost(1, "computeCostMAE"), "compute_cost = 3"],
        ["question1 = 'a'", "question2 = ...", "question3 = 'b'"],
        ["question1 = ...", markdown("Answer like this:\n```\nquestion1 = 'a'\n```")],
    ],
)
def test_nothing_is_called_misplaced_on_a_guess(cells):
    assert misplaced(cells) == {}


def test_earlier_definitions_leave_out_stubs_and_copies(run):
    submission = read(STUB, cost(1), cost(2), cost("2  # again"), cost(3), cost("(3)"))
    candidates = list(submission.candidates({"computeCost"}))
    assert [run(one.short, "computeCost()") for one in candidates] == [3, 2, 1]
    assert candidates[2].definition("computeCost") == ("a.ipynb", "a.ipynb, cell 2", cost(1))


def test_an_earlier_definition_keeps_the_helpers_that_it_had(run):
    cells = cost(1, "half"), cost("half() + late()"), cost(5, "half"), cost(0), cost(2, "late")
    *_, earlier = read(*cells).candidates({"computeCost"})
    assert run(earlier.short, "computeCost()") == 3


@pytest.mark.parametrize(("definitions", "candidates"), [(0, 1), (1, 1), (12, 8)])
def test_the_number_of_candidates(definitions, candidates):
    submission = read("x = 1", *map(cost, range(definitions)))
    assert len(list(submission.candidates({"computeCost"}))) == candidates
