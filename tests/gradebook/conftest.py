import pytest
from gradebook.classroom import CLASS, Course


@pytest.fixture
def course(tmp_path):
    return Course.create(tmp_path / "course")


@pytest.fixture(scope="session")
def _graded_once(tmp_path_factory):
    course = Course.create(tmp_path_factory.mktemp("graded") / "course")
    course.write(CLASS)
    course.run("class")
    return course


@pytest.fixture
def graded(_graded_once, tmp_path):
    """A course in which ada has 10 points, ben 6 and cy 0."""
    return _graded_once.copy(tmp_path / "course")
