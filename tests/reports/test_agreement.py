"""A report agrees with itself, with the decisions and with grades.csv, on disk and served."""

import re
import subprocess
import sys
from decimal import Decimal
from urllib.parse import quote

import pytest
from courses import write_class, write_course
from reports.week import HEBREW, SCRIPTS, run, section, words
from support import ROOT, write_tree

from grader.reports.names import page_name

NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")


def sample_report(tmp_path_factory, assignment, sample):
    path = ROOT / "solutions" / assignment / "samples" / sample
    return run(assignment, path, tmp_path_factory.mktemp(assignment), "--student", sample)


@pytest.fixture(scope="module")
def guesses(tmp_path_factory):
    results = sample_report(tmp_path_factory, "convexity", "sample_guesses")
    results.decide("overrule", "sample_guesses", "5", "--exercise", "questions", "--reason", "Oral")
    results.decide("deadline", "2027-03-04", "--zone", "UTC", "--penalty", "5")
    results.decide("received", "sample_guesses", "2027-03-05 12:00")
    return results


def headline(results, student):
    return words(results.report(student).select_one("#first"))


def numbers(text):
    return [float(number) for number in NUMBER.findall(text)]


def labelled(example, label):
    return example.find("dt", string=label).find_next("dd").get_text()


def assert_sums(report, row):
    def points(selector):
        cells = [words(cell).split(" /")[0] for cell in report.select(f"{selector} .number")]
        return [Decimal(cell.replace("−", "-")) for cell in cells if cell]

    assert words(report.select_one(".score b")) == row["total"]
    for exercise in report.select(".overview tr:has(code)"):
        assert words(exercise.select_one(".number")).startswith(f"{row[words(exercise.code)]} /")
    assert sum(points(".overview tr:not(.sum)")) == Decimal(row["total"])
    exercises = sum(points(".overview tr:has(code)"))
    assert points(".overview .sum") in ([], [exercises, Decimal(row["total"])])


def test_a_known_mistake_names_and_marks_its_line(week):
    report = week.report("commented")
    line = 1 + SCRIPTS["commented"].splitlines().index("    return e @ e / y.size")
    assert f"gradient_descent.py, line {line}" in words(report.select_one("#first"))
    marked = section(report, "computeCost").select_one(".your-code[open] mark")
    assert (marked["data-line"], words(marked)) == (str(line), "return e @ e / y.size")


def test_your_code_has_the_helper_with_the_fault_and_not_only_a_later_rebinding(week):
    code = section(week.report("helper"), "computeCost").select_one(".your-code")
    assert "gradient_descent.ipynb, cell 3, line 3" in words(code.summary)
    assert words(code.mark) == "return y + predicted"
    assert "def computeCost" in words(code)


def test_a_plot_shows_the_call_above_it(guesses):
    exercise = section(guesses.report("sample_guesses"), "isConvex")
    call = {"isConvex": lambda *_: None}
    exec(exercise.select_one(".example .code").get_text(), call)
    for figure in exercise.select("figure"):
        labels = figure.select_one("g[text-anchor=end]").select("text")
        low, *_, high = sorted(float(words(label).replace("−", "-")) for label in labels)
        assert all(low <= call["f"](x) <= high for x in call["points"])


def test_no_plot_has_two_identical_curves_and_an_index_starts_at_zero(week):
    students = ["sample_in_place", "two_mistakes", "sample_endless_loop"]
    figures = [figure for student in students for figure in week.report(student).select("figure")]
    assert figures
    for figure in figures:
        curves = [line["points"] for line in figure.select(".plot polyline")]
        assert len(set(curves)) == len(curves)
        zero = figure.select_one("g[text-anchor=middle]").find("text", string="0")
        assert all(
            float(curve.split()[0]) == pytest.approx(int(zero["x"]), 0.1) for curve in curves
        )


@pytest.mark.parametrize(
    ("student", "says", "never"),
    [
        ("zeroed", "Your instructor set your score to 0 Copied from the lecture.", "Well done"),
        ("late", "3 days late: that cost 9.9 of your points", "Well done"),
        ("raised", "Your instructor set your score to 33", "Fix this first"),
        ("raised_once", "Every exercise has full marks", "Fix this first"),
    ],
)
def test_the_headline_follows_the_final_score(week, student, says, never):
    assert says in headline(week, student)
    assert never not in words(week.report(student).main)


def test_an_exercise_tells_of_its_overruling(week):
    told = words(section(week.report("raised_once"), "computeCost"))
    assert "4 / 4 Your instructor set this score, in place of 0: Either factor." in told


def test_every_reports_sums_add_up_and_equal_the_table_of_grades(week):
    scored = {student: row for student, row in week.grades().items() if row["total"]}
    assert len(scored) > 15
    for student, row in scored.items():
        assert_sums(week.report(quote(page_name(student))), row)


