"""The pages of a real run in a browser, on disk and as `grade serve` gives them."""

import shlex
import shutil
from urllib.parse import urlsplit

import pytest
from reports.week import HOSTILE_ID, MARKUP, Results, words
from support import grade


def row_of(page, student):
    return page.locator("tbody tr", has=page.locator(f'th a:text-is("{student}")'))


def names(element):
    return [words(link) for link in element.select("li a[dir]")]


def test_a_report_leads_with_the_mistake_and_what_kept_its_points(visit, on_disk):
    page = visit(f"{on_disk.base}reports/sample_missing_half.html")
    top = page.inner_text("#first")
    assert "Fix this first: computeCost" in top
    assert "twice the expected" in top
    assert "gridSearch and gradientDescent keep their points" in top
    page.click("#first a")
    assert "computeCost(" in page.inner_text(":target .example .code")
    assert page.inner_text(":target details .defined") == "computeCost"


def test_every_row_equals_the_table_of_grades_and_leads_to_its_report(week):
    page, grades = week.page("index.html"), week.grades()
    columns = [words(heading).replace("Total", "total") for heading in page.select("th.number")]
    rows = page.select("#students tbody tr")
    assert len(rows) == len(grades)
    for row in rows:
        student = words(row.select_one(".id"))
        shown = [words(cell).replace("–", "") for cell in row.select(".number")]
        assert shown == [grades[student][column] for column in columns]
        assert student in words(week.page(row.a["href"]).header)


def test_needs_you_speaks_to_the_instructor_and_has_only_what_is_open(week):
    todo = week.page("index.html").select_one("#attention")
    assert names(todo.select_one("#missing")) == ["absent"]
    assert names(todo.select_one("#misplaced_answer")) == ["renamed", "text_cell"]
    assert all(words(topic.select_one("summary .quiet")) for topic in todo.select(".topic"))
    assert "your " not in words(todo).lower()
    lateness = todo.select_one("#lateness_unknown")
    assert len(names(lateness)) > 10
    assert len(lateness.select(".entry > p")) == 1


def test_a_withheld_grade_links_to_the_work(week):
    link = week.page("index.html").select_one("#unreadable a.work[href^=submissions]")
    assert '{"cells": [' in words(week.page(link["href"]).main)


def test_every_link_of_the_class_page_leads_somewhere(week):
    page = week.page("index.html")
    for address in {link["href"] for link in page.select("#attention a, #mistakes li a, nav a")}:
        _, _, path, query, anchor = urlsplit(address)
        content = week.read(address.partition("#")[0] if path or query else "index.html")
        assert not anchor or f'id="{anchor}"' in content.decode()


def test_groups_are_headed_by_what_is_true_of_all_and_names_stand_apart(week):
    choosers = ["Okafor, Ada", "Smith, Ben (chooser_b)", "Smith, Ben (chooser_d)"]
    groups = [one for one in week.page("index.html").select(".mistake") if names(one) == choosers]
    headings = {words(group.summary.code): words(group.summary) for group in groups}
    assert "never pairs one data point with another" in headings["questions"]
    assert "abs_" not in headings["computeMAE"]


def test_back_keeps_the_sort_and_the_filter(visit, week):
    page = visit(f"{week.base}index.html")
    page.click("th.total button")
    page.fill("#search", "sample_")
    before = page.locator("tbody th").all_text_contents()
    assert before[-2:] == ["sample_in_place", "sample_missing_half"]
    page.locator("tbody th a").last.click()
    page.wait_for_selector("#first")
    page.go_back()
    assert page.locator("tbody th").all_text_contents() == before
    assert page.input_value("#search") == "sample_"


def test_a_students_code_output_and_error_stay_text(visit, week):
    page = visit(f"{week.base}index.html")
    row_of(page, HOSTILE_ID).locator("th a").click()
    printed, error = (
        page.text_content(f"dt:text-is('{label}') + dd") for label in ["Printed", "Error"]
    )
    assert f"printed {MARKUP}\\x1b[2J" in printed
    assert f"raised {MARKUP}\\u202e" in error
    assert f"# comment </pre>{MARKUP}" in page.text_content("main")
    assert page.locator("img").count() == 0


def test_on_disk_the_command_in_a_row_turns_it_into_a_link(visit, on_disk, tmp_path):
    copy = Results(shutil.copytree(on_disk.out, tmp_path / "moved here"))
    page = visit(f"{copy.base}index.html")
    row_of(page, HOSTILE_ID).locator("button.work").click()
    done = grade(*shlex.split(page.inner_text("#show"))[1:], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    page.reload()
    row_of(page, HOSTILE_ID).locator("a.work").click()
    assert page.inner_text(".defined") == "computeCost"
    assert HOSTILE_ID in page.inner_text("h1")


def test_served_a_row_opens_the_work_and_its_files(visit, served):
    page = visit(f"{served.base}index.html")
    assert page.locator("button.work").count() == 0
    row_of(page, "helper").get_by_text("Work").click()
    assert page.text_content(".cell mfrac") == "12N"
    with page.expect_download() as download:
        page.click("[download='proof.pdf']")
    assert download.value.path().read_bytes() == b"%PDF-1.4 a proof"


def test_a_whole_group_is_settled_from_the_page_and_leaves(visit, on_disk, tmp_path):
    with Results(shutil.copytree(on_disk.out, tmp_path / "out")).served() as copy:
        page = visit(f"{copy.base}index.html")
        topic = page.locator("#lateness_unknown")
        topic.locator("summary").click()
        topic.get_by_label("Choose all").check()
        topic.get_by_text("Save").click()
        page.wait_for_selector("#settled")
        assert topic.count() == 0
    assert copy.out.joinpath("index.html").read_text().count('id="lateness_unknown"') == 0


@pytest.mark.parametrize(
    ("where", "path"),
    [
        ("on_disk", "index.html"),
        ("served", "index.html"),
        ("served", "reports/two_mistakes.html"),
        ("served", "submissions/helper.html"),
        ("served", "decide?student=raised_once"),
    ],
)
def test_each_page_is_accessible_and_prints(visit, accessible, printable, request, where, path):
    page = visit(request.getfixturevalue(where).base + path)
    accessible(page)
    printable(page)
