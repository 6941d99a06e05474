"""The class page, on classes that are made to show one thing."""

import shlex

import pytest
from msgspec.structs import replace
from support import write_tree

from grader.reports import render_class_page, render_report, report_name
from grader.result import (
    CheckResult,
    Example,
    ExerciseOutline,
    ExerciseResult,
    Flag,
    FlagKind,
    Outcome,
    Outline,
    Status,
    SubmissionResult,
)

OUTLINE = Outline(assignment="lab", title="Lab", exercises=(ExerciseOutline("cost", 10),))


def graded(student, score, *, name="", flags=(), **exercise):
    """The easy check passes with any points, and the hard one only with all."""
    checks = tuple(
        CheckResult(
            name=label,
            hidden=True,
            outcome=Outcome.PASSED if passed else Outcome.FAILED,
            score=5 * passed,
            max_score=5,
        )
        for label, passed in [("Easy", score > 0), ("Hard", score == 10)]
    )
    return SubmissionResult(
        student=student,
        name=name,
        status=Status.GRADED,
        score=score,
        max_score=10,
        flags=flags,
        exercises=(
            ExerciseResult(name="cost", score=score, max_score=10, checks=checks, **exercise),
        ),
    )


def ungraded(student, status, score=None, problem="The cause."):
    return SubmissionResult(
        student=student, status=status, score=score, max_score=10, problem=problem
    )


def listed(page):
    return page.locator("tbody th").all_text_contents()


def words(locator):
    return [" ".join(text.split()) for text in locator.all_text_contents()]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "Ann's results 100%"


@pytest.fixture
def class_page(visit, out):
    def open_page(*results, width=1280, **options):
        write_tree(out, {"index.html": render_class_page(OUTLINE, iter(results), **options)})
        return visit(out / "index.html", width=width)

    return open_page


def test_what_needs_a_person_comes_first(class_page):
    near_miss = Flag(FlagKind.NEAR_MISS, "Off by 2e-7.")
    page = class_page(
        ungraded("a", Status.UNREADABLE),
        ungraded("b", Status.AMBIGUOUS),
        ungraded("c", Status.GRADER_ERROR),
        ungraded("settled", Status.UNREADABLE, score=7),
        ungraded("absent", Status.MISSING),
        graded("d", 5, flags=(near_miss, near_miss)),
        *(graded(f"e{n}", 5) for n in range(5)),
        strays=["notes.txt"],
    )
    top = page.locator("main > :first-child")
    assert words(top.locator(".count")) == ["1"] * 6
    assert words(top.locator("li")) == [
        *(f"{student} The cause." for student in "cab"),
        *["d Off by 2e-7."] * 2,
        "notes.txt",
        "cost Hard 0 of 6 pass",
    ]


def test_a_grader_error_is_listed_once_with_its_cause(class_page):
    fault = Flag(FlagKind.GRADER_FAULT, "test_hidden.py, line 3: KeyError")
    page = class_page(replace(ungraded("a", Status.GRADER_ERROR), flags=(fault,)))
    assert words(page.locator("#attention li")) == [f"a {fault.text}"]


def test_every_kind_of_flag_and_status_has_its_words(class_page):
    flags = tuple(Flag(kind, "Why.") for kind in FlagKind)
    page = class_page(graded("a", 5, flags=flags), *(ungraded(s.name, s) for s in Status))
    assert len(set(words(page.locator("tbody .tag")))) == len(FlagKind)
    assert len(listed(page)) == 1 + len(Status)


def test_a_class_without_trouble_or_without_students_says_so(class_page):
    assert "Nothing." in class_page(graded("a", 0), graded("b", 0)).inner_text("#attention")
    page = class_page()
    page.click("text=Total")
    assert "Nobody has a score" in page.inner_text("#scores")


def test_scores_and_pass_rates_leave_out_those_without_a_grade(class_page):
    scores = [0, 3, 9.99, 10]
    page = class_page(*(graded(str(s), s) for s in scores), ungraded("x", Status.UNREADABLE))
    assert [bar for bar in words(page.locator(".histogram title")) if ": 0" not in bar] == [
        "0% to under 10%: 1 student",
        "30% to under 40%: 1 student",
        "90% to under 100%: 1 student",
        "100%: 1 student",
    ]
    assert words(page.locator(".figures dd"))[1:] == ["5.75", "0", "10"]
    assert words(page.locator(".rate")) == ["cost25%", "Easy75%", "Hard25%"]


