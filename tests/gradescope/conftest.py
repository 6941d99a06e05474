import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
from support import grade, unavailable, write_tree

from grader.authoring.wheel import build_wheel

HERE = Path(__file__).parent
LIBRARIES = sysconfig.get_path("purelib")
WITHOUT_LANDLOCK = [sys.executable, "-c", (HERE / "without_landlock.py").read_text("utf-8")]


@pytest.fixture(scope="session")
def without_landlock():
    """What to put before a command."""
    return WITHOUT_LANDLOCK


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """What setup.sh leaves, made without a network: the wheel, and this machine's libraries."""
    folder = tmp_path_factory.mktemp("tools")
    venv.create(folder / "venv", symlinks=True)
    (libraries,) = folder.glob("venv/lib/*/site-packages")
    ZipFile(io.BytesIO(build_wheel()[1])).extractall(libraries)
    (libraries / "libraries.pth").write_text(f"{LIBRARIES}\n/opt/libraries\n", "utf-8")
    return folder


class Platform:
    """An autograder zip, unpacked into the platform's layout."""

    def __init__(self, root, tools, course, name, *options):
        self.root, self.tools = root, tools
        archive = course / "results" / f"{name}.zip"
        made = grade("gradescope", name, "--course", course, "--to", archive, *options)
        assert made.returncode == 0, made.stderr
        with ZipFile(archive) as source:
            source.extractall(root / "source")
        write_tree(root, {"submission_metadata.json": '{"assignment": {"total_points": "100.0"}}'})

    def command(self):
        return ["bash", self.root / "source" / "run_autograder"]

    def run(self, command):
        places = {"GRADESCOPE_ROOT": str(self.root), "GRADESCOPE_TOOLS": str(self.tools)}
        return subprocess.run(command, env=os.environ | places, capture_output=True, text=True)

    def submit(self, files):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        write_tree(self.root / "submission", files)
        run = self.run(self.command())
        assert run.returncode == 0, run.stderr
        return json.loads((self.root / "results" / "results.json").read_bytes())


class Container:
    """A root folder of its own, with /opt/grader and its own /tmp, and without Landlock."""

    def __init__(self, root, tools):
        self.root = root
        root.mkdir(mode=0o755)
        shutil.copytree(tools / "venv", root / "opt/grader/venv", symlinks=True)
        system = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", sys.base_prefix]
        self.folders = [path for path in dict.fromkeys(system) if os.path.isdir(path)]
        if self.run(["true"]).returncode:
            unavailable("needs root, and the right to make a mount namespace")

    def run(self, command, *, umask=0o022, env=None, scene=""):
        script = ["bash", HERE / "container.sh", self.root, scene, LIBRARIES, *self.folders, "--"]
        return subprocess.run(
            [
                *WITHOUT_LANDLOCK,
                *("unshare", "--mount", "--pid", "--fork", "--kill-child", *script),
                *("bash", "-c", f'umask {umask:o}; "$@"', "bash", *command),
            ],
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
        )


@pytest.fixture(scope="session")
def make_platform(tools, tmp_path_factory):
    # Without Landlock, the autograder would change the permissions of this machine's own /tmp.
    if grade("doctor").returncode:
        unavailable("needs a machine that can confine code")

    def make(course, name, *options):
        return Platform(tmp_path_factory.mktemp("autograder"), tools, course, name, *options)

    return make


@pytest.fixture(scope="session")
def make_container(tools, tmp_path_factory):
    return lambda: Container(tmp_path_factory.mktemp("container") / "root", tools)


@pytest.fixture(scope="session")
def make_contained_platform(make_container, tools):
    """The real layout, as root under a strict umask, where Landlock is missing."""

    def make(course, name, *options):
        container = make_container()
        platform = Platform(container.root / "autograder", tools, course, name, *options)
        platform.command = lambda: ["bash", "/autograder/source/run_autograder"]
        platform.run = lambda command: container.run(command, umask=0o077)
        return platform

    return make
