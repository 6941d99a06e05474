"""No command costs the instructor a file, a seed or a class's work."""

import json
import os

import pytest
from gradebook.classroom import ASSIGNMENT, CLASS, HALF_RIGHT, RIGHT, Course

import grader

SAID = "That version is now"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def copies(course):
    kept = course.folder.rglob("*.kept-*")
    return {path.relative_to(course.folder).as_posix(): path.read_bytes() for path in kept}


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_instructors_own_files_in_out_are_kept(course):
    own = {"grades.csv": "mine", "index.html": "my page", "reports/ada.html": "my notes"}
    course.write(CLASS | {f"term/{name}": text for name, text in own.items()})
    course.write({"term/.thesis.partial": "draft"})
    assert course.run("class", "--out", "term").count(SAID) == 3
    expected = {f"term/{name.replace('.', '.kept-1.')}": t.encode() for name, t in own.items()}
    assert copies(course) == expected
    assert "ada" in (course.folder / "term/grades.csv").read_text()
    assert (course.folder / "term/.thesis.partial").exists()
    assert SAID not in course.grade("comment", "ada", "Good", "--out", "term")
    assert copies(course) == expected


@pytest.mark.parametrize(
    "command", [["report"], ["comment", "ada", "Good"], ["run", "lab", "class"]], ids=str
)
def test_an_edit_of_our_table_is_kept(graded, command):
    graded.edit("results/lab/grades.csv", ",6,10,", ",8,10,")
    edited = (graded.out / "grades.csv").read_bytes()
    assert f"{SAID} grades.kept-1.csv" in graded.grade(*command)
    assert copies(graded) == {"results/lab/grades.kept-1.csv": edited}
    assert graded.scores()["ben"] == 6


def test_each_edit_has_its_own_copy_and_so_has_a_page_that_goes(graded):
    graded.grade("show", "cy")
    for text in ("first", "second"):
        graded.write({"results/lab/grades.csv": text})
        graded.grade("report")
    graded.write({"results/lab/reports/cy.html": "a", "results/lab/submissions/cy.html": "b"})
    assert graded.grade("forget", "cy").count(SAID) == 2
    assert sorted(copies(graded).values()) == [b"a", b"b", b"first", b"second"]


@pytest.mark.parametrize("new_times", [False, True])
def test_untouched_files_are_not_copied(graded, new_times):
    for name in graded.outputs() if new_times else ():
        os.utime(graded.out / name)
    graded.write({"results/lab/reports/ben.html": "edited"})
    graded.grade("comment", "ada", "Good")
    graded.grade("overrule", "cy", 1, "--reason", "Tried")
    assert copies(graded) == {"results/lab/reports/ben.kept-1.html": b"edited"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["export", "csv"], "final.csv"),
        (["export", "xlsx"], "final.xlsx"),
        (["export", "reports"], "final.zip"),
        (["pack", "lab"], "lab.zip"),
        (["gradescope", "lab"], "autograder.zip"),
    ],
    ids=str,
)
def test_a_named_target_is_kept_unless_we_wrote_it(graded, command, name):
    graded.write({name: "mine"})
    assert SAID in graded.grade(*command, "--to", name)
    graded.grade("overrule", "cy", 1, "--reason", "Tried")
    graded.edit("solutions/lab/lab.py", "# %%\n", "# %%\n# A note\n")
    assert SAID not in graded.grade(*command, "--to", name)
    assert copies(graded) == {name.replace(".", ".kept-1."): b"mine"}


def test_a_sheet_that_is_filled_in_place_is_kept(graded):
    sheet = "Username,lab [Total Pts: 10] |7\nada,\nben,\ncy,\n"
    graded.write({"sheet.csv": sheet})
    assert SAID in graded.grade("export", "blackboard", "sheet.csv", "--to", "sheet.csv")
    assert copies(graded) == {"sheet.kept-1.csv": sheet.encode()}


def test_an_export_never_replaces_the_gradebook(graded):
    target = "results/lab/gradebook.sqlite"
    assert "gradebook" in graded.refused("export", "csv", "--to", target)
    assert len(grader.read_results(graded.out).submissions) == 3


