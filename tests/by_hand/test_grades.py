"""From `unmarked` to a final grade, in every output."""

import json
from zipfile import ZipFile

from by_hand.report import DECLARATION, MASTER, QUESTION, SETTINGS, mark, work
from gradebook.classroom import read_csv, zipped
from openpyxl import load_workbook

import grader

SHEET = "Username,lab [Total Pts: 15] |7\nada,\nben,\ncy,\n"


def test_without_its_mark_a_submission_has_all_its_exercises_and_no_total(graded):
    assert "3 submissions to mark by hand" in graded.run("class", status=1)
    printed = graded.run("class", "--json", status=1)
    ada = json.loads(printed)["submissions"][0]
    assert (ada["status"], ada["score"], ada["max_score"]) == ("unmarked", None, 15)
    assert [(e["name"], e["by_hand"], e["score"]) for e in ada["exercises"]] == [
        ("double", False, 6),
        ("why", True, None),
        ("square", False, 4),
    ]
    assert list(graded.rows()["cy"].values()) == ["cy", "6", "", "0", "", "15", "unmarked"]
    assert "equal signs" not in printed + graded.report("ada")


def test_only_what_is_marked_is_exported_and_every_output_agrees(graded):
    mark(graded, "ada", 0, comment="What about zero?")
    graded.write({"sheet.csv": SHEET})
    assert "ben: unmarked" in graded.grade("export", "blackboard", "sheet.csv", "--to", "up.csv")
    assert [list(row.values())[1] for row in read_csv(graded.folder / "up.csv")] == ["13", "", ""]
    assert "cy: unmarked" in graded.grade("export", "reports", "--to", "reports.zip")
    with ZipFile(graded.folder / "reports.zip") as reports:
        assert reports.namelist() == ["ada.html"]
        assert b"What about zero?" in reports.read("ada.html")

    graded.grade("export", "xlsx", "--to", "all.xlsx")
    assert list(load_workbook(graded.folder / "all.xlsx")["Marks"].values)[1:] == [
        ("ada", "why", 3, "Looks at both signs (+3)", "What about zero?")
    ]

    graded.grade("report")
    assert graded.scores() == {"ada": 13, "ben": "unmarked", "cy": "unmarked"}
    why = grader.read_results(graded.out).submissions[0].exercises[1]
    assert (why.score, why.answer.text) == (3, "Minus times minus is plus.")
    assert [item.text for item in why.rubric_items] == ["Looks at both signs"]
    assert [remark.text for remark in why.remarks] == ["What about zero?"]


def test_a_report_that_canvas_returns_as_a_script_keeps_formulas_and_marks(course):
    download = zipped({"sampleada_4021_901_lab.py": work(r"It is $\frac{1}{2}$ of $2 x^2$.")})
    course.write({"canvas.zip": download})
    course.run("canvas.zip", status=1)
    mark(course, "4021", 0, comment="What about zero?")
    course.grade("export", "canvas-feedback", "--to", "back.zip")
    with ZipFile(course.folder / "back.zip") as reports:
        text = reports.read("sampleada_4021_901_feedback.py").decode()
    assert all(part in text for part in (r"$\frac{1}{2}$", "both signs · +3", "about zero?"))


def test_an_overruling_stands_for_a_mark_and_comes_before_it(graded):
    mark(graded, "ada", 0, 1)
    graded.grade("overrule", "ada", 1, "--exercise", "why", "--reason", "Copied from the book")
    graded.grade("overrule", "ben", 4, "--exercise", "why", "--reason", "Explained in person")
    graded.grade("overrule", "cy", 7, "--reason", "Agreed")
    graded.run("class", status=0)
    assert graded.scores() == {"ada": 11, "ben": 14, "cy": 7}
    graded.grade("overrule", "ben", "--exercise", "why", "--undo")
    assert graded.scores()["ben"] == "unmarked"


def test_a_late_penalty_waits_for_the_mark_and_counts_its_points(graded):
    graded.grade("deadline", "2027-03-04", "--zone", "UTC", "--penalty", 20)
    graded.grade("received", "ada", "2027-03-05 10:00")
    assert graded.scores()["ada"] == "unmarked"
    mark(graded, "ada", 0, 1)
    graded.grade("report")
    assert graded.scores()["ada"] == 12


