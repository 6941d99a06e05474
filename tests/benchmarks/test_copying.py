"""The classes on which the search for copies is measured are what they claim to be."""

import ast
import random
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "benchmarks"))

from copying import DISGUISES, Work, independent_work, write_class  # noqa: E402

SIZE = 18


def arguments():
    rng = np.random.default_rng(0)
    y, tX, beta = np.sign(rng.normal(size=6)), rng.normal(size=(6, 2)), rng.normal(size=2)
    return {
        "addIntercept": (tX,),
        "gridSearch": (y, tX, [np.arange(3.0), np.arange(-2.0, 2)]),
        "gradientDescent": (y, tX, beta, 0.5, 30),
        "sampleBatch": (9, 4, rng),
        "computeStochasticGradient": (y, tX, beta, np.array([4, 1])),
        "robbinsMonro": (3, 0.7),
        "satisfiesRobbinsMonro": (1,),
        "stochasticGradientDescent": (y, tX, beta, lambda k: 1 / (k + 2), 2, 5, rng),
        "subgradientDescent": (lambda x: abs(x).sum(), np.sign, beta, 1.0, 6),
    }, (y, tX, beta)


def results(work, exercises):
    """What each exercise returns, or the kind of error that it raises. The code is our own."""
    tree, scope = ast.parse(work.code), {"np": np, "print": lambda *_: None}
    tree.body = [
        node
        for node in tree.body
        if isinstance(node, ast.FunctionDef) or "itertools" in ast.unparse(node)
    ]
    exec(compile(tree, work.file_name, "exec"), scope)
    found = []
    for name in exercises:
        special, usual = arguments()
        try:
            value = scope[name](*special.get(name, usual))
            found += np.hstack(value if isinstance(value, tuple) else [np.ravel(value)]).tolist()
        except (NotImplementedError, ValueError, TypeError) as error:
            found.append(type(error).__name__)
    return found


EXERCISES = {
    "gradient_descent": "addIntercept computeCost computeMAE gridSearch computeGradient"
    " gradientDescent",
    "sgd": "computeSubgradientMAE sampleBatch computeStochasticGradient robbinsMonro"
    " satisfiesRobbinsMonro stochasticGradientDescent subgradientDescent perceptronLoss"
    " perceptronSubgradient",
}


@pytest.mark.parametrize("assignment", EXERCISES)
def test_disguises_change_the_text_and_keep_the_results(assignment):
    exercises, chance = EXERCISES[assignment].split(), random.Random(0)
    for work in independent_work(assignment, 3):
        expected, disguised = results(work, exercises), work
        for disguise in DISGUISES.values():
            disguised = disguise(disguised, chance)
        assert disguised.code != work.code
        assert results(disguised, exercises) == pytest.approx(expected, nan_ok=True)


def test_a_seed_gives_one_class_in_which_only_a_copy_repeats_a_file(tmp_path):
    def written(folder):
        pairs = write_class(tmp_path / folder, "sgd", size=SIZE, copies=9, seed=1)
        return pairs, {f.parent.name: Work.read(f) for f in (tmp_path / folder).glob("*/*")}

    pairs, works = written("first")
    assert written("second") == (pairs, works)
    assert len(works) == SIZE
    same = [(a, b) for a in works for b in works if a < b and works[a] == works[b]]
    assert same == [p.students for p in pairs if p.level == "verbatim" and p.is_direct] != []
