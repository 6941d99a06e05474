import pytest
from notebooks import markdown, notebook

from grader.errors import AmbiguousError, UnreadableError
from grader.source import find_programs

STUB = "def cost():\n    raise NotImplementedError\ndef step():\n    x = 1\n    ...\n"
MODULE_STUB = "def layer():\n    raise NotImplementedError\n"
WORK, OTHER = "def cost():\n    return 1\n", "def cost():\n    return 2\n"
CUT_OFF = notebook(WORK)[:-30]


def find(files, main=STUB):
    stub = {"lab.py": main.encode(), "layers.py": MODULE_STUB.encode()}
    return find_programs(
        {path: data.encode() if isinstance(data, str) else data for path, data in files.items()},
        name="lab",
        names=frozenset({"cost", "step", "layer"}),
        stub=stub,
        given={"layers.py": stub["layers.py"], "plots.py": OTHER.encode()},
    )


# The files that must be chosen come first, with their number.
CHOICES = {
    "renamed": (1, {"a/b/HW1.PY": WORK, "notes.py": "x = 1", "a/__init__.py": ""}),
    "copy of a download": (1, {"lab (1).ipynb": notebook(WORK), "lab.ipynb": notebook(STUB)}),
    "notebook as JSON": (1, {"x.json": notebook(WORK), "data.json": '{"metadata": 1}'}),
    "notebook as text": (1, {"lab.ipynb.txt": notebook(WORK)}),
    "script as text": (1, {"answers.txt": WORK, "README.md": OTHER}),
    "clutter": (
        1,
        {
            "x.py": WORK,
            "__MACOSX/x.py": OTHER,
            "._x.py": OTHER,
            ".ipynb_checkpoints/lab.py": OTHER,
            "env/pyvenv.cfg": "",
            "env/bin/lab.py": OTHER,
            "test_public.py": OTHER,
            "plots.py": OTHER,
        },
    ),
    "both have work": (2, {"lab.ipynb": notebook(WORK), "old.py": OTHER}),
    "script is the stub": (1, {"lab.ipynb": notebook(WORK), "lab.py": STUB + "print(1)"}),
    "notebook is the stub": (1, {"lab.py": WORK, "lab.ipynb": notebook(STUB)}),
    "own name wins": (1, {"in/Lab.py": WORK, "backup.py": OTHER}),
    "same code": (1, {"a.py": WORK, "copy.py": f"# Copy\n{WORK}print(cost())"}),
    "only the stub": (1, {"lab.py": STUB}),
    "nothing graded": (1, {"lab.py": "print(1)", "other.py": "x = 1"}),
    "only broken work": (1, {"x.py": "def cost(:", "lab.py": STUB}),
    "only misplaced work": (1, {"lab.ipynb": notebook(STUB, markdown(WORK)), "lab.py": STUB}),
    "answers in a module": (1, {"lab.ipynb": notebook("from own import *"), "own.py": WORK}),
    "main file and module": (1, {"b.py": "from a import cost\nstep = len", "a.py": WORK}),
    "a demo imports it": (1, {"own.py": WORK, "demo.py": "from own import cost\ncost()"}),
    "further stub": (1, {"x.py": "from layers import *", "layers.py": "layer = len"}),
}


@pytest.mark.parametrize(("count", "files"), CHOICES.values(), ids=CHOICES)
def test_the_right_files_are_chosen(count, files):
    assert [program.path for program in find(files)] == list(files)[:count]


def test_a_tie_names_the_files():
    with pytest.raises(AmbiguousError, match=r"a/lab\.py, b/lab\.py\."):
        find({"a/lab.py": WORK, "b/lab.py": OTHER, "c.py": WORK})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no files"),
        ({"lab.pdf": "%PDF-1.4"}, "only lab.pdf"),
        ({"x.py": ""}, "x.py is empty"),
        ({"lab.ipynb": "", "lab.py": STUB}, "lab.ipynb is empty"),
        ({"Untitled.ipynb": CUT_OFF, "lab.py": STUB}, "Untitled.ipynb .* cut off"),
        ({"other.py": "def sort(): ..."}, "Nothing that lab asks for is defined in other.py"),
        ({f"{n}.py": WORK for n in range(501)}, "more than 500 files"),
    ],
)
def test_no_silent_zero(files, cause):
    with pytest.raises(UnreadableError, match=cause):
        find(files)


def test_work_beside_a_damaged_file_is_graded_with_a_word_about_it():
    [program] = find({"lab.ipynb": CUT_OFF, "lab.py": WORK})
    assert "cut off" in program.unread[0]


def test_the_working_folder_is_the_graded_files_own():
    [program] = find({"in/lab.py": WORK, "in/data/x.csv": "1", "elsewhere.csv": "2"})
    assert program.files == {"data/x.csv": b"1"}


def test_a_further_stub_handed_in_alone(run):
    [program] = find({"in/layers.py": "def layer():\n    return 2"}, main="from layers import *")
    assert run(program, "layer()") == 2


def test_a_whole_repository_is_searched():
    others = {f"other/{n}.py": "x = 1" for n in range(600)}
    [program] = find({**others, "week2/mine.py": WORK.encode("utf-16")})
    assert program.path == "week2/mine.py"
