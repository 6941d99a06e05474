import sqlite3
from contextlib import closing

import pytest
from by_hand.report import create, work
from reports.conftest import accessible, browser  # noqa: F401
from serve.staff import Server

SIGNS = "Minus times minus is plus, and plus times plus is plus as well."
CLASS = {
    "class/ada/lab.py": work(SIGNS),
    "class/ben/lab.py": work(SIGNS, square="x ** 3"),
    "class/cy/lab.py": work("*Write your answer here.*", square="x**3"),
    "class/dee/lab.py": work("*Write your answer here.*", square="-x * x"),
    "class/eli/lab.py": work("Because it is an area."),
    "class/fay/lab.py": work(f"{SIGNS} Or zero."),
    "roster.csv": "id,name\n"
    + "".join(
        f"{name},{name.title()} Sample\n"
        for name in ("ada", "ben", "cy", "dee", "eli", "fay", "gus", "hal")
    ),
}


@pytest.fixture(scope="session")
def _class_graded_once(tmp_path_factory):
    course = create(tmp_path_factory.mktemp("served") / "course")
    course.write(CLASS)
    course.run("class", "--roster", "roster.csv", status=1)
    return course


@pytest.fixture
def course(_class_graded_once, tmp_path):
    """ada and ben answer alike, cy and dee not at all. ben and cy cube. gus and hal are missing."""
    return _class_graded_once.copy(tmp_path / "course")


@pytest.fixture
def start():
    servers = []

    def start(course, *options, **named):
        servers.append(Server(course, *options, **named))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture(scope="module")
def _shared_server(_class_graded_once, tmp_path_factory):
    server = Server(_class_graded_once.copy(tmp_path_factory.mktemp("shared") / "course"))
    yield server
    server.stop()


@pytest.fixture
def server(_shared_server):
    """Starting takes seconds, so a module has one server, whose gradebook is put back."""
    path = _shared_server.course.out / "gradebook.sqlite"
    with closing(sqlite3.connect(path, 60)) as live, closing(sqlite3.connect("")) as before:
        live.backup(before)
        yield _shared_server
        before.backup(live)
