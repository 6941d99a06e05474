import pytest
from hypothesis import given
from hypothesis import strategies as st
from notebooks import notebook

from grader.source import SubmissionCode, Task

NAMES = frozenset({"before", "f", "after"})
BEFORE = 'import math\ndef before():\n    """Doc."""\n    return math.floor(1.5)\n'
AFTER = 'def after():\n    """It\'s\n    more."""\n    return [\n2][0]\n'


def read(text, save=str.encode, **files):
    return SubmissionCode(
        {"a.py": save(text), **files}, Task(name="a", names=NAMES), "a.py"
    ).entries[0]


FAULTS = {
    "open bracket": "def f():\n    return (1 +\n",
    "stray bracket": "def f():\n    return 1)\n",
    "open string": "def f():\n    return 'a\n",
    "open docstring": 'def f():\n    """Doc\n    return 1\n',
    "no colon": "def f()\n    return 1\n",
    "open signature": "def f(a,\n    return 1\n",
    "indentation": "def f():\n    x = 1\n      return x\n",
    "unindent": "def f():\n    x = 1\n  return x\n",
    "tabs": "def f():\n        x = 1\n\treturn x\n",
    "empty body": "def f():\n    # later\n",
    "return outside": "def f():\n    x = 1\nreturn x\n",
    "line fell out": "def f():\n    x = 1\ny = 2\n    return x\n",
    "NUL": "def f():\n    return\0 1\n",
    "Python 2": "def f():\n    print 'a'\n",
    "curly quotes": "f = “a”\n",
    "no value": "f =\n",
    "decorated": "@staticmethod\ndef f():\n    return (\n",
    "only the compiler sees it": "def f(a, a):\n    break\n",
    "brackets": "f = " + "(" * 5000 + ")" * 5000 + "\n",
    "signs": "f = " + "-" * 50_000 + "1\n",
    "long sum": "f = " + "1 + " * 50_000 + "1\n",
    "long number": "f = " + "1" * 5000 + "\n",
}


@pytest.mark.parametrize("save", [str.encode, notebook])
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_costs_only_its_own_code(run, fault, save):
    candidate = read(BEFORE + fault + AFTER, save)
    program = candidate.complete
    assert run(program, "before(), after()") == (1, 2)
    assert [one.binds for one in program.broken] == [{"f"}]
    assert 5 <= program.broken[0].line < 5 + fault.count("\n")
    assert candidate.definition("f").text.startswith(fault.split("\n")[0])


@given(st.text("()[]{}'\"\\\n\t #:=@%!?xf1,\0", max_size=30))
def test_no_debris_costs_the_functions_around_it(run, debris):
    program = read(f"{BEFORE}x{debris}\n\n{AFTER}").complete
    assert run(program, "before(), after()") == (1, 2)


@pytest.mark.parametrize(
    "text",
    [
        "import math\n  oops\nf = lambda: math.floor(2.5)",
        "def f():\n    return 2\n print(f())",
        "import missing, math\nf = lambda: math.floor(2.5) or missing",
        "from math import missing, floor\nf = lambda: floor(2.5) or missing",
        "if __name__ == '__main__':\n    1 / 0\n    f = lambda: 2",
        "if __name__ == '__main__':\n    print(1))\n    f = lambda: 2",
        "from __future__ import annotations\ndef f(x: Missing = 2):\n    return x",
        "def f():\n    return 2\ndef f(:\n    return 3",
        "x = )\ndef f():\n    return 2\n'''\ndef f():\n    return 3\n'''",
        "def f():\n# %%\n    return 2",
        "f = lambda: " + "0 + " * 400 + "2",
        "x = (\n" * 3000 + "f = lambda: 2",
    ],
    ids=lambda text: text[:30],
)
def test_work_that_stands(run, text):
    assert run(read(text).complete, "f()") == 2


@pytest.mark.parametrize("module", [BEFORE + "def f(:\n" + AFTER, BEFORE + "# é\n" + AFTER])
def test_a_module_of_the_students_own_is_read_in_the_same_way(run, module):
    candidate = read("from own import *", **{"own.py": module.encode("cp1252")})
    assert run(candidate.short, "before(), after()") == (1, 2)
    assert run(candidate.whole, "before(), after()") == (1, 2)
    assert candidate.definition("after").text == AFTER.strip()
