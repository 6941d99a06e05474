"""Masters of nbgrader and Otter, as each load reads them."""

import json

import pytest
from foreign import NBGRADER, OTTER, marked, question, raw, shown
from hypothesis import given, settings
from hypothesis import strategies as st
from notebooks import code, markdown, notebook
from support import write_tree

from grader import GraderError, load_assignment
from grader.assignment.notebooks import tests_of as all_tests
from grader.authoring.handout import handout_files
from grader.authoring.leaks import find_leaks


def load(folder, *cells, files=None, more=""):
    files = files or {"a.ipynb": notebook(*cells)}
    masters = json.dumps([name for name in files if name.endswith(".ipynb")])
    stated = {"assignment.toml": f"seed = 1\nnotebooks = {masters}\n{more}"}
    write_tree(folder / "solutions/lab", files | stated)
    return load_assignment("lab", course=folder)


def handed_out(assignment):
    return [cell.handout for cell in assignment.notebooks[0].cells]


def all_text(assignment):
    return b"".join(handout_files(assignment).values()).decode()


def test_nbgraders_cells_become_exercises_in_their_order(tmp_path):
    files = {name.removeprefix("source/lab/"): content for name, content in NBGRADER.items()}
    assignment = load(tmp_path, files=files)
    assert assignment.exercises == ("mean", "typical")
    assert assignment.names == {"mean", "typical"}
    assert [(t.name, t.points) for t in all_tests(assignment.notebooks)] == [
        ("mean_is_right", 2),
        ("height", 1.5),
    ]
    why, draw = assignment.by_hand
    assert (why.position, why.points, why.file, why.cells) == (2, 3, "averages.ipynb", (8,))
    assert (why.prompt, why.model_answer[:11]) == ("Why is the mean not robust?", "One outlier")
    assert (draw.prompt, draw.model_answer) == ("Draw the heights.", "Axes have labels.")
    assert handed_out(assignment)[2:5] == [
        "def mean(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
        "from nose.tools import assert_equal\nassert_equal(mean([1, 3]), 2)",
        "# YOUR CODE HERE\nraise NotImplementedError()",
    ]
    text = all_text(assignment)
    assert [
        word for word in ("np.size", "7177", "outlier", "labels", "+ 0.0") if word in text
    ] == []


@pytest.mark.parametrize(
    "test",
    [
        "###BEGIN HIDDEN TESTS\nassert secret\n###END HIDDEN TESTS",
        "#\xa0BEGIN\xa0HIDDEN\xa0TESTS\nassert secret\n#\xa0END\xa0HIDDEN\xa0TESTS",
        "# Begin hidden test\nassert secret\n# end hidden test",
        "### BEGIN HIDDEN TEST\nassert secret\n### END HIDDENT TEST",
        "### BEGINN HIDDEN TESTS\nassert secret\n### END HIDDEN TESTS",
    ],
)
def test_a_misspelled_marker_hands_out_nothing(tmp_path, test):
    assignment = load(tmp_path, marked(test, "t", "grade", points=1))
    assert "secret" not in all_text(assignment)
    assert "assert secret" in next(all_tests(assignment.notebooks)).source


def test_the_oldest_schema_and_repeated_ids(tmp_path):
    old = {"nbgrader": {"grade": True, "grade_id": "t", "points": "2"}}
    cells = code("x = 1", metadata={"nbgrader": {"solution": True}}), code("assert x", metadata=old)
    assignment = load(tmp_path, files={"a.ipynb": notebook(*cells), "b.ipynb": notebook(*cells)})
    assert assignment.exercises == ("x", "x_2")
    assert [(t.name, t.points) for t in all_tests(assignment.notebooks)] == [("t", 2), ("t_2", 2)]


