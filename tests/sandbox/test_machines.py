"""Pythons, kernels and library folders that differ from the usual ones."""

import errno
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from courses import run_class, write_class, write_course
from environments import borrowing_environment
from support import ROOT, grade, unavailable, write_tree

MASTER = "def f(x):\n    return 2 * x  # SOLUTION"
HIDDEN = "@check('f')\ndef test_f(compare, rng):\n    compare.f(rng.normal(size=3))"


def score_deeds(folder, deeds, *options, settings="", env=None):
    course = write_course(
        folder / "course", exercises=["f"], master=MASTER, hidden=HIDDEN, settings=settings
    )
    works = {name: f"def f(x):\n    {deed}\n    return 2 * x" for name, deed in deeds.items()}
    hand_ins = write_class(folder / "class", works)
    results = run_class(course, hand_ins, tempfile.mkdtemp(dir=folder), *options, env=env)
    return {name: result["score"] for name, result in results.items()}


def customized(folder, code):
    return {"PYTHONPATH": str(write_tree(folder / "site", {"sitecustomize.py": code}))}


@pytest.mark.parametrize("file", ["courselib.py", "courselib/__init__.py", "courselib/part.py"])
def test_of_a_folder_on_pythonpath_only_the_library_is_readable(tmp_path, file):
    files = {
        file: "TWO = 2",
        "grades.csv": "ada,33",
        "answers.py": "",
        "helper.py": "",
        "helper-1.dist-info/RECORD": "helper.py,,\n",
    }
    shared = write_tree(tmp_path / "shared", files)
    module = "courselib.part" if "part" in file else "courselib"
    deeds = {
        "library": f"from {module} import TWO",
        "unlisted": f"import importlib; importlib.invalidate_caches(); __import__('{module}')",
        "installed": "import helper",
        "grades": f"open('{shared}/grades.csv').read()",
        "listing": f"import os; os.listdir('{shared}')",
        "neighbour": "import answers",
    }
    how = {"settings": 'libraries = ["courselib"]', "env": {"PYTHONPATH": str(shared)}}
    allowed = {name for name, score in score_deeds(tmp_path, deeds, **how).items() if score}
    assert allowed == {"library", "unlisted", "installed"}
    assert score_deeds(tmp_path, deeds, "--no-sandbox", **how) == dict.fromkeys(deeds, 1)


def test_a_python_without_memfd_create(tmp_path):
    env = customized(tmp_path, "import os; vars(os).pop('memfd_create', None)")
    assert score_deeds(tmp_path, {"right": "pass"}, env=env) == {"right": 1}
    assert grade("doctor", env=env).returncode == 0


def test_a_python_that_needs_ld_library_path(tmp_path):
    if not shutil.which("cc"):
        unavailable("needs a C compiler")
    python, packages = borrowing_environment(tmp_path / "venv")
    shutil.copytree(ROOT / "grader", packages / "grader")
    shutil.copytree(ROOT / "templates", packages / "grader/templates")
    # A stand-in for its program: it needs a library that only the variable leads to.
    real = python.with_name("real")
    real.symlink_to(os.path.realpath(sys.executable))
    main = f'int one(); int main(int n, char **a) {{ one(); execv("{real}", a); }}'
    sources = {"one.c": "int one() { return 1; }", "main.c": f"#include <unistd.h>\n{main}"}
    modules = write_tree(tmp_path / "modules", {**sources, "notes.txt": ""})
    python.unlink()
    steps = (
        f"cc -shared -fPIC one.c -o libone.so && cc main.c -L. -lone -o {shlex.quote(str(python))}"
    )
    subprocess.run(steps, shell=True, cwd=modules, check=True)
    assert subprocess.run([python, "-V"], capture_output=True).returncode == 127

    course = write_course(tmp_path / "course", exercises=["f"], master=MASTER, hidden=HIDDEN)
    deeds = {
        "ada": "import ctypes; ctypes.CDLL('libone.so')",
        "ben": f"open('{modules}/notes.txt')",
    }
    works = {name: f"def f(x):\n    {deed}\n    return 2 * x" for name, deed in deeds.items()}
    command = [python, "-m", "grader", "run", "demo", write_class(tmp_path / "class", works)]
    env = os.environ | {"LD_LIBRARY_PATH": str(modules)}
    for options, scores in ([], ["1 / 1", "0 / 1"]), (["--no-sandbox"], ["1 / 1", "1 / 1"]):
        out = ["--out", tempfile.mkdtemp(dir=tmp_path), *options]
        run = subprocess.run([*command, *out], cwd=course, env=env, capture_output=True, text=True)
        rows = [line for line in run.stdout.splitlines() if line.split()[:1] in (["ada"], ["ben"])]
        assert len(rows) >= 2 and all(map(str.__contains__, rows, scores)), run.stdout + run.stderr


