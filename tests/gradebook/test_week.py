"""An instructor's week, from the platform's download to the file that goes back."""

import zipfile

import pytest
from gradebook.classroom import HALF_RIGHT, POSITIVE_ONLY, RIGHT, read_csv, zipped

CANVAS = {
    "download.zip": zipped(
        {
            "sampleada_11_901_lab.py": POSITIVE_ONLY,
            "sampleben_12_902_lab.py": HALF_RIGHT,
            "samplecy_LATE_13_903_lab.py": RIGHT,
            "sampledee_LATE_14_904_lab.py": RIGHT,
            "sampleeve_15_905_lab.pdf": "%PDF-1.7",
        }
    ),
    "platform.csv": """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab (3301)
    Points Possible,,,,,10.00
"Sample, Ada",11,0011,ada,A,
"Sample, Ben",12,0012,ben,A,
"Sample, Cy",13,0013,cy,A,
"Sample, Dee",14,0014,dee,A,
"Sample, Eve",15,0015,eve,A,5
"Sample, Fay",16,0016,fay,A,
""",
    "mail/lab.py": RIGHT,
}
MOODLE = {
    "download.zip": zipped(
        {
            "Ada Sample_11_assignsubmission_file/lab.py": POSITIVE_ONLY,
            "Ben Sample_12_assignsubmission_file/lab.py": HALF_RIGHT,
            "Cy Sample_13_assignsubmission_file/lab.py": RIGHT,
            "Dee Sample_14_assignsubmission_file/lab.py": RIGHT,
            "Eve Sample_15_assignsubmission_file/lab.pdf": "%PDF-1.7",
        }
    ),
    "platform.csv": """\
Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified (grade)
Participant 11,Ada Sample,,10.00,"Thursday, 4 March 2027, 9:15 PM",-
Participant 12,Ben Sample,,10.00,"Thursday, 4 March 2027, 11:59 PM",-
Participant 13,Cy Sample,,10.00,"Friday, 5 March 2027, 8:00 AM",-
Participant 14,Dee Sample,,10.00,"Friday, 5 March 2027, 1:30 PM",-
Participant 15,Eve Sample,5,10.00,"Thursday, 4 March 2027, 9:15 PM",-
Participant 16,Fay Sample,,10.00,-,-
""",
    "mail/lab.py": RIGHT,
}


@pytest.mark.parametrize(
    ("platform", "files", "column"),
    [("canvas", CANVAS, "Lab (3301)"), ("moodle", MOODLE, "Grade")],
    ids=["canvas", "moodle"],
)
def test_the_week(course, platform, files, column):
    course.write(files)
    course.run("download.zip", "--roster", "platform.csv", status=1)
    assert list(course.scores().values()) == [10, 6, 10, 10, "unreadable", "missing"]

    course.add_negative_numbers()
    assert "1 score moved" in course.run("download.zip", status=1)
    course.grade("deadline", "2027-03-04 23:59", "--zone", "Europe/Zurich", "--penalty", 10)
    assert list(course.scores().values()) == [6, 6, 9, 9, "unreadable", "missing"]

    course.grade("extend", "Dee Sample", "--days", 2)
    course.grade("overrule", "Ben Sample", 8, "--reason", "The handout was unclear")
    course.run("mail/lab.py", "--student", "Fay Sample", status=1)

    course.grade("export", platform, "platform.csv", "--to", "upload.csv")
    grades = [float(row[column]) for row in read_csv(course.folder / "upload.csv")[-6:]]
    assert grades == [6, 8, 9, 10, 5, 10]

    # Canvas attaches a report to an upload, and Fay has made none.
    unmatched = int(platform == "canvas")
    course.grade("export", f"{platform}-feedback", "--to", "feedback.zip", status=unmatched)
    with zipfile.ZipFile(course.folder / "feedback.zip") as archive:
        with_reason = [n for n in archive.namelist() if b"handout was unclear" in archive.read(n)]
    assert [name.lower().count("ben") for name in with_reason] == [1]
    assert "_12_" in with_reason[0]
