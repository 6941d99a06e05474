"""`python -m grader.gradescope prove|grade ROOT`, as setup.sh and run_autograder call it."""

import sys
import traceback
from pathlib import Path

from grader.errors import GraderError
from grader.files import write_whole
from grader.gradescope import results
from grader.gradescope.autograder import Autograder
from grader.gradescope.layout import Layout
from grader.result import Status


def main(task: str, root: str) -> None:
    layout = Layout(Path(root).resolve())
    if task == "prove":
        try:
            print(Autograder(layout).prove())
        except GraderError as error:
            sys.exit(f"Error: {error}")
        return
    try:
        content = Autograder(layout).grade_submission()
    except Exception as error:
        reason = str(error) if isinstance(error, GraderError) else traceback.format_exc()
        record = results.for_instructor([reason], status=Status.GRADER_ERROR)
        content = results.not_graded(results.OUR_FAULT, record)
    write_whole(layout.results / "results.json", content)


if __name__ == "__main__":
    main(*sys.argv[1:])