def test_a_penalty_keeps_its_decimals_and_says_when_it_stops_at_zero(guesses):
    report = guesses.report("sample_guesses")
    assert "−1.525" in words(report.select_one(".overview"))
    assert_sums(report, guesses.grades()["sample_guesses"])
    guesses.decide("received", "sample_guesses", "2027-03-20 12:00")
    report = guesses.report("sample_guesses")
    assert "A score stops at 0." in words(report.select_one(".overview"))
    assert_sums(report, guesses.grades()["sample_guesses"])


def test_no_report_has_a_path_of_the_grading_machine(week):
    assert "sqaure" in headline(week, "typo")
    for student in week.grades():
        text = words(week.report(quote(page_name(student))).main)
        for path in (sys.prefix, sys.base_prefix, ROOT, week.out.parent, "site-packages", "/tmp/"):
            assert str(path) not in text


@pytest.mark.parametrize("exercise", ["computeCost", "gradientDescent"])
def test_a_pasted_call_prints_what_the_report_says(week, exercise):
    """In `gradientDescent`, the reference stood in for `computeCost`."""
    example = section(week.report("two_mistakes"), exercise).select_one(".example")
    script = SCRIPTS["two_mistakes"] + example.select_one(".code").get_text()
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    returned = numbers(labelled(example, "Returned"))
    assert returned
    assert numbers(printed) == pytest.approx(returned, rel=1e-5, abs=1e-6)


def test_the_useful_sentence_comes_before_the_numbers(tmp_path_factory):
    results = sample_report(tmp_path_factory, "sgd", "sample_ignores_batch_size")
    exercise = section(results.report("sample_ignores_batch_size"), "stochasticGradientDescent")
    example = exercise.select_one(".example")
    for folded in example.select("details:not([open])"):
        folded.decompose()
    assert "batchSize is" in words(example.find())
    assert len(numbers(words(example))) < 200


def test_a_hint_warns_of_the_caller_that_it_would_break(week):
    exercise = section(week.report("sample_in_place"), "computeGradient")
    assert "gradientDescent" in " ".join(map(words, exercise.select(":scope > p")))


def test_questions_claim_no_stand_in(week):
    for student in ["sample_in_place", "two_mistakes", "chooser_a"]:
        report = week.report(student)
        assert "standing in" not in words(section(report, "questions"))
        assert "questions" not in words(report.select_one("#first"))


def test_a_wrong_choice_shows_the_question_and_the_option_chosen(week):
    checks = section(week.report("chooser_a"), "questions").select(".checks li")
    told = next(words(check) for check in checks if "gradientCost" in words(check))
    assert "What does one gradient take" in told
    assert "You chose (b) O(N2P)" in told


def test_a_question_is_never_shown_with_the_options_of_the_next(tmp_path):
    work = write_tree(tmp_path / "ann", {"convexity.py": 'fourthPowerShape = "d"'})
    report = run("convexity", work, tmp_path / "out", "--student", "ann").report("ann")
    told = words(section(report, "questions").select_one(".checks li:has(.prose)"))
    assert "You chose d" in told
    assert "sumRule" not in told


def test_an_endless_loop_leads_with_its_time_limit(week):
    assert "time limit" in words(week.report("sample_endless_loop").select_one("#first h2"))


def test_an_excused_student_is_told_of_no_failure(week):
    report = week.report("excused")
    assert words(report.main) == headline(week, "excused")
    assert "You are excused" in words(report.main)


def test_a_name_in_a_message_keeps_its_case(tmp_path):
    course = write_course(
        tmp_path / "course",
        exercises=["start"],
        master="def start():\n    return [1.0]  # SOLUTION",
        hidden="""
            @check("start")
            def test_first(student):
                expect(student.start()[0], 1.0, what="ws[0]")
            """,
    )
    download = write_class(tmp_path / "class", {"ann": "def start():\n    return [2.0]"})
    told = words(run("demo", download, tmp_path / "out", cwd=course).report("ann").main)
    assert "ws[0]" in told
    assert "Ws[0]" not in told


LEFT_TO_RIGHT = """(element, parts) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), left = {};
    for (let node; (node = walker.nextNode()); ) for (const part of parts) {
        const at = node.data.indexOf(part), range = new Range();
        if (at < 0) continue;
        range.setStart(node, at);
        range.setEnd(node, at + part.length);
        left[part] = range.getBoundingClientRect().left;
    }
    return parts.sort((a, b) => left[a] - left[b]);
}"""


def test_hebrew_comments_read_from_right_to_left(visit, week):
    page = visit(f"{week.base}reports/commented.html")
    parts = re.findall(r"\w+|!", HEBREW)
    assert page.locator("#comments blockquote").evaluate(LEFT_TO_RIGHT, parts) == parts[::-1]
    in_code = page.locator(".your-code[open] .comment").first
    assert in_code.evaluate(LEFT_TO_RIGHT, [*parts, "#"]) == ["#", *parts[::-1]]
