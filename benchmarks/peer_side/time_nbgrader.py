"""Has nbgrader grade the assignment of each given course, with feedback, and writes the seconds.

Its own start is left out, so that the time for a few students can be scaled to a class.
"""

import json
import os
import sys
import time
from pathlib import Path

from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde, GenerateFeedback
from traitlets.config import Config


def grade(course, student="*"):
    os.chdir(course)
    (name,) = os.listdir("source")
    api = NbGraderAPI(config=Config(CourseDirectory={"root": course}))
    if not Path("release").exists():
        assert api.generate_assignment(name)["success"]
    api.coursedir.assignment_id, api.coursedir.student_id = name, student
    started = time.perf_counter()
    for converter in Autograde, GenerateFeedback:
        converter(coursedir=api.coursedir, parent=api, force=True).start()
    seconds = time.perf_counter() - started
    with api.gradebook as book:
        scores = {one.student_id: one.score for one in book.assignment_submissions(name)}
    Path("timed.json").write_text(json.dumps({"seconds": seconds, "scores": scores}), "utf-8")


if __name__ == "__main__":
    # The first student also pays for modules and templates that are loaded on first use.
    grade(sys.argv[1], min(os.listdir(Path(sys.argv[1], "submitted"))))
    for course in sys.argv[1:]:
        grade(course)
