"""A gradebook that release 0.1.0 wrote, for sample students, with every kind of decision.

`first_release/` has that gradebook, and the table and the JSON that 0.1.0 made from it.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from gradebook.classroom import HALF_RIGHT, read_csv, zipped

import grader
from grader.gradebook import database

OLD = Path(__file__).parent / "first_release"


@pytest.fixture
def old(course):
    course.out.mkdir(parents=True)
    shutil.copy(OLD / "gradebook.sqlite", course.out)
    return course


def essentials(document):
    return [
        [s[key] for key in ("student", "name", "status", "score", "problem", "comments")]
        + [(e["name"], e["score"], e["diagnosis"], len(e["checks"])) for e in s["exercises"]]
        + [(a["label"], a["points"]) for a in s["adjustments"] if a["points"]]
        for s in document["submissions"]
    ]


def test_it_opens_whole_and_its_decisions_outlast_a_run(old):
    expected = essentials(json.loads((OLD / "exported.json").read_bytes()))
    old.grade("export", "json")
    assert essentials(json.loads(old.page("exports/lab.json"))) == expected
    old.grade("show", "Ben Sample")
    assert list(old.rows().values()) == read_csv(OLD / "grades.csv")
    assert "square" in old.page("submissions/102.html")
    assert [e.score for e in grader.read_history(old.out) if e.student == "102"] == [0, 6, 5]

    before = old.scores()
    earlier = {"102-88170 - Ben Sample - Mar 4, 2027 915 PM/lab.py": HALF_RIGHT}
    old.write({"download.zip": zipped(earlier)})
    printed = old.run("download.zip")
    assert "Kept a later attempt of 102" in printed
    assert "Graded 7 submissions." in printed
    assert old.scores() == before


def test_its_untouched_pages_are_replaced_and_an_edited_one_is_kept(old):
    with closing(sqlite3.connect(old.out / "gradebook.sqlite")) as connection:
        notes = connection.execute("SELECT path, stamp FROM outputs").fetchall()
    for name, note in notes:
        _, size, time = note.split()
        old.write({f"results/lab/{name}": "x" * int(size)})
        if name != "reports/102.html":
            os.utime(old.out / name, ns=(int(time), int(time)))
    old.grade("report")
    assert [path.name for path in old.out.rglob("*.kept-*")] == ["102.kept-1.html"]


def test_a_read_only_folder_is_read_and_left_as_it_is(old, monkeypatch):
    # The tests may run as root, whom no mode stops.
    monkeypatch.setattr(database.os, "access", lambda *_: False)
    assert len(grader.read_results(old.out).submissions) == 8
    assert (old.out / "gradebook.sqlite").read_bytes() == (OLD / "gradebook.sqlite").read_bytes()


def test_an_upgrade_that_fails_halfway_changes_nothing(old, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(database, "STEPS", (*database.STEPS, ("DROP TABLE decisions", "not SQL")))
        with pytest.raises(grader.GraderError):
            grader.read_results(old.out)
    assert grader.read_results(old.out).submissions[0].comments == ("Très bien",)
