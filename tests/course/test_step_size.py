import json

from support import ROOT, grade, write_tree

SAMPLES_FOLDER = ROOT / "solutions" / "step_size" / "samples"
FULL = {
    "oneParameterIterate": 4,
    "maxStepSize": 4,
    "normalizeFeatures": 5,
    "backtrackingLineSearch": 5,
    "minimize": 6,
    "assessConvergence": 5,
    "leastSquares": 5,
    "tunedStepSize": 2,
    "questions": 4,
}
SAMPLES = {
    "sample_right": FULL,
    "sample_lecture_loop": {"oneParameterIterate": 4, "minimize": 3, "questions": 2},
    "sample_fragile": {
        "normalizeFeatures": 3,
        "backtrackingLineSearch": 3,
        "assessConvergence": 1,
        "leastSquares": 3,
    },
}


def points_earned(path, out):
    done = grade("run", "step_size", path, "--json", "--out", out)
    assert done.returncode == 0, done.stderr
    return {
        submission["student"]: {
            e["name"]: e["score"] for e in submission["exercises"] if e["score"]
        }
        for submission in json.loads(done.stdout)["submissions"]
    }


def test_samples_get_their_expected_scores(tmp_path):
    assert points_earned(SAMPLES_FOLDER, tmp_path) == SAMPLES


def test_a_tuned_step_size_is_right_exactly_if_it_works(tmp_path):
    works = ["0.0439", "0.045", "0.0472"]
    fails = ["0.0436", "0.0473", "0", "-0.045", "1e308", "float('nan')", "'0.045'", "[0.045]"]
    values = works + fails
    files = {f"s{i}/step_size.py": f"tunedStepSize = {value}\n" for i, value in enumerate(values)}
    earned = points_earned(write_tree(tmp_path / "class", files), tmp_path / "out")
    assert len(earned) == len(values)
    assert [value for i, value in enumerate(values) if earned[f"s{i}"]] == works
