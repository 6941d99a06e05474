import codecs
import subprocess
import sys
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notebooks import code, markdown, notebook, old_notebook

from grader.assignment.native.percent import read_cells
from grader.errors import UnreadableError
from grader.source import Cell, SubmissionCode, Task
from grader.text import decode_text

NAMES = frozenset({"f"})
F = "def f():\n    größe = 2  # ½, “so to say”\n    return größe\n"


def read(data, path="a.ipynb", **files):
    return (
        SubmissionCode({path: data, **files}, Task(name="a", names=NAMES), path).entries[0].complete
    )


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
    "a stray character": b"x" + notebook(F),
    "jupytext's script": f"# ---\n# jupyter:\n#   a: 1\n# ---\n\n# %%\n# %time x = 1\n{F}".encode(),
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


MYST = "---\njupytext:\n  text_representation:\n    format_name: myst\n---\n"
PANDOC = "---\njupyter:\n  jupytext:\n    text_representation:\n      format_name: pandoc\n---\n"
TEXT_FORMS = {
    "a.md": f"{MYST}```{{code-cell}} ipython3\n:tags: [x]\n{F}```\n",
    "b.md": f"# Lab\n\n```python\n{F}```\n\n```text\nf = 1\n```\n",
    "c.md": f"{PANDOC}::: {{.cell .code}}\n``` python\n{F}```\n:::\n",
    "a.Rmd": f"Text\n\n```{{python echo=FALSE}}\n{F}```\n",
    "a.qmd": f"---\ntitle: Lab\n---\n\n```{{python}}\n#| echo: false\n{F}```\n",
}


@pytest.mark.parametrize("path", TEXT_FORMS)
def test_a_notebook_saved_as_text(run, path):
    assert run(read(TEXT_FORMS[path].encode(), path), "f()") == 2


def test_a_header_of_aliases_is_refused():
    rows = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12))
    text = "---\na0: &a0 1\n" + "\n".join(rows) + f"\n---\n```python\n{F}```"
    with pytest.raises(UnreadableError, match="too large"):
        read(text.encode(), "a.md")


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
    "in a function": ["def f():\n    !ls\n    x = %time 2\n    y = !ls\n    return x + len(y)"],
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
    "%%capture into a variable": ["%%capture out\nprint(2)", "f = lambda: int(out.stdout)"],
    "a magic without its sign": [
        "mkdir in",
        "env N=2",
        "import os\nf = lambda: int(os.getenv('N'))",
    ],
    "a variable with a magic's name": ["run = cd = 1\n!ls\nenv =2\nf = lambda: env * run"],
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
        "def f():\n    return get_ipython().run_line_magic('time', '2')",
        '"""Text with \\underline"""\n!pip install x\n'
        "# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# def f():\n# \n#     return 2\n",
    ],
)
def test_exported_scripts(run, script):
    assert run(read(script.encode(), "a.py"), "f()") == 2


def test_a_cell_cannot_write_outside_the_working_folder():
    assert read(
        notebook("%%writefile ../x.py\n1", "%%writefile /x.py\n1", "f = [].copy()")
    ).files.keys() == {"a.ipynb"}


@pytest.mark.parametrize(
    ("data", "place"),
    [
        (notebook(markdown(""), "\n%%time\n!ls \\\n x\ndef f():\n    1 / 0"), ("cell 2", 6)),
        (b"# %%\nx = 1\n# %%\n\ndef f():\n    1 / 0", ("a.ipynb", 6)),
        (b"x = (\n\ndef f():\n    1 / 0", ("a.ipynb", 4)),
        (b"\nget_ipython().run_cell_magic('time', '', 'def f(): 1 / 0')", ("a.ipynb", 2)),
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
from grader.source import SubmissionCode, Task
for data in b"x = (", {data!r}:
    SubmissionCode({{"a": data}}, Task(name="a", names=frozenset("x")), "a").entries[0].whole
assert not {{"nbformat", "nbconvert", "IPython", "numpy", "jupytext"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
