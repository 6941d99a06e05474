import pandas as pd
import pytest

from grader import check, expect, keeps_arguments


@check("standardize", points=2)
def test_standardize(compare, rng):
    """A random part of the flowers"""
    table = pd.read_csv("flowers.csv").drop(columns="species").sample(8, random_state=rng)
    keeps_arguments(compare.standardize, table)


@check("Classifier", points=3)
@pytest.mark.parametrize("k", [1, 3, 7])
def test_predict(student, reference, rng, k):
    """Random points with two labels"""
    known, new = (pd.DataFrame(rng.normal(size=(40, 2)), columns=["x", "y"]) for _ in range(2))
    labels = pd.Series(rng.choice(["iris", "poppy"], size=40))
    expect(
        student.Classifier(k).fit(known, labels).predict(new),
        reference.Classifier(k).fit(known, labels).predict(new),
    )
