"""Whatever a file holds, the loader gives a program or a reason."""

import json

from hypothesis import given
from hypothesis import strategies as st
from notebooks import markdown, notebook

from grader.errors import UnreadableError
from grader.source import SubmissionCode, Task

LINES = """\
def f(x=[]):
    return g(x)
    !ls
    %time f = 1
class f:
@f
%%time
%%writefile own.py
%run own
%run "
f = !ls
f = ...
f: int
f += [x for x in f if (g := x)]
from own import *
from own import f
from . import *
from ..own import f
%cd ..
%%capture f
import own as f
global f
del f, f.x, f[0]
if __name__ == '__main__':
try:
except* E as f:
get_ipython().magic('')
get_ipython().run_cell_magic('time', '', 'def f(:')
f = get_ipython().run_line_magic('time', 1)
>>> f = 1
# %% [markdown]
```
'''
(
\\
\0
\f
await f()
""".strip().split("\n")
code = st.lists(st.sampled_from(LINES), max_size=8).map("\n".join)
keys = st.sampled_from(["cells", "worksheets", "cell_type", "source", "input"])
stored = st.recursive(
    st.sampled_from([None, 1, "code", "f = 1", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
)
contents = st.one_of(
    st.binary(),
    code.map(str.encode),
    st.lists(code | code.map(markdown), max_size=4).map(lambda cells: notebook(*cells)),
    stored.map(lambda cell: json.dumps({"cells": [cell]}).encode()),
)


@given(st.dictionaries(st.sampled_from(["a.py", "a.ipynb", "b.py", "own.py"]), contents))
def test_only_a_program_or_a_one_line_reason_comes_out(files):
    try:
        task = Task(name="a", names=frozenset("f"), stub={"a.py": b"f = ..."})
        candidates = list(SubmissionCode(files, task).candidates({"f"}))
    except UnreadableError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert 1 <= len(candidates) <= 8
        for program in (each for one in candidates for each in (one.short, one.whole)):
            assert program.path in {*files, "own.py"}
            assert {one.code.co_filename for one in program.statements} <= program.sources.keys()


def test_a_tangle_of_calls_is_read_without_walking_every_path():
    layers = [
        f"def f{n}{side}(x):\n    return x.{side}{n} + f{n + 1}a(x) + f{n + 1}b(x)"
        for n in range(200)
        for side in "ab"
    ]
    files = {"a.py": "\n".join(["from own import *", *layers]).encode(), "own.py": b"x = 1"}
    entry = SubmissionCode(files, Task(name="a", names=frozenset({"f0a"})), "a.py").entries[0]
    assert len(entry.reached("f0a").statements) == 399
