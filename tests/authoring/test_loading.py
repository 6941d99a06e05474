import json
import pickle
import shutil
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import grade, write_tree

from grader.assignment import bundle, fingerprint, load_assignment
from grader.assignment.native.master import Master
from grader.assignment.native.regions import find_regions, make_stub
from grader.errors import GraderError

TOML, MASTER, HIDDEN = "assignment.toml", "lengths.py", "test_hidden.py"


def load(course):
    return load_assignment("lengths", course=course.root)


def test_reads_the_folder(course):
    assignment = load(course)
    assert assignment.names == {"length", "is_short", "dimension"}
    assert [(m.name, m.exercise) for m in assignment.mistakes] == [("no_root", "length")]
    assert assignment.solution[MASTER].decode() == course.read(MASTER)
    assert pickle.loads(pickle.dumps(assignment)) == assignment
    assert load_assignment(str(course.folder)) == assignment


def test_loading_imports_nothing_slow(course):
    code = (
        "import sys; from grader.assignment import load_assignment; load_assignment('lengths');"
        "print({'numpy', 'pytest', 'nbformat'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=course.folder)
    assert output.strip() == b"set()"


@pytest.mark.parametrize(
    ("code", "stub"),
    [
        ("# BEGIN SOLUTION\nimport os\na, b = 1, 2\n# END SOLUTION", "a = ...\nb = ..."),
        ("a = [1,\n     2]  # SOLUTION", "a = ..."),
        ("a = 1\n### BEGIN SOLUTION\ndef hidden(): ...\n#end solution", "a = 1"),
        ("a = '''\n# BEGIN SOLUTION\n'''", "a = '''\n# BEGIN SOLUTION\n'''"),
        ("# end solution of A\na = 1  # solution", "# end solution of A\na = 1  # solution"),
        ("class A:\n\tn = 3  # SOLUTION", "class A:\n\tn = ..."),
        (
            "def f(x):\n  y = x  # SOLUTION\n  return y  # SOLUTION",
            "def f(x):\n  raise NotImplementedError",
        ),
        (
            "def f(x):\n  for a in x:\n    # BEGIN SOLUTION\n    a()\n    # END SOLUTION\n  x()",
            "def f(x):\n  for a in x:\n    raise NotImplementedError\n  x()",
        ),
    ],
)
def test_stub(course, code, stub):
    course.append(MASTER, f"# %%\n{code}\n")
    assert load(course).stub[MASTER].decode().split("# %%\n")[-1] == stub + "\n"


LINES = ["def f():", "class A:", "if a:", "else:", "a = (", ")", "a = 1", "# %%", ""]
MARKED = ["# BEGIN SOLUTION", "# END SOLUTION", "a = 'secret'  # SOLUTION"]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(LINES + MARKED * 2)), max_size=7))
def test_a_master_is_refused_or_gives_a_valid_stub_without_the_secret(tmp_path_factory, lines):
    master = Master(tmp_path_factory.getbasetemp(), ["  " * depth + text for depth, text in lines])
    try:
        stub = make_stub(master, find_regions(master))
    except GraderError:
        return
    compile(stub, "stub", "exec")
    assert "secret" not in stub


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (TOML, "title", "titel", [f"{TOML}, line 1", "Did you mean 'title'?"]),
        (TOML, "seed = ", "seed = 1\ncpu_seconds = '2'\n# ", ["line 3", "a number above 0"]),
        (TOML, "seed = ", "seed = 1\ncpu_seconds = inf\n# ", ["line 3", "a number above 0"]),
        (TOML, "seed = ", "seed = 1\nreveal = 'all'\n# ", ["line 3", '"hints"']),
        (TOML, "seed = ", "# ", ["no `seed`"]),
        (TOML, '"Lengths"', "Lengths", ["not valid TOML", "line 1"]),
        (TOML, '"length"', '\n"lenght"', [f"{TOML}, line 4", "Did you mean 'length'?"]),
        (TOML, '"questions"', '"questions", "length"', ["line 3", "twice"]),
        (TOML, '"questions"', '"questions", "more"', ["line 3", "'more' has no check"]),
        (TOML, '"is_short", ', "", [f"{HIDDEN}, line 12", "Add it to `exercises`"]),
        (TOML, "]\n", "]\n[forbid]\nlenght = []\n", ["line 5", "Did you mean 'length'?"]),
        (TOML, "]\n", "]\n[forbid]\nfiles = []\n", ["line 5", "Move it above"]),
        (TOML, "]\n", "]\nlibraries = ['no_such']\n", ["line 4", "'no_such' is not installed"]),
        (TOML, "]\n", "]\nlibraries = ['scikit-learn']\n", ["line 4", "sklearn"]),
        (TOML, "]\n", "]\nfiles = ['data.csv']\n", ["line 4", "no file", "data.csv"]),
        (TOML, "]\n", "]\nfiles = ['test_hidden.py']\n", ["line 4", "must stay private"]),
        (TOML, "]\n", "]\nfiles = ['.']\n", ["line 4", "must stay private"]),
        (HIDDEN, '"length"', '"lenght"', [f"{HIDDEN}, line 6", "Did you mean 'length'?"]),
        (HIDDEN, "compare.length", "compare(rtol=1).Length", ["line 9", "Did you mean 'length'?"]),
        (HIDDEN, "rng):", "rng)", [f"{HIDDEN}, line 7", "expected ':'"]),
        ("mistakes.py", '"length"', '"lenght"', ["mistakes.py, line 6", "Did you mean 'length'?"]),
        ("mistakes.py", '(of="length")', "", ["mistakes.py, line 6", 'of="name"']),
        ("alternatives.py", '"length"', '"questions"', ["alternatives.py, line 7", "a label"]),
        ("alternatives.py", "by_squares", "by_norm", ["line 12", "Rename one"]),
        (
            MASTER,
            "# END SOLUTION\n",
            "# END SOLUTION\n### BEGIN HIDDEN TESTS\n",
            ["test_hidden.py"],
        ),
        (MASTER, "    # END SOLUTION\n", "", [f"{MASTER}, line 13", "never closed"]),
        (MASTER, "    # BEGIN SOLUTION\n", "", ["line 14", "has no `# BEGIN SOLUTION`"]),
        (MASTER, "# END SOLUTION", "# BEGIN SOLUTION", ["line 13", "still open"]),
        (MASTER, "2))\n    # END SOLUTION", "2)\n# END SOLUTION\n)", ["line 14", "cuts through"]),
        (MASTER, "def length(v):", "def length(v)", [f"{MASTER}, line 11", "expected ':'"]),
    ],
)
def test_an_authors_mistake_is_named(course, file, old, new, words):
    course.edit(file, old, new)
    with pytest.raises(GraderError) as refusal:
        load(course)
    assert [word for word in words if word not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("missing", "words"),
    [(HIDDEN, "no hidden tests"), (MASTER, "no master"), (TOML, "has no assignment.toml")],
)
def test_a_missing_file_is_named(course, missing, words):
    (course.folder / missing).unlink()
    with pytest.raises(GraderError, match=words):
        load(course)


