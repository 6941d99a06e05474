"""A real scheduler and two worker processes on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time

import distributed
import pytest
from by_hand import report
from courses import run_class, write_class, write_course
from labs import Lab, answer, function, graded, hidden, messages
from misbehaviour import HIDDEN, MASTER, SUBMISSION
from support import GRADE, grade, write_tree

OTHER_NUMPY = {"numpy-0.1.dist-info/METADATA": "Metadata-Version: 2.1\nName: numpy\nVersion: 0.1\n"}


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.scheduler = stack.enter_context(
            distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
        )
        self.address = self.scheduler.scheduler_address
        self.client = stack.enter_context(distributed.Client(self.address))

    def add_workers(self, *environments):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address]
        command += ["--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        command += [f"--local-directory={self.folder}/dask"]
        workers = [subprocess.Popen(command, env=os.environ | env) for env in environments]
        for worker in workers:
            self.stack.enter_context(worker)
            self.stack.callback(worker.kill)
        self.client.wait_for_workers(len(workers), timeout=120)
        return workers


@pytest.fixture
def cluster(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path, stack)


@pytest.fixture
def course(tmp_path):
    deeds = ["time.sleep(0.1)", "return x", f"os.listdir('{tmp_path}')"]
    scripts = {f"s{n:02}": SUBMISSION.format(deed=f"    {deeds[n % 3]} # {n}") for n in range(45)}
    write_class(tmp_path / "class", scripts)
    return write_course(
        tmp_path, exercises=["before", "target", "after"], master=MASTER, hidden=HIDDEN
    )


def test_grades_equal_a_local_runs_when_a_worker_is_killed(cluster, course):
    workers = cluster.add_workers({}, {})
    command = [*GRADE, "run", "demo", "class", "--out", "far", "--json"]
    with subprocess.Popen(
        [*command, "--cluster", cluster.address], cwd=course, stdout=subprocess.PIPE
    ) as run:
        while len(list(course.glob("far/reports/*.html"))) < 5 and run.poll() is None:
            time.sleep(0.02)
        workers[0].kill()
        assert len(list(course.glob("far/reports/*.html"))) < 45
        far = json.loads(run.communicate()[0])["submissions"]
    near = run_class(course, "class", "near")
    assert [(s["student"], s["score"]) for s in far] == [(s, near[s]["score"]) for s in near]
    assert [s["score"] for s in far] == [3, 2, 2] * 15


def test_a_worker_with_other_versions_leaves_the_work_to_the_rest(cluster, course):
    other = {"PYTHONPATH": str(write_tree(course / "other", OTHER_NUMPY))}
    cluster.add_workers(other)
    run = grade("run", "demo", "class", "--cluster", cluster.address, cwd=course)
    assert run.returncode == 2
    assert "its version of numpy is 0.1" in run.stderr
    cluster.add_workers({})
    cluster.client.wait_for_workers(2, timeout=120)
    results = run_class(course, "class", "far", "--cluster", cluster.address)
    assert [result["score"] for result in results.values()] == [3, 2, 2] * 15
    assert not list((course / "dask").rglob("test_hidden.py"))


def test_answers_to_mark_come_back_and_keep_their_marks(cluster, tmp_path):
    course = report.create(tmp_path / "course")
    course.write(report.CLASS)
    course.run("class", status=1)
    report.mark(course, "ada", 0)
    cluster.add_workers({})
    printed = course.run("class", "--seed", 5, "--cluster", cluster.address, "--json", status=1)
    assert [
        (s["score"], s["exercises"][1]["answer"]["text"])
        for s in json.loads(printed)["submissions"]
    ] == [
        (13, "Minus times minus is plus."),
        (None, "Because it is a square."),
        (None, ""),
    ]


def test_an_address_where_nothing_listens_gets_one_line(course):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        run = grade("run", "demo", "class", "--cluster", address, cwd=course)
    assert run.returncode == 2
    (line,) = run.stderr.splitlines()
    assert address in line


def test_an_imported_assignment_is_graded_with_its_files(cluster, tmp_path):
    cells = [
        answer("load", function("load()", "return int(open('data/n.txt').read())")),
        graded("test_load", "assert load() == 21"),
        answer("twice", "twice = 2 * load()"),
        graded("test_twice", hidden("assert twice == 42")),
    ]
    lab = Lab(tmp_path, cells, files={"data/n.txt": "21"})
    cluster.add_workers({})
    students = {"right": lab.solved(), "wrong": lab.solved(load="load = int"), "blank": lab.blank}
    results = lab.run(students, "--cluster", cluster.address)
    assert {name: one["score"] for name, one in results.items()} == {
        "right": 2,
        "wrong": 1,
        "blank": 0,
    }
    assert "load() is 0" in messages(results["wrong"]["exercises"]["load"])
