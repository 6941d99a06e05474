"""A class from Moodle, with its worksheet as the roster and as the file to fill in."""

import csv
import io
import zipfile
from typing import NamedTuple

import pytest
from gradebook.classroom import RIGHT, Course, zipped

DEADLINE = "deadline", "2027-03-04 23:59", "--zone", "Europe/Zurich", "--penalty", "10"


class Language(NamedTuple):
    header: str
    participant: str
    submitted: str
    draft: str
    extension: str
    date: str
    yes_no: tuple[str, str]


LANGUAGES = {
    "English": Language(
        "Identifier,Full name,ID number,Status,Allow submissions from,Due date,Cut-off date,Grade,"
        "Maximum Grade,Grade can be changed,Last modified (submission),Last modified (grade)",
        "Participant ",
        "Submitted for grading",
        "Draft (not submitted)",
        "Extension granted until: ",
        "Sunday, {} March 2027, 9:15 PM",
        ("Yes", "No"),
    ),
    "German": Language(
        "ID,Vollständiger Name,Matrikelnummer,Status,Abgabebeginn,Fälligkeitsdatum,"
        "Letzte Abgabemöglichkeit,Bewertung,Bestwertung,Bewertung kann geändert werden,"
        "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)",
        "Teilnehmer/in",
        "Zur Bewertung abgegeben",
        "Entwurf (nicht abgegeben)",
        "Verlängertes Abgabeende bis: ",
        "Sonntag, {}. März 2027, 21:15",
        ("Ja", "Nein"),
    ),
    "Italian": Language(
        "Identificativo,Nome,Codice identificativo,Stato,Inizio consegne,Termine consegne,"
        "Data limite,Valutazione,Valutazione massima,La valutazione può essere cambiata,"
        "Ultima modifica (consegna),Ultima modifica (valutazione)",
        "Partecipante ",
        "Consegnato per la valutazione",
        "Bozza (non consegnato)",
        "Proroga concessa fino a: ",
        "domenica, {} marzo 2027, 21:15",
        ("Sì", "No"),
    ),
}
ENGLISH = LANGUAGES["English"]
NAMES = "Ada", "Ben", "Cy", "Di", "Ed"


def worksheet(words, *, extension=None, ben_sent=7):
    """Ada has an extension, Ben is late, Cy has her own due date, Di a draft, and Ed is locked."""
    day, (yes, no) = words.date.format, words.yes_no
    extended = f"{words.submitted} - {words.extension}{extension or day(8)} -  - "
    cases = [
        (extended, "", yes, day(7)),
        (words.submitted, "", yes, day(ben_sent)),
        (words.submitted, day(6), yes, day(7)),
        (words.draft, "", yes, day(3)),
        (words.submitted, "", no, day(3)),
    ]
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            *(f"{words.participant}{n}", f"{name} Sample", f"77000{n}", status),
            *("", due, day(20), "", "10.00", can_change, sent, "-"),
        ]
        for n, (name, (status, due, can_change, sent)) in enumerate(
            zip(NAMES, cases, strict=True), 1
        )
    )
    return f"{words.header}\r\n{text.getvalue()}"


@pytest.fixture(scope="module")
def _graded_once(tmp_path_factory):
    course = Course.create(tmp_path_factory.mktemp("moodle") / "course")
    folders = (f"{name} Sample_{n}_assignsubmission_file" for n, name in enumerate(NAMES, 1))
    course.write({"moodle.zip": zipped({f"{folder}/lab.py": RIGHT for folder in folders})})
    course.run("moodle.zip")
    course.grade(*DEADLINE)
    return course


@pytest.fixture
def course(_graded_once, tmp_path):
    return _graded_once.copy(tmp_path / "course")


def grades(course):
    return [row[7] for row in csv.reader(io.StringIO(course.page("exports/lab-moodle.csv")))][1:]


@pytest.mark.parametrize("words", LANGUAGES.values(), ids=LANGUAGES)
def test_extensions_due_dates_drafts_and_locks(course, words):
    course.write({"worksheet.csv": worksheet(words)})
    assert "Draft (4)" in course.run("moodle.zip", "--roster", "worksheet.csv")
    assert course.scores() == {"1": 10, "2": 7, "3": 9, "4": 10, "5": 10}
    assert "Deadline extended to 2027-03-08 21:15" in course.report("1")
    assert "never submitted" in course.page("index.html")

    printed = course.grade("export", "moodle", "worksheet.csv", status=1)
    assert grades(course) == ["10", "7", "9", "10", ""]
    assert "5 (Ed Sample): the grade is locked" in printed
    assert "never submitted:\n  4 (Di Sample)" in printed


def test_an_extension_that_cannot_be_read_costs_nothing(course):
    course.write({"worksheet.csv": worksheet(ENGLISH, extension="8 Ventôse 2027, 21:15")})
    assert "Cannot read the date" in course.grade("roster", "worksheet.csv")
    assert course.scores()["1"] == 10
    course.grade("extend", "1", "2027-03-06")
    assert course.scores()["1"] == 9


def test_a_grade_that_the_fresh_worksheet_outdates_is_not_uploaded(course):
    old = worksheet(ENGLISH, extension=ENGLISH.date.format(5), ben_sent=3)
    course.write({"old.csv": old, "fresh.csv": worksheet(ENGLISH)})
    course.grade("roster", "old.csv")
    printed = course.grade("export", "moodle", "fresh.csv", status=1)
    assert grades(course) == ["", "", "9", "10", ""]
    assert "1 (Ada Sample): has a later due date" in printed
    assert "2 (Ben Sample): handed in again" in printed


def test_a_scale_takes_no_points_in_any_language(course):
    text = worksheet(LANGUAGES["German"]).replace("Bestwertung", "Skala")
    course.write({"worksheet.csv": text.replace("10.00", '"schlecht\ngut"')})
    assert "does not take points" in course.refused("export", "moodle", "worksheet.csv")


def test_reports_for_groups_go_by_the_groups_number(tmp_path):
    course = Course.create(tmp_path)
    rows = zip(NAMES, ["Red", "Red", "Blue", "Default group"], strict=False)
    listed = "".join(
        f"Participant {n},{name} Sample,{group}\n" for n, (name, group) in enumerate(rows, 1)
    )
    folders = "Red_3_assignsubmission_file", "Default group_assignsubmission_file"
    course.write(
        {
            "moodle.zip": zipped({f"{folder}/lab.py": RIGHT for folder in folders}),
            "worksheet.csv": f"Identifier,Full name,Group\n{listed}",
            "mail/lab.py": RIGHT,
        }
    )
    course.run("moodle.zip", "--roster", "worksheet.csv")
    # Cy is participant 3, which Moodle would take for the group Red.
    course.run("mail/lab.py", "--student", "Cy Sample")
    assert list(course.scores().values()) == [10] * 4
    printed = course.grade("export", "moodle-feedback", "--to", "back.zip", status=1)
    with zipfile.ZipFile(course.folder / "back.zip") as archive:
        assert archive.namelist() == ["Red_3_assignsubmission_file/feedback.html"]
        assert "Cy" not in archive.read(archive.namelist()[0]).decode()
    assert all(f"({name} Sample): Moodle wants a group's" in printed for name in ("Cy", "Di"))
