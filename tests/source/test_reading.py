import codecs
import subprocess
import sys
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notebooks import code, markdown, notebook, old_notebook

from grader.errors import UnreadableError
from grader.source import Cell, read_cells, read_program
from grader.text import decode_text

NAMES = frozenset({"f"})
F = "def f():\n    größe = 2  # ½, “so to say”\n    return größe\n"


def read(data, path="a.ipynb", **files):
    return read_program(path, {path: data, **files}, names=NAMES)


SAVED = {
    "plain": F.encode(),
    "byte-order mark": F.encode("utf-8-sig"),
    "CRLF": F.replace("\n", "\r\n").encode(),
    "CR": F.replace("\n", "\r").encode(),
    "UTF-16": F.encode("utf-16"),
    "UTF-16, big end": codecs.BOM_UTF16_BE + F.encode("utf-16-be"),
    "Windows": F.encode("cp1252"),
    "Shift JIS": "# 勾配、降下\nf = lambda: 2".encode("shift_jis"),
    "stale declaration": f"# coding: ascii\n{F}".encode(),
    "notebook": notebook(markdown("# Lab"), F),
    "notebook with a mark": codecs.BOM_UTF8 + notebook(F),
    "notebook in UTF-16": notebook(F).decode().encode("utf-16"),
    "notebook from Windows": notebook(F.replace("\n", "\r\n")).decode().encode("cp1252"),
    "nbformat 3": old_notebook("x = 1", F),
    "shared id": notebook(code("x = 1", id="same"), code(F, id="same")),
    "odd metadata": notebook(code(F, metadata=None, outputs=7), metadata=[], nbformat_minor="x"),
    "foreign kernel": notebook(F, metadata={"kernelspec": {"language": "R"}}),
    "future format": notebook({"cell_type": "sql", "source": None}, F, nbformat=5),
    "out of order": notebook(code("f = 1", execution_count=9), code(F, execution_count=1)),
    "NaN in an output": notebook(code(F, outputs=[{"data": float("nan")}])),
}


@pytest.mark.parametrize("path", ["a.py", "a.ipynb"])
@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_is_read_however_it_was_saved(run, data, path):
    program = read(data, path)
    assert (run(program, "f()"), program.broken) == (2, ())


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_utf8_is_never_taken_for_something_else(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\0" * 100, "is empty"),
        (notebook(F)[:-40], "cut off"),
        (b'{"cells": ' + b"[" * 100_000, "cut off"),
        (b'{"cells": [1]}', "damaged"),
        (b'{"name": 1}', "damaged"),
        (b"%PDF-1.7", "is a PDF"),
        (b"\n<!DOCTYPE html>", "is a web page"),
        (b"x = 1\n" * 200_000, "more than 1,000,000 characters"),
        (b"x\n" * 5_001, "more than 5,000 statements"),
        (b"#\n" * 50_001, "more than 50,000 lines"),
        (notebook(*[markdown("")] * 10_001), "more than 10,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_the_file_and_the_cause(data, cause):
    with pytest.raises(UnreadableError, match=f"^a.ipynb .*{cause}"):
        read(data)


def test_a_script_is_split_at_its_markers():
    script = b"x = 1\n# %% [markdown]\n# # Title\n#\n# Text\ny = 2\n\n# %%\nz = 3\n"
    assert read_cells(script, "in/a.py") == [
        Cell("code", "x = 1", "a.py"),
        Cell("markdown", "# Title\n\nText", "a.py"),
        Cell("code", "y = 2", "a.py"),
        Cell("code", "z = 3", "a.py"),
    ]


MAGICS = {
    "inline": ["%matplotlib inline\n%pip install x (\n!echo it's\npip install x\n" + F],
    "help": ["len?\n?len\n" + F],
    "continued shell line": ["!echo \\\n  more (\n" + F],
    "%time": ["%time x = 2\nf = lambda: x"],
    "%time as a value": ["x = %time 1 + 1\nf = lambda: x"],
    "%%time": ["%%time\n" + F],
    "%%capture": ["\n%%capture out\n!pip install x\n" + F],
    "%%bash": [F, "%%bash\nf=1"],
    "%%timeit": [F, "%%timeit\nf = 1"],
    "in a function": ["def f():\n    !ls\n    %time x = 2\n    y = !ls\n    return x"],
    "alone in a block": ["if True:\n    !ls\n" + F],
    "modulo": ["!ls\ndef f():\n    return (5\n    %len('abc'))"],
    "in a string": ["!ls\ndef f():\n    return len('''\n!''')"],
    "margin": ["  x = 2\n  f = lambda: x"],
    "prompts": [">>> def f():\n...     return 2"],
    "%%writefile": [
        "%%writefile own.py\nx = 1",
        "%%writefile -a own.py\n" + F,
        "from own import *",
    ],
    "%run": ["%%writefile own.py\n" + F, "%run -i own"],
    "%pylab": ["%pylab inline", "f = lambda: sqrt(np.float64(4))"],
    "%run of itself": ["%run a.ipynb\n" + F],
}


@pytest.mark.parametrize("cells", MAGICS.values(), ids=MAGICS)
def test_the_python_in_magics_runs_and_nothing_else(run, cells):
    program = read(notebook(*cells))
    assert (run(program, "f()"), program.broken) == (2, ())


@pytest.mark.parametrize(
    "script",
    [
        f"# In[1]:\nget_ipython().run_cell_magic('time', '', {'!ls' + chr(10) + F!r})\n",
        "get_ipython().system('ls')\nget_ipython().magic('time x = 2')\nf = lambda: x",
        "def f():\n    get_ipython().run_line_magic('time', 'x = 2')\n    return x",
        '"""Text with \\underline"""\n!pip install x\n'
        "# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# def f():\n# \n#     return 2\n",
    ],
)
def test_exported_scripts(run, script):
    assert run(read(script.encode(), "a.py"), "f()") == 2


def test_a_cell_cannot_write_outside_the_working_folder():
    assert read(notebook("%%writefile ../x.py\n1", "%%writefile /x.py\n1")).files == {}


@pytest.mark.parametrize(
    ("data", "place"),
    [
        (notebook(markdown(""), "\n%%time\n!ls \\\n x\ndef f():\n    1 / 0"), ("cell 2", 6)),
        (notebook("def f():\n\n    %time 1 / 0"), ("cell 1", 3)),
        (b"# %%\nx = 1\n# %%\n\ndef f():\n    1 / 0", ("a.ipynb", 6)),
        (b"x = (\n\ndef f():\n    1 / 0", ("a.ipynb", 4)),
        (b"\nget_ipython().run_cell_magic('time', '', 'def f():\\n  1 / 0')", ("a.ipynb", 2)),
    ],
)
def test_errors_point_at_the_students_line(data, place):
    namespace = {}
    exec(read(data).statements[-1].code, namespace)
    with pytest.raises(ZeroDivisionError) as raised:
        namespace["f"]()
    frame = traceback.extract_tb(raised.tb)[-1]
    assert (frame.filename, frame.lineno) == place


def test_ordinary_files_load_no_slow_library():
    data = notebook("%matplotlib inline", "%%time\nx = 1")
    script = f"""
import sys
from grader.source import read_program
read_program("a", {{"a": b"x = ("}}, names=frozenset())
read_program("a", {{"a": {data!r}}}, names=frozenset())
assert not {{"nbformat", "nbconvert", "IPython", "numpy"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
