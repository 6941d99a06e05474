"""Makes classes of different sample submissions, from an assignment's alternatives and mistakes."""

import ast
import base64
import json
import random
from pathlib import Path

from grader import load_assignment

ROOT = Path(__file__).resolve().parent.parent
WRONG_SHARE = 0.5
LOOP_EVERY = 10
SLOW_DEMO = """
import matplotlib.pyplot as plt
surface = [[sum(a * b * k for k in range(200)) for a in range(300)] for b in range(300)]
plt.contourf(surface)
plt.savefig("surface.png")
"""
# The first repeats itself, as a loop does whose counter was forgotten. The second never does.
LOOPS = {
    "stuck": "    step = total = 0\n    while step < 10:\n        total += step\n",
    "runaway": "    step = 1\n    while step != 0:\n        step += 1\n",
    "slow": "    step = 0\n    while step < 5_000_000:\n        step += 1\n",
}


def definitions(source):
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}


def usable_variants(assignment, variants):
    """For each exercise, those that could stand in a notebook as they are."""
    found = {}
    for variant in variants:
        tree = ast.parse(variant.path.read_text("utf-8"))
        if not (node := definitions(ast.unparse(tree)).get(variant.name)):
            continue
        node.name, node.decorator_list = variant.exercise, []
        local = {
            getattr(top, "name", None) or alias.asname or alias.name
            for top in tree.body
            for alias in getattr(top, "names", [None])
            if alias or hasattr(top, "name")
        }
        used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        earlier = assignment.exercises[: assignment.exercises.index(variant.exercise)]
        if ast.get_docstring(node):
            del node.body[0]
        if used & local <= {"np", *earlier} and "while " not in ast.unparse(node):
            found.setdefault(variant.exercise, []).append(ast.unparse(node))
    return found


class Author:
    """Writes the cells of one student after another."""

    def __init__(self, name, seed, course=ROOT):
        assignment = load_assignment(name, course=course)
        self.random = random.Random(seed)
        self.exercises = assignment.exercises
        self.right = usable_variants(assignment, assignment.alternatives)
        self.wrong = usable_variants(assignment, assignment.mistakes)
        self.solution = ast.parse(assignment.solution[f"{name}.py"]).body

    def cells(self, number, *, demos=False, loop=None):
        functions = [node.name for node in self.solution if isinstance(node, ast.FunctionDef)]
        slips = self.random.choice([1, 1, 2]) * (self.random.random() < WRONG_SHARE)
        fallible = [name for name in functions if name in self.wrong]
        wrong = self.random.sample(fallible, min(slips, len(fallible)))
        # Not by chance, so that the class is otherwise the same with and without loops.
        looping = functions[number // LOOP_EVERY % len(functions)] if loop else None
        for node in self.solution:
            code = ast.unparse(node)
            if isinstance(node, ast.FunctionDef):
                options = [code, *self.right.get(node.name, [])]
                code = self.random.choice(self.wrong[node.name] if node.name in wrong else options)
                head, _, body = code.partition("\n")
                start = LOOPS[loop] if node.name == looping else ""
                # No two students share a function, so nothing can be remembered from another.
                yield f"{head}\n    sample_{number} = {self.random.random()}\n{start}{body}"
            elif demos or code == "import numpy as np" or is_answer(node):
                yield code


def is_answer(node):
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)


def code_cell(source, outputs=(), **metadata):
    fields = {"metadata": metadata, "execution_count": None, "outputs": list(outputs)}
    return {"cell_type": "code", "source": source, **fields}


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [cell | {"id": f"c{number}"} for number, cell in enumerate(cells)]
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    )


def heavy_notebook(cells, chance):
    """As real ones are: magics, 200 KB of saved plots, top-level plotting and a slow demo."""
    picture = {"image/png": base64.b64encode(chance.randbytes(150_000)).decode()}
    saved = [{"output_type": "display_data", "metadata": {}, "data": picture}]
    start = code_cell("%matplotlib inline\n%load_ext autoreload\n%pip install tqdm")
    return notebook([start, *map(code_cell, cells), code_cell(f"%%time{SLOW_DEMO}", saved)])


def write_class(folder, name, size, *, kind="notebook", seed=0, loop=None, course=ROOT):
    """`kind` is script, notebook (the answers alone), handout (with its demos) or heavy.

    One student in ten gets the `loop` of that name.
    """
    author, demos = Author(name, seed, course), kind in ("handout", "heavy")
    for number in range(size):
        cells = list(author.cells(number, demos=demos, loop=None if number % LOOP_EVERY else loop))
        if kind == "script":
            text = "\n\n".join(cells)
        elif kind == "heavy":
            text = heavy_notebook(cells, random.Random(number))
        else:
            text = notebook(map(code_cell, cells))
        path = folder / f"sample_{number:05}" / f"{name}.{'py' if kind == 'script' else 'ipynb'}"
        path.parent.mkdir(parents=True)
        path.write_text(text, "utf-8")
    return folder
