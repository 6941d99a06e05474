"""A sample nbgrader source, and students' notebooks made from its handout."""

import copy
import json

from foreign import marked
from notebooks import code, markdown, notebook
from support import grade, write_tree


def answer(id, text):
    return marked(text, id, "solution")


def graded(id, text, points=1):
    return marked(text, id, "grade", "locked", points=points)


def function(head, *body):
    lines = "### BEGIN SOLUTION", *body, "### END SOLUTION"
    return "\n    ".join([f"def {head}:", *lines])


def hidden(*lines):
    return "\n".join(["### BEGIN HIDDEN TESTS", *lines, "### END HIDDEN TESTS"])


class Lab:
    """An imported assignment of one notebook."""

    def __init__(self, folder, cells, *, name="lab", files=None, settings=None):
        self.name, self.folder, self.course = name, folder, folder / "course"
        write_tree(folder / name, {f"{name}.ipynb": notebook(*cells), **(files or {})})
        self.course.mkdir()
        done = grade("import", folder / name, cwd=self.course)
        assert done.returncode == 0, done.stderr
        assert "the solution fails" not in done.stdout, done.stdout
        self.set(cpu_seconds=1, **(settings or {}))
        self.master = cells
        self.blank = json.loads((self.course / f"assignments/{name}/{name}.ipynb").read_bytes())[
            "cells"
        ]

    def set(self, **settings):
        path = self.course / f"solutions/{self.name}/assignment.toml"
        lines = path.read_text("utf-8").splitlines()
        kept = [line for line in lines if line.partition(" =")[0] not in settings]
        path.write_text("\n".join([*(f"{k} = {v!r}" for k, v in settings.items()), *kept]), "utf-8")

    def solved(self, **texts):
        """The handout's cells, with the solution or else the given text in each cell of that id."""
        answers = {
            id_of(cell): "".join(cell["source"])
            for cell in self.master
            if id_of(cell) and cell["metadata"]["nbgrader"]["solution"]
        }
        cells = copy.deepcopy(self.blank)
        for cell in cells:
            if (text := (answers | texts).get(id_of(cell))) is not None:
                cell["source"] = text
        return cells

    def run(self, students, *options):
        """Each student's result, with `exercises` by name. A student has cells, or else files."""
        files = {
            f"{student}/{name}": content
            for student, work in students.items()
            for name, content in (
                work if isinstance(work, dict) else {"lab.ipynb": notebook(*work)}
            ).items()
        }
        hand_ins, out = write_tree(self.folder / "class", files), self.folder / "out"
        done = grade("run", "lab", hand_ins, "--out", out, "--json", *options, cwd=self.course)
        assert done.returncode in (0, 1), done.stderr
        return {
            one["student"]: one | {"exercises": {e["name"]: e for e in one["exercises"]}}
            for one in json.loads(done.stdout)["submissions"]
        }


def id_of(cell):
    return "" if isinstance(cell, str) else cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def position(cells, id):
    return next(number for number, cell in enumerate(cells) if id_of(cell) == id)


def inserted(cells, id, *new, below=False):
    at = position(cells, id) + below
    return [*cells[:at], *(code(one) if isinstance(one, str) else one for one in new), *cells[at:]]


def stripped(cells):
    return [markdown(c["source"]) if c["cell_type"] != "code" else code(text_of(c)) for c in cells]


def text_of(cell):
    return "".join(cell["source"])


def messages(exercise):
    return "\n".join(check["message"] for check in exercise["checks"])
