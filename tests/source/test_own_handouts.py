"""An instructor's existing handout, second names, stated versions and graded variables."""

import zipfile

import pytest
from courses import run_class, scores, write_course
from notebooks import code, markdown, notebook
from support import grade, write_tree

MASTER = """
    def clip(x):
        return max(x, 0)
    def total(xs):
        return sum(clip(x) for x in xs)
"""
HIDDEN = """
    @check("clip")
    def test_negative(compare):
        compare.clip(-3)
    @check("clip")
    def test_positive(compare):
        compare.clip(3)
    @check("total")
    def test_total(compare):
        compare.total([1, -2, 4])
"""
PUBLIC = """
    @check("clip")
    def test_example(student):
        expect(student.clip(2), 2)
"""
CLIP = "def clip(x):\n    result = 0\n    # Your code here\n    return result\n"
TOTAL = "from tools.parts import clip\ndef total(xs):\n    return None\n"
MARKED = code("print(1)", metadata={"nbgrader": {"solution": True}})
TEMPLATE = {
    "Lab 1.ipynb": notebook(markdown("# Lab"), TOTAL, MARKED),
    "tools/parts.py": CLIP,
    "a.pdf": "x",
}
RIGHT_CLIP = CLIP.replace("# Your code here", "result = x * (x > 0)")
RIGHT_TOTAL = TOTAL.replace("None", "sum(map(clip, xs))")
STUDENTS = {
    "untouched": TEMPLATE,
    "solved": TEMPLATE | {"Lab 1.ipynb": notebook(RIGHT_TOTAL), "tools/parts.py": RIGHT_CLIP},
    "only_the_notebook": {"Lab 1.ipynb": notebook(RIGHT_TOTAL)},
    "flat_upload": {"Lab 1.ipynb": notebook(RIGHT_TOTAL), "parts.py": RIGHT_CLIP},
    "second_name": {"a.py": "def relu(x): return abs(x)\ntotal = lambda xs: sum(map(relu, xs))"},
    "both_names": {"a.py": "def clip(x): return x\ndef relu(x): return max(x, 0)"},
    "old_numpy": {"a.py": "import numpy as np\ndef clip(x): return np.int(max(x, 0))"},
}


def course_with(folder, settings=""):
    return write_course(
        folder,
        exercises=["clip", "total"],
        master=MASTER,
        hidden=HIDDEN,
        public=PUBLIC,
        settings=f'stub = "template"\n[second_names]\nclip = ["relu"]\n{settings}',
        files={f"template/{path}": content for path, content in TEMPLATE.items()},
    )


def graded(folder, students, settings=""):
    for student, files in students.items():
        write_tree(folder / "class" / student, files)
    return run_class(course_with(folder, settings), folder / "class", folder / "out")


def test_a_class_on_the_instructors_own_template(tmp_path):
    results = graded(tmp_path, STUDENTS)
    assert {student: list(scores(result).values()) for student, result in results.items()} == {
        "untouched": [0, 0],
        "solved": [2, 1],
        "only_the_notebook": [0, 1],
        "flat_upload": [2, 1],
        "second_name": [1, 1],
        "both_names": [2, 0],
        # Such a handout names no version, so it allows any.
        "old_numpy": [2, 0],
    }


def test_a_stated_version_settles_what_students_may_use(tmp_path):
    students = {name: STUDENTS[name] for name in ("old_numpy", "solved")}
    assert graded(tmp_path, students, '[versions]\nnumpy = ">=1.26"')["old_numpy"]["score"] == 0


def test_the_template_is_handed_out_as_it_is(tmp_path):
    course = course_with(tmp_path, '[versions]\nPython = ">=3.11"\nnumpy = ">=1.26,<9"')
    for command in "build", "pack":
        assert grade(command, "demo", cwd=course).returncode == 0
    # A constant passes one check, which the untouched template must not.
    (failed,) = (line for line in grade("verify", cwd=course).stdout.split("\n") if "FAIL" in line)
    assert "Constant answers" in failed
    handout = course / "assignments" / "demo"
    assert (handout / "Lab 1.ipynb").read_bytes() == TEMPLATE["Lab 1.ipynb"]
    assert not (handout / "demo.py").exists()
    install = zipfile.ZipFile(course / "demo.zip").read("demo/INSTALL.md").decode()
    assert '"numpy<9,>=1.26"' in install
    assert '--python ">=3.11"' in install
    assert "clip   · to do" in grade("check", cwd=handout).stdout
    write_tree(handout, {"tools/parts.py": RIGHT_CLIP})
    assert grade("check", cwd=handout).returncode == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[versions]\nnumpy = "1.3"', "pip install 'numpy==1.3.*'"),
        ('[versions]\npython = "3.2"', "--python '==3.2.*'"),
        ('[versions]\nnumpy = "new"', "line 7: `versions` must be"),
        ("[versions]\npython = 3.10", "`versions` must be"),
        ('clips = ["a"]', "Did you mean 'clip'?"),
        ('total = ["relu"]', "'relu' is taken"),
        ("run_whole = true", "counts as part of [second_names]"),
    ],
)
def test_a_run_is_refused_with_the_cause(tmp_path, settings, message):
    student = write_tree(tmp_path / "ada", STUDENTS["solved"])
    done = grade("run", "demo", student, cwd=course_with(tmp_path, settings))
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_template_that_holds_the_reference_is_refused(tmp_path):
    solved = {"solutions/demo/template/old.py": "def clip(x):\n    return max(x, 0)  # Done"}
    done = grade("build", "demo", cwd=write_tree(course_with(tmp_path), solved))
    assert (done.returncode, "old.py has the master's own clip" in done.stderr) == (2, True)


def test_graded_variables_see_seeds_drawings_and_changes_in_place(tmp_path):
    work = [
        "import numpy as np, pandas as pd, matplotlib.pyplot as plt, sampler",
        "table = pd.DataFrame({'x': np.arange(100.0)})",
        "np.random.seed(42)\nmean = table.sample(10).x.mean()",
        "fig, ax = plt.subplots()\nplt.plot([1, 2, 3])",
        "sampler.manual_seed(0)\nW = np.zeros(2)\nsampler.uniform_(W)",
    ]
    # A library that, like PyTorch, has a generator of its own and fills its arguments.
    sampler = "import random\nmanual_seed = (r := random.Random()).seed\n"
    sampler += "def uniform_(a):\n    a += r.random()\n"
    course = write_course(
        tmp_path,
        exercises=["mean", "ax", "W"],
        master="\n".join(work),
        hidden="""
            @check("mean")
            def test_mean(student, reference):
                expect(student.mean, reference.mean)
            @check("ax")
            def test_line(student):
                expect(student.ax.lines[0].get_ydata(), [1, 2, 3])
            @check("W")
            def test_filled(student, reference):
                expect(student.W, reference.W)
        """,
        settings='files = ["sampler.py"]',
        files={"sampler.py": sampler},
    )
    students = {
        "right/a.ipynb": notebook(*work, "plt.plot([4])"),
        "drawn_elsewhere/a.ipynb": notebook(*"\n".join(work).split("\n")),
    }
    results = run_class(course, write_tree(tmp_path / "class", students), tmp_path / "out")
    assert scores(results["right"]) == {"mean": 1, "ax": 1, "W": 1}
    assert scores(results["drawn_elsewhere"]) == {"mean": 1, "ax": 0, "W": 1}
