"""Times each way of using the grader, beside a yardstick from the same run."""

import shutil
import sys
import tempfile
from pathlib import Path

import click
from classes import ROOT, write_class
from measure import GRADE, busy_cores, header, machine, measure, row

from grader import load_assignment, read_results
from grader.assignment import assignment_names
from grader.files import write_whole

NAME = "gradient_descent"
PARTS = "classes", "trouble", "traffic", "commands", "sizes"
API = """
import sys, grader
grader.grade_submissions(grader.load_assignment(sys.argv[1]), sys.argv[2])
"""
WORKERS = """
import pathlib, sys, grader
from grader.run import Graders, Work
paths = pathlib.Path(sys.argv[2]).glob("*/*")
feedback = sys.argv[3] == "True"
works = (Work(student=str(p), files={p.name: p.read_bytes()}, feedback=feedback) for p in paths)
with Graders(grader.load_assignment(sys.argv[1])) as graders:
    list(graders.grade(works))
"""


TRAFFIC = {
    "assignment.toml": 'seed = 1\nexercises = ["apply"]\ncpu_seconds = 20',
    "traffic.py": """
def apply(f, x, times):
    # BEGIN SOLUTION
    for _ in range(times):
        x = f(x)
    return x
    # END SOLUTION
""",
    "test_hidden.py": """
from grader import check
@check("apply")
def test_apply(compare, rng):
    compare.apply(abs, rng.random({size}), {times})
""",
}


class Timings:
    def __init__(self, folder, size, seed):
        self.folder, self.size, self.seed = folder, size, seed
        self.usual = self.make_class(size)
        # Not shown: it leaves the compiled modules that a user has from their first run.
        self.run(self.make_class(1))
        self.first = self.run(self.usual, out=folder / "first")

    def make_class(self, size, name=NAME, **options):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        return write_class(folder, name, size, seed=self.seed, **options)

    def run(self, hand_ins, *options, name=NAME, out=None):
        out = out or tempfile.mkdtemp(dir=self.folder)
        return measure([*GRADE, "run", name, hand_ins, "--out", out, *options], cwd=ROOT)

    def show(self, what, measured, size=None):
        each = f"{1000 * measured.seconds / size:.1f}" if size else ""
        ratio = f"{measured.seconds / self.first.seconds:.2f}"
        memory = f"{measured.main_megabytes:.0f}" if measured.main_megabytes else ""
        row(what, f"{measured.seconds:.2f}", each, ratio, memory)

    def classes(self):
        size = self.size
        results = read_results(self.folder / "first").submissions
        wrong = sum(result.score < result.max_score for result in results)
        self.show(f"{size} notebooks, {wrong} of them wrong: the yardstick", self.first, size)
        self.show("again, nothing changed", self.run(self.usual, out=self.folder / "first"), size)
        self.show("on one worker", self.run(self.usual, "--jobs", 1), size)
        self.show("as scripts", self.run(self.make_class(size, kind="script")), size)
        self.show("as heavy notebooks", self.run(self.make_class(size, kind="heavy")), size)
        for name in assignment_names(ROOT):
            if name != NAME:
                self.show(f"`{name}`", self.run(self.make_class(size, name), name=name), size)
        python = [sys.executable, "-c"]
        self.show("Python API", measure([*python, API, NAME, self.usual], cwd=ROOT), size)
        for feedback in True, False:
            took = measure([*python, WORKERS, NAME, self.usual, feedback], cwd=ROOT)
            self.show(f"workers alone, {'with' if feedback else 'without'} feedback", took, size)

    def trouble(self):
        limit = load_assignment(NAME, course=ROOT).cpu_seconds
        endless = self.run(self.make_class(self.size, endless_share=0.1))
        self.show(f"one in ten endless, at a limit of {limit:g} s", endless, self.size)
        with busy_cores():
            self.show("all cores busy", self.run(self.usual, out=self.folder / "busy"), self.size)
        calm, busy = (read_results(self.folder / out).submissions for out in ("first", "busy"))
        changed = sum(one.score != other.score for one, other in zip(calm, busy, strict=True))
        row("grades that changed when busy", changed, "", "", "")

    def commands(self):
        course = self.folder / "course"
        for name in "solutions", "assignments":
            shutil.copytree(ROOT / name, course / name)
        handout = shutil.copytree(ROOT / "assignments" / NAME, self.folder / "handout")
        shutil.copy(next(self.make_class(1, kind="heavy").glob("*/*")), handout)
        self.show("`grade check`", measure([*GRADE, "check"], cwd=handout))
        out = "--out", self.folder / "first"
        for command in ["--help"], ["build"], ["verify", NAME], ["export", "xlsx"], ["report"]:
            options = out if command[0] in ("export", "report") else ()
            self.show(
                f"`grade {' '.join(command)}`", measure([*GRADE, *command, *options], cwd=course)
            )

    def traffic(self):
        size = max(1, self.size // 10)
        for what, numbers, times in (
            ("40 MB there and back", 5 * 10**6, 0),
            ("10,000 callbacks", 3, 10**4),
        ):
            course = Path(tempfile.mkdtemp(dir=self.folder))
            for name, text in TRAFFIC.items():
                write_whole(
                    course / "solutions/traffic" / name, text.format(size=numbers, times=times)
                )
            for number in range(size):
                write_whole(course / f"class/s{number}/traffic.py", TRAFFIC["traffic.py"])
            took = self.run(course / "class", "--course", course, name="traffic")
            self.show(f"{size} scripts, {what} each", took, size)

    def sizes(self, sizes):
        for size in sizes:
            self.show(f"{size:,} notebook{'s' * (size > 1)}", self.run(self.make_class(size)), size)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--size", default=300, help="Of the usual class.")
@click.option("--sizes", default="1,30,1000,3000,10000", show_default=True)
@click.option("--seed", default=0, help="Of the classes.")
def main(parts, size, sizes, seed):
    print(machine())
    header("What", "Seconds", "ms each", "Times the yardstick", "Main process, MB")
    with tempfile.TemporaryDirectory() as folder:
        timings = Timings(Path(folder), size, seed)
        for part in parts or PARTS:
            arguments = [map(int, sizes.split(","))] if part == "sizes" else []
            getattr(timings, part)(*arguments)


if __name__ == "__main__":
    main()
