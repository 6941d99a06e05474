"""Draws a plot that the student's file has not saved, by running the file in a guest."""

import contextlib
import dataclasses
import importlib.util
from collections.abc import Mapping

from msgspec.structs import replace

from grader.answers import MAX_PICTURE_BYTES, answer_digest, make_picture
from grader.assignment import Assignment
from grader.errors import UnreadableError
from grader.judge.loaded_program import LoadedProgram
from grader.result import Answer, Place
from grader.sandbox import Budget, GuestLauncher, Stopped
from grader.source import Candidate, Program, Statement, SubmissionCode, parse_cell

_MOST_FIGURES = 6
_PNG = b"\x89PNG\r\n\x1a\n"
# Runs in the guest before the answer does. A figure can still be saved after `plt.show()` has
# closed it, but not after `plt.clf()`.
_WATCH = f"""
def _watch_figures():
    import io
    from matplotlib import figure, pyplot

    pyplot.close("all")
    figures, pictures = [], []
    make, clear = figure.Figure.__init__, figure.Figure.clear

    def save(one):
        if one.axes and len(pictures) < {_MOST_FIGURES}:
            file = io.BytesIO()
            one.savefig(file, format="png", dpi=90, bbox_inches="tight")
            pictures.append(file.getvalue())

    def make_and_note(self, *args, **options):
        make(self, *args, **options)
        figures.append(self)

    def save_and_clear(self, *args, **options):
        if self in figures:
            save(self)
        return clear(self, *args, **options)

    def save_all():
        for one in figures:
            save(one)
        return pictures

    figure.Figure.__init__, figure.Figure.clear = make_and_note, save_and_clear
    return save_all

_save_figures = _watch_figures()
"""
_COLLECT = "_saved_figures = _save_figures()"


def with_drawing(
    answer: Answer,
    end: Place,
    assignment: Assignment,
    launcher: GuestLauncher,
    files: Mapping[str, bytes],
) -> Answer:
    """The answer with the figures that its code draws, or with a note on why there are none."""
    assert answer.place
    if importlib.util.find_spec("matplotlib") is None:
        return _noted(answer, "No plot was saved, and matplotlib is not installed to draw it.")
    try:
        entries = SubmissionCode(files, assignment.task, end.file).entries
    except UnreadableError as error:
        return _noted(answer, f"No plot was saved, and the code cannot be run: {error}")
    candidate = next((entry for entry in entries if entry.path == end.file), None)
    if not candidate or not (own := _statements_between(candidate, answer.place, end)):
        return _noted(answer, "No plot was saved, and the answer has no code that can be run.")
    loaded = LoadedProgram(launcher, assignment, _drawing_program(candidate.whole, own))
    pictures = tuple(make_picture("image/png", one) for one in _run(loaded, assignment))
    errors = [(s, f"{one.name}: {one.text}") for s, one in loaded.raised.items()]
    errors += [(s, f"it {why.value}") for s, why in loaded.stopped.items()]
    inside = [f" It met an error: {text[:300]}" for s, text in errors if _is_in(s, own)]
    # Such as a data file that is not there, for which the plot is empty through nobody's fault.
    above = [f" Code above it failed: {text[:300]}" for s, text in errors if not _is_in(s, own)]
    note = "No plot was saved, so the code was run" + ("." if pictures else ", and it drew none.")
    drawn = replace(answer, pictures=pictures, is_drawn=True)
    drawn = _noted(drawn, "".join([note, *inside[:1], *above[-1:]]))
    return replace(drawn, digest=answer_digest(drawn))


def _drawing_program(whole: Program, own: list[Statement]) -> Program:
    """The file up to the end of the answer, with the watch on figures around the answer."""
    watch, collect = (
        [one for one in parse_cell(code, own[0].label) if isinstance(one, Statement)]
        for code in (_WATCH, _COLLECT)
    )
    before = whole.statements[: whole.statements.index(own[0])]
    # The plot may need any of them, so none is hurried as a mere demo.
    statements = (dataclasses.replace(one, is_reached=True) for one in (*before, *watch, *own))
    return dataclasses.replace(
        whole, statements=(*statements, *collect), imports=whole.imports | {"matplotlib"}
    )


def _run(loaded: LoadedProgram, assignment: Assignment) -> list[bytes]:
    with contextlib.closing(loaded), contextlib.suppress(Stopped):
        process = loaded.process(assignment.memory_megabytes, _no_handles)
        match process.request("lookup", ("_saved_figures",), Budget(assignment.cpu_seconds)).value:
            # The student's code could have put anything there.
            case (list(saved),):
                return [one for one in saved[:_MOST_FIGURES] if _is_picture(one)]
    return []


def _is_picture(value: object) -> bool:
    return isinstance(value, bytes) and value.startswith(_PNG) and len(value) <= MAX_PICTURE_BYTES


def _is_in(statement: Statement, own: list[Statement]) -> bool:
    return any(statement.node is one.node for one in own)


def _statements_between(candidate: Candidate, start: Place, end: Place) -> list[Statement]:
    cells = enumerate(candidate.script.document.cells, start=1)
    labels = tuple(cell.label for n, cell in cells if (start.cell or 1) <= n <= (end.cell or 1))
    if start.cell is None:
        return [one for one in candidate.whole.statements if start.line <= one.line <= end.line]
    return [one for one in candidate.whole.statements if one.label.endswith(labels)]


def _noted(answer: Answer, note: str) -> Answer:
    return replace(answer, note=f"{answer.note} {note}".strip())


def _no_handles(*_: object) -> None:
    raise LookupError("No check is running.")
