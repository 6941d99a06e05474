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
        packages = "nbgrader", "otter-grader", "ipykernel", "numpy", "matplotlib", "pytest"
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
    return folder.absolute() / "bin"


def run_peer(peer, programs, courses, notebooks, jobs, folder):
    """No peer uses several cores without Docker, so each core gets a share of the class."""
    shares = [folder / str(job) for job in range(min(jobs, len(notebooks)))]
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "OPENBLAS_NUM_THREADS": "1"}
    commands = []
    for job, share in enumerate(shares):
        courses.write(peer, share, notebooks[job :: len(shares)])
        commands.append(["env", "-C", share, programs / "python", PEER_SIDE / "drive.py", peer])
        if peer == "nbgrader":
            measure([*commands[-1], "prepare"], env=env)
    measured = measure(*commands, env=env)
    parts = [json.loads((share / "scores.json").read_text("utf-8")) for share in shares]
    return measured, {student: score for part in parts for student, score in part.items()}


def compare(ours, theirs):
    """Without stand-ins a peer takes points twice for one mistake, so those are counted apart."""
    same = twice = 0
    for result in ours:
        if abs(theirs[result.student] - result.score) < 1e-6:
            same += 1
        elif theirs[result.student] < result.score and any(e.stand_ins for e in result.exercises):
            twice += 1
    return same, twice, len(ours) - same - twice


def race(peers, programs, courses, hand_ins, jobs, folder):
    """Our runs are short, and so more at the mercy of the machine: one goes around each peer's."""

    def run_ours(path, out):
        command = [*GRADE, "run", NAME, path, "--course", ROOT, "--jobs", jobs]
        return measure([*command, "--out", folder / out])

    # Not counted: it leaves the compiled modules that the peers got from pip.
    run_ours(next(hand_ins.iterdir()), "warm")
    notebooks = sorted(hand_ins.glob("*/*.ipynb"))
    ours, theirs = [run_ours(hand_ins, "out")], {}
    for peer in peers:
        theirs[peer] = run_peer(peer, programs, courses, notebooks, jobs, folder / peer)
        ours.append(run_ours(hand_ins, f"after_{peer}"))
    times = [run.seconds for run in ours]
    seconds, results = statistics.median(times), read_results(folder / "out").submissions
    spread = f"{seconds:.2f} ({min(times):.2f} to {max(times):.2f})"
    yield "grader", spread, 1, f"{max(run.megabytes for run in ours):.0f}", "", "", ""
    for peer, (took, scores) in theirs.items():
        figures = f"{took.seconds:.2f}", f"{took.seconds / seconds:.1f}", f"{took.megabytes:.0f}"
        yield peer, *figures, *compare(results, scores)


@click.command(help=__doc__)
@click.option("--size", "sizes", type=int, multiple=True, default=[1, 300], show_default=True)
@click.option("--jobs", "job_counts", type=int, multiple=True, default=[1, os.cpu_count()])
@click.option("--peer", "peers", type=click.Choice(PEERS), multiple=True, default=PEERS)
@click.option("--demos", is_flag=True, help="Leave the handout's demo cells in the notebooks.")
@click.option("--seed", default=0, help="Of the class.")
@click.option("--home", type=Path, default=ROOT / ".venv-peers", help="The peers' environment.")
def main(sizes, job_counts, peers, demos, seed, home):
    programs = install_peers(home)
    courses = PeerCourses(load_assignment(NAME, course=ROOT))
    kind = "handout" if demos else "notebook"
    print(f"{machine()}; {len(courses.checks)} checks")
    scores = "Same score", "Lower: one mistake cost twice", "Other"
    header("Notebooks", "Workers", "Tool", "Seconds", "Times ours", "Peak MB", *scores)
    for size, jobs in ((size, jobs) for size in sizes for jobs in job_counts if jobs <= size):
        with tempfile.TemporaryDirectory() as name:
            hand_ins = write_class(Path(name) / "class", NAME, size, kind=kind, seed=seed)
            for cells in race(peers, programs, courses, hand_ins, jobs, Path(name)):
                row(size, jobs, *cells)


if __name__ == "__main__":
    main()
