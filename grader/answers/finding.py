"""A submission's answer to each exercise that is marked by hand.

Blank answers are marked all at once and unseen. So wherever an answer could be somewhere else, the
marker gets the whole submission instead.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from grader.answers.aligning import Alignment, Stretch
from grader.answers.pictures import (
    named_pictures,
    saved_pictures,
    saved_text,
    split_inline_pictures,
    without_picture_links,
)
from grader.answers.sheets import Line, Sheet, SheetCell, read_blank, read_sheet
from grader.errors import UnreadableError
from grader.result import Answer, AnswerKind, AnswerState, HandExercise, Place
from grader.source import TEXT_NOTEBOOKS

MAX_FILES = 20
MAX_PICTURES = 12
MAX_CHARACTERS = 50_000

_NOTE_CHARACTERS = 200
_SHEETS = (".ipynb", ".py", *TEXT_NOTEBOOKS)
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex", ".txt", ".html", ".md")
_PHOTOS = (".png", ".jpg", ".jpeg", ".heic", ".svg", ".gif", ".webp")
_NO_ANSWER = re.compile(r"readme|install|timestamp|conftest|test_.*", re.IGNORECASE)
_ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")


class FoundAnswer(NamedTuple):
    answer: Answer
    # Where its last line stands, so that its code can be run.
    end: Place | None = None
    # Its place was found, and has nothing in it. The answer may still be elsewhere.
    is_place_empty: bool = False


def find_answers(
    exercises: Sequence[HandExercise],
    files: Mapping[str, bytes],
    *,
    blanks: Mapping[str, bytes],
    given: Mapping[str, bytes] = {},
    main_file: str = "",
) -> dict[str, FoundAnswer]:
    """By the exercises' names. Where several files answer, `main_file` counts."""
    own = {
        path: data
        for path, data in files.items()
        if not any(part.startswith((".", "__")) for part in path.split("/"))
        if path in blanks or data not in given.values()
    }
    finder = _Finder(exercises, own, blanks, main_file)
    return {exercise.name: finder.find(exercise) for exercise in exercises}


def moved_to(
    exercise: HandExercise, blanks: Mapping[str, bytes], others: Mapping[str, bytes]
) -> HandExercise:
    """The exercise with its place in other blank files, or with none if they lack its question."""
    blank = read_blank(exercise.file, blanks[exercise.file], ())
    for path, data in sorted(others.items()):
        alignment = Alignment(blank, read_sheet(path, data))
        stretch = alignment.stretch(exercise.cells)
        cells = {line.cell for line in (stretch.lines if stretch else ())}
        # Not the question's own cell, in which the other file may have a line more.
        cells -= {line.cell for line in alignment.lines_above(min(exercise.cells))}
        if cells:
            return replace(exercise, file=path, cells=tuple(sorted(one.number for one in cells)))
    return replace(exercise, file="", cells=())


def answer_digest(answer: Answer) -> str:
    """Spacing does not count, but for the indentation of code."""
    code = [line.rstrip() for line in answer.code.split("\n") if line.strip()]
    output = _ADDRESS.sub("", answer.output).split()
    return _digest([answer.text.split(), code, output, [one.digest for one in answer.pictures]])


