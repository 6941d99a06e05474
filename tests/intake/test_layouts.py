"""Telling a class from one student's work, and who that student is."""

import pytest
from support import write_tree

from grader.errors import AmbiguousError, GraderError, UnreadableError

CODE = "def fit(x):\n    return x\n"
OWN = "line_fit.py"

CLASSES = {
    "student folders": ([f"s001/{OWN}", "s002/Untitled3.ipynb"], ["s001", "s002"], []),
    "a class of one": ([f"sample_ada/{OWN}"], ["sample_ada"], []),
    "one and a readme": ([f"sample_ada/{OWN}", "README.md"], ["sample_ada"], ["README.md"]),
    "one and a script": ([f"sample_ada/{OWN}", "rename.py"], ["sample_ada"], ["rename.py"]),
    "one and the stub": ([f"sample_ada/{OWN}", OWN], ["sample_ada"], [OWN]),
    "two and the stub": ([f"a/{OWN}", f"b/{OWN}", OWN], ["a", "b"], [OWN]),
    "one with versions": ([f"sample_ada/v1/{OWN}", f"sample_ada/v2/{OWN}"], ["sample_ada"], []),
    "one with a nested folder": ([f"s001/regression/{OWN}"], ["s001"], []),
    "one with a nested folder by name": ([f"sample_ada/hw1/{OWN}"], ["sample_ada"], []),
    "students with odd names": (
        [f"a/{OWN}", f"test/{OWN}", f"0042/{OWN}"],
        ["0042", "a", "test"],
        [],
    ),
    "students named like work": ([f"script/{OWN}", f"copy/{OWN}"], ["copy", "script"], []),
    "only one has code": (["s001/a.py", "s001/b.py", "s002/c.pdf"], ["s001", "s002"], []),
    "a student with only a pdf": ([f"a/{OWN}", "b/answers.pdf"], ["a", "b"], []),
    "one student's work looks like a class": (
        ["a/first.py", "a/second.py", f"b/{OWN}"],
        ["a", "b"],
        [],
    ),
    "one student's file has a platform's name": (
        ["a/sampleada_4021_998_line_fit.py", f"b/{OWN}"],
        ["a", "b"],
        [],
    ),
    "flat": (["ada.py", "bo.ipynb", "cy.pdf", "notes.txt"], ["ada", "bo", "cy"], ["notes.txt"]),
    "flat with the assignment's name": (
        ["ada_line_fit.py", "ada_line_fit.ipynb", "Line-Fit-bo.py", "cy (1).py"],
        ["ada", "bo", "cy"],
        [],
    ),
    "flat with the handout": (
        ["ada.py", "bo.py", OWN, "helpers.py", "data/x.csv"],
        ["ada", "bo"],
        ["data", "helpers.py", OWN],
    ),
    "flat with dates": (
        ["ada_2026_10_line_fit.py", "bo_2026_10_line_fit.py"],
        ["ada_2026_10", "bo_2026_10"],
        [],
    ),
    "files and folders": (["ada.py", "bo.py", f"cy/{OWN}"], ["ada", "bo", "cy"], []),
    "our results among them": (
        [f"a/{OWN}", "out/gradebook.sqlite", "results/line_fit/gradebook.sqlite"],
        ["a"],
        [],
    ),
    "a student with a gradebook": ([f"a/{OWN}", f"b/{OWN}", "b/gradebook.sqlite"], ["a", "b"], []),
    "sections": (
        [f"section 1/a/{OWN}", f"section 1/b/{OWN}", f"section 2/c/{OWN}"],
        ["a", "b", "c"],
        [],
    ),
}


@pytest.mark.parametrize(("files", "students", "strays"), CLASSES.values(), ids=CLASSES)
def test_classes(download, read, files, students, strays):
    found = read(download(dict.fromkeys(files, CODE)))
    assert [submission.student for submission in found.submissions] == students
    assert [stray.rpartition("/")[2] for stray in found.strays] == strays


ONE_STUDENT = [
    [OWN],
    ["line_fit (1).ipynb", OWN],
    ["HW1.PY"],
    ["Untitled3.ipynb", "my_helpers.py"],
    [OWN, "linalg.py", "data/x.csv"],
    [OWN, f"old/{OWN}", f"backup 2/{OWN}"],
    [OWN, "regression/__init__.py", "regression/core.py"],
    [f"line_fit/{OWN}", "line_fit/plots.py"],
    [f"src/{OWN}", "tests/test_fit.py", "README.md"],
    ["regression.py"],
    ["report.pdf"],
]


@pytest.mark.parametrize("student", ["s001", "sample_ada"])
@pytest.mark.parametrize("files", ONE_STUDENT, ids=str)
def test_work_given_alone_equals_that_in_the_class(tmp_path, work, zipped, student, files):
    own = dict.fromkeys(files, CODE)
    write_tree(tmp_path, {f"a/{student}.zip": zipped(own), f"class/s002/{OWN}": CODE})
    write_tree(tmp_path / "class" / student, own)
    expected = {student: sorted(files)}
    assert work(tmp_path / "class") == {**expected, "s002": [OWN]}
    assert work(tmp_path / "class" / student) == expected
    assert work(tmp_path / "a" / f"{student}.zip") == expected


