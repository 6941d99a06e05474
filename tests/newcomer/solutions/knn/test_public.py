import pandas as pd

from grader import check, expect


@check("standardize")
def test_three_rows(student):
    """Three rows"""
    expect(student.standardize(pd.DataFrame({"a": [2, 4, 6]})), pd.DataFrame({"a": [-1, 0, 1]}))


@check("Classifier")
def test_own_neighbour(student):
    """With k = 1, the first and the last flower get their own species"""
    sizes = pd.read_csv("flowers.csv")
    species = sizes.pop("species")
    model = student.Classifier(1).fit(sizes, species)
    expect(model.predict(sizes.iloc[[0, -1]]), ["daisy", "poppy"])