KERNEL = """
import platform
from grader.sandbox.confining import landlock
def refuse(): raise OSError({error}, "")
landlock.abi_version = refuse
platform.release, platform.version = lambda: {release!r}, lambda: "#1 SMP"
"""


@pytest.mark.parametrize(
    ("release", "error", "advice"),
    [
        ("4.18.0-553.16.1.el8_10.x86_64", errno.ENOSYS, "9.6 on. Use a newer system"),
        ("5.14.0-427.13.1.el9_4.x86_64", errno.ENOSYS, "9.6 on. Run `dnf upgrade`"),
        ("5.14.0-570.12.1.el9_6.x86_64", errno.EPERM, "seccomp profile"),
        ("5.15.0-300.163.18.el8uek.x86_64", errno.ENOSYS, "CONFIG_SECURITY_LANDLOCK"),
        ("5.4.0-200-generic", errno.ENOSYS, "newer kernel"),
        ("4.4.0-19041-Microsoft", errno.ENOSYS, "wsl --update"),
        ("6.6.31+rpt-rpi-v8", errno.EOPNOTSUPP, "`lsm=`"),
    ],
)
def test_the_doctors_advice_fits_the_kernel(tmp_path, release, error, advice):
    said = grade("doctor", env=customized(tmp_path, KERNEL.format(release=release, error=error)))
    assert (said.returncode, said.stderr) == (1, "")
    assert advice in said.stdout
    assert ("lsm=" in said.stdout) == (error == errno.EOPNOTSUPP)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("sys.modules['_ctypes'] = None", "libffi"),
        ("sys.modules['psutil'] = None", "psutil"),
        ("import ctypes.util; ctypes.util.find_library = lambda name: None", "libseccomp2"),
        ("import tempfile; tempfile.tempdir = '/no/such/folder'", "/no/such/folder"),
        ("sys.executable = '/bin/false'", "does not start"),
    ],
)
def test_the_doctor_names_a_fault_without_a_traceback(tmp_path, fault, advice):
    said = grade("doctor", env=customized(tmp_path, f"import sys; {fault}"))
    assert (said.returncode, said.stderr) == (1, "")
    assert advice in said.stdout


IN_GVISOR = """
import os, subprocess, sys, tempfile
from pathlib import Path
from grader import Confinement, grade_submissions, load_assignment

subprocess.run([sys.executable, "-m", "grader", "doctor"])
course, hand_ins = map(Path, sys.argv[1:])
tempfile.tempdir = str(course.parent / "scratch")
for mode in Confinement.USER, Confinement.NONE:
    result = grade_submissions(load_assignment("demo", course=course), hand_ins, confinement=mode)
    print(mode, {one.student: one.score for one in result.submissions})
"""


def test_the_unprivileged_user_in_gvisor(tmp_path):
    sandboxed = ["runsc", f"--root={tmp_path}", "--network=none", "--ignore-cgroups", "do"]
    if not shutil.which("runsc") or subprocess.run([*sandboxed, "true"]).returncode:
        unavailable("needs root, and gVisor's runsc")
    deeds = {
        "network": "import socket; socket.socket()",
        "slow": "import time; time.sleep(0.4)",
        "spin": "while True: pass",
    }
    works = {name: f"def f(x):\n    {deed}\n    return 2 * x" for name, deed in deeds.items()}
    # gVisor has a /tmp of its own.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        course = write_course(folder / "course", exercises=["f"], master=MASTER, hidden=HIDDEN)
        hand_ins = write_class(folder / "class", works)
        (folder / "scratch").mkdir()
        for path in folder, folder / "scratch":
            path.chmod(0o711)
        for path in course, hand_ins:
            path.chmod(0o700)
        # Python may lie where other users cannot reach it, such as in root's home.
        places = {"python": sys.base_prefix, "site-packages": sysconfig.get_path("purelib")}
        steps = [
            f"mkdir {to}; mount -o bind,ro {shlex.quote(at)} {to}" for to, at in places.items()
        ]
        mounted = ["unshare", "--mount", "sh", "-ec", "; ".join([*steps, '"$@"']), "sh"]
        python = [
            "env",
            f"PYTHONPATH={folder}/site-packages:{ROOT}",
            f"{folder}/python/bin/python3",
        ]
        command = [*mounted, *sandboxed, *python, "-c", IN_GVISOR, course, hand_ins]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "This is gVisor" in run.stdout, run.stderr
    assert "user {'network': 0.0, 'slow': 1.0, 'spin': 0.0}" in run.stdout, run.stderr
    assert "none {'network': 1.0, 'slow': 1.0, 'spin': 0.0}" in run.stdout, run.stderr
