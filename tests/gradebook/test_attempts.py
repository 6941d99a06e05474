"""Which of a student's uploads count, on platforms that deliver them all."""

import pytest
from gradebook.classroom import HALF_RIGHT, RIGHT, WRONG, zipped

IMPORTING = "from helpers import double, square\n"


def test_autolabs_later_version_counts(course):
    versions = {2: WRONG, 10: RIGHT, 9: WRONG}
    files = {f"ann@example.edu_{n}_handin.zip": zipped({"lab.py": w}) for n, w in versions.items()}
    files["bo_b@example.edu_1_handin.zip"] = zipped({"lab.py": HALF_RIGHT})
    # Autolab's own roster.
    people = {"ann": "Ann", "bo_b": "Bo", "cy": "Cy"}
    roster = "".join(
        f"S27,{who}@example.edu,Sample,{name},,,,,,1,A\n" for who, name in people.items()
    )
    course.write({"autolab.zip": zipped(files), "roster.csv": roster, **files})
    course.run("autolab.zip", "--roster", "roster.csv")
    scores = {"ann@example.edu": 10, "bo_b@example.edu": 6, "cy@example.edu": "missing"}
    assert course.scores() == scores
    assert "Kept a later attempt" in course.run("ann@example.edu_9_handin.zip")
    assert course.scores() == scores


@pytest.mark.parametrize(
    "name",
    [
        "Lab_{who}_attempt_2027-03-0{day}-21-15-09_{file}",
        "{n}-9 - {who} - Mar {day}, 2027 915 PM/{file}",
    ],
    ids=["blackboard", "brightspace"],
)
def test_a_module_sent_in_another_attempt_counts(course, name):
    attempts = {
        "ada": [{"lab.py": IMPORTING}, {"helpers.py": RIGHT}],
        "ben": [{"lab.py": WRONG, "helpers.py": RIGHT}, {"lab.py": IMPORTING}],
        "cy": [{"mine.py": RIGHT, "demo.py": "import lab"}, {"lab.py": HALF_RIGHT}],
    }
    files = {
        name.format(n=n, who=who, day=day, file=file): code
        for n, (who, own) in enumerate(attempts.items(), 1)
        for day, attempt in enumerate(own, 1)
        for file, code in attempt.items()
    }
    course.write({"download.zip": zipped(files)})
    course.run("download.zip")
    assert list(course.scores().values()) == [10, 10, 6]
