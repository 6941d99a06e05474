import pytest

from grader.source import SubmissionCode, Task

NAMES = frozenset({"f"})
MODULES = {
    "plots.py": b"import numpy as np\nimport matplotlib.pyplot as plt\n"
    b"plt.rcParams['font.size'] = 9\ndef draw(x):\n    plt.plot(x)\n",
    "tools.py": b"K = [1]\nN = 1\ndef get():\n    return K[0] * N\ndef bump():\n    K[0] += 1\n"
    b"def double(x):\n    return 2 * x\n",
    "loud.py": b"import numpy\nnumpy.seterr(all='raise')\n",
    "outer.py": b"from tools import *\n",
    "lib/deep.py": b"Z = 2\n",
}


def read(text, **files):
    files = {"a.py": text.encode(), **MODULES, **files}
    return SubmissionCode(files, Task(name="a", names=NAMES), "a.py").entries[0].complete


GET = "def f():\n    return a[0]\n"
NP = "import numpy as np\n"
# In each, f() gives 2 only if a statement that does not bind `f` has run.
INDIRECT = {
    "alias": "a = [1]\nb = a\nb[0] = 2\n" + GET,
    "chained assignment": "a = b = [1]\nb[0] = 2\n" + GET,
    "held in a container": "a = [1]\nb = {'k': a}\nb['k'][0] = 2\n" + GET,
    "stored through an alias": "a = [1]\nb = []\nc = b\nc.append(a)\nb[0][0] = 2\n" + GET,
    "loop variable": "a = [1]\nfor b in [a]:\n    b[0] = 2\n" + GET,
    "comprehension": "a = [1]\n[b.insert(0, 2) for b in [a]]\n" + GET,
    "view": NP + "a = np.ones(2)\nb = a[:1]\nb *= 2\n" + GET,
    "out=": NP + "a = np.ones(2)\nnp.add(a, a, out=a)\n" + GET,
    "positional out": NP + "a = np.ones(2)\nnp.add(a, a, a)\n" + GET,
    "copyto": NP + "a = np.ones(2)\nnp.copyto(a, 2)\n" + GET,
    "method": "a = [3, 2]\na.sort()\n" + GET,
    "unbound method": "a = [3, 2]\nlist.sort(a)\n" + GET,
    "bound method": "a = []\nput = a.append\nput(2)\n" + GET,
    "method handed on": "a = []\nlist(map(a.append, [2]))\n" + GET,
    "del": "a = [1, 2]\ndel a[0]\n" + GET,
    "argument": "a = [1]\ndef g(x):\n    x[0] = 2\ng(a)\n" + GET,
    "argument, two deep": "a = [1]\ndef g(x):\n    y = x\n    y[0] = 2\ndef h(z):\n    g(z)\nh(a)\n"
    + GET,
    "callback": "a = [1]\ndef g(x):\n    x[0] = 2\nlist(map(g, [a]))\n" + GET,
    "lambda": "a = [1]\n(lambda: a.insert(0, 2))()\n" + GET,
    "returned": "a = [1]\ndef g():\n    return a\ng()[0] = 2\n" + GET,
    "global": "def g():\n    global a\n    a = [2]\ndef h():\n    g()\nh()\n" + GET,
    "global alias": "a = [1]\ndef g(x):\n    global b\n    b = x\ng(a)\nb[0] = 2\n" + GET,
    "walrus": "print([(a := [n]) for n in (1, 2)])\n" + GET,
    "match": "match [[2]]:\n    case [a]:\n        pass\n" + GET,
    "mutable default": "def f(seen=[]):\n    seen.append(0)\n    return len(seen)\nf()\n",
    "closure": "def make():\n    n = 0\n    def count():\n        nonlocal n\n        n += 1\n"
    "        return n\n    return count\nf = make()\nf()\n",
    "decorator": "a = []\ndef note(g):\n    a.append(2)\n@note\ndef other():\n    pass\n" + GET,
    "function attribute": "def f():\n    return getattr(f, 'n', 1)\ng = f\ng.n = 2\n",
    "class attribute": "class C:\n    n = 1\n    def __init__(self):\n        C.n += 1\nC()\n"
    "def f():\n    return C.n\n",
    "instance": "class C:\n    def mean(self):\n        self.n = 2\nc = C()\nc.mean()\n"
    "def f():\n    return c.n\n",
    "iterator": "it = iter([1, 2])\nfor x in it:\n    break\ndef f():\n    return next(it)\n",
    "generator": "def g():\n    yield 1\n    yield 2\nit = g()\n1 in it\n"
    "def f():\n    return next(it)\n",
    "patch": NP + "np.mean = len\ndef f():\n    return np.mean([5, 5])\n",
    "patch by alias": NP + "import numpy\nm = numpy\nm.mean = len\nf = lambda: np.mean([5, 5])\n",
    "setattr": NP + "setattr(np, 'mean', len)\ndef f():\n    return np.mean([5, 5])\n",
    "seterr": NP + "np.seterr(all='raise')\nf = lambda: 2 * (np.geterr()['under'] == 'raise')\n",
    "module's seterr": NP + "import loud\nf = lambda: 2 * (np.geterr()['under'] == 'raise')\n",
    "seterr in a block": NP + "if 1:\n    np.seterr(all='raise')\n"
    "f = lambda: 2 * (np.geterr()['under'] == 'raise')\n",
    "method added later": "class C:\n    pass\nC.n = lambda self: 2\nf = lambda: C().n()\n",
    "class handed on": "class C:\n    n = 1\ndef g(c):\n    c.n = 2\ng(C)\nf = lambda: C.n\n",
    "class's own count": "class C:\n    n = 1\n    def up(self):\n        type(self).n += 1\n"
    "C().up()\nf = lambda: C.n\n",
    "defaults": "def f(n=1):\n    return n\ng = f\ng.__defaults__ = (2,)\n",
    "a builtin": "import builtins\nbuiltins.abs = len\nf = lambda: abs('ab')\n",
    "warnings": "import warnings as w\nw.simplefilter('error')\ndef f():\n    import warnings\n"
    "    return 2 * (warnings.filters[0][0] == 'error')\n",
    "sys.path": "import sys\nsys.path.append('lib')\nfrom deep import Z\nf = lambda: Z\n",
    "exec": "exec('a = [2]')\n" + GET,
    "globals": "globals()['a'] = [2]\n" + GET,
    "eval": "a = [2]\ndef f():\n    return eval('a[0]')\n",
    "file": "with open('n', 'w') as o:\n    print(2, file=o)\nf = lambda: int(open('n').read())\n",
    "saved array": NP + "np.save('n', [2])\na = np.load('n.npy')\n" + GET,
    "seed": NP + "np.random.seed(3)\na = [np.random.randint(10**6) - 71528]\n" + GET,
    "file behind a star": "from math import *\nprint(2, file=open('n', 'w'), flush=True)\n"
    "f = lambda: int(open('n').read())\n",
    "library star": "from math import *\ndef f():\n    return sqrt(4)\n",
    "star hides a builtin": "from numpy import *\ndef f():\n    return sum([[1], [1]])\n",
    "own star": "from outer import *\ndef f():\n    return double(1)\n",
    "star inside try": "try:\n    from outer import *\nfinally:\n    pass\nf = lambda: double(1)\n",
    "np by way of a star": "from plots import *\ndef f():\n    return np.sum([1, 1])\n",
    "module's state": "from tools import get, bump\nbump()\nf = get\n",
    "module's state, dotted": "import tools\nfrom tools import get as f\ntools.bump()\n",
    "module's constant": "import tools\nfrom tools import get as f\ntools.N = 2\n",
}


