"""Class lists as people save them, and matching submissions to them."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from grader.errors import GraderError
from grader.intake import Roster, RosterEntry, match_roster, read_roster
from grader.intake.rosters.reading import read_class_list
from grader.intake.rosters.table import encode_table

CLEAN = "id,name,email\n0042,Zoë Sample,zoe@example.edu\n7,Bo Sample,bo@example.edu\n"
ENTRIES = (
    RosterEntry(student="0042", name="Zoë Sample", ids=("id:0042", "email:zoe@example.edu")),
    RosterEntry(student="7", name="Bo Sample", ids=("id:7", "email:bo@example.edu")),
)


@pytest.fixture
def roster(tmp_path):
    def roster(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_roster(path).entries

    return roster


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and gaps": "Machine learning, autumn\n\n" + CLEAN.replace("\n", "\n,,\n"),
    "headings": CLEAN.replace("id,name,email", " ID ,Full Name,E-Mail"),
    "spaces": CLEAN.replace(",", " , "),
    "guarded zeros": CLEAN.replace("0042", '"=""0042"""').replace("\n7,", "\n7.0,"),
    "two names": CLEAN.replace("name", "First name,Surname").replace(" Sample", ",Sample"),
    "footer": CLEAN + "Total,2,\nExported on 4 March\n",
    "ruled off": CLEAN + "-----,,\n",
    "pasted twice": CLEAN + CLEAN,
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_as_people_save_it(roster, content):
    assert roster(content) == ENTRIES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_list_is_written_back_with_its_byte_order_mark(tmp_path, encoding):
    content = ("\ufeff" + CLEAN).encode(encoding)
    (tmp_path / "list.csv").write_bytes(content)
    table = read_class_list(tmp_path / "list.csv").table
    assert encode_table(table.rows, table.text_format) == content


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_an_empty_list_gets_one_message(roster, caplog, encoding):
    with pytest.raises(GraderError, match="no heading"):
        roster("".encode(encoding))
    assert not caplog.records


def test_utf8_is_never_taken_for_a_code_page(roster):
    assert roster("id,name\n1,贺汞垂雷\n")[0].name == "贺汞垂雷"


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = Workbook()
    book.active.append(["Notes for the teaching team"])
    sheet = book.create_sheet()
    for row in (
        ["Class list"],
        ["id", "name", "email"],
        [42, "Zoë Sample", "zoe@example.edu"],
        [7.0, "Bo Sample", "bo@example.edu"],
    ):
        sheet.append(row)
    sheet["A3"].number_format = "0000"
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx").entries == ENTRIES


@pytest.mark.parametrize(
    ("content", "student", "name"),
    [
        ("s001\n", "s001", ""),
        ("student,name\nada,Ada Sample\n", "ada", "Ada Sample"),
        ("Student,ID\nAda,7\n", "7", "Ada"),
        ("Course ID,Uni ID,Name\n1,7,Ada Sample\n", "7", "Ada Sample"),
        pytest.param(f"id,essay\n7,{'x' * 200_000}\n", "7", "", id="long cell"),
        ("id,name,a,b,c,Phone (home),Phone (work)\ns7,Ada Sample,,,,,\n", "s7", "Ada Sample"),
        ("S27;ada@example.edu;Sample;Ada;;;;;;1;A;\n \n", "ada@example.edu", "Ada Sample"),
        ("Identifier,ID number\nParticipant 1,770001\nTotal,770001\n", "1", ""),
        ("name\nAda Sample\n", "Ada Sample", "Ada Sample"),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab (1)\n,,,,,Manual Posting\n"
            "    Points Possible,,,,,10\n"
            '"Sample, Ada",4021,0042,ada,A,\n"Student, Test",9,,f3,A,\n',
            "4021",
            "Sample, Ada",
        ),
        ("Identifier,Full name,Grade\nParticipant 5512,Ada Sample,\n", "5512", "Ada Sample"),
        (
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
            "Zuletzt geändert (Bewertung)\nTeilnehmer/in5512,Ada Sample,,,10,-,-\n",
            "5512",
            "Ada Sample",
        ),
        (
            "Last Name,First Name,Username,Student ID,Lab [Total Pts: 5 Score] |1\n"
            "Sample,Ada,ada,0042,\nT,T,t_previewuser,,\n",
            "ada",
            "Ada Sample",
        ),
        ("OrgDefinedId,End-of-Line Indicator\n#0042,#\n", "0042", ""),
    ],
)
def test_a_student_is_listed_under_the_id_that_a_download_gives(roster, content, student, name):
    assert [(entry.student, entry.name) for entry in roster(content)] == [(student, name)]


