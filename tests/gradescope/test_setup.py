"""setup.sh on each family of images, with stand-ins for all that would install something."""

import shutil
import subprocess
from zipfile import ZipFile

import pytest
from gradebook.classroom import Course

# Each notes how it was called, and leaves the next one where the real program would.
STAND_IN = """#!/bin/sh
echo "${0##*/} $*" >>"$CALLS"
case "$*" in
*"uv>="*) mkdir -p "$GRADESCOPE_TOOLS/uv/bin"; cp "$0" "$GRADESCOPE_TOOLS/uv/bin/uv" ;;
venv*) mkdir -p "$GRADESCOPE_TOOLS/venv/bin"; cp "$0" "$GRADESCOPE_TOOLS/venv/bin/python" ;;
esac
"""


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    course = Course.create(tmp_path_factory.mktemp("course"))
    course.grade("gradescope", "lab")
    with ZipFile(course.folder / "results/lab-autograder.zip") as archive:
        return archive.extract("setup.sh", course.folder)


def build(script, folder, *installers):
    programs = folder / "bin"
    programs.mkdir()
    for name in "mkdir", "chmod", "cp", "rm":
        (programs / name).symlink_to(shutil.which(name))
    for name in "python3", *installers:
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    places = {"PATH": programs, "CALLS": folder / "calls", "GRADESCOPE_TOOLS": folder / "tools"}
    return subprocess.run(
        [shutil.which("bash"), script], env=places, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("installer", "package"),
    [("apt-get", "libseccomp2"), ("dnf", "libseccomp"), ("microdnf", "libseccomp")],
)
def test_the_images_own_installer_is_used(script, tmp_path, installer, package):
    built = build(script, tmp_path, installer)
    assert built.returncode == 0, built.stderr
    calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
    assert any(call[:2] == [installer, "install"] and package in call for call in calls)
    assert calls[-1] == ["python", "-I", "-m", "grader.gradescope", "prove", "/autograder"]


def test_an_image_without_an_installer_is_refused(script, tmp_path):
    built = build(script, tmp_path)
    assert built.returncode == 1 and "Choose Ubuntu, Fedora or Rocky" in built.stderr