@pytest.mark.parametrize("text", INDIRECT.values(), ids=INDIRECT)
def test_what_changes_the_answer_is_kept(run, text):
    assert run(read(text), "f()") == 2


WORK = """
import numpy as np
TOL = 1e-5
SHARES = (0.25, 0.5)
WEIGHTS = 2 * np.pi
def batches(y):
    for n in range(len(y)):
        yield n
def cost(y, tX, beta):
    e = y - tX @ beta
    return sum(share * e @ e for share in SHARES)
def f(y, tX, beta, tol=TOL):
    beta = beta.copy()
    costs = []
    for n in batches(y):
        g = tX.T @ (y - tX @ beta) * WEIGHTS
        g /= len(y)
        beta -= 0.1 * g
        costs.append(cost(y, tX, beta))
    return beta, costs
"""
DEMOS = """
import matplotlib.pyplot as plt, pandas as pd
import matplotlib.pyplot
import plots
from ipywidgets import interact
from google.colab import drive
from demo_data import load
drive.mount('/content/drive')
plt.rcParams['figure.dpi'] = 90
np.random.seed(1)
y, tX = load()
data = pd.read_csv('data.csv')
beta = np.random.rand(2)
best = np.inf
grid = np.zeros((300, 300), dtype=np.float64)
for n, a in enumerate(np.linspace(0, 1, 300)):
    grid[n, 0] = cost(y, tX, beta)
    best = min(best, grid[n, 0])
beta, costs = f(y, tX, beta)
print(costs, WEIGHTS, SHARES, TOL)
figure, axes = plt.subplots()
axes.plot(costs)
axes.set(xlabel='step')
figure.savefig('costs.png')
np.save('beta', beta)
plots.draw(f(y, tX, beta))
@interact(n=(1, 9))
def show(n):
    plt.plot(costs[:n])
if 'google.colab' in sys.modules:
    input()
"""


