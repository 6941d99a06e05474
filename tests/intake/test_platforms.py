"""Each platform's download, as it comes."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from support import write_tree

from grader.errors import AmbiguousError, GraderError

OWN = "line_fit.py"


def by_student(download):
    return {submission.student: submission for submission in download.submissions}


def test_canvas(download, read):
    found = read(
        download(
            {
                "sampleada_4021_900_line_fit.py": "old",
                "sampleada_4021_1000_line_fit-1.py": "new",
                "sampleada_4021_1001_helpers-1.py": "helpers",
                "sampleada_LATE_4022_77_run_1_2.py": "namesake",
                "samplezoë_4023_text.html": "text",
                "LATE_anon_Xk3p9_78_line_fit.py": "anonymous",
                "notes.txt": "",
            }
        )
    )
    students = by_student(found)
    assert {student: s.read_files() for student, s in students.items()} == {
        "4021": {OWN: b"new", "helpers.py": b"helpers"},
        "4022": {"run_1_2.py": b"namesake"},
        "4023": {"text.html": b"text"},
        "anon_Xk3p9": {OWN: b"anonymous"},
    }
    assert [s.marked_late for s in found.submissions] == [False, True, False, True]
    assert students["4022"].platform_key == "sampleada_LATE_4022_77_run_1_2.py"
    assert len(found.strays) == 1


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(download, read, joint):
    files = {
        f"Ada Sample_5512_assignsubmission_file{joint}{OWN}": "first",
        f"Ada Sample_5512_assignsubmission_onlinetext{joint}onlinetext.html": "note",
        f"Ada Sample_5513_assignsubmission_file{joint}my_fit.py": "namesake",
    }
    first, second = read(download(files)).submissions
    assert (first.student, first.name, first.platform) == ("5512", "Ada Sample", "moodle")
    assert first.read_files() == {OWN: b"first", "onlinetext/onlinetext.html": b"note"}
    assert first.platform_key == f"Ada Sample_5512_assignsubmission_file{joint}"
    assert second.read_files() == {"my_fit.py": b"namesake"}


def receipt(login, stored):
    return (
        f"Name: Ada Sample ({login})\r\nAssignment: Lab_1\r\n\r\nFiles:\r\n"
        f"\tOriginal filename: my fit.py\r\n\tFilename: {stored}\r\n"
    )


def test_blackboard(download, read):
    early, late = (f"Lab_1_s_ada_attempt_2026-03-0{day}-21-15-09" for day in (3, 4))
    files = {
        f"{early}_{OWN}": "old",
        f"{late}_my20fit.py": "new",
        f"{late}.txt": receipt("s_ada", f"{late}_my20fit.py"),
        f"Lab_1_bo_attempt_2026-03-01-01-00-00_{OWN}": "no receipt",
    }
    students = by_student(read(download(files)))
    assert list(students) == ["bo", "s_ada"]
    assert students["s_ada"].name == "Ada Sample"
    assert students["s_ada"].submitted_at == datetime(2026, 3, 4, 21, 15, 9)
    assert students["s_ada"].read_files() == {"my fit.py": b"new"}


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace(download, read, joint):
    files = {
        f"30412-88170 - Ada Sample - Mar 4, 2026 115 PM{joint}{OWN}": "early",
        f"30412-88170 - Ada Sample - Mar 4, 2026 915 PM{joint}{OWN}": "late",
        f"30413-88170 - bo7 - Bo Sample-Two - Mar 4, 2026 1201 AM{joint}a - 2026 1.py": "bo",
        "index.html": "",
    }
    ada, bo = read(download(files)).submissions
    assert (ada.student, ada.read_files()) == ("30412", {OWN: b"late"})
    assert (bo.name, bo.submitted_at) == ("Bo Sample-Two", datetime(2026, 3, 4, 0, 1))
    assert (bo.ids, list(bo.read_files())) == (("brightspace:30413", "id:bo7"), ["a - 2026 1.py"])


def test_attempts_in_an_unknown_order_go_to_the_instructor(tmp_path, read):
    files = {f"1-2 - Ada Sample - {day} mars 2026 2115/{OWN}": "" for day in (9, 10)}
    (submission,) = read(write_tree(tmp_path, files)).submissions
    with pytest.raises(AmbiguousError, match="latest"):
        submission.read_files()


METADATA = """\
submission_7001:
  :submitters:
  - :name: Ada Sample
    :sid: 0042
    :email: ada@example.edu
  - :name: Bo Sample
    :sid:
    :email: bo@example.edu
  :created_at: 2026-03-04 21:15:09.000000000 -05:00
