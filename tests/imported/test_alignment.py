"""Whatever is done to a notebook around its answers, each test runs after its own and no later."""

import json
import random

import pytest
from foreign import marked
from labs import answer, graded, id_of, text_of
from notebooks import code, markdown, notebook
from support import write_tree

from grader.assignment import load_folder
from grader.judge.imported.layout import Layout
from grader.judge.imported.outline import NotebookOutline
from grader.source import SubmissionCode

# Every answer has the same name, so only its place tells which test is about it.
ANSWERS = {"first": "result = 1", "second": "result = result + 1", "third": "result = 3 * result"}
MASTER = [marked("import math", "start", "locked")] + [
    cell
    for number, (name, text) in enumerate(ANSWERS.items())
    for cell in (
        markdown(f"Now the {name} step."),
        answer(name, text),
        graded(f"test_{name}", f"assert result == {(1, 2, 6)[number]}"),
    )
]
EDITS = {
    "add code": lambda cell: [cell, code("print(result)")],
    "add text": lambda cell: [markdown("My notes"), cell],
    "strip": lambda cell: [cell | {"metadata": {}}],
    "comment": lambda cell: [cell | {"source": f"{text_of(cell)}\n# checked"}],
    "delete": lambda cell: [cell] if text_of(cell).startswith("result") else [],
    "copy": lambda cell: [cell] if text_of(cell).startswith("result") else [cell, cell],
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    files = {
        "assignment.toml": 'seed = 1\nnotebooks = ["lab.ipynb"]',
        "lab.ipynb": notebook(*MASTER),
    }
    return load_folder(write_tree(tmp_path_factory.mktemp("course") / "solutions/lab", files))


def test_each_test_follows_its_own_answer(assignment):
    chance, outline = random.Random(0), NotebookOutline(assignment.notebooks[0], assignment)
    blank = json.loads(assignment.stub["lab.ipynb"])["cells"]
    for _ in range(500):
        cells = [cell | {"source": ANSWERS.get(id_of(cell), text_of(cell))} for cell in blank]
        for edit in chance.choices(list(EDITS.values()), k=chance.randrange(15)):
            at = chance.randrange(len(cells))
            cells[at : at + 1] = edit(cells[at])
        (entry,) = SubmissionCode({"lab.ipynb": notebook(*cells)}, assignment.task).entries
        candidate, places = Layout(outline, entry).arranged()
        for count, name in enumerate(ANSWERS, 1):
            before = candidate.script.statements[: places[f"test_{name}"]]
            answers = [one.text for one in before if "result" in one.binds]
            assert answers == [*ANSWERS.values()][:count], [(id_of(c), text_of(c)) for c in cells]
