"""Grades one class of notebooks with grader, nbgrader, Otter and pytest, and compares them."""

import json
import os
import statistics
import subprocess
import tempfile
import venv
from pathlib import Path

import click
from classes import ROOT, write_class
from measure import GRADE, header, machine, measure, row
from peer_courses import PEER_SIDE, PeerCourses

from grader import load_assignment, read_results

NAME = "gradient_descent"
PEERS = "nbgrader", "otter", "pytest"


def install_peers(folder):
    if not folder.exists():
        venv.create(folder, with_pip=True)
        packages = "nbgrader", "otter-grader", "ipykernel", "pandas", "matplotlib", "pytest"
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
    return folder.absolute() / "bin"


def run_peer(peer, programs, courses, notebooks, folder):
    """In one process: without Docker, none of them uses several."""
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "OPENBLAS_NUM_THREADS": "1"}
    courses.write(peer, folder, notebooks)
    command = [programs / "python", PEER_SIDE / "drive.py", peer]
    if peer == "nbgrader":
        measure([*command, "prepare"], cwd=folder, env=env)
    measured = measure(command, cwd=folder, env=env)
    return measured, json.loads((folder / "scores.json").read_text("utf-8"))


def compare(ours, theirs):
    """Without stand-ins a peer takes points twice for one mistake, so those are counted apart."""
    same = twice = 0
    for result in (result for result in ours if result.student in theirs):
        if abs(theirs[result.student] - result.score) < 1e-6:
            same += 1
        elif theirs[result.student] < result.score and any(e.stand_ins for e in result.exercises):
            twice += 1
    return same, twice, len(theirs) - same - twice


class Race:
    def __init__(self, folder, hand_ins):
        self.folder, self.hand_ins = folder, hand_ins
        self.notebooks = sorted(hand_ins.glob("*/*.ipynb"))
        self.alone, self.by_default, self.on_one_core = [], [], []
        # Not counted: it leaves the compiled modules that the peers got from pip.
        self.run_ours(self.notebooks[0].parent)

    def run_ours(self, path, *start):
        self.out = tempfile.mkdtemp(dir=self.folder)
        return measure([*start, *GRADE, "run", NAME, path, "--course", ROOT, "--out", self.out])

    def time_ours(self):
        core = min(os.sched_getaffinity(0))
        self.alone.append(self.run_ours(self.notebooks[0].parent))
        self.on_one_core.append(self.run_ours(self.hand_ins, "taskset", "--cpu-list", core))
        self.by_default.append(self.run_ours(self.hand_ins))

    def time_peer(self, peer, programs, courses, part):
        """Its time for the class is worked out from its times for one notebook and for `part`."""
        (one, _), (some, scores) = (
            run_peer(peer, programs, courses, self.notebooks[:size], self.folder / f"{peer}{size}")
            for size in (1, part)
        )
        each = (some.seconds - one.seconds) / (part - 1)
        whole = one.seconds + each * (len(self.notebooks) - 1)
        return one.seconds, whole, some.megabytes, scores


def median(runs):
    return statistics.median(run.seconds for run in runs)


def with_range(runs):
    times = [run.seconds for run in runs]
    return f"{median(runs):.1f} ({min(times):.1f} to {max(times):.1f})"


def show(race, theirs, part):
    size, ours = len(race.notebooks), (race.by_default, race.on_one_core)
    ratios = "Times ours, by default", "Times ours, on one core"
    header("Tool", "Seconds for 1", f"Seconds for {size}", *ratios, "Peak MB")
    for tool, runs in zip(("grader", "grader on one core"), ours, strict=True):
        alone = f"{median(race.alone):.1f}" if runs is race.by_default else ""
        row(tool, alone, with_range(runs), "", "", f"{max(run.megabytes for run in runs):.0f}")
    for peer, (one, whole, megabytes, _) in theirs.items():
        seconds = f"{whole:.0f}" + f" (from the first {part})" * (part < size)
        ratios = (f"{whole / median(runs):.1f}" for runs in ours)
        row(peer, f"{one:.1f}", seconds, *ratios, f"{megabytes:.0f}")
    header("Tool", "Same score as ours", "Lower: one mistake cost twice", "Other")
    for peer, (*_, scores) in theirs.items():
        row(peer, *compare(read_results(race.out).submissions, scores))


@click.command(help=__doc__)
@click.option("--size", type=click.IntRange(2), default=300, show_default=True)
@click.option("--part", type=click.IntRange(2), default=10, help="How many the peers grade.")
@click.option("--peer", "peers", type=click.Choice(PEERS), multiple=True, default=PEERS)
@click.option("--demos", is_flag=True, help="Leave the handout's demo cells in the notebooks.")
@click.option("--seed", default=0, help="Of the class.")
@click.option("--home", type=Path, default=ROOT / ".venv-peers", help="The peers' environment.")
def main(size, part, peers, demos, seed, home):
    programs, part = install_peers(home), min(part, size)
    courses = PeerCourses(load_assignment(NAME, course=ROOT))
    print(f"{machine()}; {len(courses.checks)} checks")
    with tempfile.TemporaryDirectory() as name:
        kind = "handout" if demos else "notebook"
        race = Race(Path(name), write_class(Path(name) / "class", NAME, size, kind=kind, seed=seed))
        theirs = {}
        # Our runs are short, and so more at the mercy of the machine: one goes before each peer's.
        for peer in peers:
            race.time_ours()
            theirs[peer] = race.time_peer(peer, programs, courses, part)
        show(race, theirs, part)


if __name__ == "__main__":
    main()