def test_outputs_pictures_and_modules_give_no_solution_away(tmp_path):
    picture = {"attachments": {"proof.png": {"image/png": "secret"}}}
    cells = [
        marked(markdown("![](attachment:proof.png)") | picture, "p", "grade", "solution", points=1),
        shown("answer", "secret"),
    ]
    files = {
        "a.ipynb": notebook(*cells, metadata={"widgets": "secret"}),
        "own.py": "# BEGIN SOLUTION\nsecret = 1\n# END SOLUTION\n",
    }
    assignment = load(tmp_path, files=files, more="files = ['own.py']")
    assert "secret" not in all_text(assignment)
    assert b"secret" in assignment.solution["own.py"]


def test_otters_questions_seed_and_files(tmp_path):
    assignment = load(tmp_path, files=OTTER)
    assert assignment.exercises == ("q1", "q2")
    assert [(t.name, t.points, t.expected) for t in all_tests(assignment.notebooks)] == [
        ("q1 - 1", 1.5, "5.0"),
        ("q1 - 2", 1.5, ""),
        ("q2 - 1", 1, "True"),
    ]
    (essay,) = assignment.by_hand
    assert (essay.name, essay.points, essay.prompt) == ("q3", 2, "Is the tax fair?")
    assert handed_out(assignment)[essay.cells[0] - 1].startswith("_Type your answer")
    assert assignment.notebooks[0].before_each_cell == "rng_seed = 424242"
    assert assignment.given.keys() == {"prices.txt", "answers.txt"}
    assert [(one.place, "solutions_pdf" in one.text) for one in assignment.caveats] == [
        ("shop.ipynb, cell 1", True)
    ]
    text = all_text(assignment)
    assert [word for word in ("0.25", "8888", "11110", "424242", "weighs") if word in text] == []
    assert (
        "rng_seed = 7" in text
        and "import otter" not in handout_files(assignment)["shop.ipynb"].decode()
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("a, b['k'] = f(x=1)  # SOLUTION", "a, b['k'] = ..."),
        ("if x:\n    plot(x, color=1)  # SOLUTION", "if x:\n    ..."),
        ("x = 1  #\xa0SOLUTION\n#\xa0BEGIN\xa0SOLUTION\ny\n#\xa0END\xa0SOLUTION", "x = ...\n..."),
        ("x += 1 # SOLUTION\nx == 2 # SOLUTION", "...\n..."),
        ("x = 1  # SOLUTION NO PROMPT\nseed(1)  # SEED\ny = 2 # IGNORE\nz", "z"),
        ("def f():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION", "def f():\n    ..."),
        (
            "# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n"
            '""" # BEGIN PROMPT\nx = 0\n"""; # END PROMPT',
            "x = 0",
        ),
    ],
)
def test_otters_markers_in_code(tmp_path, written, expected):
    assignment = load(tmp_path, *question("name: q", solution=[written], tests=["assert 1"]))
    assert handed_out(assignment)[1] == expected


def priced(points):
    return f'""" # BEGIN TEST CONFIG\npoints: {points}\n""" # END TEST CONFIG\nassert 1'


@pytest.mark.parametrize(
    ("total", "tests", "expected"),
    [
        ("", ["1", "1"], [0.5, 0.5]),
        ("", [priced(0), "1"], [0, 1]),
        ("", [priced(2), "1"], [2, 0]),
        ("points: 5", [priced(2), "1", "1"], [2, 1.5, 1.5]),
        ("points: 0", ["1"], [0]),
        ("points: [1, 3]", ["1", "1"], [1, 3]),
        ("points: {each: 2}", ["1", "1"], [2, 2]),
    ],
)
def test_otters_points(tmp_path, total, tests, expected):
    assignment = load(tmp_path, *question(f"name: q\n{total}", tests=tests))
    assert [test.points for test in all_tests(assignment.notebooks)] == expected


