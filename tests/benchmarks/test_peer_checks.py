"""The peers are timed on our checks, so these have to work on their side."""

import subprocess
import sys

from support import ROOT

SCRIPT = """
import pathlib, runpy, sys, os
sys.path.insert(0, sys.argv[1])
from classes import ROOT, write_class
from peer_courses import PEER_SIDE, PeerCourses
from peers import NAME, compare
from grader import grade_submissions, load_assignment

assignment, hand_ins = load_assignment(NAME, course=ROOT), pathlib.Path("class").absolute()
write_class(hand_ins, NAME, 3, seed=5)
ours = grade_submissions(assignment, hand_ins, jobs=1).submissions
PeerCourses(assignment).write("pytest", pathlib.Path("peer"), sorted(hand_ins.glob("*/*")))
os.chdir("peer")
theirs = runpy.run_path(PEER_SIDE / "drive.py")["pytest"]()
print(compare(ours, theirs), len({r.score for r in ours}))
"""


def test_a_peer_gives_the_scores_that_we_give(tmp_path):
    command = [sys.executable, "-c", SCRIPT, ROOT / "benchmarks"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout == "(3, 0, 0) 2\n", done.stderr
