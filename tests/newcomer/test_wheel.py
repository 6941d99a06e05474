"""The wheel works by itself, far from the checkout."""

import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

from by_hand import report
from hatchling.builders.wheel import WheelBuilder
from support import ROOT


def test_from_a_new_assignment_to_a_students_check(tmp_path):
    environment, course = tmp_path / "venv", tmp_path / "course"
    venv.create(environment, symlinks=True)
    [packages] = environment.glob("lib/python*/site-packages")
    # Lends the dependencies, but not their .pth files, which lead to the checkout.
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    (environment / "share").symlink_to(Path(sys.prefix, "share"))  # nbconvert's templates
    course.mkdir()

    def run(program, *arguments, cwd=course, status=0):
        command = [environment / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    run("python", "-m", "installer", "--compile-bytecode=0", wheel)
    location = run("python", "-c", "import grader; print(grader.__file__)")
    assert Path(location.strip()).is_relative_to(packages)

    run("grade", "new", "spread")
    assert "Sound: spread" in run("grade", "verify", "--seeds=1", "--jobs=1")
    shutil.rmtree(course / "assignments")
    run("grade", "build")
    table = run("grade", "run", "spread", "solutions/spread/samples", "--jobs=1")
    assert "2 / 5" in table and "5 / 5" in table
    assert "You divide by N - 1" in (course / "results/spread/index.html").read_text("utf-8")

    handout = course / "assignments/spread"
    assert "0 of 2" in run("grade", "check", cwd=handout, status=1)
    shutil.copy(course / "solutions/spread/samples/sample_right/spread.py", handout)
    assert "2 of 2" in run("grade", "check", cwd=handout)

    by_hand = report.create(tmp_path / "by_hand")
    by_hand.write(report.CLASS)
    run("grade", "run", "lab", "class", "--jobs=1", cwd=by_hand.folder, status=1)
    assert "Minus times minus is plus." in by_hand.report("ada")
