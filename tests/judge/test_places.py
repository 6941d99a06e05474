"""A check of our own kind can ask to run at a place in the file."""

from courses import run_class, scores, write_class, write_course
from support import grade

MASTER = """
heights = [160, 170, 180]
# BEGIN SOLUTION
result = sum(heights) / 3
# END SOLUTION
weights = [50, 60, 100]
# BEGIN SOLUTION
result = sum(weights) / 3
# END SOLUTION
"""
HIDDEN = """
@check("weight")
def test_weight(student, reference):
    expect(student.result, reference.result)

@check("height", before="{}")
def test_height(student, reference):
    expect(student.result, reference.result)
"""


def course(folder, before):
    hidden = HIDDEN.format(before)
    return write_course(folder, exercises=["height", "weight"], master=MASTER, hidden=hidden)


def test_it_sees_a_variable_before_its_name_is_reused(tmp_path):
    scripts = {
        "right": MASTER,
        "literals": "result = 170.0\nweights = [1]\nresult = 70.0",
        "wrong_first": MASTER.replace("sum(heights) / 3", "70.0"),
        "wrong_second": MASTER.replace("sum(weights) / 3", "170.0"),
        "only_the_first": "result = 170.0",
    }
    hand_ins = write_class(tmp_path / "class", scripts)
    results = run_class(course(tmp_path, "weights"), hand_ins, tmp_path / "out", "--jobs=1")
    assert {name: list(scores(one).values()) for name, one in results.items()} == {
        "right": [1, 1],
        "literals": [1, 1],
        "wrong_first": [0, 1],
        "wrong_second": [1, 0],
        "only_the_first": [1, 0],
    }


def test_a_place_that_the_master_lacks_is_refused(tmp_path):
    hand_ins = write_class(tmp_path / "class", {"right": MASTER})
    done = grade("run", "demo", hand_ins, "--jobs=1", cwd=course(tmp_path, "wieghts"))
    assert (done.returncode, "before='wieghts'" in done.stderr) == (2, True), done.stderr