def test_after_a_resubmission_only_a_changed_answer_comes_back(graded):
    for student in ("ada", "ben", "cy"):
        mark(graded, student, 1)
    graded.write({"class/ada/lab.py": work("Minus  times minus\n# is plus.", square="x")})
    graded.write({"class/ben/lab.py": work("Because both signs give a plus.")})
    graded.edit(MASTER, "Two equal signs", "Equal signs")
    assert "Graded 3 submissions." in graded.run("class", status=1)
    assert graded.scores() == {"ada": 8, "ben": "unmarked", "cy": 8}


def test_a_corrected_question_keeps_the_marks_of_all_who_were_read(graded):
    for student in ("ada", "ben", "cy"):
        mark(graded, student, 1)
    graded.edit(MASTER, "never negative?\n", "never negative?\n# One sentence is enough.\n")
    graded.run("class", status=1)
    assert graded.scores() == {"ada": 12, "ben": 12, "cy": "unmarked"}


def test_a_groups_mark_reaches_every_member(course):
    roster = "id,name,group\nada,Ada Sample,Red\nben,Ben Sample,Red\n"
    download = zipped({"Red_77_assignsubmission_file/lab.py": work("Both signs give a plus.")})
    course.write({"download.zip": download, "roster.csv": roster})
    course.run("download.zip", "--roster", "roster.csv", status=1)
    mark(course, "77", 0, comment="Zero is missing.")
    course.grade("overrule", "ben", 0, "--exercise", "why", "--reason", "Took no part")
    assert course.scores() == {"ada": 13, "ben": 10}
    assert "Zero is missing." in course.report("ada")


def test_a_plot_that_was_not_saved_is_drawn_in_the_sandbox_and_keeps_its_mark(course):
    course.edit(MASTER, QUESTION + DECLARATION, "\n# %% [markdown]\n# Draw it.\n\n# %%\nPLOT")
    course.edit(MASTER, "PLOT", "# BY HAND why: plot, 5 points\n# RUBRIC 5: A parabola\n")
    start = work("").partition(QUESTION)[0] + "import matplotlib.pyplot as plt, os\n"
    start += "plt.plot([5, 5])\n# %% [markdown]\n# Draw it.\n\n# %%\n"
    plots = {
        "shows": "plt.plot([square(x) for x in os.urandom(9)])\nplt.show()",
        "clears": "for k in (1, 2):\n    plt.plot([0, k])\n    plt.savefig('a.png')\n    plt.clf()",
        "reads": f"plt.title(open({str(course.folder / MASTER)!r}).read())",
        "no_data": "plt.plot([1])",
        "crashes": "os._exit(1)",
    }
    course.write({f"class/{name}/lab.py": start + plot for name, plot in plots.items()})
    course.edit("class/no_data/lab.py", "plt.plot([5, 5])", "open('../data.csv')")
    course.run("class", status=1)
    answers = {
        s.student: s.exercises[1].answer for s in grader.read_results(course.out).submissions
    }
    counts = {name: len(answer.pictures) for name, answer in answers.items()}
    assert counts == {"shows": 1, "clears": 2, "reads": 0, "no_data": 1, "crashes": 0}
    assert "PermissionError" in answers["reads"].note
    assert "Code above it failed: FileNotFoundError" in answers["no_data"].note
    assert "drew none" in answers["crashes"].note
    assert answers["shows"].pictures[0].data in course.page("reports/shows.html")

    mark(course, "shows", 0)
    course.grade("forget", "clears", "reads", "no_data", "crashes")
    course.run("class/shows", "--seed", 3)
    assert course.scores() == {"shows": 15}


def test_an_assignment_without_checks_takes_a_submission_without_code(course):
    (course.folder / "solutions/lab/test_hidden.py").unlink()
    course.edit(SETTINGS, '"double", "why", "square"', '"why"')
    course.edit(MASTER, "why: text", "why: submission")
    course.write({f"class/{name}/proof.pdf": f"%PDF- by {name}" for name in ("ada", "ben", "cy")})
    course.run("class", status=1)
    mark(course, "ada", 0, 1)
    course.grade("report")
    assert course.scores() == {"ada": 5, "ben": "unmarked", "cy": "unmarked"}
    course.grade("build")
    assert "Sound" in course.grade("verify", "--jobs", 1, "--seeds", 1)