def test_students_are_grouped_by_mistake_with_or_without_a_diagnosis(class_page):
    call = Example(code="cost(1)", returned="17", expected="4")
    page = class_page(
        *(graded(s, 0, mistake="odd", example=call) for s in "ab"),
        *(graded(s, 0, mistake="twice", diagnosis="Divide by 2N.") for s in "cde"),
        graded("f", 0, mistake="sign", diagnosis="Flip the sign."),
        graded("g", 0, mistake="unique"),
        *(graded(s, 0) for s in "hi"),
    )
    assert words(page.locator(".mistake summary")) == [
        "3cost Divide by 2N.",
        "2cost The same wrong answers, with no diagnosis.",
    ]
    page.click("text=no diagnosis")
    opened = page.locator(".mistake[open]")
    assert words(opened.locator("p"))[0] == "a, b"
    assert words(opened.locator("pre")) == ["cost(1)", "17", "4"]
    assert words(page.locator(".more li")) == ["f cost Flip the sign."]


def test_sorting_is_by_value_with_the_ungraded_last(class_page):
    page = class_page(
        graded("s10", 9), ungraded("s1", Status.MISSING), graded("s2", 10), graded("s3", 0.5)
    )
    assert listed(page) == ["s1", "s2", "s3", "s10"]
    page.click("text=Total")
    assert listed(page) == ["s3", "s10", "s2", "s1"]
    page.keyboard.press("Enter")
    assert listed(page) == ["s2", "s10", "s3", "s1"]
    assert page.inner_text("[aria-sort=descending]") == "Total"


def test_search_finds_names_ids_and_statuses(class_page):
    page = class_page(
        graded("s1", 1, name="Jörg Müller"), graded("s2", 2), ungraded("s3", Status.MISSING)
    )
    for query, students in [("MULLER jo", ["s1"]), ("s2", ["s2"]), ("missing", ["s3"]), ("(", [])]:
        page.fill("#search", query)
        assert listed(page) == students
        assert page.inner_text("#found") == f"{len(students)} of 3"
    page.fill("#search", "")
    assert listed(page) == ["s1", "s2", "s3"]


def test_a_large_class_is_sorted_and_searched_whole(class_page):
    page = class_page(*(graded(f"s{n:04}", (n * 7 % 1000) / 100) for n in range(3000)))
    page.click("text=Total")
    totals = [float(text) for text in page.locator("td.total").all_text_contents()]
    assert totals == sorted((n * 7 % 1000) / 100 for n in range(3000))
    page.fill("#search", "s2999")
    assert page.locator("tbody th").inner_text() == "s2999"


@pytest.mark.parametrize("student", ["a b#c?d%41", "../up", "javascript:alert(1)", "Jörg"])
def test_a_row_leads_to_its_report(class_page, out, student):
    result = graded(student, 5)
    write_tree(out / "reports", {report_name(student): render_report(OUTLINE, result)})
    page = class_page(result)
    page.click("tbody th a")
    assert page.inner_text("header .quiet") == f"Feedback for {student}"


def test_a_row_leads_to_the_submission_or_gives_the_command(class_page, out):
    student = '-o\'x  $(id) `id`; "y"'
    page = class_page(graded("a", 1), graded(student, 1), handed_in={"a": "work/a.html"})
    assert page.get_attribute(".work a", "href") == "work/a.html"
    page.click(".work button")
    command = page.inner_text("dialog pre")
    assert shlex.split(command) == ["grade", "show", "--out", str(out), "--", student]
    assert command == shlex.join(shlex.split(command))
    page.click("text=Close")
    assert page.is_hidden("dialog")


def test_every_text_stays_text_and_fits_a_phone(class_page, hostile):
    attack, shown = hostile
    fields = {
        "name": f"name{attack}",
        "flags": (Flag(FlagKind.NEAR_MISS, f"flag{attack}"),),
        "mistake": attack,
        "diagnosis": f"diagnosis{attack}",
        "example": Example(code=f"code{attack}", returned=f"returned{attack}"),
    }
    page = class_page(
        graded(f"id{attack}", 0, **fields),
        graded("b", 0, **fields),
        ungraded("c", Status.UNREADABLE, problem=f"problem{attack}"),
        strays=[f"stray{attack}"],
        width=360,
    )
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    body = page.text_content("main")
    for field in ["id", "name", "flag", "diagnosis", "code", "returned", "problem", "stray"]:
        assert field + shown in body
    assert page.locator("main script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