@pytest.mark.parametrize(
    "time",
    [
        "Wednesday, 4 March 2026, 9:15 PM",
        "Wednesday, March 4, 2026, 9:15 PM",
        "Mittwoch, 4. März 2026, 21:15",
        "Mittwoch, 4. Ma\u0308rz 2026, 21:15",
        "mercredi 4 mars 2026, 21:15",
        "miércoles, 4 de marzo de 2026, 21:15",
        "quarta-feira, 4 de março de 2026 às 21:15",
        "среда, 4 марта 2026, 21:15",
        "2026年 03月 4日(水曜日) 21:15",
        "2026-03-04 21:15:00",
    ],
)
def test_a_moodle_worksheet_says_when_work_came_in(roster, time):
    (entry,) = roster(f'Identifier,Last modified (submission)\nParticipant 1,"{time}"\n')
    assert entry.submitted_at == datetime(2026, 3, 4, 21, 15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no heading"),
        ("colour,size\nred,1\n", "no heading"),
        ("id,name\n", "no student"),
        ("id,name\n1,Ada Sample\n1,Bo Sample\n", "rows 2 and 3"),
        ("name\nAda Sample\nAda Sample\n", "rows 2 and 3"),
        ("name,id\nSample, Ada,1\n", "row 2 has more cells"),
        ('id,name\n1,"Ada\n2,Bo\n', "broken CSV"),
        (
            "Tanımlayıcı,Tam adı,Durum,Not,Enyüksek not,Son düzenleme (gönderim),"
            "Son düzenleme (not)\nKatılımcı 1,Ada Sample,,,10,-,-\n",
            "language in Moodle to English",
        ),
        ("id\n1.23457E+11\n", "rounded"),
        (b"\xd0\xcf\x11\xe0", "old or locked"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_refusals(roster, content, message):
    with pytest.raises(GraderError, match=rf"roster\.csv.*{message}"):
        roster(content)


@given(tail=st.text(',;"\n\r\t\0 1aé') | st.binary().map(lambda data: data.decode("latin-1")))
def test_any_text_is_read_or_refused(tmp_path_factory, tail):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"id,name\n{tail}".encode("latin-1"))
    try:
        students = [entry.student for entry in read_roster(path).entries]
    except GraderError as error:
        assert "\n" not in str(error)
    else:
        assert all(students)
        assert len(set(students)) == len(students)


def person(text):
    """From `name | id id`. The first id is also the key."""
    name, _, ids = text.partition("|")
    ids = tuple(ids.split())
    key = ids[0].partition(":")[2] if ids else name
    return RosterEntry(student=key, name=name.strip(), ids=ids)


MATCHES = {
    "any id, in any case": (["|id:ADA"], ["|number:1 login:ada", "|number:2"], {"ADA": "1"}),
    "zeros matter": (["|id:42"], ["|id:0042"], {}),
    "an id that fits two rows": (["|id:7"], ["|number:7", "|number:8 login:7"], {}),
    "namesakes by id": (
        ["sampleada|canvas:1", "sampleada|canvas:2"],
        ["Sample, Ada|canvas:2 number:1", "Sample, Ada|canvas:1 number:2"],
        {"1": "1", "2": "2"},
    ),
    "by name without a shared id": (["sampleada|canvas:1"], ["Ada Sample|login:a"], {"1": "a"}),
    "a folder by name": (["|id:ada_sample"], ["Sample, Ada|id:1"], {"ada_sample": "1"}),
    "not by name with a shared id": (["Ada Sample|login:a2"], ["Ada Sample|login:a"], {}),
    "nor when others show it is shared": (
        ["Ada Sample|login:a2", "Bo Sample|login:b"],
        ["Ada Sample|id:a", "Bo Sample|id:b"],
        {"b": "b"},
    ),
    "namesakes on the roster": (["Ada S|brightspace:1"], ["Ada S|login:a", "Ada S|login:b"], {}),
    "namesakes who handed in": (["Ada S|brightspace:1", "Ada S|brightspace:2"], ["Ada S|id:a"], {}),
    "a counter in a plain id column": (["Ada S|moodle:5"], ["S, Ada|id:5"], {"5": "5"}),
    "a counter equal by chance": (["Ada S|moodle:5"], ["Bo S|id:5", "Ada S|id:6"], {"5": "6"}),
    "a group's number is no participant's": (["Red|moodle:5"], ["Bo S|moodle:5 group:Blue"], {}),
}


@pytest.mark.parametrize(("people", "rows", "expected"), MATCHES.values(), ids=MATCHES)
def test_matching(people, rows, expected):
    people = list(map(person, people))
    match = match_roster(Roster(tuple(map(person, rows))), people)
    assert {student: entry.student for student, entry in match.entries.items()} == expected
    assert len(match.not_on_roster) == len(people) - len(expected)
    assert len(match.missing) == len(rows) - len(expected)
    assert not {entry.student for entry in match.missing} & {p.student for p in people}


def test_no_member_of_a_group_that_handed_in_is_missing():
    rows = ["Ada S|moodle:1 group:Red", "Bo S|moodle:2 group:Red", "Cy S|moodle:3 group:Blue"]
    match = match_roster(Roster(tuple(map(person, rows))), [person("Red|moodle:9")])
    assert [entry.name for entry in match.missing] == ["Cy S"]
