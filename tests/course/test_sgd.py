import json

import pytest
from support import ROOT, grade, write_tree

SGD = "stochasticGradientDescent"
FULL = {
    "computeSubgradientMAE": 3,
    "sampleBatch": 3,
    "computeStochasticGradient": 3,
    "robbinsMonro": 1,
    "satisfiesRobbinsMonro": 1,
    SGD: 6,
    "subgradientDescent": 3,
    "perceptronLoss": 2,
    "perceptronSubgradient": 3,
    "questions": 3,
}
EARNED = {
    "sample_right_script": FULL,
    "sample_right_notebook": FULL,
    "sample_ignores_batch_size": dict(list(FULL.items())[:5]) | {SGD: 3},
    "sample_follows_the_notes": {"sampleBatch": 3, SGD: 1},
    "sample_global_generator": {"sampleBatch": 2, "computeStochasticGradient": 3, SGD: 6},
}

# None of these draws as the reference does, so the checks alone must tell right from wrong.
LOOP = """
import numpy as np

def stochasticGradientDescent(y, tX, beta, stepSize, B, maxIters, rng):
    N = len(y)
    {before}
    for k in range({steps}):
        rows = {rows}
        beta = beta - {size} * (tX[rows] @ beta - y[rows]) @ tX[rows] / len(rows)
    return beta
"""
RIGHT = {
    "before": "",
    "steps": "maxIters",
    "rows": "np.argsort(rng.random(N))[:B]",
    "size": "stepSize(k)",
}
ALSO_RIGHT = {
    "sorted_keys": {},
    "with_replacement": {"rows": "(rng.random(B) * N).astype(int)"},
    "epochs": {
        "before": "order = np.concatenate([rng.permutation(N) for _ in range(maxIters)])",
        "rows": "order[k * B :][:B]",
    },
    "asks_twice": {"size": "(stepSize(k) + stepSize(k) + 0 * stepSize(k + 1)) / 2"},
}
WRONG = {
    "plus": ({"size": "-stepSize(k)"}, "uphill"),
    "sum": ({"size": "B * stepSize(k)"}, "too long"),
    "twice": ({"size": "stepSize(k) / B"}, "too short"),
    "over_n": ({"size": "stepSize(k) * B / N"}, "divided by N"),
    "doubled": ({"size": "2 * stepSize(k)"}, "twice too long"),
    "first_size": ({"size": "stepSize(0)"}, "Use stepSize(k)"),
    "from_one": ({"steps": "1, maxIters + 1"}, "Count k from 0"),
    "skips_zero": ({"steps": "1, maxIters"}, "skip step k = 0"),
    "one_more": ({"steps": "maxIters + 1"}, "one step too many"),
    "one_less": ({"steps": "maxIters - 1"}, "one step behind"),
    "all_rows": ({"rows": "rng.permutation(N)"}, "all N rows"),
    "two_rows": ({"rows": "rng.integers(N, size=2)"}, "ignore batchSize"),
    "slices": ({"rows": "rng.integers(N - B + 1) + np.arange(B)"}, "order of the rows"),
    "never_the_last": ({"rows": "rng.integers(0, N - 1, B)"}, "never drawn"),
    "one_batch": ({"before": "fixed = rng.permutation(N)[:B]", "rows": "fixed"}, "one batch"),
    "one_shuffle": (
        {"before": "parts = rng.permutation(N).reshape(-1, B)", "rows": "parts[k % len(parts)]"},
        "before each epoch",
    ),
    "global_generator": ({"rows": "np.random.permutation(N)[:B]"}, "never draws from `rng`"),
    "own_generator": ({"before": "rng = np.random.default_rng()"}, "never draws from `rng`"),
}


def run(folder, out):
    """For each student, `{exercise: (score, diagnosis)}`."""
    done = grade("run", "sgd", folder, "--json", "--out", out)
    assert done.returncode == 0, done.stderr
    return {
        each["student"]: {e["name"]: (e["score"], e["diagnosis"]) for e in each["exercises"]}
        for each in json.loads(done.stdout)["submissions"]
    }


@pytest.fixture(scope="module")
def loops(tmp_path_factory):
    changes = ALSO_RIGHT | {name: change for name, (change, _) in WRONG.items()}
    files = {f"{name}/sgd.py": LOOP.format(**RIGHT | change) for name, change in changes.items()}
    graded = run(
        write_tree(tmp_path_factory.mktemp("class"), files), tmp_path_factory.mktemp("out")
    )
    return {name: exercises[SGD] for name, exercises in graded.items()}


def test_samples_get_their_expected_scores_and_hints(tmp_path):
    graded = run(ROOT / "solutions/sgd/samples", tmp_path)
    assert {
        student: {name: score for name, (score, _) in exercises.items() if score}
        for student, exercises in graded.items()
    } == EARNED
    for student, exercise, hint in [
        ("sample_ignores_batch_size", SGD, "batchSize"),
        ("sample_follows_the_notes", "computeStochasticGradient", "Take the mean"),
        ("sample_follows_the_notes", SGD, "uphill"),
        ("sample_global_generator", "sampleBatch", "never draws from `rng`"),
    ]:
        assert hint in graded[student][exercise][1]


@pytest.mark.parametrize("name", ALSO_RIGHT)
def test_any_right_way_of_drawing_gets_full_marks(loops, name):
    assert loops[name] == (FULL[SGD], None)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_loop_loses_points_and_is_told_why(loops, name):
    score, diagnosis = loops[name]
    assert score < FULL[SGD]
    assert WRONG[name][1] in diagnosis
