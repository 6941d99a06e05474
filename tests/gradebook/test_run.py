"""`grade run`: its outputs, its exit status and its refusals."""

import json

import pytest
from gradebook.classroom import CLASS, HIDDEN, RIGHT, WRONG, solution
from support import grade


def test_outputs(graded):
    assert list(graded.rows()["ben"].items()) == [
        ("student", "ben"),
        ("double", "6"),
        ("square", "0"),
        ("total", "6"),
        ("max", "10"),
        ("status", "graded"),
    ]
    reports = {f"reports/{student}.html" for student in ("ada", "ben", "cy")}
    assert set(graded.outputs()) == {"grades.csv", "index.html", *reports}


def test_json_is_all_that_is_printed_and_an_unreadable_file_is_a_result(course):
    course.write({**CLASS, "class/dee/lab.ipynb": '{"cells": [{"cell_ty'})
    document = json.loads(course.run("class", "--json", "--seed", 7, status=1))
    assert (document["assignment"], document["seed"]) == ("lab", 7)
    assert [(s["student"], s["status"], s["score"]) for s in document["submissions"]] == [
        ("ada", "graded", 10),
        ("ben", "graded", 6),
        ("cy", "graded", 0),
        ("dee", "unreadable", None),
    ]
    assert "1 grade withheld" in course.run("class", "--seed", 7, status=1)


@pytest.mark.parametrize(
    ("files", "arguments", "cause"),
    [
        ({}, ["lob", "class"], "lob"),
        ({}, ["lab", "nowhere"], "nowhere"),
        ({}, ["lab", "empty"], "empty"),
        ({}, ["lab", "class", "--roster", "nowhere.csv"], "nowhere.csv"),
        ({}, ["lab", "class", "--student", "ada"], "one submission"),
        ({}, ["lab", "class", "--cluster", "tcp://127.0.0.1:1", "--no-sandbox"], "always confines"),
        ({"taken": ""}, ["lab", "class", "--out", "taken"], "Cannot write taken"),
        ({"taken": ""}, ["lab", "class", "--out", "taken/lab"], "Cannot write taken/lab"),
        ({HIDDEN: "def test_double(:\n"}, ["lab", "class"], "test_hidden.py"),
        ({"solutions/lab/test_more.py": "import nothing_like_it\n"}, ["lab", "class"], "test_more"),
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(course, files, arguments, cause):
    course.write({**CLASS, **files})
    (course.folder / "empty").mkdir()
    before = sorted(course.folder.iterdir())
    assert cause in course.refused("run", *arguments)
    assert sorted(course.folder.iterdir()) == before


def test_a_broken_test_leaves_the_earlier_grades(graded):
    before = graded.outputs()
    graded.edit(HIDDEN, "compare.square(", "compare.square(1 / 0 + ")
    assert "test_hidden.py" in graded.refused("run", "lab", "class")
    graded.grade("report")
    assert graded.outputs() == before


def test_the_output_folder_may_lie_in_the_class_folder(course):
    course.write(CLASS)
    for _ in range(2):
        done = grade("run", "lab", ".", "--json", "--jobs", 1, cwd=course.folder / "class")
        assert [s["student"] for s in json.loads(done.stdout)["submissions"]] == [
            "ada",
            "ben",
            "cy",
        ]


def test_student_code_cannot_read_the_class_or_the_gradebook(course):
    def reading(path):
        return solution(double=f"open({str(path)!r}, 'rb') and 2 * x")

    course.write(
        {
            "class/ada/lab.py": RIGHT,
            "class/ben/lab.py": reading(course.folder / "class/ada/lab.py"),
            "class/cy/lab.py": reading(course.out / "gradebook.sqlite"),
        }
    )
    course.run("class")
    assert course.scores() == {"ada": 10, "ben": 4, "cy": 4}
    assert "the sandbox setting changed" in course.run("class", "--no-sandbox")
    assert course.scores() == {"ada": 10, "ben": 10, "cy": 10}


def test_names_stay_text_on_the_terminal_in_any_locale(course):
    names = ["[bold]ada[red]", "ben\x1b[2J", "Zoë 王"]
    course.write({f"class/{name}/lab.py": RIGHT for name in names})
    printed = course.run("class")
    assert "[bold]ada[red]" in printed
    assert "\x1b" not in printed
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    course.write({"class/Zoë 王/lab.py": WRONG})
    assert "1 score moved" in course.run("class", env=legacy)
    course.grade("comment", "Zoë 王", "Très bien", env=legacy)
    assert "Très bien" in course.report("Zoë 王")
    assert len(course.scores()) == 3


def test_the_closing_table_stays_short_for_a_large_class(course):
    course.write({f"class/s{n:03}/lab.py": RIGHT if n % 2 else "" for n in range(80)})
    printed = course.run("class", status=1)
    assert "40 grades withheld" in printed
    assert len(printed.splitlines()) < 25


def test_an_archive_that_cannot_be_opened_withholds_the_grade_and_says_why(course):
    course.write(
        {
            "class/ada/lab.py": RIGHT,
            "class/ada/prices.tar.gz": "data",
            "class/ben/lab.tar.gz": "work",
            "class/ben/notes.pdf": "%PDF",
            "class/cy.rar": "work",
            "class/flo/lab.py": "import numpy as np\n",
            "class/flo/mine.7z": "work",
            "packed/dee.tgz": "work",
            "packed/eve.tar.xz": "work",
            "class.tar.gz": "work",
        }
    )
    cause = "is not a tar archive, or is cut off or damaged"
    assert f"class.tar.gz {cause}" in course.refused("run", "lab", "class.tar.gz")
    printed = course.run("class", "packed", status=1)
    assert printed.count(cause) == 3
    assert printed.count("is a kind of archive that is not opened") == 2
    assert course.scores() == {"ada": 10} | dict.fromkeys(
        ["ben", "cy", "dee", "eve", "flo"], "unreadable"
    )
    assert f"lab.tar.gz {cause}" in course.report("ben")


def test_a_folder_named_like_the_student_is_graded_whole(course):
    course.write({"ada/regression/lab.py": RIGHT, "ada/algebra/sums.py": ""})
    assert "algebra, regression" in course.refused("run", "lab", "ada", "--student", "ben")
    course.run("ada", "--student", "ada")
    assert course.scores() == {"ada": 10}
