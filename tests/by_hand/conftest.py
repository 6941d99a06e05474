import pytest
from by_hand.report import CLASS, create


@pytest.fixture
def course(tmp_path):
    return create(tmp_path / "course")


@pytest.fixture(scope="session")
def _graded_once(tmp_path_factory):
    course = create(tmp_path_factory.mktemp("graded") / "course")
    course.write(CLASS)
    course.run("class", status=1)
    return course


@pytest.fixture
def graded(_graded_once, tmp_path):
    """ada and ben have the 10 points of the checks, cy has 6, and nobody has a mark."""
    return _graded_once.copy(tmp_path / "course")