@pytest.mark.parametrize("first", ["", "from plots import *\n"])
def test_demos_are_skipped(first):
    program = read(first + WORK + "import sys\n" + DEMOS)
    texts = {one.text for one in program.statements} - {first.strip()}
    assert texts == {one.text for one in read(WORK).statements}
    assert program.imports - {"plots"} == {"numpy"}


def test_a_setting_and_an_unread_list_need_no_whole_run():
    program = read(NP + "np.set_printoptions(precision=2)\nf = [np.e, 'b']\nslow()")
    assert (len(program.statements), program.is_whole) == (3, False)


def test_an_author_can_ask_for_whole_runs():
    task = Task(name="a", names=NAMES, runs_whole=True)
    assert SubmissionCode({"a.py": b"f = 1"}, task).entries[0].complete.is_whole


def test_imports_name_what_functions_and_own_modules_load():
    program = read("import plots\ndef f():\n    import scipy.linalg\n    plots.draw(1)\n")
    assert program.imports >= {"scipy", "matplotlib"}


@pytest.mark.parametrize(
    "main", ["from own import f", "from own import *", "import own\nf = own.f"]
)
def test_a_failing_statement_in_a_module_costs_nothing_else(run, main):
    own = (
        "from __future__ import annotations\nK = [1]\nK[0] += 1\nprint(1 / 0)\n"
        "def f() -> Missing:\n    return K[0]\nif __name__ == '__main__':\n    K[0] = 5\ninput()\n"
    )
    program = read(main, **{"own.py": own.encode()})
    assert run(program, "f(), f.__code__.co_firstlineno") == (2, 5)


@pytest.mark.parametrize(
    "own",
    [
        "from more import g, h\ndef f():\n    return g()",
        "h = len\nk = 2; unused = h('')\nf = lambda: k",
        "k = 2\nif __name__ == '__main__':\n    f = 0\nelse:\n    f = lambda: k",
    ],
)
def test_what_stays_of_a_module_still_imports(run, own):
    files = {"own.py": own.encode(), "more.py": b"g = lambda: 2\nh = 0"}
    assert run(read("from own import f", **files), "f()") == 2
