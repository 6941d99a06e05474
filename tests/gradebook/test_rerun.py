"""Running again: what is graded anew, what stays, and what can be made from the gradebook."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from gradebook.classroom import HALF_RIGHT, HIDDEN, POSITIVE_ONLY, RIGHT, WRONG, zipped
from support import grade

import grader

SCORES = {"ada": 10, "ben": 6, "cy": 0}


def test_with_nothing_changed_nothing_is_graded_imported_or_written(graded):
    before = graded.outputs()
    done = grade("run", "lab", "class", cwd=graded.folder, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Nothing to grade" in done.stdout
    assert graded.outputs() == before
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"numpy", "pytest", "nbformat", "nbconvert", "jinja2"}


def test_a_deleted_or_damaged_output_comes_back(graded):
    before, report = graded.outputs(), graded.report("ben")
    (graded.out / "reports/ada.html").unlink()
    graded.write({"results/lab/reports/ben.html": "", "results/lab/reports/notes.txt": "mine"})
    assert "Nothing to grade" in graded.run("class")
    changed = {name for name, time in graded.outputs().items() if before.get(name) != time}
    assert changed == {"reports/ada.html", "reports/ben.html", "reports/notes.txt"}
    assert graded.report("ben") == report


def test_changed_work_alone_is_graded_and_the_old_score_stays_on_record(graded):
    before = graded.outputs()
    graded.write({"class/ben/lab.py": RIGHT})
    printed = graded.run("class")
    assert "Graded 1 submission." in printed
    assert "ben 6 / 10 10 / 10 the work changed [square]" in " ".join(printed.split())
    assert graded.outputs()["reports/ada.html"] == before["reports/ada.html"]
    assert [e.score for e in grader.read_history(graded.out) if e.student == "ben"] == [6, 10]
    for history in graded.grade("history"), graded.grade("history", "ben"):
        assert "6 / 10" in history
        assert "the work changed" in history
        assert "ada" not in history

    graded.write({"class/ben/lab.py": HALF_RIGHT})
    graded.run("class")
    assert graded.scores() == SCORES


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("lab.py", "x * x", "x**2"),
        ("assignment.toml", "seed =", "cpu_seconds = 3\nseed ="),
        ("assignment.toml", "seed = 4", "seed = 5"),
    ],
)
def test_a_changed_assignment_regrades_everyone(graded, file, old, new):
    graded.edit(f"solutions/lab/{file}", old, new)
    printed = graded.run("class")
    assert "Graded 3 submissions." in printed
    assert "moved" not in printed


def test_a_new_library_version_regrades_everyone(graded):
    graded.write({"site/sample_library-2.0.dist-info/METADATA": ""})
    env = {"PYTHONPATH": str(graded.folder / "site")}
    assert "Graded 3 submissions." in graded.run("class", env=env)
    assert "libraries changed (sample_library)" in graded.grade("history", "ada")


def test_a_changed_grader_regrades_everyone(graded):
    copy = graded.folder / "checkout"
    shutil.copytree(grader.__path__[0], copy / "grader")
    shutil.copytree(grader.files.TEMPLATES, copy / "templates")
    env = {"PYTHONPATH": str(copy)}
    assert "Nothing to grade" in graded.run("class", env=env)
    graded.edit("checkout/grader/result.py", "import StrEnum", "import StrEnum  # changed")
    assert "Graded 3 submissions." in graded.run("class", env=env)


def test_a_fault_of_the_tests_is_tried_again(course):
    fault = "1 / int(student.square(2) == 4)\n    compare.square("
    course.edit(HIDDEN, "test_square(compare,", "test_square(student, compare,")
    course.edit(HIDDEN, "compare.square(", fault)
    course.write({"class/ada/lab.py": RIGHT, "class/ben/lab.py": HALF_RIGHT})
    course.run("class", status=1)
    assert course.scores() == {"ada": 10, "ben": "grader_error"}
    assert "Graded 1 submission." in course.run("class", status=1)


def test_one_late_file_leaves_the_class_and_brings_it_to_the_new_tests(graded):
    graded.write({"late/dee/lab.py": POSITIVE_ONLY, "later/eve/lab.py": RIGHT})
    assert "Graded 1 submission." in graded.run("late/dee")
    assert graded.scores() == {**SCORES, "dee": 10}

    shutil.rmtree(graded.folder / "class")
    shutil.rmtree(graded.folder / "late")
    graded.add_negative_numbers()
    assert "the tests, the reference or the settings changed" in graded.run("later/eve")
    assert graded.scores() == {**SCORES, "dee": 6, "eve": 10}


def test_grading_the_old_download_again_keeps_the_later_attempt(graded):
    graded.write({"mail/fixed.py": RIGHT})
    graded.run("mail/fixed.py", "--student", "cy")
    assert "Kept a later attempt of cy" in graded.run("class")
    assert graded.scores() == {**SCORES, "cy": 10}
    graded.run("class", "--even-if-older")
    assert graded.scores() == SCORES


def test_the_platforms_time_says_which_attempt_is_later(course):
    for day, work in [(5, RIGHT), (4, WRONG)]:
        name = f"30412-88170 - Ada Sample - Mar {day}, 2027 915 PM/lab.py"
        course.write({"download.zip": zipped({name: work})})
        course.run("download.zip")
    assert course.scores() == {"30412": 10}


def test_the_roster_is_remembered_and_joins_a_students_ids(course):
    course.write(
        {
            "canvas.zip": zipped({"sampleada_4021_901_lab.py": WRONG, "guest_9_902_lab.py": RIGHT}),
            "roster.csv": "Student,ID,SIS Login ID,Section\n"
            '"Sample, Ada",4021,asample,A\n"Sample, Ben",4022,bsample,A\n',
            "late/asample/lab.py": RIGHT,
        }
    )
    assert "Not on roster (9)" in course.run("canvas.zip", "--roster", "roster.csv")
    (course.folder / "roster.csv").unlink()
    course.run("late/asample")
    assert course.scores() == {"4021": 10, "4022": "missing", "9": 10}
    course.grade("roster", "--undo")
    assert course.scores() == {"4021": 10, "9": 10}
    assert "reports/4022.html" not in course.outputs()


def test_every_output_is_made_from_the_gradebook_alone(graded, tmp_path):
    pages = {name: graded.page(name) for name in graded.outputs()}
    shutil.move(graded.out / "gradebook.sqlite", tmp_path)
    shutil.rmtree(graded.folder)
    graded.out.mkdir(parents=True)
    shutil.move(tmp_path / "gradebook.sqlite", graded.out)
    graded.grade("report")
    assert {name: graded.page(name) for name in graded.outputs()} == pages

    assert "grade show" in pages["index.html"]
    assert graded.grade("show", "ben").strip() == "results/lab/submissions/ben.html"
    assert "square" in graded.page("submissions/ben.html")
    assert 'href="submissions/ben.html"' in graded.page("index.html")


def test_a_shown_submission_goes_when_the_work_changes(graded):
    graded.grade("show", "ben")
    graded.write({"class/ben/lab.py": RIGHT})
    graded.run("class")
    assert "submissions/ben.html" not in graded.outputs()
    assert "submissions/ben.html" not in graded.page("index.html")


def test_forgetting_takes_students_out_until_they_are_graded_again(graded):
    graded.grade("forget", "[ab]*")
    assert graded.scores() == {"cy": 0}
    assert "reports/ada.html" not in graded.outputs()
    assert "Graded 2 submissions." in graded.run("class")


def test_a_foreign_gradebook_is_refused_and_left_alone(graded):
    path = graded.out / "gradebook.sqlite"
    shutil.copytree(graded.folder / "solutions/lab", graded.folder / "solutions/quiz")
    (graded.folder / "solutions/quiz/lab.py").rename(graded.folder / "solutions/quiz/quiz.py")
    assert "grades of lab" in graded.refused("run", "quiz", "class", "--out", graded.out)

    for pragma, cause in [("user_version", "Upgrade"), ("application_id", "not a gradebook")]:
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA {pragma} = 99")
        before = path.read_bytes()
        assert cause in graded.refused("run", "lab", "class")
        assert path.read_bytes() == before
    path.write_bytes(b"Some other program's file.\n" * 100)
    assert "Cannot read" in graded.refused("report")


def test_commands_find_the_results_or_ask_which(graded):
    assert grade("history", "ada", cwd=graded.out).returncode == 0
    shutil.copytree(graded.out, graded.folder / "results/quiz")
    assert "results/lab, results/quiz" in graded.refused("report")
    graded.grade("report", "--out", "lab")
    assert "no gradebook" in graded.refused("report", "--out", "class")
