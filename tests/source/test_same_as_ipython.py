"""Random notebooks with top-level state get the values that real IPython gives them.

`GRADER_NOTEBOOKS=10000` makes a longer run.
"""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from courses import run_class, write_course
from notebooks import notebook
from support import write_tree

COUNT = int(os.environ.get("GRADER_NOTEBOOKS", 150))
# Other objects print with their address, which differs from run to run.
LAST = "L if type(L) is int else type(L).__name__"
# For each kind of state: the cells that make it, those that may change it, and how it is read.
# N stands for a random digit, and a bar divides cells.
KINDS = [
    ("K = N", "K = N|K += N|for K in range(N): pass|if K > N: K = 0|del K; K = N", "K"),
    ("T = (N, N)|U = T", "T = U + (N,)|U = (N,)|T, U = U, T", "(T, U)"),
    ("def h(x): return x + N", "def h(x): return x * N|h = lambda x: N|g = h|h(1)", "h(2)"),
    (
        "def make():\n    n = N\n    def put(x):\n        nonlocal n\n        n = x\n"
        "    return lambda: n, put|get, put = make()",
        "put(N)|put(get() + N)|set_it = put; set_it(N)|get, put = make()",
        "get()",
    ),
    (
        "a = [[N]]|b = a",
        "b[0].append(N)|b = [a[0]]|b = list(a)|c = {'k': b}; c['k'].append([N])|b += [[N]]|"
        "def grow(x): x[0].append(N)\ngrow(b)|list(map(a.append, [[N]]))",
        "a",
    ),
    (
        "v = np.arange(4.0)|w = v[1:]",
        "np.clip(v, 0, N / 4, v)|w *= N|np.add(w, N, out=w)|v.sort()|w = w.copy()|np.put(v, 0, N)",
        "v.tolist()",
    ),
    (
        "def registry():\n    known = []\n    return (lambda g: known.append(g) or g), known|"
        "register, KNOWN = registry()",
        "@register\ndef helper(): return N|register(lambda: N)",
        "[g() for g in KNOWN]",
    ),
    (
        "def count():\n    yield from range(N, 99)|numbers = count()",
        "next(numbers)|for n in numbers: break|numbers = (n * N for n in numbers)",
        "next(numbers)",
    ),
    (
        "np.save('saved', [N])",
        "np.save('saved', [N, N])|np.save('saved', np.load('saved.npy') + N)",
        "np.load('saved.npy').tolist()",
    ),
    (
        "%%writefile notes.txt\nN",
        "with open('notes.txt', 'a') as file: file.write('N')|%%writefile -a notes.txt\nN",
        "open('notes.txt').read()",
    ),
    (
        "%%writefile own.py\nM = N\nS = []\ndef read(): return M, S|import own",
        "own.M = N|own.S.append(N)|from own import S; S.append(N)|from own import *",
        "own.read()",
    ),
    (
        "%%writefile part.py\nP = N\ndef p(): return P|%run part.py",
        "P = N|run part.py|%run -i part.py",
        "(P, p())",
    ),
    (
        "import random; np.random.seed(N); random.seed(N)|drawn = np.random.rand()",
        "np.random.seed(N)|np.random.rand(N)|drawn = np.random.rand()|drawn = random.random()",
        "drawn",
    ),
    (
        "import matplotlib.pyplot as plt|_, ax = plt.subplots()\nplt.plot([N])",
        "plt.plot([N, 1])|ax.plot([N])|ax = plt.gca()\nplt.plot([N])\nplt.show()\nplt.plot([N])",
        "[line.get_ydata().tolist() for line in ax.lines]",
    ),
    (
        "class C:\n    n = N\n    def m(self): return self.n|KIDS = []",
        "C.n = N|D = C; D.n += N|C.m = lambda self: N|setattr(C, 'n', N)|C().m()|"
        "class E(C): pass\nKIDS.append(E)",
        "(C().m(), len(C.__subclasses__()))",
    ),
    ("def seen(x, all=[]):\n    all.append(x)\n    return all", "seen(N)", "seen(0)"),
    ("G = N|def bump():\n    global G\n    G += N", "bump()|G = N|exec('G = N')", "G"),
    ("import decimal", "decimal.getcontext().prec = N", "str(decimal.Decimal(1) / 7)"),
    (
        "import numpy",
        "np.set_printoptions(precision=N)|if True: numpy.set_printoptions(precision=N)",
        "str(np.ones(1) / 7)",
    ),
    ("import math", "math.tau = N|m = math; m.tau = N|from math import *", "math.tau"),
    ("import os|%env H=N", "%env H=N|os.environ['H'] = 'N'", "os.environ['H']"),
    ("async def wait(): return N|W = await wait()", "W = await wait() + N|W = N", "W"),
    ("N|L = _", "N + N\nN|N;|L = _|L = %time N|%time L = N|%%time\nL = N|%%capture\nL = N", LAST),
]
DEMOS = "print(np.ones(N))|x = np.linspace(0, 1, N)|1 / 0|%matplotlib inline|len?|y = undefined"


def make_notebook(chance):
    kinds = chance.sample(KINDS, chance.choice([1, 1, 2, 3]))
    options = [cell for _, changes, _ in kinds for cell in changes.split("|")] + DEMOS.split("|")
    reads = [read for _, _, read in kinds]
    later = [
        *chance.choices(options, k=chance.randrange(8)),
        f"value = repr([{', '.join(reads)}])" if chance.random() < 0.7 else "value = 'N'",
        *[f"def f(x): return repr([x, {', '.join(reads)}])"] * chance.choice([1, 1, 2]),
    ]
    chance.shuffle(later)
    cells = ["import numpy as np", *(cell for start, _, _ in kinds for cell in start.split("|"))]
    digit = re.compile(r"\bN\b")
    return [digit.sub(lambda _: str(chance.randrange(1, 10)), cell) for cell in cells + later]


def test_graded_values_are_those_of_ipython(tmp_path):
    notebooks = [make_notebook(random.Random(number)) for number in range(COUNT)]
    real = subprocess.run(
        [sys.executable, Path(__file__).with_name("ipython_runs.py")],
        input=json.dumps(notebooks),
        env={**os.environ, "IPYTHONDIR": str(tmp_path / "ipython")},
        capture_output=True,
        text=True,
        check=True,
    )
    seen = [json.loads(line) for line in real.stdout.splitlines()]
    # Each notebook ends with what IPython saw, for the checks to compare with.
    files = {
        f"sample_{number}/demo.ipynb": notebook(
            *cells, "value_seen = {!r}\nf_seen = {!r}".format(*values)
        )
        for number, (cells, values) in enumerate(zip(notebooks, seen, strict=True))
        if values
    }
    assert len(files) > 0.95 * COUNT
    course = write_course(
        tmp_path,
        exercises=["f", "questions"],
        master="""
            def f(x):
                return "a"  # SOLUTION
            value = value_seen = f_seen = "a"  # SOLUTION
        """,
        hidden="""
            @check("f")
            def test_f(student):
                assert student.f(1) == student.f_seen
            @check("questions")
            def test_value(student):
                assert student.value == student.value_seen
        """,
        settings='reveal = "score"',
    )
    results = run_class(course, write_tree(tmp_path / "class", files), tmp_path / "out")
    assert len(results) == len(files)
    different = {
        student: notebooks[int(student.removeprefix("sample_"))]
        for student, result in results.items()
        if result["score"] != 2 or result["exercises"]["f"]["found_in"]
    }
    assert not different, "\n".join(map(repr, list(different.items())[:5]))
