"""Deadlines, extensions and the platforms' records of time."""

import os
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from gradebook.classroom import HALF_RIGHT, RIGHT, WRONG, zipped
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import GraderError
from grader.gradebook.dates import read_moment, read_zone

ZURICH = ZoneInfo("Europe/Zurich")
DEADLINE = "deadline", "2027-03-04 23:59", "--zone", "Europe/Zurich", "--penalty", "10%"


def test_penalties_follow_the_deadline_the_policy_and_extensions(course):
    times = {"ada": "04-23-59-40", "ben": "05-00-03-00", "cy": "06-08-00-00", "dee": "30-08-00-00"}
    files = {f"Lab_{who}_attempt_2027-03-{time}_lab.py": RIGHT for who, time in times.items()}
    course.write({"blackboard.zip": zipped(files)})
    course.run("blackboard.zip")
    assert "3 scores moved" in course.grade(*DEADLINE)
    assert course.scores() == {"ada": 10, "ben": 9, "cy": 8, "dee": 0}
    assert "2 days late" in course.report("cy")

    course.grade("deadline", "--grace-minutes", 5, "--at-most", 50)
    assert course.scores() == {"ada": 10, "ben": 10, "cy": 8, "dee": 5}
    course.grade("deadline", "5", "March", "2027")
    assert course.scores() == {"ada": 10, "ben": 10, "cy": 9, "dee": 5}
    course.grade("deadline", "--per", "hour", "--penalty", 1)
    course.grade("extend", "dee", "30 March 2027 6:30am")
    assert course.scores() == {"ada": 10, "ben": 10, "cy": 9.1, "dee": 9.8}
    assert "Deadline extended to 2027-03-30 06:30 Europe/Zurich" in course.report("dee")
    assert "after the deadline" in course.refused("extend", "cy", "2027-03-01")

    course.grade("extend", "dee", "--undo")
    course.grade("overrule", "cy", 7, "--reason", "Agreed")
    course.run("blackboard.zip", "--seed", 1)
    assert course.scores() == {"ada": 10, "ben": 10, "cy": 7, "dee": 5}
    course.grade("deadline", "--undo")
    assert course.scores()["dee"] == 10


def test_a_time_with_a_zone_is_converted_and_a_penalty_stops_at_zero(course):
    times = {"ada": "22:30", "ben": "23:30", "cy": "23:30"}
    for who, work in {"ada": RIGHT, "ben": HALF_RIGHT, "cy": WRONG}.items():
        folder = f"submitted/{who}/lab"
        stamp = f"2027-03-04 {times[who]}:00.000000 UTC"
        course.write({f"{folder}/lab.py": work, f"{folder}/timestamp.txt": stamp})
    course.run("submitted")
    course.grade(*DEADLINE)
    assert course.scores() == {"ada": 10, "ben": 5, "cy": 0}


def test_a_files_own_time_never_makes_it_late(graded):
    long_after = datetime(2030, 1, 1).timestamp()
    os.utime(graded.folder / "class/ada/lab.py", (long_after, long_after))
    graded.grade(*DEADLINE)
    assert "Lateness unknown (ada, ben, cy)" in graded.run("class")
    assert graded.scores()["ada"] == 10


def test_canvas_mark_costs_one_period_until_the_time_is_entered(course):
    files = {"sampleada_1_91_lab.py": RIGHT, "sampleben_LATE_2_92_lab.py": RIGHT}
    course.write({"canvas.zip": zipped(files)})
    course.run("canvas.zip")
    assert "Lateness unknown (2)" in course.grade(*DEADLINE)
    assert course.scores() == {"1": 10, "2": 9}
    assert "Lateness unknown" not in course.grade("received", 2, "Mar 7, 2027 at 9:15pm")
    assert course.scores() == {"1": 10, "2": 7}
    course.grade("received", 2, "--undo")
    assert course.scores() == {"1": 10, "2": 9}


def test_an_old_moodle_worksheet_does_not_date_new_work(course):
    def download(work, day):
        worksheet = (
            "Identifier,Full name,Grade,Last modified (submission),Last modified (grade)\n"
            f'Participant 5512,Ada Sample,,"{day} March 2027, 9:15 PM",-\n'
        )
        files = {"Ada Sample_5512_assignsubmission_file/lab.py": work}
        course.write({"moodle.zip": zipped(files), "worksheet.csv": worksheet})

    download(HALF_RIGHT, 4)
    course.run("moodle.zip", "--roster", "worksheet.csv")
    assert "Lateness unknown" not in course.grade(*DEADLINE)
    download(RIGHT, 6)
    assert "Lateness unknown (5512)" in course.run("moodle.zip")
    course.grade("roster", "worksheet.csv")
    assert course.scores() == {"5512": 8}


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-24 23:59",
        "2027-03-24T23:59:00",
        "2027/3/24 23:59",
        "2027-03-24T22:59Z",
        "2027-03-24 22:59 UTC",
        "2027-03-24 17:59 -05:00",
        "24.03.2027 23:59",
        "3/24/2027 11:59 PM",
        "24-Mar-2027 23:59",
        "Wednesday, 24 March 2027, 11:59 PM",
        " march 24th, 2027 at 11:59pm ",
        "Mar 24, 2027 11:59\u202fp.m.",
        "24 March 2027 23h59",
        "2027-03-24",
        "20270324",
    ],
)
def test_spellings_of_one_moment(text):
    assert read_moment(text, ZURICH).replace(second=0) == datetime(
        2027, 3, 24, 23, 59, tzinfo=ZURICH
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2027 23:59", "4 March or 3 April"),
        ("4 March 23:59", "year"),
        ("24/03/27", "year"),
        ("March 2027", "a day"),
        ("Friday", "a day"),
        ("Friday 4 March 2027", "is a Thursday"),
        ("4 March 2027 midnight", "start or the end"),
        ("4 March 2027 12:00 am", "start or the end"),
        ("2027-03-04 23:59 CST", "letters"),
        ("2027-03-04 23:59 UTC+1", "offset"),
        ("2027-03-28 02:30", "does not exist"),
        ("2027-10-31 02:30", "comes twice"),
        ("2027-02-30", "not a date"),
        ("2027-24-03", "not a date"),
        ("0001-01-01 00:00", "year"),
        ("soon", "not a date"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(text, cause):
    with pytest.raises(GraderError, match=cause):
        read_moment(text, ZURICH)


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%b %d, %Y", "%A %d %B %Y"]),
    st.sampled_from(["%H:%M", "%I:%M %p", "%H.%M", "%H%M"]),
)
def test_a_date_is_read_rightly_or_refused(moment, day, time):
    try:
        read = read_moment(moment.strftime(f"{day} {time}"), ZURICH)
    except GraderError:
        return
    assert read == moment.replace(second=0, microsecond=0, tzinfo=ZURICH)


def test_zones():
    assert read_zone("america/new york").key == "America/New_York"
    for name, advice in [("Zurich", "Europe/Zurich"), ("EST", "America/New_York")]:
        with pytest.raises(GraderError, match=advice):
            read_zone(name)
