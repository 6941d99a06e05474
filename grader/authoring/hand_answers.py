"""`grade verify` for the exercises that are marked by hand."""

from collections.abc import Iterator

from grader.answers import find_answers
from grader.assignment import Assignment
from grader.authoring.claims import Claim
from grader.authoring.handout import handout_files
from grader.result import AnswerKind


def check_hand_answers(assignment: Assignment) -> Iterator[Claim]:
    if assignment.by_hand:
        claim = f"Each answer to mark by hand has its place ({len(assignment.by_hand)})"
        yield Claim(claim, tuple(dict.fromkeys(_problems(assignment))))


def _problems(assignment: Assignment) -> Iterator[str]:
    """Each form of the untouched handout must count as blank, and the finder must know where."""
    handout = handout_files(assignment)
    for exercise in assignment.by_hand:
        if exercise.kind is AnswerKind.SUBMISSION:
            continue
        if not exercise.cells:
            yield (
                f"The handout has no place for {exercise.name}. Give it the master's question "
                "with a cell below, or make the answer's kind `submission`."
            )
            continue
        if not exercise.prompt and not exercise.file.endswith(".ipynb"):
            yield f"{exercise.name} has no question. Put a text cell above it."
            continue
        forms = {exercise.file, exercise.file.replace(".py", ".ipynb")} & handout.keys()
        for path in sorted(forms):
            found = find_answers(assignment.by_hand, {path: handout[path]}, blanks=assignment.stub)
            if not found[exercise.name].is_place_empty:
                yield f"The untouched {path} does not count as blank for {exercise.name}."