...
submission_7002:
  :submitters:
  - :name: Cy Sample
    :sid: '7'
  :created_at: 2026-03-04 21:15:09.000000000 Z
"""


def test_gradescope_gives_a_groups_work_to_each_member(download, read):
    files = {f"submission_700{n}/{OWN}": str(n) for n in (1, 2, 3)}
    found = read(download({**files, "submission_metadata.yml": METADATA}))
    students = by_student(found)
    assert {student: s.read_files()[OWN] for student, s in students.items()} == {
        "0042": b"1",
        "7": b"2",
        "bo@example.edu": b"1",
    }
    eastern = timezone(timedelta(hours=-5))
    assert students["0042"].submitted_at == datetime(2026, 3, 4, 21, 15, 9, tzinfo=eastern)
    assert [stray[-4:] for stray in found.strays] == ["7003"]


def test_damaged_gradescope_metadata(tmp_path, read):
    write_tree(tmp_path, {f"submission_1/{OWN}": "", "submission_metadata.yml": "a: [b"})
    with pytest.raises(GraderError, match=r"submission_metadata\.yml is damaged"):
        read(tmp_path)


def test_nbgrader_takes_only_this_assignment(download, read):
    files = {
        f"submitted/ada/line_fit/{OWN}": "this",
        "submitted/ada/line_fit/timestamp.txt": "2026-03-04 21:15:09.123456 Europe/Oslo",
        f"submitted/ada/ps0/{OWN}": "another",
        f"submitted/bo/ps0/{OWN}": "another",
        "submitted/bo/ps0/timestamp.txt": "2026-01-04 21:15:09 UTC",
        f"source/line_fit/{OWN}": "the solution",
    }
    found = read(download(files))
    (ada,) = found.submissions
    assert (ada.student, ada.read_files()) == ("ada", {OWN: b"this"})
    assert ada.submitted_at == datetime(2026, 3, 4, 20, 15, 9, 123456, tzinfo=UTC)
    assert len(found.strays) == 2


def test_git_clones(download, work):
    files = {
        f"hw1-submissions/hw1-{who}/{n}": "" for who in ("a", "b-c") for n in (OWN, ".git/HEAD")
    }
    assert work(download(files)) == {"a": [OWN], "b-c": [OWN]}


BLACKBOARD = "Lab_1_s_ada_attempt_2026-03-04-21-15-09"


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("sampleada_LATE_4021_998_line_fit.py", {"samplebo_4022_999_line_fit.py": ""}),
        ("sampleada_4021_998_hw.ipynb", {"samplebo_4022_999_line_fit.py": ""}),
        (f"Ada Sample_5512_assignsubmission_file/{OWN}", {}),
        (f"Ada Sample_5512_assignsubmission_file_{OWN}", {}),
        (f"{BLACKBOARD}_{OWN}", {f"{BLACKBOARD}.txt": receipt("s_ada", "")}),
        (f"30412-88170 - Ada Sample - Mar 4, 2026 915 PM/{OWN}", {}),
        (f"submission_7002/{OWN}", {"submission_metadata.yml": METADATA}),
        (
            f"submitted/ada/ps1/{OWN}",
            {"submitted/ada/ps1/timestamp.txt": "2026-03-04 21:15:09 UTC"},
        ),
        (f"line-fit-ada/{OWN}", {"line-fit-ada/.git/HEAD": ""}),
    ],
)
def test_a_part_given_alone_is_what_it_was_in_the_class(tmp_path, read, path, others):
    def facts(s):
        return s.student, s.platform, s.platform_key, s.submitted_at, s.marked_late, s.read_files()

    folder = write_tree(tmp_path / "class", {path: "work", **others})
    expected = facts(read(folder).submissions[0])
    assert expected[1] != "folder"
    for part in (folder / path, *(folder / path).parents[: path.count("/")]):
        assert list(map(facts, read(part).submissions)) == [expected]


def test_a_shell_pattern_keeps_a_students_files_together(tmp_path, work):
    write_tree(tmp_path, {f"sampleada_4021_{n}": "" for n in (f"1_{OWN}", "2_helpers.py")})
    assert work(*tmp_path.iterdir()) == {"4021": ["helpers.py", OWN]}


def test_a_students_own_numbered_files_are_not_canvas(tmp_path, work):
    write_tree(tmp_path / "sample_ada", {OWN: "", "run_1_2_loss.csv": "", "run_2_2_loss.csv": ""})
    assert list(work(tmp_path / "sample_ada")) == ["sample_ada"]


def test_a_file_named_like_another_platforms_takes_nothing_over(tmp_path, work):
    files = ["sampleada_4021_1_x_7_assignsubmission_file_a.py", f"samplebo_4022_2_{OWN}"]
    assert list(work(write_tree(tmp_path, dict.fromkeys(files, "")))) == ["4021", "4022"]


@pytest.mark.parametrize("metadata", ["a: [b", "[" * 100_000], ids=["damaged", "deep"])
def test_a_students_own_metadata_does_not_stop_the_class(tmp_path, work, metadata):
    write_tree(tmp_path, {f"a/{OWN}": "", "a/submission_metadata.yml": metadata, f"b/{OWN}": ""})
    assert list(work(tmp_path)) == ["a", "b"]


def test_a_moodle_name_without_a_student_is_a_stray(tmp_path, read):
    files = {"_assignsubmission_file": "", f"Ada Sample_1_assignsubmission_file/{OWN}": ""}
    found = read(write_tree(tmp_path, files))
    assert (list(by_student(found)), len(found.strays)) == (["1"], 1)


def test_an_impossible_time_is_unknown(tmp_path, read):
    metadata = METADATA.replace("2026-03-04 21:15:09.000000000 Z", "0001-01-01 00:00:00")
    write_tree(tmp_path, {f"submission_7002/{OWN}": "", "submission_metadata.yml": metadata})
    assert read(tmp_path).submissions[0].submitted_at is None


@pytest.mark.parametrize(
    "files",
    [
        {"team_1_4021_99817_x.py": "4021", "team_2_4022_99818_x.py": "4022"},
        {"team_101_4021_99817_x.py": "4021", "red_7_LATE_4022_99818_x.py": "4022"},
        {"owls_2027_4021_99817_x.py": "4021", "larks_4022_99818_x.py": "4022"},
        {"1_team_4021_99817_x.py": "4021", "12_4022_99818_x.py": "4022"},
        {"owls_1_4021_text.html": "4021", "larks_2_4022_99818_line_fit.py": "4022"},
        {"sampleada_4021_99817_1_x.py": "4021", "samplebo_4022_99818_2027_3_x.py": "4022"},
        {"sampleada_421_99817_20271234_x.py": "421", "samplebo_422_99818_20275678_x.py": "422"},
        {"sampleada_21_99817_100234_x.py": "21", "samplebo_22_99818_x.py": "22"},
    ],
)
def test_canvas_numbers_in_a_groups_name_and_in_a_files(tmp_path, read, files):
    found = read(write_tree(tmp_path, dict.fromkeys(files, "")))
    assert {s.platform_key: s.student for s in found.submissions} == files


@pytest.mark.parametrize(
    "files", [["line_fit-1.py", "line_fit-2.py"], ["line_fit-1.ipynb", "line_fit.ipynb"]]
)
def test_numbered_parts_on_canvas_are_all_kept(tmp_path, work, files):
    write_tree(tmp_path, {f"sampleada_4021_99{n}_{file}": "" for n, file in enumerate(files)})
    assert work(tmp_path) == {"4021": files}


def test_two_canvas_names_under_one_id_are_never_mixed(tmp_path, read):
    files = {f"ada_1_91_{OWN}": "a", f"bo_1_92_{OWN}": "b", f"cy_2_93_{OWN}": "c"}
    with pytest.raises(AmbiguousError):
        read(write_tree(tmp_path, files)).submissions[0].read_files()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("{email}_{version}_handin.py", "handin.py"),
        ("{version}_{email}_line_fit.py", OWN),
        ("{version}_my_{email}_line_fit.py", "my_line_fit.py"),
        ("{email}_{email}_{version}_handin.py", "handin.py"),
        ("{email}_{version}_{email}_line_fit.py", OWN),
    ],
)
def test_autolab(download, read, name, file):
    versions = [("ann@example.edu", 2), ("ann@example.edu", 10), ("bo_b@example.edu", 1)]
    files = {name.format(email=email, version=n): str(n) for email, n in versions}
    assert {s.student: s.read_files() for s in read(download(files)).submissions} == {
        "ann@example.edu": {file: b"10"},
        "bo_b@example.edu": {file: b"1"},
    }