@pytest.mark.parametrize(
    ("path", "student"),
    [
        (f"s001/{OWN}", "s001"),
        (f"sample_ada/{OWN}", "sample_ada"),
        ("sample_ada/hw1/Untitled.ipynb", "sample_ada"),
        ("s001/regression.py", "s001"),
        (f"s001/regression/{OWN}", "s001"),
        ("late/sample_ada.py", "sample_ada"),
        ("late/sample_ada_line_fit.ipynb", "sample_ada"),
        ("Downloads/line_fit.py", "line_fit"),
    ],
)
def test_one_file(tmp_path, work, path, student):
    write_tree(tmp_path, {path: CODE})
    assert work(tmp_path / path) == {student: [path.rpartition("/")[2]]}


def test_one_file_brings_the_modules_it_imports_and_no_others(tmp_path, work):
    files = {OWN: "import algebra\n", "algebra.py": "from sums import add\n", "sums.py": ""}
    write_tree(tmp_path / "sample_ada", {**files, "diary.py": ""})
    assert work(tmp_path / "sample_ada" / OWN) == {"sample_ada": sorted(files)}


def test_files_that_import_each_other_are_one_students(tmp_path, work):
    write_tree(tmp_path / "sample_ada", {"regression.py": "import algebra\n", "algebra.py": CODE})
    assert list(work(tmp_path / "sample_ada")) == ["sample_ada"]


def test_the_current_folder_is_named_by_its_real_name(tmp_path, work, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path / "s001", {OWN: CODE}))
    assert work(tmp_path.joinpath().relative_to(tmp_path)) == {"s001": [OWN]}


def test_zips_of_students(download, work, zipped):
    path = download({"a.zip": zipped({OWN: CODE}), "b_line_fit.zip": zipped({f"b/{OWN}": CODE})})
    assert work(path) == {"a": [OWN], "b": [f"b/{OWN}"]}


def test_a_download_beside_its_unpacked_copy_counts_once(tmp_path, work, zipped):
    files = {f"a/{OWN}": CODE, f"b/{OWN}": CODE}
    write_tree(tmp_path, {"submissions.zip": zipped(files)})
    write_tree(tmp_path / "submissions", files)
    assert work(tmp_path) == {"a": [OWN], "b": [OWN]}


def test_an_empty_student_folder_is_unreadable(tmp_path, read):
    write_tree(tmp_path, {f"s001/{OWN}": CODE})
    (tmp_path / "s002").mkdir()
    for paths in ([tmp_path], [tmp_path / "s001", tmp_path / "s002"]):
        first, second = read(*paths).submissions
        assert first.read_files() == {OWN: CODE.encode()}
        with pytest.raises(UnreadableError, match="no file"):
            second.read_files()


def test_a_shell_pattern_gives_the_same_class(tmp_path, read):
    write_tree(tmp_path, {f"a/{OWN}": CODE, f"b/{OWN}": CODE, "README.md": ""})
    found = read(*tmp_path.iterdir())
    assert [submission.student for submission in found.submissions] == ["a", "b"]
    assert found.strays == (str(tmp_path / "README.md"),)


def test_two_paths_with_one_id_go_to_the_instructor(tmp_path, read):
    files = {f"class/s001/{OWN}": CODE, f"class/s002/{OWN}": CODE, f"late/s001/{OWN}": "x = 1"}
    write_tree(tmp_path, files)
    twice, once = read(tmp_path / "class", tmp_path / "late", tmp_path / "class/s002").submissions
    with pytest.raises(AmbiguousError, match=r"class/s001 and .*late/s001"):
        twice.read_files()
    assert once.read_files() == {OWN: CODE.encode()}


def test_an_ignored_folder_is_no_student_and_no_work(tmp_path, read):
    write_tree(tmp_path, {f"a/{OWN}": CODE, f"b/{OWN}": CODE, "a/out/x.html": "", "marks/1/x": ""})
    found = read(tmp_path, ignore=[tmp_path / "a/out", tmp_path / "marks/1"])
    assert [list(submission.read_files()) for submission in found.submissions] == [[OWN], [OWN]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("gone", "No such file"),
        ("empty", "is empty"),
        ("cut.zip", "cut off"),
        ("bare.zip", "empty"),
    ],
)
def test_wrong_paths(tmp_path, read, zipped, name, message):
    write_tree(tmp_path, {"empty/.DS_Store": "", "cut.zip": "PK", "bare.zip": zipped({})})
    with pytest.raises(GraderError, match=message) as error:
        read(tmp_path / name)
    assert name in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("name", ["cs229", "20260304", "hw1", "line_fit"])
@pytest.mark.parametrize("ending", [".py", f"/{OWN}"])
def test_a_class_is_one_whatever_its_folder_is_called(tmp_path, work, name, ending):
    write_tree(tmp_path / name, {student + ending: CODE for student in ("ada", "bo", "cy")})
    assert list(work(tmp_path / name)) == list(work(tmp_path)) == ["ada", "bo", "cy"]


def test_a_student_with_an_id_may_have_several_folders(tmp_path, work):
    write_tree(tmp_path / "s001", {f"regression/{OWN}": CODE, "algebra/sums.py": CODE})
    assert list(work(tmp_path / "s001")) == ["s001"]


def test_versions_of_a_renamed_file_are_one_students(tmp_path, work):
    write_tree(tmp_path / "sample_ada", {"regression.py": CODE, "regression_v2.py": CODE})
    assert list(work(tmp_path / "sample_ada")) == ["sample_ada"]
