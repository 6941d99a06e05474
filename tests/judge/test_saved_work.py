"""Work that is done once, or for many at a time, gives the grades that doing it each time would."""

import pytest
from courses import run_class, scores, write_class, write_course

MASTER = """
calls = 0.0

def half(x, *more, **named):
    # BEGIN SOLUTION
    global calls
    calls += 1
    return x / 2
    # END SOLUTION
"""
HALF = "calls = 0.0\ndef half(x, *more, **named):\n    global calls\n    calls += 1\n    "


def grade_all(folder, hidden, scripts):
    course = write_course(folder, exercises=["half"], master=MASTER, hidden=hidden)
    hand_ins = write_class(folder / "class", scripts)
    results = run_class(course, hand_ins, folder / "out", "--jobs", 1)
    return {student: scores(result)["half"] for student, result in results.items()}


def test_the_reference_answers_each_call_once_for_the_class(tmp_path):
    log = f"print('ran', file=open({str(tmp_path / 'log')!r}, 'a'), flush=True)"
    # Confined, the reference cannot write the log.
    body = f"try: {log}\n    except OSError: pass\n    return x / 2"
    course = write_course(
        tmp_path,
        exercises=["half"],
        master=MASTER.replace("return x / 2", body),
        hidden="@check('half')\ndef test_half(compare, rng): compare.half(rng.normal(size=3))",
    )
    scripts = {f"sample{n}": HALF + "return x / 2" for n in range(4)}
    hand_ins = write_class(tmp_path / "class", scripts)
    results = run_class(course, hand_ins, tmp_path / "out", "--jobs", 1)
    assert [result["score"] for result in results.values()] == [1] * 4
    assert (tmp_path / "log").read_text() == "ran\n"


@pytest.mark.parametrize(
    ("body", "answer", "score"),
    [
        ("keeps_arguments(compare.half, x)", "x /= 2; return x", 0),
        ("keeps_arguments(compare.half, x, 1, 2, x + 1)", "more[2][0] = 0; return x / 2", 0),
        ("keeps_arguments(compare.half, x, 1, extra=[1])", "named['extra'].pop(); return x / 2", 0),
        ("try: compare.half(x)\n    except AssertionError: credit(0.5, 'Near')", "return x", 0.5),
    ],
)
def test_every_part_of_a_check_counts_for_every_student(tmp_path, body, answer, score):
    hidden = (
        "@check('half')\n"
        f"def test_half(compare, rng):\n"
        f"    x = rng.uniform(0.1, 1, 3)\n    {body}\n"
    )
    scripts = {"sample_right": HALF + "return x / 2", "sample_other": HALF + answer}
    assert grade_all(tmp_path, hidden, scripts) == {"sample_right": 1, "sample_other": score}


def test_a_variable_is_read_as_it_is_now(tmp_path):
    hidden = """
    @check("half")
    def test_counts(student):
        before = student.calls
        student.half(1.0)
        expect(student.calls, before + 1)
    """
    master = MASTER.replace("calls = 0.0", "calls = 0.0  # SOLUTION")
    course = write_course(tmp_path, exercises=["half"], master=master, hidden=hidden)
    scripts = {"sample_right": HALF + "return x", "sample_wrong": "calls = 0.0\nhalf = abs"}
    results = run_class(course, write_class(tmp_path / "class", scripts), tmp_path / "out")
    assert [results[name]["score"] for name in scripts] == [1, 0]


def test_nobody_finds_what_another_left_in_their_folder(tmp_path):
    hidden = "@check('half')\ndef test_half(compare, rng): compare.half(rng.random())"
    look = "import random; os = random._os; assert not os.listdir(); "
    deeds = "", "os.open('a', os.O_CREAT | os.O_WRONLY); ", "os.mkdir('a'); os.rmdir('a'); ", ""
    scripts = {
        f"sample{n:02}": "def half(x):\n    " + look + deeds[n % 4] + "return x / 2"
        for n in range(12)
    }
    assert grade_all(tmp_path, hidden, scripts) == dict.fromkeys(scripts, 1)
