import io
import os
import subprocess
import sys
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder
from support import ROOT, grade

from grader.authoring.wheel import build_wheel


def test_a_student_needs_only_the_zip(course, tmp_path):
    course.edit("lengths.py", "import numpy", "import sklearn.base\nimport numpy")
    assert grade("pack", "lengths", "--to", tmp_path, cwd=course.root).returncode == 0
    ZipFile(tmp_path / "lengths.zip").extractall(tmp_path / "home")
    folder, site = tmp_path / "home" / "lengths", tmp_path / "site"
    [wheel] = folder.glob("*.whl")
    instructions = (folder / "INSTALL.md").read_text("utf-8")
    assert f"pip install ./{wheel.name} scikit-learn\n" in instructions
    assert "http" not in instructions + (folder / "README.md").read_text("utf-8")

    options = ["--validate-record=all", "--no-compile-bytecode", "--prefix", site, wheel]
    subprocess.run([sys.executable, "-m", "installer", *options], check=True)
    [package] = site.rglob("site-packages/grader")
    [command] = site.rglob("bin/grade")
    environment = {**os.environ, "PYTHONPATH": str(package.parent)}

    def run(*arguments):
        return subprocess.run(
            arguments, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
        )

    where = run(sys.executable, "-c", "from grader.files import TEMPLATES; print(TEMPLATES)")
    assert where.stdout.strip() == str(package / "templates")
    assert run(command, "check").returncode == 1
    (folder / "lengths.py").write_text(course.read("lengths.py").replace("import sklearn.base", ""))
    assert run(sys.executable, "-m", "pytest").returncode == 0


def test_a_handout_that_leaks_is_not_packed(course):
    course.append("lengths.py", "# dimension = 2\n")
    done = grade("pack", "lengths", cwd=course.root)
    assert done.returncode == 2
    assert "gives away `dimension = 2`" in done.stderr
    assert not (course.root / "lengths.zip").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_leak_is_found_in_a_file_saved_on_windows(course, encoding):
    course.write({"notes.txt": "dimension = 2\r\n".encode(encoding)})
    course.append("assignment.toml", "files = ['notes.txt']\n")
    assert "notes.txt gives away" in grade("pack", "lengths", cwd=course.root).stderr


def test_the_projects_wheel_has_the_templates_and_nothing_of_the_course(tmp_path):
    [path] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    names = set(ZipFile(path).namelist())
    assert "grader/templates/scaffold/assignment/master.py.j2" in names
    assert {name.split("/")[0].split("-")[0] for name in names} == {"grader", "grader.pth"}
    contents = b"".join(ZipFile(path).read(name) for name in names)
    hidden = list(ROOT.glob("solutions/*/test_hidden.py"))
    assert hidden
    assert [test for test in hidden if test.read_bytes() in contents] == []

    name, content = build_wheel()
    assert name == os.path.basename(path)
    ours = ZipFile(io.BytesIO(content))
    assert set(ours.namelist()) == names
    [description] = (ours.read(name) for name in names if name.endswith("METADATA"))
    assert b"http" not in description