def test_otters_fenced_blocks_prompts_and_test_functions(tmp_path):
    assignment = load(
        tmp_path,
        markdown("```otter\n# ASSIGNMENT CONFIG\ntests: {ok_format: false}\n```"),
        "## Ignore ##\nnotes = 1",
        *question("name: 1.2", tests=["def test(x):\n    assert x\n\ntest(x)"]),
        markdown("```otter\n# BEGIN QUESTION\nname: b\nmanual: true\npoints: 1\n```\nSay why."),
        *question("", prompt=[markdown("Because ...")], solution=[markdown("No idea.")])[1:],
    )
    assert handed_out(assignment)[1:] == ['grader.check("1.2")', "Say why.", "Because ..."]
    assert next(all_tests(assignment.notebooks)).source == "def test(x):\n    assert x"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (question("name: q")[:-1], "a.ipynb, cell 1: this question is not closed"),
        ([*question("name: q"), raw("# END TESTS")], "cell 3: `# END TESTS` cannot stand outside"),
        (question("name: [q"), "cell 1: its settings are not valid YAML"),
        (question("points: 1"), "cell 1: .* `name`"),
        (question("name: q\npoints: 1", tests=[priced(2)]), "worth 2 points, and the question 1"),
        (question("name: q", solution=["# BEGIN SOLUTION\nx = 1"]), "cell 3: .* not closed"),
        ([markdown("```\nBEGIN QUESTION\nname: q\n```")], "Otter's first format"),
        ([marked("1", "t", "grade", points="two")], "cell 1: the points must be a number"),
    ],
)
def test_a_broken_master_is_refused_by_cell(tmp_path, cells, message):
    with pytest.raises(GraderError, match=message):
        load(tmp_path, *cells)


LINES = [
    "### BEGIN SOLUTION",
    "  # END SOLUTION",
    "# BEGIN HIDDEN TESTS",
    "# END HIDDEN TESTS",
    "x",
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(LINES), max_size=4),
    st.booleans(),
    st.sampled_from(["grade", "solution", "locked"]),
)
def test_whatever_stands_around_a_region_it_is_cut(tmp_path_factory, lines, is_test, role):
    region = [LINES[2 * is_test], "secret", LINES[2 * is_test + 1]]
    text = "\n".join([*lines[:2], *region, *lines[2:]])
    assignment = load(tmp_path_factory.getbasetemp() / "random", marked(text, "a", role, points=1))
    assert "secret" not in all_text(assignment)


def test_a_question_mark_in_a_master_of_our_own(tmp_path):
    files = {
        "assignment.toml": "seed = 1\nexercises = ['n']",
        "lab.ipynb": notebook("?len", "len??", "n = 1  # SOLUTION"),
        "test_hidden.py": "from grader import check\n@check('n')\ndef test_n(student): student.n",
    }
    write_tree(tmp_path / "solutions/lab", files)
    cells = json.loads(handout_files(load_assignment("lab", course=tmp_path))["lab.ipynb"])["cells"]
    assert [cell["source"] for cell in cells[:2]] == [["?len"], ["??len"]]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (code("x > 0 and isinstance(x, int)"), "True"),
        (shown("digest(x) == 'c4ca'", "'c4ca'"), "True"),
        (shown("x < 0", "False"), "False"),
        (shown("np.array([x]) == 1", "array([ True])"), "array([ True])"),
        (code("np.testing.assert_allclose(x, 1)"), ""),
        (shown("x or 2", "1"), "1"),
    ],
)
def test_a_condition_that_was_saved_without_being_run_must_be_true(tmp_path, test, expected):
    assignment = load(tmp_path, *question("name: q", solution=["x = 1  # SOLUTION"], tests=[test]))
    assert next(all_tests(assignment.notebooks)).expected == expected
    assert bool(assignment.caveats) == (expected == "True")


def test_a_file_repeats_a_solution_but_its_name_gives_nothing_away(tmp_path):
    line = "total = sum(np.load(path)) / 12"
    solution = marked(f'path = str(\n    "data/first_year.npy",\n)\n{line}', "total", "solution")
    files = {"a.ipynb": notebook(solution), "data/first_year.npy": "", "data/notes.txt": line}
    assignment = load(tmp_path, files=files, more="files = ['data']")
    [leak] = find_leaks(assignment, handout_files(assignment))
    assert "data/notes.txt" in leak
