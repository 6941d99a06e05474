"""`own_limits`: a run past a cap, for the code that has one."""

from courses import run_class, scores, write_class, write_course

MASTER = """
def step(x):
    return x + 1  # SOLUTION

def walk(x, n):
    return x + n  # SOLUTION
"""
HIDDEN = """
from grader import own_limits

@check("step")
def test_step(compare, rng):
    compare.step(rng.normal())

@check("walk")
def test_walk(student, compare, rng):
    compare.walk(rng.normal(), 11)
    for limit in own_limits(student, "walk", above=10, most=5000)[-1:]:
        compare.walk(rng.normal(), limit + 1)
"""
STEP = "def step(x):\n    return x + 1\n"
WALK = "def walk(x, n):\n    return x + {}\n"
CAPPED = {
    "small": WALK.format("min(n, 50)"),
    "at_most": WALK.format("min(n, 5000)"),
    "folded": WALK.format("min(n, 10**3)"),
    "as_float": WALK.format("min(n, 1e3)"),
    "as_slice": WALK.format("len(range(n)[:300])"),
    "from_the_end": WALK.format("len(range(n)[-300:])"),
    "default": "def walk(x, n, cap=700):\n    return x + min(n, cap)\n",
    "keyword_default": "def walk(x, n, *, cap=700):\n    return x + min(n, cap)\n",
    "constant": "CAP = 700\n" + WALK.format("min(n, CAP)"),
    "computed": "CAPS = dict(walk=700)\n" + WALK.format("min(n, CAPS['walk'])"),
    "inner_function": "def cut(n):\n    return min(n, 700)\n" + WALK.format("cut(n)"),
    "in_a_class": "class Caps:\n    n = 700\n" + WALK.format("min(n, Caps.n)"),
    "module": "import tools\n" + WALK.format("tools.cut(n)"),
    "alias": "from tools import cut as short\n" + WALK.format("short(n)"),
}
# These would fail a run of over 200 steps, which shows that they get none.
FRAIL = WALK.format("min(n, len('ab') * 10 * 10)")
UNTOUCHED = {
    "guard": WALK.format("min(n, 5001)"),
    "harmless": WALK.format("n + 0 * (n % 1000)"),
    "fraction": FRAIL.replace("return", "return 0 * (n % 700.5) +"),
    "unreached": "def demo():\n    return 700\n" + FRAIL,
    "in_another_exercise": "def step(x):\n    return min(x, 700) + 1\n"
    + FRAIL.replace("return x", "return step(x) - 1"),
}


def test_only_a_cap_within_the_range_costs_points(tmp_path):
    course = write_course(
        tmp_path / "course", exercises=["step", "walk"], master=MASTER, hidden=HIDDEN
    )
    scripts = {name: STEP + text for name, text in (CAPPED | UNTOUCHED).items()}
    folder = write_class(tmp_path / "class", scripts)
    for name in "module", "alias":
        (folder / name / "tools.py").write_text("def cut(n):\n    return min(n, 700)\n")
    results = run_class(course, folder, tmp_path / "out")
    assert {name: scores(result) for name, result in results.items()} == {
        name: {"step": 1, "walk": int(name in UNTOUCHED)} for name in scripts
    }