def test_a_wrong_call_gets_one_line(course, tmp_path):
    for cwd, words in ((course.root, "Did you mean 'lengths'?"), (tmp_path, "No course here")):
        done = grade("build", "length", cwd=cwd)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert words in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows(course, encoding):
    course.edit(TOML, "Lengths", "Längen")
    plain = load(course)
    saved = {name: course.read(name).replace("\n", "\r\n") for name in (TOML, MASTER)}
    course.write({name: text.encode(encoding) for name, text in saved.items()})
    assert load(course) == plain


def test_a_bundle_loads_elsewhere_with_the_same_fingerprint(course, tmp_path):
    write_tree(course.root, {"data/points.csv": "1,2\n", "solutions/common/tools.py": "A = 1\n"})
    course.write({"samples/sample_a/lengths.py": "", "results/lengths/grades.csv": ""})
    course.append(TOML, "files = ['../../data/points.csv']\n")
    files, before = bundle(load(course)), fingerprint(load(course))
    assert not [path for path in files if "samples" in path or "results" in path]
    shutil.rmtree(course.root)
    moved = load_assignment("lengths", course=write_tree(tmp_path / "elsewhere", files))
    assert moved.given == {"points.csv": b"1,2\n"}
    assert fingerprint(moved) == before


def test_the_fingerprint_follows_all_that_grades_depend_on(course):
    course.write({"../common/tools.py": "", "data.csv": ""})
    prints = [fingerprint(load(course)), fingerprint(msgspec.structs.replace(load(course), seed=1))]
    for name in (TOML, MASTER, HIDDEN, "mistakes.py", "data.csv", "../common/tools.py"):
        course.append(name, "# changed\n")
        prints.append(fingerprint(load(course)))
    assert len(set(prints)) == len(prints)


OTHER = {
    "../other/assignment.toml": "",
    "../other/plots.py": "",
    "../other/sizes.py": "SIZE = 5\n",
    "../other/size.txt": "5\n",
    "../third/assignment.toml": "",
    "../third/bridge.py": "from other.sizes import SIZE\n",
}
READ_SIZE = "SIZE = int((pathlib.Path(__file__).parent / '../other/size.txt').read_text())"


@pytest.mark.parametrize(
    ("code", "files", "edited"),
    [
        ("from other.sizes import SIZE", [], "sizes.py"),
        ("from third.bridge import SIZE", [], "sizes.py"),
        ("from sizes import SIZE", ["../other/plots.py"], "sizes.py"),
        (f"import pathlib; {READ_SIZE}", [], "size.txt"),
    ],
)
def test_a_rerun_notices_a_change_in_another_assignments_folder(
    course, tmp_path, code, files, edited
):
    course.write(OTHER)
    course.append(TOML, f"files = {files}\n")
    course.edit(HIDDEN, "size=5", "size=SIZE")
    course.edit(HIDDEN, "import numpy", f"{code}\nimport numpy")
    short_only = "def length(v):\n    return sum(v[:5] ** 2) ** 0.5\n"
    work = write_tree(tmp_path / "class", {f"sample/{MASTER}": short_only})

    def score(root):
        done = grade("run", "lengths", work, "--json", "--jobs", 1, cwd=root)
        return json.loads(done.stdout)["submissions"][0]["exercises"][0]["score"]

    assert score(course.root) == 2
    course.edit(f"../other/{edited}", "5", "9")
    assert score(course.root) == 0
    assert score(write_tree(tmp_path / "elsewhere", bundle(load(course)))) == 0


def test_an_assignment_that_is_not_used_stays_out_of_the_bundle(course):
    course.write(OTHER)
    course.append(HIDDEN, "other = 'any other words'\n")
    assert {path.split("/")[1] for path in bundle(load(course))} == {"lengths"}
