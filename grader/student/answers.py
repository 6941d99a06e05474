"""Tells a student which of the answers that a person will mark are still blank."""

from grader.answers import FoundAnswer, find_answers
from grader.assignment import Assignment
from grader.result import AnswerKind, AnswerState, HandExercise, Place
from grader.run import Work
from grader.source import TEXT_NOTEBOOKS


def summarize_answers(assignment: Assignment, work: Work, main_file: str = "") -> str:
    """Empty if nothing is marked by hand."""
    if not assignment.by_hand:
        return ""
    # The folder holds both forms of the handout, and a named file leaves out the other.
    forms = {f"{assignment.name}.py", f"{assignment.name}.ipynb"} - {work.path} if work.path else ()
    # Reading text as a notebook takes jupytext, which a student's install lacks.
    texts = {path for path in work.files if path.lower().endswith(TEXT_NOTEBOOKS)}
    left_out = {*forms, *(texts - {work.path, main_file})}
    found = find_answers(
        assignment.by_hand,
        {path: data for path, data in work.files.items() if path not in left_out},
        blanks=assignment.stub,
        given=assignment.given,
        main_file=work.path or main_file,
    )
    width = max(len(exercise.name) for exercise in assignment.by_hand)
    lines = [
        f"{exercise.name:<{width}}  {_state(exercise, found[exercise.name])}"
        for exercise in assignment.by_hand
    ]
    return "\n".join(["A person marks these, from your file as you last saved it:", *lines])


def _state(exercise: HandExercise, found: FoundAnswer) -> str:
    answer = found.answer
    if exercise.kind is AnswerKind.SUBMISSION:
        return "- is marked on all that you hand in"
    if found.is_place_empty:
        if answer.state is AnswerState.WHOLE:
            return "· still blank, unless you have answered elsewhere"
        return f"· still blank{_where(answer.place)}"
    if answer.state is AnswerState.WHOLE:
        return "? not found: keep the question, and answer right below it"
    in_notebook = answer.place is not None and answer.place.cell is not None
    if exercise.kind is AnswerKind.PLOT and in_notebook and not answer.pictures:
        return "✓ has code, but no saved plot: run the cell, and save"
    return f"✓ answered. {answer.note}" if answer.note else "✓ answered"


def _where(place: Place | None) -> str:
    """An imported exercise's name may be an id that the student never sees."""
    if place is None:
        return ""
    return f": {place.file}, " + (f"cell {place.cell}" if place.cell else f"line {place.line}")
