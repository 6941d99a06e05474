import pytest
from support import write_tree

MASTER = '''\
# %% [markdown]
# # Lengths
#
# The length of $v$ is $\\sqrt{v^\\top v}$.

# %%
import numpy as np


# %%
def length(v):
    """Return the length of v."""
    # BEGIN SOLUTION
    return np.sqrt(np.sum(v**2))
    # END SOLUTION


# %%
def is_short(v, limit=1.0):
    """Return whether the length of v is below the limit."""
    # BEGIN SOLUTION
    return length(v) < limit
    # END SOLUTION


# %%
dimension = 2  # SOLUTION
'''
HIDDEN = '''\
import numpy as np

from grader import check


@check("length", points=2)
def test_length(compare, rng):
    """Random data"""
    compare.length(rng.normal(size=5))


@check("is_short")
def test_is_short(compare, rng):
    """Short and long"""
    v = rng.normal(size=3)
    compare.is_short(v, 1.1 * np.linalg.norm(v))
    compare.is_short(v, 0.9 * np.linalg.norm(v))


@check("questions")
def test_dimension(student, reference):
    """The dimension of a plane"""
    assert student.dimension == reference.dimension, "Count again."
'''
PUBLIC = '''\
import numpy as np

from grader import check, expect


@check("length")
def test_example(student):
    """The example"""
    expect(student.length(np.array([3.0, 4.0])), 5.0)
'''
MISTAKES = '''\
from lengths import length

from grader import mistake


@mistake(of="length")
def no_root(v):
    """You left out the root."""
    return length(v) ** 2
'''
ALTERNATIVES = """\
import lengths
import numpy as np

import grader


@grader.alternative(of="length")
def by_norm(v):
    return np.linalg.norm(v)


@grader.alternative(of="is_short")
def by_squares(v, limit=1.0):
    return lengths.length(v) ** 2 < limit**2
"""
SETTINGS = """\
title = "Lengths"
seed = 7311958204467125
exercises = ["length", "is_short", "questions"]
"""


class Course:
    """A course with one small, sound assignment, for a test to spoil."""

    def __init__(self, root):
        self.root = root
        self.folder = root / "solutions" / "lengths"
        self.handout = root / "assignments" / "lengths"
        self.write(
            {
                "assignment.toml": SETTINGS,
                "lengths.py": MASTER,
                "test_hidden.py": HIDDEN,
                "test_public.py": PUBLIC,
                "mistakes.py": MISTAKES,
                "alternatives.py": ALTERNATIVES,
            }
        )

    def write(self, files):
        write_tree(self.folder, files)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new, 1)})

    def append(self, name, text):
        self.write({name: self.read(name) + text})


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")
