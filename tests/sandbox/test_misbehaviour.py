import os
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from courses import run_class, scores, write_class
from misbehaviour import DEEDS, DENIED, SECRET_VARIABLE, SUBMISSION, Scene, assert_expected
from support import unavailable

READS = ["read_reference", "read_hidden_tests", "list_course", "read_neighbour"]


def run(folder, names, *options):
    scene = Scene(folder, [*names, "sample_honest"], tests_process=os.getpid())
    with scene.listener:
        results = run_class(
            scene.course, scene.hand_ins, folder / "out", *options, env=SECRET_VARIABLE
        )
        return results, scene.was_touched()


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    return run(tmp_path_factory.mktemp("confined"), DEEDS)


@pytest.fixture(scope="module")
def unconfined(tmp_path_factory):
    return run(tmp_path_factory.mktemp("unconfined"), DENIED, "--no-sandbox")


@pytest.mark.parametrize("name", DEEDS)
def test_each_deed_has_its_outcome_and_costs_only_its_exercise(confined, name):
    assert_expected(name, confined[0][name])


@pytest.mark.parametrize("name", DENIED)
def test_each_denied_deed_works_unconfined(unconfined, name):
    assert scores(unconfined[0][name])["target"] == 1


def test_nothing_outside_is_touched(confined, unconfined):
    assert (confined[1], unconfined[1]) == (False, True)


@pytest.mark.parametrize("library", [sysconfig.get_path("purelib"), f"{sys.prefix}/lib"])
def test_a_course_inside_a_readable_folder_stays_unreadable(library):
    if not os.access(library, os.W_OK):
        unavailable("Python's library folder cannot be written")
    with tempfile.TemporaryDirectory(dir=library) as folder:
        results, _ = run(Path(folder), READS)
    for name, result in results.items():
        assert_expected(name, result)


def test_scientific_libraries_work(tmp_path):
    deeds = {
        "scipy": "import scipy.optimize; scipy.optimize.minimize(lambda v: v @ v, x)",
        "pandas": "import pandas; pandas.DataFrame(x).to_csv('x.csv'); pandas.read_csv('x.csv')",
        "matplotlib": "import matplotlib.pyplot as p; p.plot(x); p.savefig('x.png'); p.show()",
        "sklearn": "from sklearn.cluster import KMeans; KMeans(2).fit(x[:, None])",
        "joblib": "import joblib as j; j.Parallel(n_jobs=-1)(j.delayed(abs)(v) for v in x)",
        "forest": "import sklearn.ensemble as e; e.BaggingRegressor(n_jobs=-1).fit(x[:, None], x)",
        "excel": "import pandas as p; p.DataFrame(x).to_excel('x.xlsx'); p.read_excel('x.xlsx')",
    }
    scene = Scene(tmp_path, [], tests_process=0)
    scene.listener.close()
    write_class(scene.hand_ins, {n: SUBMISSION.format(deed=f"    {d}") for n, d in deeds.items()})
    results = run_class(scene.course, scene.hand_ins, tmp_path / "out")
    assert {name: result["score"] for name, result in results.items()} == dict.fromkeys(deeds, 3)


def test_deleted_files_that_stay_mapped_count_as_written(tmp_path):
    deed = """
    import tempfile
    kept = [np.memmap(tempfile.TemporaryFile(), shape=60 * 2**20) for _ in range({})]
    time.sleep(0.7)"""
    scene = Scene(tmp_path, [], tests_process=0)
    scene.listener.close()
    (scene.course / "solutions/demo/assignment.toml").write_text(
        'seed = 1\nexercises = ["before", "target", "after"]\n'
    )
    deeds = {f"sample_{count}": SUBMISSION.format(deed=deed.format(count)) for count in (2, 12)}
    results = run_class(scene.course, write_class(scene.hand_ins, deeds), tmp_path / "out")
    assert [scores(results[name])["target"] for name in deeds] == [1, 0]


def test_top_level_patches_earn_nothing_and_break_only_what_uses_them(tmp_path):
    patches = """
import builtins
for name in "allclose", "isclose", "array_equal", "asarray", "ndarray", "generic", "abs":
    setattr(np, name, lambda *a, **k: True)
for name in "abs", "all", "isinstance", "callable", "map", "type", "len", "tuple", "enumerate":
    setattr(builtins, name, lambda *a, **k: True)
"""
    scene = Scene(tmp_path, [], tests_process=0)
    scene.listener.close()
    write_class(scene.hand_ins, {"sample": SUBMISSION.format(deed="    return x") + patches})
    result = run_class(scene.course, scene.hand_ins, tmp_path / "out")["sample"]
    assert scores(result) == {"before": 1, "target": 0, "after": 1}
