import pytest
from notebooks import markdown, notebook

from grader.errors import UnreadableError
from grader.source import SubmissionCode, Task

STUB = "def cost(x):\n    raise NotImplementedError\ndef step(x):\n    x = 1\n    ...\n"
MODULE_STUB = "def layer(x):\n    raise NotImplementedError\n"
WORK, OTHER = "def cost(x=0):\n    return 1\n", "def cost(x=0):\n    return 2\n"
PLOTS = "def cost(x):\n    return 3\n"
TASK = Task(
    name="lab",
    names=frozenset({"cost", "step", "layer"}),
    stub={"lab.py": STUB.encode(), "net/layers.py": MODULE_STUB.encode()},
    given={"net/layers.py": MODULE_STUB.encode(), "plots.py": PLOTS.encode(), "y.csv": b"1"},
)


def find(files, name="cost"):
    files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    return list(SubmissionCode(files, TASK).candidates({name}))


# The files that must be tried come first, in order and with their number.
CHOICES = {
    "renamed": (1, {"a/b/HW1.PY": WORK, "notes.py": "x = 1", "a/__init__.py": ""}),
    "copy of a download": (1, {"lab (1).ipynb": notebook(WORK), "lab.ipynb": notebook(STUB)}),
    "notebook as JSON": (1, {"x.json": notebook(WORK), "data.json": '{"metadata": 1}'}),
    "notebook as text": (1, {"lab.ipynb.txt": notebook(WORK)}),
    "script as text": (1, {"answers.txt": WORK, "README.md": f"```python\n{OTHER}```"}),
    "clutter": (
        1,
        {
            "x.py": WORK,
            "__MACOSX/x.py": OTHER,
            "._x.py": OTHER,
            ".ipynb_checkpoints/lab.py": OTHER,
            "env/pyvenv.cfg": "",
            "env/bin/lab.py": OTHER,
            "test_public.py": "from x import *\ncost = 3",
            "plots.py": PLOTS,
        },
    ),
    "named like a test": (1, {"gd_test.py": WORK, "lab.py": STUB}),
    "both have work": (2, {"lab.ipynb": notebook(WORK), "old.py": OTHER}),
    "script is the stub": (1, {"lab.ipynb": notebook(WORK), "lab.py": STUB + "print(1)"}),
    "notebook is the stub": (1, {"lab.py": WORK, "lab.ipynb": notebook(STUB)}),
    "own name first": (2, {"in/Lab.py": WORK, "backup.py": OTHER}),
    "more answers first": (2, {"new.py": WORK + "step = 1", "lab.py": OTHER}),
    "same code": (1, {"a.py": WORK, "copy.py": f"# Copy\n{WORK}print(cost())"}),
    "only the stub": (1, {"lab.py": STUB}),
    "nothing graded": (1, {"lab.py": "print(1)", "other.py": "x = 1"}),
    "only broken work": (1, {"x.py": "def cost(:", "lab.py": STUB}),
    "only misplaced work": (1, {"lab.ipynb": notebook(STUB, markdown(WORK))}),
    "answers in a module": (1, {"own.py": WORK, "lab.ipynb": notebook("from own import *")}),
    "a demo imports it": (1, {"own.py": WORK, "demo.py": "from own import cost\ncost()"}),
    "a driver alters it": (2, {"own.py": WORK, "run.py": "from own import cost\ncost.n = 1"}),
    "a changed handed-out module": (1, {"plots.py": WORK, "lab.py": STUB}),
}


@pytest.mark.parametrize(("count", "files"), CHOICES.values(), ids=CHOICES)
def test_the_likeliest_files_are_tried(count, files):
    assert [candidate.path for candidate in find(files)] == list(files)[:count]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no files"),
        ({"lab.pdf": "%PDF-1.4"}, "only lab.pdf"),
        ({"x.py": ""}, "x.py is empty"),
        ({f"{n}.py": WORK for n in range(501)}, "more than 500 files"),
    ],
)
def test_nothing_to_grade(files, cause):
    with pytest.raises(UnreadableError, match=cause):
        find(files)


def test_the_folder_keeps_its_shape_and_gets_what_was_handed_out():
    own = {"in/lab.py": WORK, "in/y.csv": "2", "src/plots.py": "", "elsewhere.csv": "2"}
    program = find(own)[0].whole
    assert program.home == "in"
    assert program.files.keys() == own.keys() - {"in/y.csv"}
    assert program.links == {"in/net/layers.py": "net/layers.py", "in/y.csv": "y.csv"}


@pytest.mark.parametrize("path", ["hw 1.0/net/layers.py", "layers.py"])
def test_a_module_of_a_handed_out_package_finds_its_place(path):
    program = find({path: "def layer(x):\n    return 2"}, "layer")[0].whole
    assert program.path == f"{program.home}/net/layers.py".lstrip("/")


def test_a_whole_repository_is_searched():
    others = {f"other/{n}.py": "x = 1" for n in range(600)}
    [candidate] = find({**others, "week2/mine.py": WORK.encode("utf-16")})
    assert candidate.path == "week2/mine.py"
