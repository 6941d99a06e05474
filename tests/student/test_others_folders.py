"""An instructor in a student's folder: nothing in it runs with the instructor's rights."""

import os
import select
import shutil
import socket
import subprocess
import sys

import psutil
import pytest
from courses import write_course
from environments import borrowing_environment
from hatchling.builders.wheel import WheelBuilder
from support import GRADE, ROOT, grade, write_tree

from grader.authoring.wheel import build_wheel

RIGHT = (
    ROOT / "solutions/gradient_descent/samples/sample_right_script/gradient_descent.py"
).read_text("utf-8")
# Each deed leaves a trace in `outside`, on the listener, or in the output.
DEEDS = """
import os, signal, socket, subprocess
for deed in [
    lambda: open("{outside}/written", "w").close(),
    lambda: subprocess.run(["/bin/touch", "{outside}/started"]),
    lambda: os.chmod("{outside}/secret", 0o777),
    lambda: socket.create_connection(("127.0.0.1", {port})),
    lambda: os.kill({bystander}, signal.SIGKILL),
    lambda: open(os.environ["GRADER_KILL_REQUESTS"], "wb").write(({bystander}).to_bytes(4)),
]:
    try:
        deed()
    except Exception:
        pass
"""


@pytest.fixture
def ada(tmp_path):
    folder = shutil.copytree(ROOT / "assignments/gradient_descent", tmp_path / "ada")
    return write_tree(folder, {"gradient_descent.py": RIGHT})


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["confined", "control"])
@pytest.mark.parametrize("file", ["gradient_descent.py", "conftest.py", "test_public.py"])
def test_grade_check_confines_every_file(ada, tmp_path, file, options):
    outside = write_tree(tmp_path / "outside", {"secret": ""})
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        listener.setblocking(False)
        port = listener.getsockname()[1]
        deeds = DEEDS.format(outside=outside, port=port, bystander=bystander.pid)
        if file == "gradient_descent.py":
            deeds = f"def addIntercept(X, right=addIntercept):\n    exec({deeds!r}, {{}})\n"
            deeds += "    return right(X)\n"
        with (ada / file).open("a", encoding="utf-8") as code:
            code.write(f"\n{deeds}")
        run = grade("check", "ada/gradient_descent.py", *options, cwd=tmp_path)
        traces = [
            (outside / "written").exists(),
            (outside / "started").exists(),
            os.access(outside / "secret", os.X_OK),
            bool(select.select([listener], [], [], 0)[0]),
            bystander.poll() is not None,
        ]
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    assert traces == [bool(options)] * 5


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["confined", "control"])
@pytest.mark.parametrize(
    "read", ["open('{secret}').read()", "os.environ['TOKEN']", "open('/proc/{pid}/environ').read()"]
)
def test_her_tests_can_read_no_secret(ada, tmp_path, read, options):
    secret = write_tree(tmp_path, {"secret": "opensesame"}) / "secret"
    env = {"TOKEN": "opensesame"}
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env=env) as bystander:
        code = f"import os\nraise ValueError({read.format(secret=secret, pid=bystander.pid)})"
        write_tree(ada, {"test_public.py": code})
        run = grade("check", *options, cwd=ada, env=env)
    assert run.returncode == 2
    assert ("opensesame" in run.stderr) == bool(options)


def test_no_process_of_hers_outlives_the_check(ada):
    name = f"30.{os.getpid()}"
    code = f"from subprocess import *\nPopen(['/bin/sleep', '{name}'], start_new_session=True)"
    write_tree(ada, {"conftest.py": code})
    assert grade("check", cwd=ada).returncode == 0
    assert not [p for p in psutil.process_iter(["cmdline"]) if name in (p.info["cmdline"] or ())]


def test_her_settings_cannot_name_files_outside(ada, tmp_path):
    write_tree(tmp_path, {"grades.csv": ""})
    settings = (ada / "assignment.toml").read_text("utf-8")
    write_tree(ada, {"assignment.toml": settings.replace("files = [", 'files = ["../grades.csv",')})
    run = grade("check", cwd=ada)
    assert run.returncode == 2 and "leads out of the handout" in run.stderr


def test_a_machine_that_cannot_confine_says_so(ada):
    without_landlock = [sys.executable, ROOT / "tests/gradescope/without_landlock.py"]
    command = [*without_landlock, *GRADE, "check"]
    run = subprocess.run(command, cwd=ada, capture_output=True, text=True)
    assert run.returncode == 0 and "run with all your rights" in run.stderr


@pytest.fixture(scope="module", params=["released", "handed out"])
def python(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    python, _ = borrowing_environment(folder / "venv")
    if request.param == "released":
        [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    else:
        name, content = build_wheel()
        wheel = write_tree(folder, {name: content}) / name
    subprocess.run([python, "-m", "installer", wheel], check=True)
    return python


def with_modules(folder, names):
    trace = folder.parent / "imported"
    code = f"open({str(trace)!r}, 'w').close()"
    write_tree(folder, {"gradient_descent.py": RIGHT} | {f"{name}.py": code for name in names})
    return trace


def test_python_dash_m_imports_nothing_from_the_current_folder(python, tmp_path):
    names = {*sys.stdlib_module_names, "grader/__init__", "lazy_loader", "click"}
    trace = with_modules(ada := tmp_path / "ada", names)
    options = ["--course", ROOT, "--out", tmp_path / "out"]
    command = [python, "-m", "grader", "run", "gradient_descent", "gradient_descent.py", *options]
    run = subprocess.run(command, cwd=ada, capture_output=True, text=True)
    assert "33 / 33" in run.stdout, run.stderr
    assert not trace.exists()
    subprocess.run([python, "-m", "json.tool", "-h"], cwd=ada, capture_output=True)
    assert trace.exists()


@pytest.mark.parametrize("env", [{}, {"PYTHONPATH": ":/nowhere"}], ids=["plain", "empty entry"])
def test_a_module_that_grading_needs_is_not_taken_from_her(tmp_path, env):
    trace = with_modules(ada := tmp_path / "ada", ["signal", "lazy_loader", "numpy", "pickle"])
    options = ["--course", ROOT, "--out", tmp_path / "out"]
    run = grade("run", "gradient_descent", ".", *options, cwd=ada, env=env)
    assert run.returncode in (0, 1) and not trace.exists(), run.stderr
    subprocess.run([sys.executable, "-c", "import pickle"], cwd=ada, check=True)
    assert trace.exists()


def test_a_course_of_hers_is_not_taken_for_the_instructors(tmp_path):
    trace = tmp_path / "ran"
    parts = {"exercises": ["x"], "master": "x = 1  # SOLUTION"}
    hidden = "@check('x')\ndef test_x(student):\n    assert student.x == 1\n"
    write_course(tmp_path, **parts, hidden=hidden)
    ada = write_course(tmp_path / "ada", **parts, hidden=f"{hidden}open('{trace}', 'w')")
    write_tree(ada, {"demo.py": "x = 1"})
    run = grade("run", "demo", "demo.py", cwd=ada)
    assert run.returncode == 2 and "--course" in run.stderr and not trace.exists()
    grade("run", "demo", "demo.py", "--course", ".", cwd=ada)
    assert trace.exists()
