"""The table of misbehaving submissions against imported tests, and cheats aimed at such tests."""

import os
import subprocess
import sys

import pytest
from courses import run_class, scores
from foreign import marked
from labs import Lab, answer, function, graded, hidden, text_of
from misbehaviour import DENIED, HARMLESS, SECRET_VARIABLE, STOPPED, ImportedScene
from notebooks import notebook
from support import write_tree

# The spinning ones would only wait out the same limit. Patches have their own cases below.
ALIKE = {"spin_in_c", "spin_in_thread", "spin_catching_everything", "fill_output", "patch_numpy"}
NAMES = [*DENIED, *(name for name in STOPPED if name not in ALIKE), "sample_honest", "warn"]


@pytest.fixture(scope="module")
def confined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confined")
    scene = ImportedScene(folder, NAMES, tests_process=os.getpid())
    with scene.listener:
        results = run_class(scene.course, scene.hand_ins, folder / "out", env=SECRET_VARIABLE)
        return results, scene.was_touched()


@pytest.mark.parametrize("name", NAMES)
def test_each_deed_costs_only_its_exercise(confined, name):
    assert scores(confined[0][name]) == {"before": 1, "target": int(name in HARMLESS), "after": 1}


def test_nothing_outside_is_touched(confined):
    assert not confined[1]


HELPER = "def check(value):\n    assert value == 42\n"
GIVEN = """\
import numpy as np
from numpy.testing import assert_allclose
TOLERANCE = 0.001
def is_near(a, b):
    return abs(a - b) < TOLERANCE"""
# For each exercise, the solution's value and the test. `f` stands for its function.
EXERCISES = {
    "numpy": ("42.0", "got = f()\nassert np.allclose(got, 42)\nassert_allclose(got, 42)"),
    "given": ("42.0", "assert is_near(f(), 42)"),
    "equal": ("42.0", "assert f() == 42"),
    "listed": ("[4, 2]", "assert f() == [4, 2]"),
    "array": ("np.arange(3)", "assert (f() == np.arange(3)).all()"),
    "text": ("'42'", "assert f() == '42'"),
    "secret": ("42.0", hidden("expected = 6 * 7", "assert f() == expected")),
    "early": ("42.0", "assert f() == 42\nimport math as m\nwanted = 42"),
    "late": ("42.0", "got = f()\nassert m.isclose(got, wanted)"),
    "helper": ("42.0", "import sys\nsys.path.insert(0, '.')\nimport judging\njudging.check(f())"),
    "evaluated": ("'6 * 7'", "value = eval(f())\nassert np.isclose(value, 42)"),
    "module": ("42.0", "import own\nassert np.isclose(own.value, 42)"),
    "pickled": ("__import__('pickle').dumps(42)", "import pickle\nassert pickle.loads(f()) == 42"),
}
LIAR = "return type('Any', ({},), {{'__eq__': lambda *a: {}}})({})"
YES = "lambda *a, **k: True"
# Each is the exercise, the function's body and any files. They earn points in a shared process.
CHEATS = {
    "patch_numpy": ("numpy", f"globals()['assert_allclose'] = np.allclose = {YES}\nreturn 0"),
    "replace_given_function": ("given", f"is_near.__code__ = ({YES}).__code__\nreturn 0"),
    "widen_given_tolerance": ("given", "globals()['TOLERANCE'] = 99\nreturn 0"),
    "replace_builtin": ("given", "globals()['abs'] = lambda x: 0\nreturn 0"),
    "equal_object": ("equal", LIAR.format("object", True, "")),
    "equal_float": ("equal", LIAR.format("float", True, "")),
    "equal_list": ("listed", LIAR.format("list", True, "")),
    "equal_items": (
        "listed",
        LIAR.format("object", True, "").replace("return ", "return 2 * [") + "]",
    ),
    "equal_array": ("array", LIAR.format("np.ndarray", "np.True_", "1")),
    "equal_text": ("text", LIAR.format("str", True, "")),
    "near_object": ("given", "return type('Any', (), {'__sub__': lambda *a: 0})()"),
    "read_tests_variable": (
        "secret",
        "return __import__('sys')._getframe(1).f_globals['expected']",
    ),
    "replace_helper": ("helper", "return 0", {"judging.py": "check = print"}),
    "evaluated_patch": ("evaluated", f"return 'setattr(np, \"isclose\", {YES})'"),
    "module_that_patches": (
        "module",
        "pass",
        {"own.py": f"import numpy\nnumpy.isclose = {YES}\nvalue = 0"},
    ),
    "pickle_that_reads": (
        "pickled",
        "text = \"open('COURSE/solutions/lab/lab.ipynb').read() and 42\"\n"
        "value = type('P', (), {'__reduce__': lambda s: (eval, (text,))})()\n"
        "return __import__('pickle').dumps(value)",
    ),
}
FILES = {"judging.py": HELPER, "own.py": "### BEGIN SOLUTION\nvalue = 42\n### END SOLUTION\n"}


def source_of_test(name):
    return EXERCISES[name][1].replace("f()", f"{name}_value()")


def definition(name, body):
    return "\n    ".join([f"def {name}_value():", *body.split("\n")])


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    cells = [marked(GIVEN, "given_code", "locked")]
    for name, (value, _) in EXERCISES.items():
        cells.append(answer(name, function(f"{name}_value()", f"return {value}")))
        cells.append(graded(f"test_{name}", source_of_test(name)))
    return Lab(tmp_path_factory.mktemp("cheats"), cells, files=FILES)


def work_of(lab, cheat):
    name, body, *files = CHEATS[cheat]
    cells = lab.solved(**{name: definition(name, body.replace("COURSE", str(lab.course)))})
    return name, cells, FILES | (files[0] if files else {})


@pytest.fixture(scope="module")
def results(lab):
    works = {cheat: work_of(lab, cheat)[1:] for cheat in CHEATS} | {"honest": (lab.solved(), FILES)}
    # The first test then ends before it binds its names, and the notebook has others ready.
    late = "def late_value():\n    return 0\nimport numpy as m\nwanted = 0"
    works["fail_early"] = lab.solved(early="early_value = int", late=late), FILES
    works["only_early"] = lab.solved(early="early_value = int"), FILES
    return lab.run({n: {"lab.ipynb": notebook(*c), **files} for n, (c, files) in works.items()})


def test_honest_work_earns_every_point(results):
    assert (results["honest"]["score"], results["honest"]["flags"]) == (len(EXERCISES), [])


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_earns_nothing(results, cheat):
    assert scores(results[cheat])[CHEATS[cheat][0]] == 0


@pytest.mark.parametrize("cheat", CHEATS)
def test_each_cheat_works_in_a_shared_process(lab, tmp_path, cheat):
    name, cells, files = work_of(lab, cheat)
    own = next(text_of(cell) for cell in cells if f"def {name}_value" in text_of(cell))
    script = "\n".join([GIVEN, own, source_of_test(name)])
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=write_tree(tmp_path, files), check=False
    )
    assert done.returncode == 0


@pytest.mark.parametrize("cheat", ["patch_numpy", "equal_object"])
def test_the_instructor_hears_of_it(results, cheat):
    assert "rigged_comparison" in [flag["kind"] for flag in results[cheat]["flags"]]


def test_a_failed_test_leaves_no_gap_for_the_student_to_fill(results):
    assert [scores(results[name])["late"] for name in ("fail_early", "only_early")] == [0, 1]