def test_build_keeps_edited_settings_of_a_handout(course):
    course.grade("build")
    course.edit("solutions/lab/lab.py", "# %%\n", "# %%\n# A note\n")
    assert SAID not in course.grade("build")
    course.edit("assignments/lab/assignment.toml", "[handout]", "# Mine\n[handout]")
    assert SAID in course.grade("build")
    (copy,) = course.folder.glob("results/.edited/lab/*/assignment.toml")
    assert "# Mine" in copy.read_text()


def test_a_chosen_seed_stays(course):
    def seed(*arguments):
        return json.loads(course.run("class", "--json", *arguments))["seed"]

    course.write(CLASS)
    assert seed("--seed", 5) == 5
    course.write({"class/dee/lab.py": RIGHT})
    printed = course.run("class")
    assert "Graded 1 submission." in printed
    assert "The seed is still 5" in printed
    assert seed("--seed", 4839201756123) == 4839201756123
    course.edit("solutions/lab/assignment.toml", "4839201756123", "4839201756124")
    assert seed() == 4839201756124


NEXT_WEEK = "def cube(x):\n    return x**3\n\n\ndef root(x):\n    return x**0.5\n"


def download(name, text, students=("ada", "ben", "cy")):
    return {f"next/{student}/{name}": text for student in students}


@pytest.mark.parametrize(
    "files",
    [
        download("lab2.py", NEXT_WEEK),
        download("lab.py", NEXT_WEEK, ["ada", "ben"]),
        download("lab2.py", f"from lab import double, square\n{NEXT_WEEK}"),
        download("essay.pdf", "%PDF"),
    ],
    ids=["other names", "the same file name", "it uses this week's", "no code"],
)
def test_another_weeks_download_changes_nothing(graded, files):
    graded.write(files | {"roster.csv": "id\nada\n"})
    before = everything(graded.out)
    line = graded.refused("run", "lab", "next", "--roster", "roster.csv", "--seed", 5)
    assert "next has next to none of what lab asks for" in line
    assert everything(graded.out) == before
    assert "Nothing to grade" in graded.run("class")


def test_the_assignment_that_it_belongs_to_is_named(course):
    for name, text in ASSIGNMENT.items():
        other = text.replace("double", "cube").replace("square", "root")
        course.write({name.replace("lab", "powers"): other})
    course.write(download("work.py", NEXT_WEEK))
    assert "looks like work for powers" in course.refused("run", "lab", "next")
    assert not course.out.exists()


def test_a_few_wrong_uploads_are_only_withheld(graded):
    graded.write(download("other.py", NEXT_WEEK) | {"next/dee/lab.py": "def double(x):\n    pass"})
    graded.run("next", status=1)
    assert graded.scores() == dict.fromkeys(["ada", "ben", "cy"], "unreadable") | {"dee": 0}


def test_without_a_roster_a_new_student_is_added_but_not_a_typo(graded):
    graded.write({"mail/lab.py": HALF_RIGHT, "roster.csv": "id\nada\nben\ncy\nfay\n"})
    graded.run("mail/lab.py", "--student", "fay")
    graded.run("mail/lab.py", "--student", "Gus Sample")
    assert graded.scores() == {"ada": 10, "ben": 6, "cy": 0, "fay": 6, "Gus Sample": 6}
    for slip in ("Gus Sampel", "gus"):
        line = graded.refused("run", "lab", "mail/lab.py", "--student", slip)
        assert "Did you mean Gus Sample?" in line
    graded.grade("roster", "roster.csv")
    assert "No student 'hal'" in graded.refused("run", "lab", "mail/lab.py", "--student", "hal")


def test_a_students_subfolder_never_becomes_a_student(graded, tmp_path):
    fresh = Course.create(tmp_path / "fresh")
    for place in (fresh, graded):
        place.write({"ada/regression/lab.py": HALF_RIGHT})
    assert "add --student ada" in fresh.refused("run", "lab", "ada")
    assert not fresh.out.exists()
    graded.run("ada")
    assert graded.scores() == {"ada": 6, "ben": 6, "cy": 0}