class _Finder:
    def __init__(
        self,
        exercises: Sequence[HandExercise],
        files: Mapping[str, bytes],
        blanks: Mapping[str, bytes],
        main_file: str,
    ) -> None:
        self._files = files
        self._unread: list[str] = []
        in_cells = [one for one in exercises if one.cells and one.file in blanks]
        stems = {PurePosixPath(path).stem for path in blanks}
        paths = sorted(
            (path for path in files if path.lower().endswith(_SHEETS)),
            key=lambda path: (path != main_file, PurePosixPath(path).stem not in stems, path),
        )
        sheets = list(self._read(paths[:MAX_FILES] if in_cells else []))
        self._unread += paths[MAX_FILES:]
        # For each exercise, the files that have its place, the likeliest first.
        self._stretches: dict[str, list[tuple[Alignment, Stretch]]] = {}
        for file in dict.fromkeys(one.file for one in in_cells):
            here = [one for one in in_cells if one.file == file]
            blank = read_blank(file, blanks[file], tuple((one.cells[0], one.name) for one in here))
            for alignment in _likely([Alignment(blank, sheet) for sheet in sheets], main_file):
                for exercise in here:
                    if stretch := alignment.stretch(exercise.cells):
                        self._stretches.setdefault(exercise.name, []).append((alignment, stretch))

    def find(self, exercise: HandExercise) -> FoundAnswer:
        if exercise.kind is AnswerKind.SUBMISSION:
            return self._whole("")
        places = self._stretches.get(exercise.name)
        if not places:
            return self._whole("The answer's place was not found.")
        answers = [
            found
            for alignment, stretch in places
            if (found := _read_answer(exercise, alignment, stretch, self._files))
        ]
        if answers:
            return self._first_of(answers)
        alignment, stretch = places[0]
        if elsewhere := self._elsewhere(exercise, alignment):
            whole = self._whole(f"Nothing stands in the answer's place. It may be {elsewhere}.")
            return whole._replace(is_place_empty=True)
        place = _place(alignment.sheet, stretch.lines[0]) if stretch.lines else None
        blank = Answer(state=AnswerState.BLANK, digest=_digest("blank"), place=place)
        return FoundAnswer(blank, is_place_empty=True)

    def _read(self, paths: Sequence[str]) -> Iterator[Sheet]:
        for path in paths:
            try:
                yield read_sheet(path, self._files[path])
            except UnreadableError:
                self._unread += [path] * bool(self._files[path].strip())

    def _first_of(self, answers: list[FoundAnswer]) -> FoundAnswer:
        first = answers[0].answer
        if max(len(first.text), len(first.code)) > MAX_CHARACTERS:
            return self._whole("The answer is too long to be shown by itself.")
        for other, *_ in answers[1:]:
            is_same = f"{other.text}{other.code}".split() == f"{first.text}{first.code}".split()
            if other.place and not is_same:
                note = f"{other.place.file} has another answer."
                digest = _digest([first.digest, other.digest])
                return answers[0]._replace(answer=replace(first, note=note, digest=digest))
        return answers[0]

    def _elsewhere(self, exercise: HandExercise, alignment: Alignment) -> str:
        """Where the student may have answered instead, if anything suggests so."""
        sheet = alignment.sheet
        own = (line for line in alignment.blank.lines if line.cell.number in exercise.cells)
        if not any(line.cell.is_code or _is_room(line, exercise) for line in own):
            return "anywhere, since the question has no cell for it"
        stretches = [pair for pairs in self._stretches.values() for pair in pairs]
        placed = {line for _, stretch in stretches for line in stretch.lines}
        unplaced = [line for line in alignment.new_lines() if line not in placed]
        # A few words above the question are the student's name, or a note on something else.
        notes = alignment.lines_above(min(exercise.cells)).intersection(unplaced)
        if sum(len(line.text) for line in notes if not line.cell.is_code) > _NOTE_CHARACTERS:
            notes = set()
        for line in unplaced:
            is_prose = exercise.kind is AnswerKind.TEXT and not (line.cell.is_code or line in notes)
            is_plot = exercise.kind is AnswerKind.PLOT and alignment.is_new_cell(line.cell)
            if is_prose or (is_plot and any(saved_pictures(line.cell))):
                where = f"cell {line.cell.number}" if sheet.is_notebook else f"line {line.number}"
                return f"in {sheet.path}, {where}"
        read = {other.sheet.path for other, _ in stretches}
        documents = (
            path
            for path in sorted(self._files.keys() - read)
            if path.lower().endswith((*_DOCUMENTS, *_PHOTOS, *_SHEETS))
            if not _NO_ANSWER.fullmatch(PurePosixPath(path).stem)
        )
        return next((f"in {path}" for path in (*self._unread, *documents)), "")

    def _whole(self, note: str) -> FoundAnswer:
        digests = sorted(hashlib.sha256(data).hexdigest() for data in self._files.values())
        return FoundAnswer(Answer(state=AnswerState.WHOLE, digest=_digest(digests), note=note))


