"""Small courses and classes that tests write for themselves."""

import json
import textwrap

from support import grade, write_tree

IMPORTS = "import numpy as np\nimport pytest\nfrom grader import *\n"


def write_course(folder, *, exercises, master, hidden, public=None, settings="", files=None):
    """A course with the one assignment `demo`."""
    contents = {
        "assignment.toml": f"seed = 7340981265\nexercises = {json.dumps(exercises)}\n{settings}",
        "demo.py": textwrap.dedent(master),
        "test_hidden.py": IMPORTS + textwrap.dedent(hidden),
        **({"test_public.py": IMPORTS + textwrap.dedent(public)} if public else {}),
        **(files or {}),
    }
    write_tree(folder / "solutions" / "demo", contents)
    return folder


def write_class(folder, scripts):
    files = {f"{student}/demo.py": textwrap.dedent(code) for student, code in scripts.items()}
    return write_tree(folder, files)


def run_class(course, hand_ins, out, *options, env=None):
    """Each student's result by their id, with `exercises` by name."""
    run = grade("run", "demo", hand_ins, "--out", out, "--json", *options, cwd=course, env=env)
    assert run.returncode in (0, 1), run.stderr
    return {
        result["student"]: result | {"exercises": {e["name"]: e for e in result["exercises"]}}
        for result in json.loads(run.stdout)["submissions"]
    }


def scores(result):
    return {name: exercise["score"] for name, exercise in result["exercises"].items()}


def outcomes(exercise):
    return {check["outcome"] for check in exercise["checks"]}
