import pytest
from notebooks import markdown, notebook

from grader.source import definition_source, earlier_versions, read_program

NAMES = frozenset({"computeCost", "computeGradient", "descend", "question1", "question2"})
STUB = "def computeCost():\n    '''Doc.'''\n    raise NotImplementedError"


def cost(value, name="computeCost"):
    return f"def {name}():\n    return {value}"


def read(*cells, **files):
    return read_program("a.ipynb", {"a.ipynb": notebook(*cells), **files}, names=NAMES)


@pytest.mark.parametrize(
    ("text", "reached"),
    [
        ("def descend(computeCost):\n    return computeCost", set()),
        ("def help():\n    computeCost()\ndef descend():\n    help()", {"computeCost"}),
        ("class C:\n    def m(self):\n        computeCost()\ndescend = C().m", {"computeCost"}),
        ("t = {}\nt[0] = computeCost\ndef descend():\n    t[0]()", {"computeCost"}),
        ("def descend(f=computeGradient):\n    f()", {"computeCost", "computeGradient"}),
        ("from own import descend", {"computeCost"}),
        ("def descend():\n    globals()['x']", NAMES - {"descend"}),
    ],
)
def test_reaches(text, reached):
    own = f"{cost(1)}\n{cost('computeCost()', 'descend')}".encode()
    program = read(cost(1), cost("computeCost()", "computeGradient"), text, **{"own.py": own})
    assert program.reaches["descend"] == reached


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
    assert clue in read(*cells).misplaced["computeCost"]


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
    assert read(*cells).misplaced == {}


def test_earlier_versions_leave_out_stubs_and_copies(run):
    program = read(STUB, cost(1), cost(2), cost("2  # again"), cost(3), cost("(3)"))
    versions = earlier_versions(program, "computeCost")
    assert [run(one, "computeCost()") for one in [program, *versions]] == [3, 2, 1]
    assert definition_source(versions[1], "computeCost") == cost(1)


@pytest.mark.parametrize(("definitions", "versions"), [(0, 0), (1, 0), (9, 3)])
def test_the_number_of_earlier_versions(definitions, versions):
    program = read("x = 1", *map(cost, range(definitions)))
    assert len(earlier_versions(program, "computeCost")) == versions