def _likely(alignments: list[Alignment], main_file: str) -> list[Alignment]:
    """Another notebook of the same course shares a few lines with the blank, but not many."""
    most = max((len(alignment.origins) for alignment in alignments), default=0)
    return [one for one in alignments if len(one.origins) * 2 > most or _is_meant(one, main_file)]


def _is_meant(alignment: Alignment, main_file: str) -> bool:
    own, blank = (PurePosixPath(one.path).stem for one in (alignment.sheet, alignment.blank))
    return own == blank or alignment.sheet.path == main_file


def _read_answer(
    exercise: HandExercise, alignment: Alignment, stretch: Stretch, files: Mapping[str, bytes]
) -> FoundAnswer | None:
    """None if the student has added nothing."""
    sheet = alignment.sheet
    cells = list(dict.fromkeys(line.cell for line in stretch.lines))
    pictures = [picture for cell in cells for picture in saved_pictures(cell)]
    if not pictures and all(line.is_placeholder for line in stretch.added):
        return None
    if exercise.kind is AnswerKind.PLOT and not pictures:
        # The handout's next cells may draw with what the answer defines.
        pictures = [one for cell in _code_below(sheet, cells[-1]) for one in saved_pictures(cell)]
    lines = [
        line
        for line in stretch.lines
        if not line.is_id and not line.is_placeholder
        if line not in alignment.origins or line.cell.is_code or _is_room(line, exercise)
    ]
    prose = [line for line in lines if _is_prose(line, sheet, exercise)]
    text, pasted = split_inline_pictures(_joined(prose, uncomment=not sheet.is_notebook))
    code_lines = [line for line in lines if not _is_prose(line, sheet, exercise)]
    code = _joined(code_lines)
    # A file that the code names is most likely the same picture as its saved output.
    names = text if pictures else f"{text}\n{code}"
    pictures += [*pasted, *named_pictures(names, sheet.path, files)]
    main = prose if exercise.kind is AnswerKind.TEXT else code_lines
    first = next(line for line in (*main, *lines, *stretch.lines) if line.key or line.cell.stored)
    answer = Answer(
        state=AnswerState.GIVEN,
        digest="",
        text=without_picture_links(text) if pictures else text,
        code=code,
        output="".join(part for cell in cells for part in saved_text(cell))[:MAX_CHARACTERS],
        pictures=tuple(dict.fromkeys(pictures))[:MAX_PICTURES],
        place=_place(sheet, first),
    )
    end = _place(sheet, stretch.lines[-1])
    return FoundAnswer(replace(answer, digest=answer_digest(answer)), end)


def _is_room(line: Line, exercise: HandExercise) -> bool:
    """False for a line of the question itself, which in an nbgrader task is the answer's cell."""
    is_asked = bool(line.key) and line.text.strip() in map(str.strip, exercise.prompt.split("\n"))
    return not (line.is_id or is_asked)


def _is_prose(line: Line, sheet: Sheet, exercise: HandExercise) -> bool:
    if sheet.is_notebook:
        return not line.cell.is_code
    is_comment = line.text.lstrip().startswith("#")
    # In a script, a written answer is prose however it is typed: as comments, in quotes or bare.
    return exercise.kind is AnswerKind.TEXT or (is_comment and not line.cell.is_code)


def _joined(lines: list[Line], *, uncomment: bool = False) -> str:
    cells = ("\n".join(line.text for line in same) for _, same in groupby(lines, lambda x: x.cell))
    text = "\n\n".join(cell.strip("\n") for cell in cells if cell.strip())
    if uncomment:
        text = re.sub(r"""(?m)^[ \t]*# ?|^r?(?:"{3}|'{3})|(?:"{3}|'{3})$""", "", text)
    return text.strip("\n").rstrip()


def _code_below(sheet: Sheet, last: SheetCell) -> Iterator[SheetCell]:
    for cell in dict.fromkeys(line.cell for line in sheet.lines if line.cell.number > last.number):
        if not cell.is_code:
            return
        yield cell


def _place(sheet: Sheet, line: Line) -> Place:
    cell = line.cell.number if sheet.is_notebook else None
    return Place(file=sheet.path, cell=cell, line=line.number)


def _digest(value: object) -> str:
    return hashlib.sha256(json.encode(value)).hexdigest()
