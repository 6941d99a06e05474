"""A course with one tiny assignment, and an instructor's view of its results."""

import csv
import html
import io
import shutil
import subprocess
import zipfile

from support import GRADE, grade, write_tree

HIDDEN = "solutions/lab/test_hidden.py"
ASSIGNMENT = {
    "solutions/lab/assignment.toml": 'seed = 4839201756123\nexercises = ["double", "square"]\n',
    "solutions/lab/lab.py": """\
# %%
def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION


def square(x):
    # BEGIN SOLUTION
    return x * x
    # END SOLUTION
""",
    HIDDEN: '''\
from grader import check


@check("double", points=6)
def test_double(compare, rng):
    """A random number"""
    compare.double(rng.uniform(3, 9))


@check("square", points=4)
def test_square(compare, rng):
    """A random number"""
    compare.square(rng.uniform(3, 9))
''',
}


def solution(double="x + x", square="x ** 2"):
    return f"def double(x):\n    return {double}\n\n\ndef square(x):\n    return {square}\n"


RIGHT = solution()
HALF_RIGHT = solution(square="x ** 3")
WRONG = solution("x", "x")
# Right until the tests try a negative number.
POSITIVE_ONLY = solution(square="x * abs(x)")
CLASS = {"class/ada/lab.py": RIGHT, "class/ben/lab.py": HALF_RIGHT, "class/cy/lab.py": WRONG}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Course:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "results" / "lab"

    @classmethod
    def create(cls, folder):
        return cls(write_tree(folder, ASSIGNMENT))

    def copy(self, folder):
        return Course(shutil.copytree(self.folder, folder))

    def write(self, files):
        write_tree(self.folder, files)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write({name: text.replace(old, new)})

    def add_negative_numbers(self):
        self.edit(HIDDEN, "square(rng.uniform(3, 9))", "square(rng.uniform(-9, -3))")

    def grade(self, *arguments, status=0, env=None):
        """Run a command, and return what it printed."""
        done = grade(*arguments, cwd=self.folder, env=env)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout

    def run(self, *arguments, **options):
        return self.grade("run", "lab", "--jobs", 1, *arguments, **options)

    def start(self, *arguments, **options):
        return self.launch("run", "lab", *arguments, **options)

    def launch(self, *arguments, **options):
        return subprocess.Popen(
            [*GRADE, *map(str, arguments)],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def refused(self, *arguments):
        """Run a wrong call, and return its one line."""
        done = grade(*arguments, cwd=self.folder)
        assert (done.returncode, done.stdout) == (2, ""), done.stdout + done.stderr
        (line,) = done.stderr.splitlines()
        return line

    def rows(self):
        return {row["student"]: row for row in read_csv(self.out / "grades.csv")}

    def scores(self):
        """Each student's total, or the status where there is none."""
        rows = self.rows()
        return {
            s: float(row["total"]) if row["total"] else row["status"] for s, row in rows.items()
        }

    def report(self, student):
        return html.unescape(self.page(f"reports/{student}.html"))

    def page(self, name):
        return (self.out / name).read_text(encoding="utf-8")

    def outputs(self):
        """Every file beside the gradebook, with the time at which it was written."""
        return {
            path.relative_to(self.out).as_posix(): path.stat().st_mtime_ns
            for path in self.out.rglob("*")
            if path.is_file() and not path.name.startswith("gradebook.sqlite")
        }
