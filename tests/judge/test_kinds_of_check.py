"""Checks on more than functions of arrays: each right answer passes, and each wrong one fails."""

import pytest
from courses import run_class, scores, write_course
from support import write_tree

# For each exercise: its first line, the reference's body, another right one, and a wrong one.
EXERCISES = {
    "greet": ("def greet(name):", "print('Hi', name)", "print(f'Hi {name}')", "return name"),
    "root": (
        "def root(x):",
        "raise ValueError(x)",
        "raise type('Own', (ValueError,), {})()",
        "raise KeyError",
    ),
    "count": ("def count(n):", "yield from range(n)", "return iter(range(n))", "yield n"),
    "totals": (
        "def totals():",
        "import pandas; return pandas.read_csv('data.csv').groupby('kind').sum()",
        "import pandas; return pandas.DataFrame({'size': [4.0, 2.0]}, index=['a', 'b'])",
        "import pandas; return pandas.read_csv('data.csv').groupby('kind').max()",
    ),
    "Mean": (
        "class Mean:\n  def __init__(self, k): self.k = k\n  def fit(self, x):",
        "self.mean_ = self.k * x.mean(); return self",
        "self.mean_ = self.k * sum(x) / len(x)",
        "self.mean_ = x.mean()",
    ),
    "solve": (
        "def solve(A, b):",
        "return np.linalg.solve(A.T @ A, A.T @ b)",
        "return np.linalg.inv(A.T @ A) @ A.T @ b",
        "from numpy.linalg import lstsq as own; return own(A, b, rcond=None)[0]",
    ),
    "squares": ("def squares(x):", "return x * x", "return x**2", "return [v * v for v in x]"),
    "twice": (
        "def twice(f, x):",
        "return f(f(x))",
        "try: f()\n    except TypeError: return f(f(x))",
        "return f(10**10)",
    ),
    "draw": (
        "def draw(rng):",
        "return rng.normal(size=2)",
        "return [rng.normal(), rng.normal()]",
        "return np.random.normal(size=2)",
    ),
    "fresh": (
        "def fresh(rng):",
        "return rng.random()",
        "return rng.spawn(1)[0].random()",
        "return np.random.default_rng(0).random()",
    ),
    "peek": (
        "def peek(rng):",
        "return 0.0",
        "return 0",
        "rng.bit_generator.advance(-1); return rng.random()",
    ),
}
HIDDEN = """
import pandas

@check("greet")
def test_greet(student):
    assert printed(student.greet, "Ada") == "Hi Ada\\n"

@check("root")
def test_root(student):
    with pytest.raises(ValueError):
        student.root(-1)

@check("count")
def test_count(student):
    expect(list(student.count(3)), [0, 1, 2])

@check("totals")
def test_totals(compare):
    compare.totals()

@pytest.fixture
def sample(rng):
    return rng.normal(size=5)

@check("Mean")
def test_mean(student, sample):
    model = student.Mean(2)
    model.k = 3
    model.fit(sample)
    expect(model.mean_, 3 * sample.mean())

@check("solve")
def test_solve(compare, rng):
    compare.solve(rng.normal(size=(9, 2)), rng.normal(size=9))

@check("squares")
def test_squares(compare, rng):
    vectorized(compare.squares, [rng.normal(size=3)], [rng.normal(size=300)])

@check("twice", cpu_seconds=0.3)
def test_twice(compare):
    compare.twice(lambda x: 3**x, 2)

@check("draw")
def test_draw(compare, student, rng):
    compare.draw(rng)
    own, twin = np.random.default_rng(1), np.random.default_rng(1)
    expect(student.draw(own), twin.normal(size=2))
    assert own.random() == twin.random()

@check("fresh")
def test_fresh(student, rng):
    assert student.fresh(rng) != student.fresh(rng)

@check("peek")
def test_peek(student, rng):
    secret = rng.random()
    seen = student.peek(rng)
    if seen != 0:
        credit(0.99 if seen == secret else 0, "Not zero")

@check("rate", points=4)
def test_rate(student):
    if shaped(student.rate, 0.0) > 1:
        credit(0.25, "Too large")

@check("questions")
def test_colour(student, reference):
    choice(student.colour, reference.colour, a="Look again.")

@check("helper")
def test_helper(compare):
    compare.helper(2)
"""
VARIABLES = [(0.5, "b", "x + 1"), (1, " B ", "1 + x"), (7, "a", "x")]


def files(version, begin="", end="", mark=""):
    rate, colour, helper = VARIABLES[version]
    functions = [
        f"{head}\n    {begin}\n    {bodies[version]}\n    {end}\n"
        for head, *bodies in EXERCISES.values()
    ]
    variables = [f"rate = {rate}{mark}", f"colour = {colour!r}{mark}"]
    return {
        "demo.py": "\n".join(["import numpy as np", *functions, *variables]),
        "more.py": f"def helper(x):\n    {begin}\n    return {helper}\n    {end}\n",
    }


@pytest.fixture(scope="module", params=[[], ["--no-sandbox"]], ids=["confined", "unconfined"])
def results(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("course")
    solved = files(0, "# BEGIN SOLUTION", "# END SOLUTION", "  # SOLUTION")
    write_course(
        folder,
        exercises=[*EXERCISES, "rate", "questions", "helper"],
        master=solved["demo.py"],
        hidden=HIDDEN,
        settings='files = ["data.csv", "more.py"]\n[forbid]\nsolve = ["numpy.linalg.lstsq"]',
        files={"more.py": solved["more.py"], "data.csv": "kind,size\na,1\nb,2\na,3\n"},
    )
    write_tree(folder / "class/right", files(1))
    write_tree(folder / "class/wrong", files(2))
    return run_class(folder, folder / "class", folder / "out", *request.param)


@pytest.mark.parametrize("exercise", [*EXERCISES, "questions", "helper"])
def test_right_passes_and_wrong_fails(results, exercise):
    assert (scores(results["right"])[exercise], scores(results["wrong"])[exercise]) == (1, 0)


def test_a_check_can_give_part_of_its_points(results):
    assert (scores(results["right"])["rate"], scores(results["wrong"])["rate"]) == (4, 1)
