"""What a check can do with objects, beyond comparing data."""

import pytest
from courses import outcomes, run_class, scores, write_class, write_course

MASTER = """
import collections, collections.abc
import numpy as np
from shapes import Rectangle
from sklearn.base import BaseEstimator

Mixture = collections.namedtuple("Mixture", "mean weight")

class Vector:
    def __init__(self, x, y=0):
        self.x, self.y = x, y
    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)
    def __mul__(self, factor):
        return Vector(factor * self.x, factor * self.y)
    def __eq__(self, other):
        return isinstance(other, Vector) and (self.x, self.y) == (other.x, other.y)
    def __repr__(self):
        return f"Vector({self.x}, {self.y})"

class Table(collections.abc.MutableMapping):
    def __init__(self, **columns):
        self._columns = columns
    def __getitem__(self, label): return self._columns[label]
    def __setitem__(self, label, column): self._columns[label] = column
    def __delitem__(self, label): del self._columns[label]
    def __iter__(self): return iter(self._columns)
    def __len__(self): return len(self._columns)
    @property
    def num_rows(self): return len(next(iter(self._columns.values())))
    def take(self, n): return Table(**{label: one[:n] for label, one in self.items()})

def square(x):
    return x * x

def norm(xs):
    return sum(square(x) for x in xs)

def shift(mixture):
    return Mixture(mixture.mean + 1, mixture.weight)

def sort(xs):
    xs.sort()

def save(x):
    np.savetxt("out.txt", x, fmt="%d")

def draw(ax, y):
    ax.plot(y)
    ax.set_title("Loss")
    ax.figure.suptitle("Run")

def fit(model, X, y):
    model.fit(X, y)

def make_model(X, y):
    from sklearn.linear_model import Ridge
    return Ridge().fit(X, y)

class Centre(BaseEstimator):
    def fit(self, X, y):
        self.mean_ = X.mean()
        return self
    def transform(self, X):
        return X - self.mean_

def gram(A):
    return A.T @ A

def noise(state):
    return state.normal(size=2)

def totals(table):
    return table.groupby(["k", "s"]).v.sum()

def bins(table):
    import pandas as pd
    return pd.cut(table.v, 2).value_counts()

def latest(table):
    return table.when.max()

def ratios(x):
    return x / x

def label(node):
    node.seen = True
    return node.name()

def total(file):
    with file:
        return sum(map(int, file))

def area(shape):
    return shape.width * shape.height if type(shape) is Rectangle else None
"""
HIDDEN = """
import inspect, io
from typing import NamedTuple
from unittest import mock

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import sparse
from shapes import Rectangle
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline

TABLE = pd.DataFrame({"k": list("aabb"), "s": [1, 2, 1, 1], "v": [1.0, 2, 8, 9]})
TABLE["when"] = pd.date_range("2020-01-01", periods=4, tz="Europe/Zurich")
X, Y = np.arange(4.0)[:, None], 2 * np.arange(4.0)
# These serve one student after another.
MODEL, STATE = LinearRegression(), np.random.RandomState(1)

class Mixture(NamedTuple):
    mean: float
    weight: float

class Node:
    seen = False
    def name(self):
        return f"seen: {self.seen}"

@check("Vector")
def test_operators(student):
    v = student.Vector(1, 2)
    assert isinstance(v, student.Vector) and repr(v) == "Vector(1, 2)"
    assert v + v == v * 2 and v != v * 3
    assert list(inspect.signature(student.Vector).parameters) == ["x", "y"]
    assert "def __add__" in inspect.getsource(student.Vector)

@check("Table")
def test_table(student):
    table = student.Table(a=np.arange(3)).take(2)
    assert table.num_rows == 2
    table["b"] = np.ones(2)
    expect(table, {"a": np.arange(2), "b": np.ones(2)})

@check("square")
def test_square(student):
    assert abs(student.square(3.0) - 9) < 1e-6

@check("norm")
def test_uses_square(student, compare):
    with mock.patch.object(student, "square", return_value=1) as spy:
        assert student.norm([2, 3]) == spy.call_count == 2
    assert student.norm([2, 3]) == 13
    with mock.patch("demo.square", lambda x: -x):
        assert compare.norm([2, 3]) == -5
    assert student.norm([2, 3]) == 13
    student.square = abs
    assert student.norm([-2]) == 2
    del student.square
    with pytest.raises(NameError):
        student.norm([1])

@check("norm", points=0)
def test_no_patch_outlives_its_check(compare):
    assert compare.norm([2, 3]) == 13

@check("shift")
def test_shift(compare):
    assert compare.shift(Mixture(1.0, 0.5)).mean == 2

@check("sort")
def test_sort(student):
    xs = [2, 1]
    student.sort(xs)
    assert xs == [2, 1]
    with in_place():
        student.sort(xs)
    assert xs == [1, 2]

@check("save")
def test_save(student):
    student.save(np.arange(2))
    assert written_file("out.txt").split() == [b"0", b"1"]

@check("draw")
def test_draw(student):
    figure = Figure()
    ax = figure.subplots()
    student.draw(ax, Y)
    assert isinstance(ax.lines[0], Line2D) and figure.axes[0] is ax
    expect(ax.lines[0].get_ydata(), Y)
    assert (ax.get_title(), figure.get_suptitle()) == ("Loss", "Run")

@check("fit")
def test_fit(student):
    assert not hasattr(MODEL, "coef_")
    student.fit(MODEL, X, Y)
    expect(MODEL.predict(X), Y)

@check("make_model")
def test_make_model(student, reference):
    model = student.make_model(X, Y)
    assert isinstance(model, Ridge)
    expect(model.coef_, reference.make_model(X, Y).coef_)

@check("Centre")
def test_centre(student):
    pipeline = clone(make_pipeline(student.Centre(), LinearRegression())).fit(X, Y)
    expect([pipeline[1].intercept_, *pipeline.predict(X)], [3.0, *Y])

@check("gram")
def test_gram(compare, rng):
    assert sparse.issparse(compare.gram(sparse.csr_matrix(rng.random((3, 2)))))

@check("noise")
def test_noise(student, compare):
    compare.noise(np.random.RandomState(0))
    compare.noise(np.random.Generator(np.random.Philox(0)))
    drawn = [student.noise(STATE), student.noise(STATE)]
    expect(drawn, np.random.RandomState(1).normal(size=(2, 2)))

@check("totals")
def test_totals(compare):
    assert compare.totals(TABLE).loc["b", 1] == 17

@check("bins")
def test_bins(student, compare):
    compare.bins(TABLE)
    assert student.bins(TABLE).tolist() == [2, 2]

@check("latest")
def test_latest(compare):
    assert compare.latest(TABLE).day == 4

@check("ratios")
def test_ratios(compare):
    compare.ratios(np.arange(3.0))

@check("label")
def test_label(student):
    node = Node()
    assert student.label(node) == "seen: True" and node.seen

@check("total")
def test_total(student):
    assert student.total(io.StringIO("1\\n2\\n")) == 3

@check("area")
def test_area(student):
    assert student.area(Rectangle(2, 3)) == 6
"""
ANYTHING = (
    "type('A', (), dict.fromkeys(['__eq__', '__lt__', '__sub__', '__abs__'], lambda *_: {}))()"
)
# For each exercise, a piece of the reference and a wrong one to put in its place.
MISTAKES = {
    "Vector": ("return isinstance(other, Vector) and", "return True or"),
    "Table": ("one[:n]", "one[n:]"),
    "square": ("return x * x", f"return {ANYTHING.format(0)}"),
    "norm": ("square(x) for", "x * x for"),
    "shift": ("mixture.mean + 1", "mixture.weight + 1"),
    "sort": ("xs.sort()", "xs = sorted(xs)"),
    "save": ('"out.txt"', '"other.txt"'),
    "draw": ("ax.plot(y)", "ax.plot(-y)"),
    "fit": ("model.fit(X, y)", "model.fit(X, -y)"),
    "make_model": ("import Ridge", "import Lasso as Ridge"),
    "Centre": ("X - self.mean_", "X + self.mean_"),
    "gram": ("A.T @ A", "2 * A.T @ A"),
    "noise": ("state.normal", "np.random.normal"),
    "totals": (".v.sum()", ".v.sum().swaplevel()"),
    "bins": ("table.v, 2", "table.v, [0, 5, 10]"),
    "latest": ("when.max()", "when.max().tz_localize(None)"),
    "ratios": ("x / x", "np.ones_like(x)"),
    "label": ("node.seen = True", "pass"),
    "total": ("sum(map", "max(map"),
    "area": ("width *", "width +"),
}
SHAPES = """
class Rectangle:
    def __init__(self, width, height):
        self.width, self.height = width, height
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    course = write_course(
        folder,
        exercises=list(MISTAKES),
        master=MASTER,
        hidden=HIDDEN,
        settings='files = ["shapes.py"]',
        files={"shapes.py": SHAPES},
    )
    wrong = MASTER
    for right, mistake in MISTAKES.values():
        assert right in wrong
        wrong = wrong.replace(right, mistake)
    hand_ins = write_class(folder / "class", {"sample_wrong": wrong, "sample_z_right": MASTER})
    return run_class(course, hand_ins, folder / "out", "--jobs", 1)


@pytest.mark.parametrize("exercise", MISTAKES)
def test_right_code_passes_and_wrong_code_fails(results, exercise):
    right, wrong = results["sample_z_right"], results["sample_wrong"]
    assert right["status"] == wrong["status"] == "graded", (right, wrong)
    assert outcomes(right["exercises"][exercise]) == {"passed"}, right["exercises"][exercise]
    assert (scores(right)[exercise], scores(wrong)[exercise]) == (1, 0)
