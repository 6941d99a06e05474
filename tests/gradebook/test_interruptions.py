"""Ctrl-C, SIGKILL, a full disk and a second run: nothing is lost, and nothing is left over."""

import os
import random
import resource
import signal
import time
from contextlib import suppress

import psutil
import pytest
from gradebook.classroom import HALF_RIGHT, POSITIVE_ONLY, RIGHT, WRONG, solution

SLOW = solution(double="__import__('time').sleep(0.2) or 2 * x")


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def reports(course):
    return list(course.out.glob("reports/*.html"))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def start_slow_class(course):
    course.write({f"class/s{n}/lab.py": SLOW for n in range(10)})
    run = course.start("class", "--jobs", 1, start_new_session=True)
    wait_until(lambda: len(reports(course)) >= 2, run)
    return run


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["^C", "TERM"]
)
def test_an_interrupted_run_leaves_no_process_and_resumes(course, send, number):
    run = start_slow_class(course)
    family = psutil.Process(run.pid).children(recursive=True)
    assert family
    send(run.pid, number)
    assert run.communicate() == ("", "Interrupted.\n")
    assert run.returncode == 130
    assert not any(map(is_alive, family))
    assert all(course.page(name).rstrip().endswith("</html>") for name in course.outputs())

    done = len(reports(course))
    assert "did not finish" in course.refused("report")
    printed = course.run("class")
    # The signal can come between saving a result and writing its report.
    assert any(f"Graded {10 - saved} submissions." in printed for saved in (done, done + 1))
    assert course.scores() == {f"s{n}": 10 for n in range(10)}


def test_a_second_run_is_refused_and_the_first_goes_on(course):
    run = start_slow_class(course)
    run.send_signal(signal.SIGSTOP)
    try:
        assert "in use by another command" in course.refused("run", "lab", "class")
        assert "in use by another command" in course.refused("history")
    finally:
        run.send_signal(signal.SIGCONT)
    run.communicate()
    assert run.returncode == 0
    assert course.scores() == {f"s{n}": 10 for n in range(10)}


def test_killed_at_random_moments_it_ends_like_an_unbroken_run(course, tmp_path):
    kinds = [RIGHT, HALF_RIGHT, WRONG, POSITIVE_ONLY]
    course.write({f"class/s{n:03}/lab.py": f"{kinds[n % 4]}# {n}\n" for n in range(80)})
    unbroken = course.copy(tmp_path / "unbroken")
    unbroken.run("class")
    expected = {name: unbroken.page(name) for name in unbroken.outputs()}

    # Moments are counted in reports, so that they spread over the run on a machine of any speed.
    generator = random.Random(5)
    for count in sorted(generator.choices(range(-15, 81), k=20)):
        run = course.start("class", "--jobs", 1)
        while run.poll() is None and not (course.out.exists() and len(reports(course)) >= count):
            time.sleep(0.005)
        time.sleep(generator.uniform(0, 0.01 if len(reports(course)) == count else 0.4))
        run.kill()
        run.communicate()
        assert run.returncode in (0, -signal.SIGKILL)
    course.write({"results/lab/reports/.s001.html.partial": "<html"})
    course.run("class")
    assert {name: course.page(name) for name in course.outputs()} == expected


def test_a_full_disk_is_named_and_loses_nothing(graded):
    graded.grade("overrule", "ben", 7, "--reason", "Nearly")
    room = (graded.out / "gradebook.sqlite").stat().st_size + 100_000
    graded.write({"class/dee/lab.py": RIGHT, "class/dee/data.txt": "1\n" * 200_000})
    limit = resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY)
    run = graded.start("class", preexec_fn=lambda: resource.setrlimit(*limit))
    (line,) = run.communicate()[1].splitlines()
    assert run.returncode == 2
    assert "Make room on the disk" in line
    assert graded.scores() == {"ada": 10, "ben": 7, "cy": 0}
    assert "Graded 1 submission." in graded.run("class")
    assert graded.scores() == {"ada": 10, "ben": 7, "cy": 0, "dee": 10}
